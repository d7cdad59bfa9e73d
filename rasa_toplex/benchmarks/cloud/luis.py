"""LUIS: v3 authoring and v3 prediction."""

import json
import logging
import re
from collections.abc import Sequence
from typing import Any

from yarl import URL

from rasa_toplex.benchmarks.cloud.account import azure_key, endpoint, secret, variable
from rasa_toplex.benchmarks.cloud.api import Api, Credentials, Pace, Reply
from rasa_toplex.benchmarks.cloud.client import AZURE_DOMAINS, Client
from rasa_toplex.benchmarks.cloud.offsets import span_in_either_unit
from rasa_toplex.benchmarks.cloud.uploads import LUIS_VERSION, luis_app
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Parse
from rasa_toplex.data.tree import SLOT, Node

logger = logging.getLogger(__name__)

RESOURCE_ID = re.compile(
    "/subscriptions/(?P<azureSubscriptionId>[^/]+)/resourceGroups/(?P<resourceGroup>[^/]+)"
    "/providers/Microsoft.CognitiveServices/accounts/(?P<accountName>[^/]+)",
    re.IGNORECASE,
)
PREDICTION_OPTIONS = {"verbose": "true", "show-all-intents": "true", "log": "false"}


class Luis(Client):
    title = "LUIS"
    upload_name = "luis-app.json"
    endpoint_variables = ("LUIS_AUTHORING_ENDPOINT", "LUIS_PREDICTION_ENDPOINT")
    vendor_domains = AZURE_DOMAINS
    queries_per_minute = 300
    longest_query = 500

    @staticmethod
    def upload(examples: Sequence[Example]) -> bytes:
        return json.dumps(luis_app(examples, "toplex"), indent=1).encode()

    def connect(self) -> Api:
        self._pace = Pace(5, 1)
        base, key = endpoint("LUIS_AUTHORING_ENDPOINT"), azure_key("LUIS_AUTHORING_KEY")
        self._prediction = self.open(
            endpoint("LUIS_PREDICTION_ENDPOINT"), azure_key("LUIS_PREDICTION_KEY")
        )
        self._resource = _prediction_resource()
        if self._resource:
            token = secret("LUIS_MANAGEMENT_TOKEN")
            headers = {**key.headers(), "Authorization": f"Bearer {token}"}
            self._management = self.open(base, Credentials(headers, {*key.secrets, token}))
        return self.open(base, key)

    def is_quota_spent(self, reply: Reply) -> bool:
        return reply.status == 403

    def train(self, examples: Sequence[Example]) -> dict[str, Any]:
        app = luis_app(examples, self.name)
        self.remember()
        url = self._apps("import").with_query(appName=self.name)
        app_id = self.api.call("POST", url, self._pace, json=app, repeatable=False).body
        if not isinstance(app_id, str) or not re.fullmatch(r"[\w-]+", app_id):
            raise self.api.error(f"the import gave no app id, but {self.api.quote(app_id)}.")
        self.remember(app=app_id)
        if self._resource:
            url = self._apps(f"{app_id}/azureaccounts")
            self._management.call("POST", url, self._pace, json=self._resource)
        self._train_and_publish()
        return {}

    def ask(self, text: str) -> tuple[Parse, float]:
        reply = self._predict(text, accept=(410,))
        if reply.status == 410:
            self._train_and_publish()
            reply = self._predict(text)
        prediction = reply.body["prediction"]
        slots = []
        for entity, instances in prediction.get("entities", {}).get("$instance", {}).items():
            for found in instances:
                # Microsoft does not say what its offsets count, but the words come with them.
                span = span_in_either_unit(
                    text, found["text"], found["startIndex"], found["length"]
                )
                if span:
                    slots.append(Node(SLOT, entity, *span, confidence=found.get("score", 1.0)))
                else:
                    self.doubts["entities dropped because their offsets miss their words"] += 1
        scores = {name: each.get("score", 0.0) for name, each in prediction["intents"].items()}
        return self.answer(text, prediction.get("topIntent"), scores, slots), reply.seconds

    def remove(self) -> None:
        if "app" in self.note:
            self.api.call("DELETE", self._apps(self.note["app"]), self._pace, accept=(404,))
        else:
            logger.warning(
                "LUIS: the import gave no id. If an app '%s' exists, delete it.", self.name
            )

    def _train_and_publish(self) -> None:
        url = self._apps(f"{self.note['app']}/versions/{LUIS_VERSION}/train")
        self.api.call("POST", url, self._pace)
        models = self.api.poll(url, self._pace, _is_training_over, "training", self.wait_minutes)
        if failed := [model for model in models if model["details"]["status"] == "Fail"]:
            raise self.api.error(f"training failed: {self.api.quote(failed)}")
        slot = {"versionId": LUIS_VERSION, "isStaging": False}
        url = self._apps(f"{self.note['app']}/publish")
        if regions := self.api.call("POST", url, self._pace, json=slot).body.get("failedRegions"):
            raise self.api.error(f"publishing failed in {self.api.quote(regions)}.")

    def _predict(self, text: str, accept: tuple[int, ...] = ()) -> Reply:
        path = f"luis/prediction/v3.0/apps/{self.note['app']}/slots/production/predict"
        url = (self._prediction.base / path).with_query(PREDICTION_OPTIONS)
        return self._prediction.call(
            "POST", url, self.query_pace, json={"query": text}, accept=accept, retry=(409,)
        )

    def _apps(self, rest: str) -> URL:
        return self.api.base / "luis/authoring/v3.0-preview/apps" / rest


def _is_training_over(models: list[dict[str, Any]]) -> bool:
    statuses = {model["details"]["status"] for model in models}
    return "Fail" in statuses or (bool(statuses) and statuses <= {"Success", "UpToDate"})


def _prediction_resource() -> dict[str, str] | None:
    resource_id = variable("LUIS_PREDICTION_RESOURCE_ID", "")
    if not resource_id:
        return None
    if parts := RESOURCE_ID.fullmatch(resource_id):
        return parts.groupdict()
    raise BenchmarkError(
        "LUIS_PREDICTION_RESOURCE_ID must read /subscriptions/ID/resourceGroups/GROUP"
        "/providers/Microsoft.CognitiveServices/accounts/NAME."
    )
