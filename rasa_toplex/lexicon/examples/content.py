"""Examples as the content of sources: any file that training reads, of which only they count."""

from pathlib import Path
from typing import Any

from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.reading import add_file, is_data_file
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import as_lexicon_errors
from rasa_toplex.lexicon.examples.index import ExampleSet
from rasa_toplex.lexicon.examples.lines import TABLE, line_of
from rasa_toplex.lexicon.formats.damage import check_whole
from rasa_toplex.lexicon.formats.files import WORKBOOKS, left_out, list_files, read_source_file
from rasa_toplex.lexicon.formats.parsing import Contents
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.sources.base import Content, Indexed
from rasa_toplex.lexicon.stores.log import EXAMPLES
from rasa_toplex.lexicon.tables import Table

_Lines = dict[tuple[str, ...], list[str]]  # by the example as its file has it


class ExampleContent(Content):
    option = "example_sources"
    section = EXAMPLES

    def __init__(self) -> None:
        self._last_lines: dict[object, _Lines] = {}  # by file

    def empty(self, location: Location) -> Indexed:
        return ExampleSet(location.name)

    def list_files(self, path: Path) -> dict[str, Path]:
        return list_files(path, is_data_file)

    def left_out(self, path: Path) -> list[str]:
        return left_out(path, "live examples", WORKBOOKS)

    def read_file(
        self, path: Path, named: bool, location: Location, before: Contents | None
    ) -> Contents:
        with as_lexicon_errors():
            return self._read(read_source_file(path), path, str(path), before, named=named)

    def read_reply(
        self, text: str, suffix: str, stem: str, location: Location, before: Contents | None
    ) -> Contents:
        path = Path(f"its reply{suffix}")
        with as_lexicon_errors():
            return self._read(text, path, location.name, before, named=True, reply=True)

    def _read(
        self,
        text: str,
        path: Path,
        name: str,
        before: Contents | None,
        *,
        named: bool,
        reply: bool = False,
    ) -> Contents:
        former_text = before.text if before else ""
        is_json = path.suffix.lower() == ".json" and bool(text)  # invalid wherever it is cut
        check_whole(text, "" if is_json else former_text, path, reply=reply)
        reader = _Reader(name, self._last_lines.get(name, {}))
        # A folder has other files too. But one that held examples must still be data, or blank.
        is_data = is_data_file(path) and add_file(reader, path, text, named=False)
        if not is_data and text.strip() and (named or former_text):
            raise LexiconError(
                f"{path} does not read as training data, such as Rasa's YAML with 'nlu:' at its "
                "top. To withdraw all its examples, leave only a blank line in it."
            )
        self._last_lines[name] = reader.lines
        table = Table.of_lines(reader.all_lines())
        return Contents({TABLE: table}, text) if table else Contents({})


class _Reader(Collection):
    """Builds only the examples that the file's last version lacked, so an edit is quick."""

    def __init__(self, file: str, last_lines: _Lines) -> None:
        super().__init__()
        self.lines: _Lines = {}
        self._file = file
        self._last_lines = last_lines

    def add_rasa_example(
        self, text: str, intent: str, entities: list[Any], metadata: Any, origin: str
    ) -> None:
        key = text, intent, repr(entities), repr(metadata)
        if key in self._last_lines:
            self.lines[key] = self._last_lines[key]
        elif key not in self.lines:
            alone = Collection()
            alone.add_rasa_example(text, intent, entities, metadata, origin)
            self.lines[key] = [line_of(example, self._file) for example in alone.corpus.examples]

    def add_table(self, name: str, elements: list[Any] | str) -> None:
        """Tables are for `lexicon_sources`."""

    def all_lines(self) -> list[str]:
        others = [line_of(example, self._file) for example in self.corpus.examples]
        return [line for lines in self.lines.values() for line in lines] + others
