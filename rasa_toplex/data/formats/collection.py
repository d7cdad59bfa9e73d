"""What the readers gather from a set of files."""

import logging
from dataclasses import dataclass, field
from typing import Any

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.formats.inline import read_inline
from rasa_toplex.data.formats.rasa_examples import (
    build_example,
    faults_in,
    is_payload,
    place_of,
    table_entries,
)

logger = logging.getLogger(__name__)

OTHER_METADATA = "metadata other than trees"


@dataclass
class Collection:
    """A corpus, and the parts of Rasa's files that training does without but `convert` minds."""

    corpus: Corpus = field(default_factory=Corpus)
    unread: set[str] = field(default_factory=set)  # such as "responses"
    _listed: dict[str, set[str]] = field(default_factory=dict)
    _seen: set[tuple[Any, ...]] = field(default_factory=set)

    def add_marked_example(self, marked: str, intent: str, metadata: Any, origin: str) -> None:
        """Add a text with inline annotations. A value given inline is also a synonym."""
        with faults_in(origin, marked):
            text, entities = read_inline(marked)
        self.add_rasa_example(text, intent, entities, metadata, origin)
        for entity in entities:
            words, value = text[entity["start"] : entity["end"]], entity["value"]
            if value not in (words, None, ""):
                self.corpus.synonyms[words] = str(value)

    def add_rasa_example(
        self, text: str, intent: str, entities: list[Any], metadata: Any, origin: str
    ) -> None:
        """Add it unless it is blank or an exact repeat: Rasa trains on neither."""
        if not text.strip():
            return
        # `/start` under another intent is a chat command, which Rasa leaves to the model.
        if is_payload(text) and ("{" in text or text.strip()[1:].split("@")[0] == intent.strip()):
            logger.warning("%s: A button's payload is not learnt as text.", place_of(origin, text))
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
