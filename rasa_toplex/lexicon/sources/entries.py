"""Lexicon entries as the content of sources."""

from pathlib import Path

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.formats import files
from rasa_toplex.lexicon.formats.parsing import Contents, parse_contents
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.links import Links
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.sources.base import Content, Indexed
from rasa_toplex.lexicon.sources.snapshots import snapshot_key
from rasa_toplex.lexicon.stores.log import ENTRIES


class EntryContent(Content):
    option = "lexicon_sources"
    section = ENTRIES

    def __init__(self, links: Links, snapshots: dict[str, files.Snapshot]) -> None:
        self._links = links
        self.snapshots = {snapshot_key(source): found for source, found in snapshots.items()}

    def empty(self, location: Location) -> Indexed:
        return Index()

    def snapshot(self, location: Location) -> files.Snapshot:
        return self.snapshots.get(snapshot_key(location.address), {})

    def list_files(self, path: Path) -> dict[str, Path]:
        return files.list_files(path)

    def left_out(self, path: Path) -> list[str]:
        return files.left_out(path)

    def read_file(
        self, path: Path, named: bool, location: Location, before: Contents | None
    ) -> Contents:
        try:
            found = files.read_contents(path, columns=location.columns, before=before)
        except LexiconError:
            # It may only look cut beside an older copy from the disk. What training read is whole.
            found = files.read_contents(path, columns=location.columns)
            if not (
                any(found.tables.values()) and found.tables in self.snapshot(location).values()
            ):
                raise
        if before and found.tables == before.tables:
            return found._replace(tables=before.tables)  # shares the memory of training's copy
        return found

    def read_reply(
        self, text: str, suffix: str, stem: str, location: Location, before: Contents | None
    ) -> Contents:
        found = parse_contents(
            text,
            suffix,
            stem or "entries",
            "its reply",
            columns=location.columns,
            before=before,
            reply=True,
        )
        # An error may come with status 200, and look like {"errors": ["try later"]}.
        unserved = self._links.unserved(found.tables)
        if len(unserved) == len(found.tables):
            named = [name for name in unserved if name != stem]
            advice = f": {self._links.advice(named[0])}" if named else "."
            raise LexiconError(f"its reply names none of the model's entity types{advice}")
        return found
