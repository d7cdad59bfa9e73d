"""GET, PUT and PATCH on a store: an entity type's entries, or an intent's live examples."""

import json
import logging
from abc import ABC, abstractmethod
from typing import Any

from rasa_toplex.errors import LexiconError, ModelError, nearest_hint
from rasa_toplex.lexicon.entries import Entry, identity
from rasa_toplex.lexicon.stores.base import MissingStoreError, Store, StoreError
from rasa_toplex.runtime.model import Model
from rasa_toplex.web.decoding import decode_json, decode_object
from rasa_toplex.web.errors import HttpError

logger = logging.getLogger(__name__)

MAX_FOUND = 50


class StoredLists(ABC):
    """Named lists in a store. The server spreads a write to the workers, this one included."""

    name_key: str
    items_key: str
    samples: tuple[str, str]

    def __init__(self, model: Model) -> None:
        self.model = model

    def answer(self, method: str, name: str, body: bytes, search: str | None) -> bytes:
        try:
            self.check_name(name)
            if method == "GET":
                fields = self._get(name, search)
            else:
                fields = self._put(name, body) if method == "PUT" else self._patch(name, body)
        except StoreError as fault:
            logger.warning("%s", fault)
            raise HttpError(503, str(fault)) from None
        except LexiconError as fault:
            raise HttpError(400, str(fault)) from None
        # Unlike `dumps`, this lets other threads run during a long list.
        return "".join(json.JSONEncoder().iterencode({self.name_key: name, **fields})).encode()

    @abstractmethod
    def check_name(self, name: str) -> None:
        """Refuse a name under which items would be stored to no effect."""

    @abstractmethod
    def items(self, name: str) -> list[Any]:
        """In the form that PUT takes."""

    @abstractmethod
    def found(self, name: str, search: str) -> list[Any]:
        """The items whose text contains `search`, in any letter case."""

    @abstractmethod
    def replace(self, name: str, items: list[Any]) -> None: ...

    @abstractmethod
    def update(self, name: str, **change: list[Any]) -> int: ...

    def _get(self, name: str, search: str | None) -> dict[str, Any]:
        try:
            items = self.items(name) if search is None else self.found(name, identity(search))
        except MissingStoreError:
            items = []
        # Under another key, so that a part of the list cannot be PUT back as the whole.
        if search is not None:
            return {"found": items[:MAX_FOUND], "more": len(items) > MAX_FOUND}
        return {self.items_key: items}

    def _put(self, name: str, body: bytes) -> dict[str, Any]:
        items = decode_json(body)
        if isinstance(items, dict) and items.keys() <= {self.name_key, self.items_key}:
            items = items.get(self.items_key)  # as GET gives
        if not isinstance(items, list):
            sample = json.dumps(self.samples)
            raise HttpError(400, f"PUT takes a list of {self.items_key}, such as {sample}.")
        self.replace(name, items)
        return {"status": "ok"}

    def _patch(self, name: str, body: bytes) -> dict[str, Any]:
        sample = json.dumps({"add": self.samples[:1], "remove": self.samples[1:]})
        change = decode_object(body, sample)
        are_lists = all(isinstance(items, list) for items in change.values())
        if not (change and change.keys() <= {"add", "remove"} and are_lists):
            raise HttpError(400, f'PATCH takes the lists "add" and "remove": {sample}.')
        return {"status": "ok", "removed": self.update(name, **change)}


class StoredEntries(StoredLists):
    name_key, items_key, samples = "entity", "entries", ("Oslo", "Lima")

    @property
    def store(self) -> Store:
        return self.model.lexicon.writable_store()

    def check_name(self, name: str) -> None:
        if name not in self.model.entities:
            hint = nearest_hint(name, self.model.entities)
            raise HttpError(404, f"The model has no entity type '{name}'. {hint}")

    def items(self, name: str) -> list[Any]:
        return [e.text if e.value is None else e._asdict() for e in self.store.entries(name)]

    def found(self, name: str, search: str) -> list[Any]:
        view = self.model.lexicon.view()

        def with_value_in_force(entry: Entry) -> dict[str, Any]:
            return {**entry._asdict(), "value_in_force": view.resolve(name, entry.text).value}

        entries = [entry for entry in self.store.entries(name) if search in identity(entry.text)]
        entries.sort(key=lambda entry: identity(entry.text) != search)  # the entry itself first
        return list(map(with_value_in_force, entries[: MAX_FOUND + 1]))

    def replace(self, name: str, items: list[Any]) -> None:
        self.store.replace(name, items)

    def update(self, name: str, **change: list[Any]) -> int:
        return self.store.update(name, **change)


class StoredExamples(StoredLists):
    name_key, items_key, samples = "intent", "examples", ("yo", "hi there")

    @property
    def store(self) -> Store:
        return self.model.examples.writable_store()

    def check_name(self, name: str) -> None:
        try:
            self.model.require_index()
        except ModelError as fault:
            raise HttpError(409, str(fault)) from None

    def items(self, name: str) -> list[Any]:
        return self.store.examples(name)

    def found(self, name: str, search: str) -> list[Any]:
        return [text for text in self.items(name) if search in identity(text)]

    def replace(self, name: str, items: list[Any]) -> None:
        self.store.replace_examples(name, items)

    def update(self, name: str, **change: list[Any]) -> int:
        return self.store.update_examples(name, **change)
