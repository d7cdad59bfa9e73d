"""Azure Conversational Language Understanding."""

import json
from collections.abc import Sequence
from typing import Any

from yarl import URL

from rasa_toplex.benchmarks.cloud.account import azure_key, endpoint, variable
from rasa_toplex.benchmarks.cloud.api import Api, Pace, Reply
from rasa_toplex.benchmarks.cloud.client import AZURE_DOMAINS, Client
from rasa_toplex.benchmarks.cloud.uploads import CLU_API_VERSION, clu_project
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Parse
from rasa_toplex.data.tree import SLOT, Node

MODEL = "toplex"  # the label of the trained model, and the name of its deployment
UNFINISHED = ("notStarted", "running", "cancelling")


class Clu(Client):
    title = "CLU"
    upload_name = "clu-project.json"
    endpoint_variables = ("CLU_ENDPOINT",)
    vendor_domains = AZURE_DOMAINS
    queries_per_minute = 1000
    longest_query = 1000

    @staticmethod
    def upload(examples: Sequence[Example]) -> bytes:
        return json.dumps(clu_project(examples, "toplex"), indent=1).encode()

    @staticmethod
    def settings() -> dict[str, str]:
        mode = variable("CLU_TRAINING_MODE", "standard").lower()
        if mode not in ("standard", "advanced"):
            raise BenchmarkError(f"CLU_TRAINING_MODE must be standard or advanced, not '{mode}'.")
        return {"training_mode": mode}

    def connect(self) -> Api:
        self._mode = self.settings()["training_mode"]
        self._writes, self._reads = Pace(10, 60), Pace(100, 60)
        return self.open(endpoint("CLU_ENDPOINT"), azure_key("CLU_KEY"))

    def is_quota_spent(self, reply: Reply) -> bool:
        said = json.dumps(reply.body).lower()
        return "quotaexceeded" in said or (reply.status == 403 and "quota" in said)

    def train(self, examples: Sequence[Example]) -> dict[str, Any]:
        project = clu_project(examples, self.name)
        # An import replaces a project of the same name without asking.
        if self.api.call("GET", self._project(), self._reads, accept=(404,)).status != 404:
            raise self.api.error(f"a project '{self.name}' exists. Run again for another name.")
        self.remember()
        self._job("the import", "POST", self._project("/:import"), json=project, repeatable=False)
        training = {
            "modelLabel": MODEL,
            "trainingMode": self._mode,
            # Left to itself, the service holds a fifth of the rows back.
            "evaluationOptions": {
                "kind": "percentage",
                "trainingSplitPercentage": 100,
                "testingSplitPercentage": 0,
            },
        }
        url = self._project("/:train")
        trained = self._job("training", "POST", url, json=training, repeatable=False)
        url = self._project(f"/deployments/{MODEL}")
        self._job("the deployment", "PUT", url, json={"trainedModelLabel": MODEL}, retry=(409,))
        return {"training_config_version": trained.get("result", {}).get("trainingConfigVersion")}

    def ask(self, text: str) -> tuple[Parse, float]:
        query = {
            "kind": "Conversation",
            "analysisInput": {"conversationItem": {"id": "1", "participantId": "1", "text": text}},
            "parameters": {
                "projectName": self.name,
                "deploymentName": MODEL,
                "stringIndexType": "UnicodeCodePoint",
                "isLoggingEnabled": False,
            },
        }
        url = self._url("language/:analyze-conversations")
        reply = self.api.call("POST", url, self.query_pace, json=query)
        prediction = reply.body["result"]["prediction"]
        scores = {each["category"]: each["confidenceScore"] for each in prediction["intents"]}
        slots = [
            Node(
                SLOT,
                found["category"],
                found["offset"],
                found["offset"] + found["length"],
                confidence=found["confidenceScore"],
            )
            for found in prediction["entities"]
        ]
        return self.answer(text, prediction.get("topIntent"), scores, slots), reply.seconds

    def remove(self) -> None:
        self._job("the deletion", "DELETE", self._project(), accept=(404,), retry=(409,))

    def _job(self, what: str, method: str, url: URL, **request: Any) -> dict[str, Any]:
        started = self.api.call(method, url, self._writes, **request)
        if started.status == 404:
            return {}
        job = self.api.poll(
            URL(started.headers["operation-location"]),
            self._reads,
            lambda job: job["status"] not in UNFINISHED,
            what,
            self.wait_minutes,
        )
        if job["status"] != "succeeded":
            errors = job.get("errors", [])
            problem = f"{what} ended as {self.api.quote(job['status'])}: {self.api.quote(errors)}"
            if any(error.get("code") == "QuotaExceeded" for error in errors):
                raise self.api.quota_spent(problem)
            raise self.api.error(problem)
        return job

    def _project(self, rest: str = "") -> URL:
        return self._url(f"language/authoring/analyze-conversations/projects/{self.name}{rest}")

    def _url(self, path: str) -> URL:
        return (self.api.base / path).with_query({"api-version": CLU_API_VERSION})
