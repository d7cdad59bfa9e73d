"""A stand-in for Azure CLU."""

import re
from itertools import pairwise

import regex

from rasa_toplex.data.tree import entities_of
from tests.benchmarks.cloud.stand_ins.server import StandIn, require, utf16, utf16_slice

PROJECT = r"/language/authoring/analyze-conversations/projects/([\w.-]{1,50})"
UNITS = {
    "UnicodeCodePoint": len,
    "Utf16CodeUnit": utf16,
    "TextElements_v8": lambda text: len(regex.findall(r"\X", text)),
}


class CluStandIn(StandIn):
    name = "clu"
    upload_call, train_call, query_call = ":import", ":train", ":analyze"
    secrets = ("made-up-clu-key",)
    routes = (
        ("GET", PROJECT, "read"),
        ("DELETE", PROJECT, "delete"),
        ("POST", rf"{PROJECT}/:import", "import_project"),
        ("POST", rf"{PROJECT}/:train", "train"),
        ("PUT", rf"{PROJECT}/deployments/([\w.-]{{1,50}})", "deploy"),
        ("GET", r"/language/authoring/jobs/(\d+)", "job_status"),
        ("POST", "/language/:analyze-conversations", "predict"),
    )

    def __init__(self, *args):
        super().__init__(*args)
        self.held = {}  # project name -> project
        self.jobs = []

    def environment(self):
        return {"CLU_ENDPOINT": self.url, "CLU_KEY": self.secrets[0]}

    def admit(self, request):
        require(request.headers["Ocp-Apim-Subscription-Key"] == self.secrets[0], "wrong key", 401)
        require(request.query == {"api-version": "2023-04-01"}, "wrong api-version")
        if "/authoring/" not in request.path:
            self.limit("predictions", 1000, 60)
        elif request.method == "GET":
            self.limit("reads", 100, 60)
        else:
            self.limit("writes", 10, 60)

    def project(self, name):
        require(name in self.held, "no such project", 404, code="ProjectNotFound")
        return self.held[name]

    def start(self, effect, **outcome):
        """A job has no effect until it has been polled to its end."""
        self.jobs.append({"polls_left": self.polls, "effect": effect, "outcome": outcome})
        url = f"{self.url}/language/authoring/jobs/{len(self.jobs) - 1}?api-version=2023-04-01"
        return 202, None, {"operation-location": url}

    def job_status(self, request, index):
        job = self.jobs[int(index)]
        job["polls_left"] -= 1
        if job["polls_left"] >= 0:
            status = "notStarted" if job["polls_left"] else "running"
            return 200, {"status": status}, {"Retry-After": 5}
        job.pop("effect", lambda: None)()
        return 200, {"status": "succeeded", **job["outcome"]}

    def read(self, request, name):
        self.project(name)
        return 200, {"projectName": name}

    def delete(self, request, name):
        self.project(name)
        return self.start(lambda: self.held.pop(name))

    def import_project(self, request, name):
        file = request.json
        metadata, assets = file["metadata"], file["assets"]
        require(file["projectFileVersion"] == "2023-04-01", "wrong file version")
        require(file["stringIndexType"] == "Utf16CodeUnit", "import knows only UTF-16")
        require(metadata["projectKind"] == assets["projectKind"] == "Conversation", "wrong kind")
        require(metadata["projectName"] == name and metadata["language"] == "en-us", "metadata")
        intents = [each["category"] for each in assets["intents"]]
        entities = [each["category"] for each in assets["entities"]]
        legal = re.compile(r"[^:$&%*()+~#/?]{1,50}")
        require(all(map(legal.fullmatch, intents + entities)), "bad name")
        require(len(intents) <= 500 and len(entities) <= 350, "too many labels")
        self.learnt = []
        for row in assets["utterances"]:
            text = row["text"]
            require(len(text) <= 500 and row["intent"] in intents, "bad utterance")
            require(row["dataset"] == "Train" and row["language"] == "en-us", "bad utterance")
            spans = [(each["offset"], each["offset"] + each["length"]) for each in row["entities"]]
            require(all(a[1] <= b[0] for a, b in pairwise(sorted(spans))), "labels overlap")
            labels = [
                (each["category"], utf16_slice(text, *span))
                for each, span in zip(row["entities"], spans, strict=True)
            ]
            require(all(entity in entities for entity, _ in labels), "unknown entity")
            self.learnt.append((text, row["intent"], labels))
        threshold = metadata["settings"]["confidenceThreshold"]
        project = {"intents": intents, "threshold": threshold, "models": [], "deployments": []}
        return self.start(lambda: self.held.update({name: project}))

    def train(self, request, name):
        project, body = self.project(name), request.json
        require(body["trainingMode"] in ("standard", "advanced"), "wrong mode")
        split = body.get("evaluationOptions", {"kind": "percentage", "trainingSplitPercentage": 80})
        require(split["kind"] == "percentage", "a manual split needs Test utterances")
        self.learnt = self.learnt[: len(self.learnt) * split["trainingSplitPercentage"] // 100]
        if self.training_fails:
            errors = [{"code": "InvalidRequest", "message": "FewLabels"}]
            return self.start(lambda: None, status="failed", errors=errors)
        result = {"trainingConfigVersion": "2022-09-01"}
        return self.start(lambda: project["models"].append(body["modelLabel"]), result=result)

    def deploy(self, request, name, deployment):
        project = self.project(name)
        require(request.json["trainedModelLabel"] in project["models"], "no such model")
        return self.start(lambda: project["deployments"].append(deployment))

    def predict(self, request):
        body = request.json
        item, parameters = body["analysisInput"]["conversationItem"], body["parameters"]
        project, text = self.project(parameters["projectName"]), item["text"]
        require(body["kind"] == "Conversation" and item["id"] and item["participantId"], "item")
        require(parameters["deploymentName"] in project["deployments"], "not deployed", 404)
        require(0 < len(text) <= 1000, "wrong length")
        length_of = UNITS[parameters.get("stringIndexType", "TextElements_v8")]
        example = self.gold.get(text)
        top = example.intent if example and project["threshold"] <= 0.6 else "None"
        scores = dict.fromkeys(project["intents"], 0.001) | {top: 0.6}
        prediction = {
            "topIntent": top,
            "intents": [{"category": key, "confidenceScore": scores[key]} for key in scores],
            "entities": [
                {
                    "category": slot.label,
                    "text": text[slot.start : slot.end],
                    "offset": length_of(text[: slot.start]),
                    "length": length_of(text[slot.start : slot.end]),
                    "confidenceScore": 1,
                }
                for slot in (entities_of(example.nodes) if example else [])
            ],
        }
        return 200, {"kind": "ConversationResult", "result": {"prediction": prediction}}
