"""A watched file or folder."""

import logging
import time
from pathlib import Path
from typing import NamedTuple

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import merged
from rasa_toplex.lexicon.formats.files import Snapshot, list_files, read_file
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.sources.base import Copy, Source

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
SETTLE_SECONDS = 0.25  # how long a file must stay as it is before it is read
_RETRY_SECONDS = 30  # a fault may be the disk's, and pass with no change to the file

_Signature = tuple[int, ...]  # empty for a file that is not there


class _Known(NamedTuple):
    files: Snapshot  # the last good copy of each
    signatures: dict[str, _Signature]  # of each file when it was last tried
    faults: dict[str, str]
    copy: Copy


class FileSource(Source):
    def __init__(self, path: Path, snapshot: Snapshot) -> None:
        self.interval = POLL_SECONDS
        self._path = path.absolute()  # the working folder may change
        self._known = _Known(snapshot, {}, {}, Copy({}, Index()))
        self._indexed = False
        self._retry_at = 0.0

    @property
    def indexes(self) -> tuple[Index, ...]:
        return (self._known.copy.entries,)

    def poll(self) -> None:
        try:
            self._read_changes()
        finally:
            if not self._indexed:  # nothing could be read, so training's copy stands in
                self._adopt(self._known)
        if self._known.faults:
            raise LexiconError(" ".join(dict.fromkeys(self._known.faults.values())))

    def _read_changes(self) -> None:
        known, seen = self._known, self._scan()
        retry = known.faults.keys() if time.monotonic() > self._retry_at else ()
        names = seen.keys() | known.files.keys() | known.faults.keys()
        changed = [
            name
            for name in sorted(names)
            if name not in seen or seen[name] != known.signatures.get(name) or name in retry
        ]
        if not changed:
            return
        newest = max(signature[0] for signature in seen.values() if signature)
        # The files' own clock may be off, so trust it only to spare loading a wait.
        if self._indexed or time.time_ns() - newest < SETTLE_SECONDS * 1e9:
            time.sleep(SETTLE_SECONDS)
        settled = self._scan()
        files, signatures, faults = dict(known.files), dict(known.signatures), dict(known.faults)
        for name in changed:
            if settled.get(name) != seen.get(name):
                continue
            faults.pop(name, None)
            if name not in seen:
                if any(files.pop(name, {}).values()):
                    logger.warning("%s is gone, so its entries are withdrawn.", self._path / name)
                signatures.pop(name, None)
                continue
            path = self._path / name if self._path.is_dir() else self._path
            try:
                tables = read_file(path, files.get(name))
            except LexiconError as error:
                faults[name] = str(error)
            else:
                if _signature(path) != seen[name]:
                    continue  # written to while we read
                if tables != files.get(name):  # or else share the memory of training's copy
                    files[name] = tables
            signatures[name] = seen[name]
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        try:
            self._adopt(_Known(dict(sorted(files.items())), signatures, faults, known.copy))
        except LexiconError as error:  # too many entries: do not try again until a file changes
            faults = {**faults, **dict.fromkeys(seen.keys() & changed, str(error))}
            self._known = known._replace(signatures=signatures, faults=faults)

    def _adopt(self, known: _Known) -> None:
        self._known = known._replace(copy=known.copy.updated(merged(known.files.values())))
        self._indexed = True

    def _scan(self) -> dict[str, _Signature]:
        started = time.thread_time()
        seen = {name: _signature(path) for name, path in list_files(self._path).items()}
        self.interval = max(POLL_SECONDS, 20 * (time.thread_time() - started))
        if not any(seen.values()):
            problem = "holds no lexicon file" if self._path.is_dir() else "is missing"
            raise LexiconError(f"{self._path} {problem}.")
        return seen


def _signature(path: Path) -> _Signature:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
