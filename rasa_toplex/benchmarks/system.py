"""What the runner needs from a system that it compares. A new system is one small subclass."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import rasa_toplex
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.parse import Parse
from rasa_toplex.errors import ToplexError


class BenchmarkError(ToplexError):
    """A benchmark that cannot run as it was asked to."""


class QuotaSpent(BenchmarkError):
    """A service will answer no more for now. Its answers so far are kept."""


class System(ABC):
    """One thing that learns from a corpus and parses texts.

    It is pickled into a new process for each job, so it holds settings only, and no keys.
    Whatever `parse` needs from `train` goes through the folder that both are given.
    """

    name: str
    stand_in: bool = False  # the answers are an imitation's, and are never shown as a service's
    remote: bool = False  # the model is on a service, and is cleaned up after every job
    recorded: bool = False  # its answers were given long ago: nothing is trained, kept or timed
    latency_ms: float | None = None  # set before each yield, if `parse` also waits its turn

    @property
    def transient(self) -> bool:
        """Whether the model is gone once the process that trained it ends."""
        return self.remote

    @abstractmethod
    def training_identity(self) -> dict[str, Any]:
        """JSON data for all that shapes the trained model; a `code_digest` goes under "code"."""

    def parsing_identity(self) -> dict[str, Any]:
        """JSON data for whatever else can change the answers of a trained model."""
        return {}

    def check(self) -> None:  # noqa: B027
        """Raise a ToplexError if something that a run needs is missing. Called before any job."""

    @abstractmethod
    def train(self, corpus: Corpus, folder: Path) -> dict[str, Any]:
        """Train in an empty folder, and return JSON facts to record beside the time it took."""

    @abstractmethod
    def parse(self, texts: Sequence[str], folder: Path) -> Iterator[Parse]:
        """Yield a parse for each text, in order, as soon as it is known.

        Each is stored when it is yielded; a stopped run comes back with the other texts only.
        """

    def clean_up(self, folder: Path) -> None:  # noqa: B027
        """Remove from a service what `train` noted in the folder, if anything.

        Called for a remote system after every job, failed or not, and on a killed run's folder.
        """

    def export(self, corpus: Corpus, folder: Path) -> Path | None:
        """Write into the folder the file that `train` would upload. This needs no account."""
        return None


def code_digest(*parts: str) -> str:
    """A hash of source files and folders, named relative to the package: `data/tokens.py`.

    Comments, docstrings and layout change no answer, so they do not count.
    """
    package = Path(rasa_toplex.__file__).parent
    digest = sha256()
    for part in map(package.joinpath, parts):
        for file in sorted(part.rglob("*.py")) if part.is_dir() else [part]:
            digest.update(_bare_code(file.read_bytes()))
    return digest.hexdigest()[:16]


@cache
def _bare_code(source: bytes) -> bytes:
    module = ast.parse(source)
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) else node.body
    return ast.dump(module).encode()
