"""A source's last good copy on disk, so that a restart during a fault does not lose it."""

import hashlib
import logging
import os
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from rasa_toplex.lexicon.formats.parsing import Contents
from rasa_toplex.lexicon.tables import PackedTables, Tables, pack, unpack

logger = logging.getLogger(__name__)


class LastGood(NamedTuple):
    documents: dict[str, Contents]
    withdrawn: Tables
    snapshot_digest: str  # of training's copy, in the model that saved this


class _Saved(msgspec.Struct):
    format_version: Literal[1]
    documents: dict[str, tuple[PackedTables, str | None]]  # with the text
    withdrawn: PackedTables
    snapshot_digest: str


class LastGoodFile:
    """Only its user may read it. It is named by a digest, and holds nothing of the address."""

    def __init__(self, identity: object, title: str) -> None:
        self._name = f"{hashlib.sha256(ascii(identity).encode()).hexdigest()}.msgpack"
        self._title = title
        self._failed = False

    def read(self) -> LastGood | None:
        """None if the file is absent or of no use."""
        try:
            saved = msgspec.msgpack.decode((_folder() / self._name).read_bytes(), type=_Saved)
        except (OSError, RuntimeError, UnicodeError, msgspec.DecodeError):
            return None
        documents = {
            name: Contents(unpack(tables), "".join(tables.values()) if text is None else text)
            for name, (tables, text) in saved.documents.items()
        }
        return LastGood(documents, unpack(saved.withdrawn), saved.snapshot_digest)

    def write(self, copy: LastGood) -> None:
        documents = {name: (pack(it.tables), _own_text(it)) for name, it in copy.documents.items()}
        saved = _Saved(1, documents, pack(copy.withdrawn), copy.snapshot_digest)
        try:
            self._replace(msgspec.msgpack.encode(saved))
        except (OSError, RuntimeError, UnicodeError) as error:
            if not self._failed:
                logger.info(
                    "%s: its last good copy cannot be kept on disk (%s), so it will not outlast "
                    "a restart. Set XDG_STATE_HOME to a folder that can be written to.",
                    *(self._title, error),
                )
            self._failed = True

    def _replace(self, data: bytes) -> None:
        folder = _folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=folder, suffix=".tmp")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
            Path(draft).replace(folder / self._name)
        finally:
            Path(draft).unlink(missing_ok=True)


def _own_text(document: Contents) -> str | None:
    """None for a plain list, whose text is its table: a large one must not be held twice."""
    is_its_table = [table.packed for table in document.tables.values()] == [document.text]
    return None if is_its_table else document.text


def _folder() -> Path:
    """Raises a RuntimeError for a user who has no home."""
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    return state / "rasa-toplex" / "last-good"
