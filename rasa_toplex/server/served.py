"""What the server can ask of a worker."""

import json
from typing import Any

from rasa_toplex.errors import ModelError
from rasa_toplex.lexicon.sources.group import SourceGroup
from rasa_toplex.networks import COMPONENT_NAMES
from rasa_toplex.runtime.model import load
from rasa_toplex.server.answers import answer
from rasa_toplex.server.stores import StoredEntries, StoredExamples
from rasa_toplex.server.wire import Report, SourceReport

_TRIAL_TEXTS = ("hello", "Could you send 2 of them to Zürich by Friday, please?")


class ServedModel:
    def __init__(self) -> None:
        self._live: dict[str, SourceGroup] = {}  # the lexicon and the live examples, by kind

    def load(self, folder: str, threshold: float) -> Report:
        """Also tries the model, which warms it up."""
        self.model = model = load(folder)
        self._threshold = threshold
        self._live = {"lexicon": model.lexicon, "example": model.examples}
        # Also when the routes are closed: what was stored before a restart stays in force.
        model.lexicon.writable_store()
        if model.learns_live:
            model.examples.writable_store()
        try:
            for text in _TRIAL_TEXTS:
                json.dumps(model.parse(text).to_dict(), allow_nan=False)
        except Exception as fault:
            raise ModelError(f"The model {folder} loads, but cannot parse: {fault}") from None
        return self.report()

    def report(self) -> Report:
        model = self.model
        sources = [
            SourceReport(kind, state.name, state.live, state.count, state.resets)
            for kind, live in self._live.items()
            for state in live.states()
        ]
        component = COMPONENT_NAMES[model.options.network]
        return Report(
            component, list(model.intents), list(model.entities), model.learns_live, sources
        )

    def parse(self, body: bytes, with_candidates: bool) -> tuple[bytes, str]:
        return answer(self.model, self._threshold, body, with_candidates)

    def use_store(self, kind: str, *request: Any) -> bytes:
        lists = StoredEntries if kind == "lexicon" else StoredExamples
        return lists(self.model).answer(*request)

    def read_store(self, kind: str) -> tuple[bool, Report]:
        """Only the store that takes writes: another source that is down must not hold one up."""
        can_take = kind == "lexicon" or self.model.learns_live
        is_read = can_take and self._live[kind].refresh_store()
        return is_read, self.report()

    def read_sources(self) -> None:
        for live in self._live.values():
            live.refresh()

    def close(self) -> None:
        for live in self._live.values():
            live.close()
