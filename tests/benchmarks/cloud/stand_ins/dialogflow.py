"""A stand-in for Dialogflow ES, and for Google's token service."""

import io
import json
import re
import zipfile
from base64 import b64decode, b64encode, urlsafe_b64decode
from functools import cache
from urllib.parse import parse_qsl

from rasa_toplex.data.tree import entities_of
from tests.benchmarks.cloud.stand_ins.server import StandIn, require

PARENT = r"/v2/projects/trial(?:/locations/[\w-]+)?"
EMAIL = "bench@trial.invalid"


@cache
def key_pair():
    from cryptography.hazmat.primitives import serialization as s
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return (
        key.private_bytes(s.Encoding.PEM, s.PrivateFormat.PKCS8, s.NoEncryption()).decode(),
        key.public_key().public_bytes(s.Encoding.PEM, s.PublicFormat.SubjectPublicKeyInfo).decode(),
    )


def read_zip(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        return {name: json.loads(archive.read(name)) for name in names}


class DialogflowStandIn(StandIn):
    name = "dialogflow"
    upload_call, train_call, query_call = ":restore", ":train", ":detectIntent"
    secrets = ("made-up-token",)
    routes = (
        ("POST", "/token", "grant"),
        ("GET", rf"{PARENT}/agent", "read"),
        ("POST", rf"{PARENT}/agent", "write"),
        ("DELETE", rf"{PARENT}/agent", "delete"),
        ("POST", rf"{PARENT}/agent:export", "export"),
        ("POST", rf"{PARENT}/agent:restore", "restore"),
        ("POST", rf"{PARENT}/agent:train", "train"),
        ("GET", rf"{PARENT}/operations/(\d+)", "operation_status"),
        ("POST", rf"{PARENT}/agent/sessions/([^/]{{1,36}}):detectIntent", "detect"),
    )

    def __init__(self, *args):
        super().__init__(*args)
        self.held = {}  # the one agent's settings
        self.content = b""  # and its ZIP
        self.intents = {}
        self.trained = False
        self.tokens = {self.secrets[0]: float("inf")}  # token -> when it expires
        self.operations = []
        self.sessions = set()

    def environment(self):
        return {
            "DIALOGFLOW_ENDPOINT": self.url,
            "DIALOGFLOW_PROJECT": "trial",
            "DIALOGFLOW_ACCESS_TOKEN": self.secrets[0],
        }

    def key_file(self):
        key = {"private_key": key_pair()[0], "client_email": EMAIL}
        return json.dumps({"type": "service_account", "token_uri": f"{self.url}/token", **key})

    def admit(self, request):
        if request.path == "/token":
            return
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        require(self.clock.time() < self.tokens.get(token, 0), "the token has expired", 401)
        if "/sessions/" in request.path:
            self.limit("queries", 180, 60)
        else:
            self.limit("reads" if request.method == "GET" else "writes", 60, 60)

    def grant(self, request):
        from google.auth.crypt import verify_signature

        form = dict(parse_qsl(request.raw.decode()))
        require(form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer", "grant type")
        signed = form["assertion"].rpartition(".")[0].encode()
        header, claims, signature = (
            urlsafe_b64decode(part + "==") for part in form["assertion"].split(".")
        )
        require(json.loads(header)["alg"] == "RS256", "wrong algorithm")
        require(verify_signature(signed, signature, key_pair()[1]), "wrong signature")
        claims, now = json.loads(claims), self.clock.time()
        require(claims["iss"] == EMAIL and claims["aud"] == f"{self.url}/token", "wrong parties")
        require(claims["scope"] == "https://www.googleapis.com/auth/dialogflow", "wrong scope")
        require(claims["iat"] <= now < claims["exp"] <= claims["iat"] + 3600, "wrong times")
        token = f"{self.secrets[0]}-{len(self.tokens)}"
        self.tokens[token] = now + 3600
        return 200, {"access_token": token, "expires_in": 3600}

    def read(self, request):
        require(self.held, "no agent", 404)
        return 200, self.held

    def write(self, request):
        body = request.json
        require(body["displayName"] and body["defaultLanguageCode"] and body["timeZone"], "agent")
        if "updateMask" in request.query:
            self.read(request)
            self.held.update({key: body[key] for key in request.query["updateMask"].split(",")})
        else:
            self.held = body
        return 200, self.held

    def delete(self, request):
        self.read(request)
        self.held, self.content = {}, b""
        return 200, {}

    def start(self, request, effect, **outcome):
        """An operation has no effect until it has been polled to its end."""
        self.read(request)
        name = request.path.removeprefix("/v2/").partition("/agent")[0]
        name += f"/operations/{len(self.operations)}"
        self.operations.append({"name": name, "polls_left": self.polls, "end": (effect, outcome)})
        return self.operation_status(request, -1)

    def operation_status(self, request, index):
        operation = self.operations[int(index)]
        operation["polls_left"] -= 1
        if operation["polls_left"] >= 0:
            return 200, {"name": operation["name"]}
        effect, outcome = operation["end"]
        effect()
        return 200, {"name": operation["name"], "done": True, **outcome}

    def export(self, request):
        response = {"agentContent": b64encode(self.content).decode()}
        return self.start(request, lambda: None, response=response)

    def restore(self, request):
        content = b64decode(request.json["agentContent"], validate=True)
        files = read_zip(content)
        require(files.pop("package.json") == {"version": "1.0.0"}, "wrong package")
        agent = files.pop("agent.json")
        require(agent["language"] == "en" and agent["defaultTimezone"], "wrong agent.json")
        intents, learnt = {}, []
        for path, intent in files.items():
            if re.fullmatch(r"intents/.*(?<!_usersays_en)\.json", path):
                intents[intent["name"]] = intent["responses"][0]
                learnt += self._check_intent(intent, files)

        def effect():
            self.content, self.intents, self.learnt, self.trained = content, intents, learnt, False
            # Whether the ZIP's threshold counts is not documented, so assume the worst.
            self.held.update(classificationThreshold=0, timeZone=agent["defaultTimezone"])

        return self.start(request, effect)

    def _check_intent(self, intent, files):
        require(intent["id"] and intent["auto"] is True and intent["contexts"] == [], "intent")
        parameters = {each["name"]: each for each in intent["responses"][0]["parameters"]}
        require(len(parameters) <= 20 and len(intent["name"]) <= 100, "intent too large")
        for name, parameter in parameters.items():
            require(re.fullmatch(r"[\w-]{1,30}", name), "bad parameter name")
            require(parameter["value"] == f"${name}" and not parameter["required"], "parameter")
            entity = parameter["dataType"][1:]
            require(files[f"entities/{entity}.json"]["automatedExpansion"], "closed entity")
            entries = files[f"entities/{entity}_entries_en.json"]
            require(all(each["value"] and each["synonyms"] for each in entries), "bad entry")
        for phrase in files[f"intents/{intent['name']}_usersays_en.json"]:
            text = "".join(piece["text"] for piece in phrase["data"])
            labelled = [piece for piece in phrase["data"] if "alias" in piece]
            require(phrase["id"] and not phrase["isTemplate"] and len(text) <= 768, "phrase")
            for piece in labelled:
                require(piece["meta"] == parameters[piece["alias"]]["dataType"], "wrong meta")
                require(piece["userDefined"] is True, "not userDefined")
            yield text, intent["name"], [(piece["alias"], piece["text"]) for piece in labelled]

    def train(self, request):
        require(request.json == {}, "this call has an empty body")
        if self.training_fails:
            return self.start(request, lambda: None, error={"code": 3, "message": "FewLabels"})
        return self.start(request, lambda: setattr(self, "trained", True))

    def detect(self, request, session):
        query = request.json["queryInput"]["text"]
        text = query["text"]
        require(self.trained and query["languageCode"] == "en", "not trained for this language")
        require(0 < len(text) <= 256, "wrong length")
        require(session not in self.sessions, "contexts would carry over in this session")
        self.sessions.add(session)
        example = self.gold.get(text)
        confidence = 0.25  # under the default threshold
        if not example or confidence < (self.held.get("classificationThreshold") or 0.3):
            return 200, {"queryResult": {"queryText": text}}
        response = self.intents[example.intent]
        is_list = {each["name"]: each["isList"] for each in response["parameters"]}
        typed = {name: [] for name in is_list}
        for slot in entities_of(example.nodes):
            typed.setdefault(slot.label, []).append(text[slot.start : slot.end].lower())
        canonical = {name: ["CANONICAL"] * len(words) for name, words in typed.items()}
        originals = {
            f"{name}.original": words
            if is_list.get(name, True) and words[1:]
            else "".join(words[:1])
            for name, words in typed.items()
        }
        contexts = [
            {"name": f"sessions/{session}/contexts/{each['name'].lower()}"}
            | {"parameters": canonical | originals}
            for each in response["affectedContexts"]
            if each["lifespan"] >= 1
        ]
        result = {"intent": {"displayName": example.intent}, "parameters": canonical}
        result.update(intentDetectionConfidence=confidence, outputContexts=contexts)
        return 200, {"queryResult": result}
