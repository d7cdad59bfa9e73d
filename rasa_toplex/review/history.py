"""What was labelled and skipped, step by step, so that undo and skips outlast a restart.

It lies in the cache folder, one for each label file, and holds digests in place of messages.
"""

import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from rasa_toplex.data.files import cache_folder, write_text
from rasa_toplex.errors import DataError

_VERSION = 1
_LABEL_STEPS_KEPT = 500
_LOCK_SECONDS = 5


class Step(msgspec.Struct, frozen=True):
    id: int  # grows with time, across processes
    intent: str | None  # None for a skip
    digests: list[str]


class _Stored(msgspec.Struct):
    version: int
    steps: list[Step]


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


class History:
    def __init__(self, label_file: Path) -> None:
        self._label_file = label_file
        self._path = cache_folder() / "review" / f"{digest(str(label_file.resolve()))}.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps every other review of the same label file from writing to either."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                yield
        except Timeout:
            raise DataError(
                f"Another toplex review is writing to {self._label_file}. Try again, or stop it."
            ) from None

    def steps(self) -> list[Step]:
        """Oldest first."""
        if not self._path.exists():
            return []
        try:
            stored = msgspec.json.decode(self._path.read_bytes(), type=_Stored)
            if stored.version == _VERSION:
                return stored.steps
        except msgspec.DecodeError:
            pass
        raise DataError(
            f"{self._path} is damaged, or from a newer version. Delete it: it holds only the "
            "skips and the steps to undo."
        )

    def add(self, intent: str | None, keys: Iterable[str]) -> Step:
        steps = self.steps()
        number = max(time.time_ns() // 1000, steps[-1].id + 1 if steps else 0)
        steps.append(Step(number, intent, [digest(key) for key in keys]))
        forgotten = {step.id for step in steps[:-_LABEL_STEPS_KEPT] if step.intent is not None}
        self._write([step for step in steps if step.id not in forgotten])
        return steps[-1]

    def remove(self, step: Step) -> None:
        self._write([other for other in self.steps() if other.id != step.id])

    def _write(self, steps: list[Step]) -> None:
        write_text(self._path, msgspec.json.encode(_Stored(_VERSION, steps)).decode())
