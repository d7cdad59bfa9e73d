"""What the three clients share: their settings, their connections and the form of an answer."""

import json
import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, ClassVar

from yarl import URL

from rasa_toplex.benchmarks.cloud.account import number
from rasa_toplex.benchmarks.cloud.api import Api, Credentials, Pace, Reply
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import FALLBACK_INTENT, Parse, Ranked
from rasa_toplex.data.tree import Node

NOTE_FILE = "created.json"
NOTE_VERSION = 1
AZURE_DOMAINS = (
    ".cognitiveservices.azure.com",
    ".cognitiveservices.azure.cn",
    ".cognitiveservices.azure.us",
    ".services.ai.azure.com",
    ".api.cognitive.microsoft.com",
    ".api.cognitive.microsoft.us",
    ".api.cognitive.azure.cn",
)


class Client(ABC):
    """One service's calls, for one job. Making one checks the environment and sends nothing."""

    title: ClassVar[str]
    upload_name: ClassVar[str]
    endpoint_variables: ClassVar[tuple[str, ...]]
    vendor_domains: ClassVar[tuple[str, ...]]
    queries_per_minute: ClassVar[int]  # on the cheapest plan
    longest_query: ClassVar[int]

    def __init__(self, folder: Path, overwrite: bool, resources: ExitStack) -> None:
        self.folder = folder
        self.overwrite = overwrite
        self.wait_minutes = number("TOPLEX_CLOUD_WAIT_MINUTES", 480)
        rate = number(f"{self.title.upper()}_QUERIES_PER_MINUTE", self.queries_per_minute)
        self.query_pace = Pace(1, 60 / rate)
        self.doubts: Counter[str] = Counter()  # what could not be taken over just as it was
        self._resources = resources
        self.note = self._read_note()
        self.api = self.connect()

    @staticmethod
    @abstractmethod
    def upload(examples: Sequence[Example]) -> bytes:
        """The file that the service imports."""

    @staticmethod
    def settings() -> dict[str, str]:
        """Whatever in the environment shapes the model."""
        return {}

    @abstractmethod
    def connect(self) -> Api:
        """Read the account from the environment, and `open` the API that builds models."""

    @abstractmethod
    def train(self, examples: Sequence[Example]) -> dict[str, Any]:
        """Upload, train and publish. What is about to be created is noted first."""

    @abstractmethod
    def ask(self, text: str) -> tuple[Parse, float]:
        """The service's answer, and the seconds that the request took."""

    @abstractmethod
    def remove(self) -> None:
        """Undo what the note records, and nothing else."""

    def is_quota_spent(self, reply: Reply) -> bool:
        return False

    def open(self, base: URL, credentials: Credentials) -> Api:
        api = Api(self.title, base, credentials, self.is_quota_spent)
        return self._resources.enter_context(closing(api))

    @property
    def name(self) -> str:
        """Of this job's agent, app or project. It is random, so nobody else's has it."""
        return self.note["name"]

    def remember(self, **facts: Any) -> None:
        """Note what exists on the service, for the queries and for a clean-up after a kill."""
        self.note.update(facts, address=str(self.api.base))
        draft = self.folder / f"{NOTE_FILE}.new"
        draft.write_text(json.dumps(self.note), encoding="utf-8")
        draft.replace(self.folder / NOTE_FILE)

    def answer(
        self, text: str, top: str | None, scores: Mapping[str, float], slots: Iterable[Node]
    ) -> Parse:
        """Our parse for a reply. The service's own name for "no intent" becomes the fallback."""
        known = self.note["intents"]
        best = Ranked(top if top and top in known else FALLBACK_INTENT, scores.get(top or "", 0.0))
        others = [Ranked(*pair) for pair in scores.items() if pair[0] != top and pair[0] in known]
        others.sort(key=lambda ranked: -ranked.confidence)
        kept: list[Node] = []
        for slot in sorted(slots, key=lambda slot: -slot.confidence):
            if all(slot.end <= other.start or other.end <= slot.start for other in kept):
                kept.append(slot)
            else:
                self.doubts["entities dropped for overlapping a surer one"] += 1
        return Parse(text, (best, *others), Example.flat(text, best.name, kept).nodes)

    def _read_note(self) -> dict[str, Any]:
        path = self.folder / NOTE_FILE
        if not path.exists():
            return {"version": NOTE_VERSION, "name": f"toplex-{uuid.uuid4().hex[:16]}"}
        note = json.loads(path.read_text(encoding="utf-8"))
        if note["version"] != NOTE_VERSION:
            raise BenchmarkError(f"{path} is from another version of rasa-toplex. Use that one.")
        return note
