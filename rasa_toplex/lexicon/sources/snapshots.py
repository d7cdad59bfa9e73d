"""What training reads of the lexicon sources: the files, and neither stores nor URLs."""

import hashlib
import logging
import os
import posixpath
from pathlib import Path

from rasa_toplex.lexicon.formats.files import Snapshot, list_files, read_snapshot
from rasa_toplex.lexicon.locations import FILE, Location, effective_locations, refuse_secrets
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)


def snapshot_key(path: str) -> str:
    """A source's name among a model's snapshots, the same on Windows as elsewhere."""
    return posixpath.normpath(path.replace("\\", "/"))


def read_snapshots(options: Options) -> dict[str, Snapshot]:
    """A copy of each file source, in order of precedence."""
    snapshots = {}
    for location in _file_sources(options):
        path = Path(location.address)
        if path.exists():
            snapshots[snapshot_key(location.address)] = read_snapshot(path, location.columns)
        else:
            logger.warning(
                "The lexicon source %s does not exist in %s. Training goes on without it, and the "
                "model reads it once it is there.",
                *(location.name, Path.cwd()),
            )
    return snapshots


def source_fingerprint(options: Options) -> str:
    """A digest of what `read_snapshots` would read."""
    digest = hashlib.sha256()
    for location in _file_sources(options):
        source = Path(location.address)
        digest.update(repr((snapshot_key(location.address), *location.columns)).encode())
        for name, path in list_files(source).items() if source.exists() else ():
            digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _file_sources(options: Options) -> list[Location]:
    refuse_secrets(options)
    return [location for location in effective_locations(options) if location.kind == FILE]
