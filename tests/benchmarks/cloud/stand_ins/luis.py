"""A stand-in for LUIS."""

import re
import uuid

from rasa_toplex.data.tree import entities_of
from tests.benchmarks.cloud.stand_ins.server import StandIn, require, utf16, utf16_slice

APPS = r"/luis/authoring/v3\.0-preview/apps"
EMPTY_LISTS = """hierarchicals composites closedLists prebuiltEntities patternAnyEntities
    regex_entities phraselists regex_features patterns settings"""


class LuisStandIn(StandIn):
    name = "luis"
    upload_call, train_call, query_call = "POST .*/import", "POST .*/train", "/predict$"
    secrets = authoring_key, prediction_key, management_token = (
        "made-up-authoring-key",
        "made-up-prediction-key",
        "made-up-management-token",
    )
    routes = (
        ("POST", rf"{APPS}/import", "import_app"),
        ("POST", rf"{APPS}/([^/]+)/azureaccounts", "link"),
        ("POST", rf"{APPS}/([^/]+)/versions/([^/]+)/train", "train"),
        ("GET", rf"{APPS}/([^/]+)/versions/([^/]+)/train", "training_status"),
        ("POST", rf"{APPS}/([^/]+)/publish", "publish"),
        ("DELETE", rf"{APPS}/([^/]+)", "delete"),
        ("POST", r"/luis/prediction/v3\.0/apps/([^/]+)/slots/production/predict", "predict"),
    )

    def __init__(self, *args):
        super().__init__(*args)
        self.held = {}  # app id -> app
        self.length_of = utf16  # the unit of a reply's offsets is not documented

    def environment(self):
        return {
            "LUIS_AUTHORING_ENDPOINT": self.url,
            "LUIS_AUTHORING_KEY": self.authoring_key,
            "LUIS_PREDICTION_ENDPOINT": f"{self.url}/",
            "LUIS_PREDICTION_KEY": self.prediction_key,
            "LUIS_MANAGEMENT_TOKEN": self.management_token,
            "LUIS_PREDICTION_RESOURCE_ID": "/subscriptions/0000/resourceGroups/group"
            "/providers/Microsoft.CognitiveServices/accounts/answers",
        }

    def admit(self, request):
        key = self.authoring_key if "/authoring/" in request.path else self.prediction_key
        require(request.headers["Ocp-Apim-Subscription-Key"] == key, "wrong key", 401)
        self.limit(key, 5, 1)

    def app(self, app_id, version=None):
        require(app_id in self.held, "no such app", 404)
        require(version in (None, self.held[app_id]["versionId"]), "no such version")
        return self.held[app_id]

    def import_app(self, request):
        app, name = request.json, request.query["appName"]
        require(all(other["name"] != name for other in self.held.values()), "name in use")
        require(app["luis_schema_version"] == "7.0.0" and app["culture"] == "en-us", "schema")
        require(all(app[key] == [] for key in EMPTY_LISTS.split()), "a list is not empty")
        intents, entities = ([each["name"] for each in app[key]] for key in ("intents", "entities"))
        names = intents + entities
        require("None" in intents, "no None intent")
        require(len(set(names)) == len(names), "a name is used twice")
        require(all(re.fullmatch(r"[^:$&%*()+?~]{1,50}", name) for name in names), "bad name")
        require(len(intents) <= 500 and len(entities) <= 100, "too many models")
        require(len(app["utterances"]) <= 15_000, "too many utterances")
        self.learnt = []
        for row in app["utterances"]:
            text = row["text"]
            require(len(text) <= 500 and row["intent"] in intents, "bad utterance")
            require(all(each["entity"] in entities for each in row["entities"]), "unknown entity")
            labels = [
                (each["entity"], utf16_slice(text, each["startPos"], each["endPos"] + 1))
                for each in row["entities"]
            ]
            self.learnt.append((text, row["intent"], labels))
        app_id = str(uuid.uuid4())
        self.held[app_id] = {"name": name, "versionId": app["versionId"], "intents": intents}
        return 201, app_id

    def link(self, request, app_id):
        require(request.headers["Authorization"] == f"Bearer {self.management_token}", "token", 401)
        account = {
            "azureSubscriptionId": "0000",
            "resourceGroup": "group",
            "accountName": "answers",
        }
        require(request.json == account, "no such resource")
        self.app(app_id)["linked"] = True
        return 201, {"code": "Success"}

    def train(self, request, app_id, version):
        require(not request.raw, "this call has no body")
        self.app(app_id, version)["polls_left"] = self.polls
        return 202, {"statusId": 9, "status": "Queued"}

    def training_status(self, request, app_id, version):
        app = self.app(app_id, version)
        app["polls_left"] -= 1
        if app["polls_left"] >= 0:
            last = {"status": "Queued" if app["polls_left"] else "InProgress"}
        elif self.training_fails:
            last = {"status": "Fail", "failureReason": "FewLabels"}
        else:
            last, app["trained"] = {"status": "Success"}, True
        details = [{"status": "UpToDate"}, last]
        return 200, [{"modelId": str(uuid.uuid4()), "details": each} for each in details]

    def publish(self, request, app_id):
        app = self.app(app_id, request.json["versionId"])
        require(app.get("trained"), "not trained")
        app["published"], app["loading"] = request.json["isStaging"] is False, bool(self.polls)
        return 201, {"versionId": app["versionId"], "failedRegions": None}

    def delete(self, request, app_id):
        self.app(app_id)
        del self.held[app_id]
        return 200, {"code": "Success"}

    def predict(self, request, app_id):
        app, text = self.app(app_id), request.json["query"]
        require(app.get("linked"), "the app is not linked to this resource", 401)
        require(app.get("published"), "not published", 404)
        require(not app.pop("loading", False), "the app is loading", 409)
        require(len(text) <= 500, "too long", 414)
        require(request.query["log"] == "false", "test rows must stay out of the log")
        example = self.gold.get(text)
        top = example.intent if example else "None"
        shown = app["intents"] if request.query.get("show-all-intents") == "true" else []
        intents = {name: {"score": 0.001} for name in shown} | {top: {"score": 0.9}}
        entities, instances = {}, {}
        for slot in entities_of(example.nodes) if example else []:
            words = text[slot.start : slot.end]
            place = {"startIndex": self.length_of(text[: slot.start])}
            place["length"] = self.length_of(words)
            entities.setdefault(slot.label, []).append(words)
            instance = {"type": slot.label, "text": words, "score": 0.8, **place}
            instances.setdefault(slot.label, []).append(instance)
        if instances and request.query.get("verbose") == "true":
            entities["$instance"] = instances
        return 200, {"prediction": {"topIntent": top, "intents": intents, "entities": entities}}
