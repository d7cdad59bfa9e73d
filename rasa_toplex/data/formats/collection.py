"""What the readers gather from a set of files."""

from dataclasses import dataclass, field
from typing import Any

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.formats.rasa_examples import build_example, table_entries

OTHER_METADATA = "metadata other than trees"


@dataclass
class Collection:
    """A corpus, and the parts of Rasa's files that training does without but `convert` minds."""

    corpus: Corpus = field(default_factory=Corpus)
    unread: set[str] = field(default_factory=set)  # such as "responses"
    _listed: dict[str, set[str]] = field(default_factory=dict)
    _seen: set[tuple[Any, ...]] = field(default_factory=set)

    def add_rasa_example(
        self, text: str, intent: str, entities: list[Any], metadata: Any, origin: str
    ) -> None:
        """Add it unless it is blank or an exact repeat: Rasa trains on neither."""
        if not text.strip():
            return
        given = metadata if isinstance(metadata, dict) else {}
        if metadata and set(given) != {"tree"}:
            self.unread.add(OTHER_METADATA)
        example = build_example(text, intent, entities, given.get("tree"), origin)
        key = (example, intent.strip(), repr(metadata or None))
        if key in self._seen:
            return
        self._seen.add(key)
        self.corpus.examples.append(example)

    def add_table(self, name: str, elements: list[Any] | str) -> None:
        """Add entries to the table of that name, wherever its others came from."""
        listed = self._listed.setdefault(name, set())
        if new := [entry for entry in table_entries(elements) if entry not in listed]:
            listed.update(new)
            self.corpus.tables.setdefault(name, []).extend(new)

    def add_pattern(self, name: str, pattern: str) -> None:
        self.corpus.patterns.setdefault(name, []).append(pattern)
