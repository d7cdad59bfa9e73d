"""What could not be read or written as it was, said once for each kind of loss."""

import logging
from pathlib import Path

logger = logging.getLogger(__name__)


class Losses:
    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}

    def add(self, what: str, place: str = "") -> None:
        self._places.setdefault(what, []).append(place)

    def report(self, path: Path) -> None:
        for what, (first, *others) in self._places.items():
            more = f", and {len(others):,} more" if others else ""
            logger.warning("%s: %s%s.", path, what, f" ({first}{more})" if first else "")
