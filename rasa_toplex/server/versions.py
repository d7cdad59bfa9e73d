"""The models that a path offers, and which of them should be in force."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rasa_toplex.artifact.files import MANIFEST

logger = logging.getLogger(__name__)


class Version(NamedTuple):
    """An archive or a model folder as it was at one moment. Versions sort by age."""

    modified_ns: int
    path: Path
    size: int

    @classmethod
    def of(cls, path: Path) -> "Version":
        with suppress(OSError):  # loading says better what is wrong with the path
            facts = path.stat()
            return cls(facts.st_mtime_ns, path, facts.st_size)
        return cls(0, path, 0)


class Versions:
    """A folder of archives is followed. Any other path is read again only in an emergency."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.is_followed = bool(self._archives()) and not (path / MANIFEST).is_file()
        self.refused: set[Version] = set()
        self._seen = self.newest_first()

    def newest_first(self) -> list[Version]:
        paths = self._archives() if self.is_followed else [self._path]
        return sorted(map(Version.of, paths), reverse=True)

    def wanted(self, in_force: Version, *, must_load: bool) -> Version | None:
        """The version to load, if any. `must_load` says that the one in force cannot go on."""
        if not (self.is_followed or must_load):
            return None
        before, self._seen = self._seen, self.newest_first()
        self.refused.intersection_update(self._seen)
        if before and not self._seen:
            logger.warning("%s holds no archive. %s stays in force.", self._path, in_force.path)
        for version in self._seen:
            if version == in_force and not must_load:
                break
            # One that has changed since the last look is still being copied.
            if version in before and version not in self.refused:
                return version
            if version.path == in_force.path and not must_load:
                break  # a bad copy over the archive in force is no call for an older one
        return None

    def _archives(self) -> list[Path]:
        """Without hidden files, which is how rsync and others name a copy in progress."""
        with suppress(OSError):
            return [path for path in self._path.glob("[!.]*.tar.gz") if path.is_file()]
        return []
