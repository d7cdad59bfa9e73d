"""The base of sources that can only be read whole, as one or more documents."""

import hashlib
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

from rasa_toplex.lexicon.formats.parsing import Contents
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.sources.base import Content, Copy, Indexed, Source
from rasa_toplex.lexicon.sources.changes import Update
from rasa_toplex.lexicon.sources.last_good import LastGood, LastGoodFile
from rasa_toplex.lexicon.tables import Tables, merged

Documents = dict[str, Contents]  # the last good copy of each, by its name within the source


@dataclass(frozen=True)
class _Known:
    documents: Documents
    tables: Tables  # what `index` holds
    index: Indexed
    indexed: bool


class DocumentSource(Source):
    """A subclass writes `fetch`. This indexes what changed, and keeps the last good copy."""

    def __init__(self, location: Location, content: Content) -> None:
        super().__init__(location, content)
        self._snapshot = {name: Contents(it) for name, it in content.snapshot(location).items()}
        self._known = _Known({}, {}, content.empty(location), indexed=False)
        self._saved: Documents | None = None
        self._withdrawn_before: Tables = {}

    @abstractmethod
    def fetch(self) -> None:
        """Call `take` if anything changed. Raise a LexiconError for a fault."""

    def exists(self) -> bool:
        return True

    @property
    def identity(self) -> object:
        """All that decides which documents are read."""
        return self.location.address, self.location.token

    @property
    def documents(self) -> Documents:
        return self._known.documents

    @property
    def index(self) -> Indexed:
        return self._known.index

    @property
    def stand_in(self) -> Copy:
        from_training = self.documents.keys() - self._read_here().keys()
        return "training" if from_training and self.index.counts else super().stand_in

    def poll(self) -> None:
        if not self._known.indexed:
            self._known = replace(self._known, documents=self._starting_copy())
        try:
            self.fetch()
        finally:
            if not self._known.indexed:  # nothing could be read, so the starting copy stands in
                self.take(self.documents)

    def take(self, documents: Documents) -> None:
        """Make these the last good copy, or raise a LexiconError and keep the former."""
        known, documents = self._known, dict(sorted(documents.items()))
        tables = merged(document.tables for document in documents.values())
        update = Update(known.index)
        update.edit(known.tables, tables)
        if known.indexed:
            update.log(self.title)
        else:  # what went before this model started is withdrawn too
            for former in (self._snapshot, known.documents):
                update.recall(merged(document.tables for document in former.values()), tables)
            update.recall(self._withdrawn_before, {})
        self._known = _Known(documents, tables, update.index, indexed=True)

    def save(self) -> None:
        documents = self._read_here()
        if documents and documents != self._saved:
            withdrawn = merged(batch for lost in self.index.withdrawn for batch in lost.batches())
            self._file.write(LastGood(documents, withdrawn, self._snapshot_digest))
        self._saved = documents

    def _read_here(self) -> Documents:
        return {
            name: it for name, it in self.documents.items() if it is not self._snapshot.get(name)
        }

    def _starting_copy(self) -> Documents:
        """The copy that was last read on this machine, or else training's."""
        if (found := self._file.read()) is None:
            return self._snapshot
        documents, self._withdrawn_before, snapshot_digest = found
        if snapshot_digest == self._snapshot_digest:
            self._saved = documents
        if self.exists():
            return {**self._snapshot, **documents}
        # A new model that is deployed without its files means its own copy, not an earlier one's.
        return self._saved or self._snapshot or documents

    @cached_property
    def _file(self) -> LastGoodFile:
        return LastGoodFile(
            (self.content.option, self.identity, *self.location.columns), self.title
        )

    @cached_property
    def _snapshot_digest(self) -> str:
        digest = hashlib.sha256()
        for document in self._snapshot.values():
            for name, table in document.tables.items():
                digest.update(f"{name}\0{table.packed}".encode())
        return digest.hexdigest()
