"""Dialogflow ES, REST v2."""

import logging
import uuid
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from yarl import URL

from rasa_toplex.benchmarks.cloud.account import endpoint, identifier
from rasa_toplex.benchmarks.cloud.api import Api, Pace
from rasa_toplex.benchmarks.cloud.client import Client
from rasa_toplex.benchmarks.cloud.google_account import google_credentials
from rasa_toplex.benchmarks.cloud.offsets import find_slots
from rasa_toplex.benchmarks.cloud.uploads import (
    DIALOGFLOW_CONTEXT,
    DIALOGFLOW_THRESHOLD,
    dialogflow_zip,
)
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Parse

logger = logging.getLogger(__name__)

REQUIRED_SETTINGS = {"defaultLanguageCode": "en", "timeZone": "Etc/GMT"}


class Dialogflow(Client):
    title = "Dialogflow"
    upload_name = "dialogflow-agent.zip"
    endpoint_variables = ("DIALOGFLOW_ENDPOINT",)
    vendor_domains = (".googleapis.com",)
    queries_per_minute = 180
    longest_query = 256

    upload = staticmethod(dialogflow_zip)

    def connect(self) -> Api:
        self._writes, self._reads = Pace(60, 60), Pace(60, 60)
        project = identifier("DIALOGFLOW_PROJECT")
        region = identifier("DIALOGFLOW_REGION", "global").lower()
        host, parent = "dialogflow.googleapis.com", f"projects/{project}"
        if region != "global":
            host, parent = f"{region}-{host}", f"{parent}/locations/{region}"
        self._root = endpoint("DIALOGFLOW_ENDPOINT", f"https://{host}") / "v2"
        return self.open(self._root / parent, google_credentials(project))

    def train(self, examples: Sequence[Example]) -> dict[str, Any]:
        content = dialogflow_zip(examples)
        ours = {"displayName": self.name, "classificationThreshold": DIALOGFLOW_THRESHOLD}
        if existing := self._read_agent():
            self._borrow(existing)
            self._update(existing, ours)
        else:
            self.remember()
            self.api.call("POST", self._url(), self._writes, json=REQUIRED_SETTINGS | ours)
        self._restore(content)
        self._update(self._read_agent(), ours)  # a restore resets the settings
        self._operation("training", ":train", {})
        threshold = self._read_agent().get("classificationThreshold", 0)
        if round(threshold, 4) != DIALOGFLOW_THRESHOLD:
            raise self.api.error(
                f"the agent's threshold is {threshold}, not the {DIALOGFLOW_THRESHOLD} that was "
                "set. It would withhold answers, and score too low."
            )
        return {"classification_threshold": DIALOGFLOW_THRESHOLD}

    def ask(self, text: str) -> tuple[Parse, float]:
        # A session of its own, or the last text's context would carry over.
        url = self._url(f"/sessions/{uuid.uuid4()}:detectIntent")
        query = {"queryInput": {"text": {"text": text, "languageCode": "en"}}}
        reply = self.api.call("POST", url, self.query_pace, json=query)
        result = reply.body.get("queryResult", {})
        intent = result.get("intent", {})
        top = "" if intent.get("isFallback") else intent.get("displayName", "")
        slots, missed, ambiguous = find_slots(text, _typed_words(result))
        self.doubts["entities dropped because their words are not in the text"] += missed
        self.doubts["entities whose words occur more than once, placed leftmost"] += ambiguous
        scores = {top: result.get("intentDetectionConfidence", 0.0)} if top else {}
        return self.answer(text, top, scores, slots), reply.seconds

    def remove(self) -> None:
        agent = self._read_agent()
        borrowed = self.note.get("borrowed")
        if agent.get("displayName") != self.name:
            if agent:
                logger.warning("Dialogflow: the agent is not '%s', so it is left alone.", self.name)
        elif borrowed:
            self._restore(self._backup.read_bytes())
            self._update(self._read_agent(), borrowed)
            self._operation("training", ":train", {})
        else:
            self.api.call("DELETE", self._url(), self._writes, accept=(404,))

    @property
    def _backup(self) -> Path:
        """Beside the job's folder, since that is deleted when the job ends."""
        return self.folder.parent / f"dialogflow-backup-{self.name}.zip"

    def _borrow(self, agent: dict[str, Any]) -> None:
        """Save somebody's agent, so that `remove` can put it back."""
        if not self.overwrite:
            raise self.api.error(
                f"the project already has an agent, '{self.api.quote(agent.get('displayName'))}', "
                "and an upload would delete its intents and entities. Use an empty project, or "
                "pass --overwrite to back it up, replace it for the run and put it back."
            )
        exported = self._operation("the backup", ":export", {})["response"]["agentContent"]
        self._backup.touch(mode=0o600)  # an agent can hold its webhook's password
        self._backup.write_bytes(b64decode(exported))
        logger.warning("Dialogflow: the project's own agent is backed up in %s", self._backup)
        self.remember(
            borrowed={
                "displayName": agent["displayName"],
                "timeZone": agent["timeZone"],
                "classificationThreshold": agent.get("classificationThreshold", 0),
            }
        )

    def _read_agent(self) -> dict[str, Any]:
        reply = self.api.call("GET", self._url(), self._reads, accept=(404,))
        if reply.status == 404:
            return {}
        if not reply.body:
            raise self.api.error("the reply about the agent is empty. Check the endpoint.")
        return reply.body

    def _update(self, agent: dict[str, Any], changes: dict[str, Any]) -> None:
        url = self._url().with_query(updateMask=",".join(changes))
        required = {key: agent[key] for key in REQUIRED_SETTINGS}
        self.api.call("POST", url, self._writes, json=required | changes)

    def _restore(self, content: bytes) -> None:
        self._operation("the upload", ":restore", {"agentContent": b64encode(content).decode()})

    def _operation(self, what: str, verb: str, body: dict[str, Any]) -> dict[str, Any]:
        operation = self.api.call(
            "POST", self._url(verb), self._writes, json=body, retry=(409,)
        ).body
        if not operation.get("done"):
            url = self._root / operation["name"]
            operation = self.api.poll(
                url, self._reads, lambda state: state.get("done", False), what, self.wait_minutes
            )
        if "error" in operation:
            raise self.api.error(f"{what} failed: {self.api.quote(operation['error'])}")
        return operation

    def _url(self, rest: str = "") -> URL:
        return self.api.base / f"agent{rest}"


def _typed_words(result: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each entity with its words as typed. `parameters` itself has only canonical values."""
    for context in result.get("outputContexts", []):
        if context["name"].endswith(f"/{DIALOGFLOW_CONTEXT}"):
            for key, typed in context.get("parameters", {}).items():
                entity, _, suffix = key.partition(".")
                if suffix == "original":
                    for words in typed if isinstance(typed, list) else [typed]:
                        if words:
                            yield entity, str(words)
