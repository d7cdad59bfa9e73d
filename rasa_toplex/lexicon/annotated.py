"""The values that examples annotate, as entries."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import entities_of
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import Entry, to_line
from rasa_toplex.lexicon.tables import Table


def annotated_entries(examples: Iterable[Example]) -> dict[str, list[Entry]]:
    """Every slot label's texts, each with the value that it is most often given."""
    values: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for example in examples:
        for slot in entities_of(example.nodes, nested=True):
            text = example.text[slot.start : slot.end]
            given = [slot.value] if slot.value not in (None, text) else []
            values[slot.label][text].update(map(str, given))
    return {
        entity: [
            Entry(text, max(sorted(given), key=given.__getitem__, default=None))
            for text, given in sorted(texts.items())
        ]
        for entity, texts in sorted(values.items())
    }


def annotated_table(entries: Iterable[Entry], all_values: bool = False) -> Table:
    """Only those that map to a value, unless all are wanted: a span may be anything private."""
    lines = []
    for text, value in entries:
        if value or all_values:
            with suppress(LexiconError):  # a long span is no use as an entry
                lines.append(to_line(text, value))
    return Table.of_lines(lines)
