"""A watched file or folder."""

import logging
import time
from pathlib import Path

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import Location
from rasa_toplex.lexicon.sources.base import Content
from rasa_toplex.lexicon.sources.documents import DocumentSource

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
SETTLE_SECONDS = 0.25  # how long a file must stay as it is before it is read
_RETRY_SECONDS = 30  # a fault may be the disk's, and pass with no change to the file

_Signature = tuple[int, ...]  # empty for a file that is not there


class FileSource(DocumentSource):
    on_demand = True

    def __init__(self, location: Location, content: Content) -> None:
        super().__init__(location, content)
        self.interval = POLL_SECONDS
        self._path = Path(location.address).absolute()  # the working folder may change
        self._signatures: dict[str, _Signature] = {}  # of each file when it was last tried
        self._faults: dict[str, str] = {}
        self._retry_at = 0.0
        self._left_out: set[str] = set()

    @property
    def identity(self) -> object:
        return str(self._path)

    def exists(self) -> bool:
        try:
            return bool(self._scan())
        except LexiconError:
            return False

    def fetch(self) -> None:
        due = time.monotonic() > self._retry_at
        if due:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            self._report_left_out()
        seen = self._scan()
        changed = [
            name
            for name in sorted(seen.keys() | self.documents.keys() | self._faults.keys())
            if name not in seen
            or seen[name] != self._signatures.get(name)
            or (due and name in self._faults)
        ]
        if changed:
            self._read(self._settled(changed, seen), seen)
        if self._faults:
            raise LexiconError(" ".join(dict.fromkeys(self._faults.values())))

    def _settled(self, names: list[str], seen: dict[str, _Signature]) -> list[str]:
        newest = max(max(signature[:2]) for signature in seen.values() if signature)
        # The files' own clock may be off, so trust it only to spare loading a wait.
        if self._signatures or time.time_ns() - newest < SETTLE_SECONDS * 1e9:
            time.sleep(SETTLE_SECONDS)
        now = self._scan()
        return [name for name in names if now.get(name) == seen.get(name)]

    def _read(self, names: list[str], seen: dict[str, _Signature]) -> None:
        documents, faults = dict(self.documents), dict(self._faults)
        signatures = dict(self._signatures)
        named = not self._path.is_dir()
        for name in names:
            faults.pop(name, None)
            if name not in seen:
                signatures.pop(name, None)
                if (gone := documents.pop(name, None)) and any(gone.tables.values()):
                    logger.warning("%s is gone, so what it held is withdrawn.", self._path / name)
                continue
            path = self._path if named else self._path / name
            try:
                document = self.content.read_file(path, named, self.location, documents.get(name))
            except LexiconError as error:
                faults[name] = str(error)
            else:
                if _signature(path) != seen[name]:
                    continue  # written to while we read
                documents[name] = document
            signatures[name] = seen[name]
        try:
            self.take(documents)
        except LexiconError as error:  # past a limit
            faults.update(dict.fromkeys(seen.keys() & names, str(error)))
        self._signatures, self._faults = signatures, faults

    def _scan(self) -> dict[str, _Signature]:
        started = time.thread_time()
        files = self.content.list_files(self._path)
        seen = {name: _signature(path) for name, path in files.items()}
        self.interval = max(POLL_SECONDS, min(20 * (time.thread_time() - started), len(seen) / 100))
        if not any(seen.values()):
            label = self.content.section.label
            problem = f"holds no {label} file" if self._path.is_dir() else "is missing"
            raise LexiconError(f"{self._path} {problem}.")
        return seen

    def _report_left_out(self) -> None:
        sentences = self.content.left_out(self._path)
        for sentence in sentences:
            if sentence not in self._left_out:
                logger.warning("%s", sentence)
        self._left_out = set(sentences)


def _signature(path: Path) -> _Signature:
    try:
        status = path.stat()
    except OSError:
        return ()
    # On Windows, ctime is when the file was made.
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
