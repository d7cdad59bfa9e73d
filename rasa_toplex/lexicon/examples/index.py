"""The examples of one source, each read once however often the source changes."""

from collections.abc import Iterator

from rasa_toplex.data.corpus import Example
from rasa_toplex.lexicon.examples.lines import TABLE, check_count, example_of, key_of
from rasa_toplex.lexicon.tables import Table, Tables

_Examples = dict[str, tuple[str, Example]]  # each with its key, by its line


class ExampleSet:
    """Sources change it as they change an index of entries. It has one table, and never changes."""

    withdrawn = ()  # only entries are matched loosely, and so must be remembered

    def __init__(
        self, source: str, examples: _Examples | None = None, former: _Examples | None = None
    ) -> None:
        self._source = source
        self._examples = examples or {}
        self._former = former or {}  # just removed, and likely to come back in the next step
        self.counts = {TABLE: len(self._examples)} if self._examples else {}

    def __len__(self) -> int:
        return len(self._examples)

    def keyed(self) -> list[tuple[str, Example]]:
        """In an order that does not depend on how they came."""
        return [self._examples[line] for line in sorted(self._examples)]

    def batches(self) -> Iterator[Tables]:
        yield {TABLE: Table.of_lines(self._examples)}

    def replaced_by(self, tables: Tables) -> "ExampleSet":
        return self.with_table(TABLE, tables.get(TABLE, Table()))

    def with_table(self, name: str, table: Table) -> "ExampleSet":
        return self._only({}).with_entries(name, table)

    def with_entries(self, name: str, table: Table) -> "ExampleSet":
        lines = _lines(table) - self._examples.keys()
        check_count(len(self) + len(lines))
        new = {
            line: self._former.get(line) or (key_of(line), example_of(line, self._source))
            for line in lines
        }
        return ExampleSet(self._source, {**self._examples, **new})

    def with_withdrawn(self, name: str, table: Table) -> "ExampleSet":
        return self

    def without_entries(self, name: str, table: Table) -> "ExampleSet":
        gone = _lines(table)
        return self._only({line: it for line, it in self._examples.items() if line not in gone})

    def without_texts(self, name: str, table: Table) -> "ExampleSet":
        if not (gone := set(map(key_of, _lines(table)))):
            return self
        return self._only({line: it for line, it in self._examples.items() if it[0] not in gone})

    def _only(self, examples: _Examples) -> "ExampleSet":
        return ExampleSet(self._source, examples, self._examples)


def _lines(table: Table) -> set[str]:
    return {line for chunk in table.chunks() for line in chunk}
