"""What every source does, and what it needs to know of its content: entries or examples."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, Protocol

from rasa_toplex.lexicon.formats.files import Snapshot
from rasa_toplex.lexicon.formats.parsing import Contents
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.stores.log import Section
from rasa_toplex.lexicon.tables import Table, Tables

Copy = Literal["current", "last good", "training", "none"]


class Indexed(Protocol):
    """A source's tables, ready for use. It never changes; a changed copy costs little."""

    counts: dict[str, int]  # by table; none is zero

    @property
    def withdrawn(self) -> Sequence["Indexed"]: ...
    def __len__(self) -> int: ...
    def batches(self) -> Iterator[Tables]: ...
    def replaced_by(self, tables: Tables) -> "Indexed": ...
    def with_entries(self, name: str, table: Table) -> "Indexed": ...
    def with_table(self, name: str, table: Table) -> "Indexed": ...
    def with_withdrawn(self, name: str, table: Table) -> "Indexed": ...
    def without_entries(self, name: str, table: Table) -> "Indexed": ...
    def without_texts(self, name: str, table: Table) -> "Indexed": ...


class Content(ABC):
    """What the sources of one option hold. A read that fails raises a LexiconError."""

    option: str
    section: Section  # its part of a store

    @abstractmethod
    def empty(self, location: Location) -> Indexed: ...

    @abstractmethod
    def list_files(self, path: Path) -> dict[str, Path]: ...

    @abstractmethod
    def read_file(
        self, path: Path, named: bool, location: Location, before: Contents | None
    ) -> Contents:
        """`named` is False for a file that was found in a folder."""

    @abstractmethod
    def read_reply(
        self, text: str, suffix: str, stem: str, location: Location, before: Contents | None
    ) -> Contents:
        """`stem` is the last part of the URL, which may be secret."""

    def snapshot(self, location: Location) -> Snapshot:
        """The model's own copy of a source."""
        return {}

    def left_out(self, path: Path) -> list[str]:
        """A sentence for each file in a folder that looks like content and is not read."""
        return []


class Source(ABC):
    """Polled by one thread at a time.

    A source keeps what it knows in one object, which it replaces whole. So a poll that fails, or
    that a fork cuts off, leaves the last good copy.
    """

    interval = 5.0  # seconds between polls
    on_demand = False  # whether `refresh` polls it, and so waits for it
    resets = 0  # how often it was found wiped, or set back to an earlier state

    def __init__(self, location: Location, content: Content) -> None:
        self.location = location
        self.content = content
        self.title = f"{content.section.label.capitalize()} source {location.name}"

    @property
    @abstractmethod
    def index(self) -> Indexed:
        """The last good copy."""

    @property
    def stand_in(self) -> Copy:
        """Which copy `index` is, while the source has a fault."""
        return "last good" if self.index.counts else "none"

    @abstractmethod
    def poll(self) -> None:
        """Catch up, or raise a LexiconError that says why not."""

    def save(self) -> None:  # noqa: B027
        """Keep what a restart needs. It is called once `index` is in force."""

    def close(self) -> None:  # noqa: B027
        """Let go of any connection."""
