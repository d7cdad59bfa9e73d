"""Adds and removes examples in Rasa YAML line by line, so that all else stays as it was typed.

Each edit is read back, and refused unless the file then says what it did but for those examples.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rasa_toplex.data.formats.rasa_blocks import Block, load_sections, nlu_blocks
from rasa_toplex.data.formats.yaml_writing import NOT_ASCII, yaml_scalar
from rasa_toplex.errors import DataError

_NEW_FILE = 'version: "3.1"\n\n'
_BYTE_ORDER_MARK = "\ufeff"
_NLU_KEY = re.compile(r"""^(["']?nlu["']? *:)( *(?:\[ *\]|null|~))?""", re.IGNORECASE)
_TOP_LEVEL = re.compile(r"[^\s#-]|---")
_BARE_HEADER = re.compile(r" *- +intent: [^#\n]*\s+examples: *\|[+-]?\s*")


class Item(NamedTuple):
    """One line under `examples:`."""

    kind: str
    name: str
    written: str
    metadata: str


class NluDocument:
    """The text of a file, as it is on disk. Edits give a new document."""

    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self._file = file
        body = text.removeprefix(_BYTE_ORDER_MARK)
        self._lines = body.splitlines(keepends=True)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        sections = load_sections(body, file)
        self._others = {key: value for key, value in (sections or {}).items() if key != "nlu"}
        if sections is not None and "nlu" not in sections and list(sections) != ["version"]:
            raise DataError(f"{file} is not a file of Rasa's NLU data. Name another for --out.")
        self._blocks = [(block, list(_items(block))) for block in nlu_blocks(sections or {}, file)]
        self.items = [placed for _, items in self._blocks for placed in items]

    def with_examples(self, intent: str, examples: Sequence[str]) -> "NluDocument":
        """The examples join the intent's last block, or else open one at the end of `nlu:`."""
        added = [Item("intent", intent, example, repr(None)) for example in examples]
        lines = self._lines.copy()
        if lines and not lines[-1].endswith(("\n", "\r")):
            lines[-1] += self._newline
        if place := self._end_of_examples(intent):
            indent, header = _indent(lines[place - 1]), ""
        else:
            place, indent, header = self._new_block(lines, intent)
        new = header + "".join(f"{indent}- {example}\n" for example in examples)
        lines.insert(place, new.replace("\n", self._newline))
        return self._edited(lines, self._counts() + Counter(added))

    def without_lines(self, numbers: Collection[int]) -> "NluDocument":
        """Drop the examples on these lines, and the header of a block that has no other."""
        dropped, blocks_left = set(numbers), len(self._blocks)
        for block, items in self._blocks:
            first = block.line
            emptied = items and all(number in numbers for _, number in items)
            if emptied and _BARE_HEADER.fullmatch(
                "".join(self._lines[first - 1 : items[0][1] - 1])
            ):
                spaced = first > 1 and not self._lines[first - 2].strip()
                dropped.update(range(first - spaced, items[0][1]))
                blocks_left -= 1
        lines = [line for number, line in enumerate(self._lines, 1) if number not in dropped]
        if not blocks_left:  # a bare `nlu:` looks like a file that was cut short
            lines = [_NLU_KEY.sub(r"\1 []", line, count=1) for line in lines]
        removed = Counter(item for item, number in self.items if number in numbers)
        return self._edited(lines, self._counts() - removed)

    def _end_of_examples(self, intent: str) -> int | None:
        for block, items in reversed(self._blocks):
            if (block.kind, block.name) == ("intent", intent) and items and not block.has_metadata:
                item, number = items[-1]
                line = "".join(self._lines[number - 1 : number])
                if (
                    isinstance(block.fields["examples"], str)
                    and line.strip() == f"- {item.written}"
                ):
                    return number
        return None

    def _new_block(self, lines: list[str], intent: str) -> tuple[int, str, str]:
        """Where it goes, its examples' indentation and its header. `nlu:` is added if need be."""
        key = next((at for at, line in enumerate(lines) if _NLU_KEY.match(line)), None)
        if key is None:
            opening = ("" if self._others else _NEW_FILE) + "nlu:\n"
            key = len(lines)
            lines.append(opening.replace("\n", self._newline))
        else:
            lines[key] = _NLU_KEY.sub(r"\1", lines[key], count=1)
        after = range(key + 1, len(lines))
        end = next((at for at in after if _TOP_LEVEL.match(lines[at])), len(lines))
        indent = next((_indent(line) for line in lines[key + 1 : end] if _is_item(line)), "")
        # A comment above the next key belongs to that key.
        while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
            end -= 1
        header = f"{indent}- intent: {yaml_scalar(intent)}\n{indent}  examples: |\n"
        return end, f"{indent}    ", f"\n{header}" if self._blocks else header

    def _counts(self) -> Counter[Item]:
        return Counter(item for item, _ in self.items)

    def _edited(self, lines: list[str], wanted: Counter[Item]) -> "NluDocument":
        text = _BYTE_ORDER_MARK * self.text.startswith(_BYTE_ORDER_MARK) + "".join(lines)
        if _has_escapes(text) and not _has_escapes(self.text):
            text = NOT_ASCII + self._newline + text
        try:
            edited = NluDocument(text, self._file)
            others_stay = not self._others or edited._others == self._others
            if others_stay and edited._counts() == wanted:
                return edited
        except DataError:
            pass
        raise DataError(
            f"{self._file} is written in a form that cannot be changed without harm to the rest, "
            "such as YAML in braces or \\u escapes. Name a new file for --out."
        )


def _items(block: Block) -> Iterator[tuple[Item, int]]:
    for written, metadata, number in block.items():
        yield Item(block.kind, block.name, written, repr(metadata)), number


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def _is_item(line: str) -> bool:
    return line.lstrip(" ").startswith("-")


def _has_escapes(text: str) -> bool:
    return text.isascii() and "\\u" in text.lower()
