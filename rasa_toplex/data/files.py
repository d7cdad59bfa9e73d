"""Reading and writing files: the one place where bytes become text, and text becomes YAML."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rasa_toplex.errors import DataError

MAX_FILE_BYTES = 512 * 2**20
MAX_YAML_DEPTH = 64
MAX_ALIASED_CHARACTERS = 10_000_000

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MERGE_KEY = "<<"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "rasa-toplex"


def files_under(folder: Path) -> Iterator[Path]:
    """In name order, without hidden files. Links to folders are followed, as Rasa does."""

    def refuse(error: OSError) -> None:
        raise DataError(f"Cannot read {error.filename}: {error.strerror}.")

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def read_text(path: Path | str) -> str:
    """The text of a UTF-8 file, with every kind of line end as a line feed."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DataError(f"{path} is larger than {MAX_FILE_BYTES // 2**20} MB. Split it.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(
            f"{path}, line {line}: this is not UTF-8 text. Save it as UTF-8, which a spreadsheet "
            'calls "CSV UTF-8".'
        ) from None
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise DataError(f"{quoted(path)} cannot be a file's name.") from None


def write_text(path: Path, text: str) -> None:
    """Write the whole file, or leave it as it was."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from None


def quoted(text: object, width: int = 120) -> str:
    """A user's text as a message shows it: in quotes, on one line, and not too long."""
    line = " ".join(str(text).split())
    shown = _CONTROL.sub(lambda found: ascii(found.group())[1:-1], line[:width])
    return f"'{shown}...'" if len(line) > width else f"'{shown}'"


def load_yaml(
    text: str, origin: object, scalar: Callable[[yaml.ScalarEvent], str] = lambda event: event.value
) -> Any:
    """The document as dicts, lists and text: `No` and `007` stay as typed. None if it is empty.

    It is built from the parser's events, which lets us stop at the limits. The loader's own
    composer recurses in C, and crashes the process on deep nesting.
    """
    builder = _DocumentBuilder(str(origin), scalar)
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise DataError(
            f"{origin}{place}: this is not valid YAML ({error.problem}). Use plain spaces, "
            "and put quotes around a value that starts with a bracket or holds ': '."
        ) from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise DataError(f"{origin} is not valid YAML: {str(error).splitlines()[0]}.") from None
    return builder.document


@dataclass
class _OpenBlock:
    """A list or a mapping whose end has not come yet."""

    opening: Any
    items: list[Any]  # a mapping's keys and values alternate
    size_before: int


class _DocumentBuilder:
    def __init__(self, origin: str, scalar: Callable[[yaml.ScalarEvent], str]) -> None:
        self.document: Any = None
        self._origin = origin
        self._scalar = scalar
        self._open: list[_OpenBlock] = []
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0  # roughly in characters, with aliases written out
        self._aliased_size = 0

    def take(self, event: Any) -> None:
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value) + 1
            self._add(event, self._scalar(event), len(event.value) + 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self._open) == MAX_YAML_DEPTH:
                raise self._error(event, f"it is nested more than {MAX_YAML_DEPTH} levels deep")
            self._open.append(_OpenBlock(event, [], self._size))
            self._size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = self._open.pop()
            is_mapping = isinstance(event, yaml.MappingEndEvent)
            value = self._mapping(closed) if is_mapping else closed.items
            self._add(closed.opening, value, self._size - closed.size_before)
        elif isinstance(event, yaml.AliasEvent):
            self._add_alias(event)

    def _add(self, event: Any, value: Any, size: int) -> None:
        if event.anchor:
            self._anchors[event.anchor] = value, size
        if self._open:
            self._open[-1].items.append(value)
        elif not self.document:
            self.document = None if value == "" else value
        elif value:
            raise self._error(event, "a second YAML document starts here. Give it its own file")

    def _add_alias(self, event: Any) -> None:
        if event.anchor not in self._anchors:
            raise self._error(event, f"*{event.anchor} names no anchor. Put text in quotes")
        value, size = self._anchors[event.anchor]
        self._size += size
        self._aliased_size += size
        if self._aliased_size > MAX_ALIASED_CHARACTERS:
            raise self._error(
                event, f"its aliases repeat over {MAX_ALIASED_CHARACTERS:,} characters"
            )
        self._add(event, value, size)

    def _mapping(self, closed: _OpenBlock) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in zip(closed.items[::2], closed.items[1::2], strict=True):
            if not isinstance(key, str):
                raise self._error(closed.opening, "a key in this block is not text. Quote it")
            if key in mapping:
                raise self._error(
                    closed.opening, f"this block has the key {quoted(key)} twice. Join the two"
                )
            mapping[key] = value
        merged = mapping.get(_MERGE_KEY)
        bases: list[Any] = merged if isinstance(merged, list) else [merged]
        if all(isinstance(base, dict) for base in bases) and _MERGE_KEY in mapping:
            del mapping[_MERGE_KEY]
            for base in bases:
                mapping.update({key: base[key] for key in base if key not in mapping})
        return mapping

    def _error(self, event: Any, problem: str) -> DataError:
        return DataError(f"{self._origin}, line {event.start_mark.line + 1}: {problem}.")
