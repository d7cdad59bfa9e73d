"""Reading TOP and TOPv2 tables: a row has a text, a tree, and perhaps other columns."""

import csv
import re
from pathlib import Path

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.alignment import choose_text
from rasa_toplex.data.formats.brackets import Brackets
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.losses import Losses
from rasa_toplex.data.formats.rasa_examples import faults_in
from rasa_toplex.data.tree import frames_of
from rasa_toplex.errors import DataError

_NODE = re.compile(r"(?<!\\)\[(?:IN|SL|DA):", re.IGNORECASE)
_SEPARATOR = re.compile(r'([,;|]) *"?\[(?:IN|DA):', re.IGNORECASE)
_HEADER = re.compile(r'(?:^|[\t,;|])[ "]*(?:utterance|semantic.parse|tree)\b', re.IGNORECASE)
_QUOTED_TREE = re.compile(r'\t"\[(?:IN|DA):|\]"(?:\t|$)', re.IGNORECASE)


def looks_like_top(text: str) -> bool:
    return bool(_NODE.search(text))


def add_top(collection: Collection, text: str, path: Path) -> None:
    losses = Losses()
    lines = text.split("\n")
    first = next((index for index, line in enumerate(lines) if _NODE.search(line)), 0)
    separator = _separator(lines[first])
    heading = {line.strip() for line in lines[:first]}
    for number, line in enumerate(lines[:first], 1):
        if line.strip(f' \t"{separator}') and not _HEADER.search(line):
            losses.add("A line above the first tree is taken as a title", f"line {number}")

    file = str(path)
    for number, line in enumerate(lines[first:], first + 1):
        if not line.strip(f' \t"{separator}') or line.strip() in heading:
            continue
        origin = f"{file}, line {number}"
        with faults_in(origin, line):
            others, tree = _split_row(line, separator)
            brackets = Brackets(tree)
            words = choose_text(brackets.leaves, others)
            nodes = brackets.over(words)
            if not words or not frames_of(nodes):
                raise DataError("The tree needs an intent that holds words: [IN:name words ].")
        collection.corpus.examples.append(Example(words, frames_of(nodes)[0].label, nodes, origin))
        if others and words not in others:
            losses.add("A tree whose words spell no column gives the text itself", f"line {number}")
        if brackets.empty:
            losses.add("A bracket that holds no words is left out of its tree", f"line {number}")
    losses.report(path)


def _separator(row: str) -> str:
    found = None if "\t" in row else _SEPARATOR.search(row)
    return found[1] if found else "\t"


def _split_row(line: str, separator: str) -> tuple[list[str], str]:
    """The other cells, and the tree."""
    # TOP's own files quote nothing, and their quotation marks are text. A spreadsheet does quote.
    if separator == "\t" and not _QUOTED_TREE.search(line):
        cells = line.split("\t")
    else:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise DataError(f"The row cannot be split into columns ({error}).") from None
    cells = [cell.strip() for cell in cells if cell.strip()]
    for index in reversed(range(len(cells))):
        if _NODE.search(cells[index]):
            return cells[:index] + cells[index + 1 :], cells[index]
    raise DataError(
        "The row has no tree. Write the text, a tab and [IN:name the text ] on one line."
    )
