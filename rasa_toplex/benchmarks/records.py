"""One measured result, and the folder in which results add up."""

import json
import platform
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import rasa_toplex
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.benchmarks.workspace import digest
from rasa_toplex.data.files import write_text

FORMAT = 1
CASE_SEPARATOR = ": "  # between a data set and a trial


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.machine()
    return f"{processor}, {platform.system()}, Python {platform.python_version()}"


@dataclass(frozen=True)
class Record:
    """One system's figures for one case, fold and seed of a table."""

    part: str  # of an experiment; it chooses the published figures to show
    table: str
    note: str
    columns: tuple[str, ...]  # the figures that the table shows
    system: str
    figures: dict[str, float]
    case: str = ""
    fold: int | None = None
    repeat: int = 0  # how far its random seed lies past the usual one
    stand_in: bool = False
    identity: str = ""  # equal where the settings, the versions and the code are
    facts: dict[str, Any] = field(default_factory=dict)
    scenarios: dict[str, dict[str, float]] = field(default_factory=dict)
    errors: dict[str, int] = field(default_factory=dict)
    position: int = 0  # among the cases of its table
    machine: str = field(default_factory=describe_machine)
    version: str = rasa_toplex.__version__
    day: str = field(default_factory=lambda: date.today().isoformat())

    def save(self, out: Path) -> None:
        """A file each, so that runs side by side lose nothing. A repeat replaces its forerunner."""
        name = digest(self.table, self.system, self.case, self.fold, self.stand_in)
        name += f"-{self.repeat}" if self.repeat else ""
        stored = json.dumps({"format": FORMAT, **asdict(self)})
        write_text(out / "records" / f"{name}.json", stored)


def read_records(out: Path) -> list[Record]:
    return [_read(path) for path in sorted(out.glob("records/*.json"))]


def _read(path: Path) -> Record:
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("format") == FORMAT:
            return Record(**{**stored, "columns": tuple(stored["columns"])})
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise BenchmarkError(f"{path} is damaged or from another version. Delete it and run again.")
