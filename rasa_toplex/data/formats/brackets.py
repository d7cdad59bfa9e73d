"""The bracket form of a tree: `[IN:call ring [SL:contact Dad ] 's phone ]`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from unicodedata import normalize

from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.alignment import squeezed, word_spans
from rasa_toplex.data.tree import ACT, INTENT, SLOT, Kind, Node
from rasa_toplex.errors import DataError

MAX_TREE_DEPTH = 32

PREFIXES: dict[Kind, str] = {ACT: "DA:", INTENT: "IN:", SLOT: "SL:"}
_KINDS = {prefix: kind for kind, prefix in PREFIXES.items()}
_PLACES: dict[Kind, tuple[set[Kind | None], str]] = {
    ACT: ({None}, "an act stands at the top, around its intents"),
    INTENT: ({None, ACT, SLOT}, "an intent stands at the top, in an act or in a slot"),
    SLOT: ({INTENT}, "a slot stands directly inside an intent"),
}

# A backslash before any other character stands for itself.
_PART = re.compile(
    r"""
      \[ (?P<label> (?: [^\s\[\]\\]+ | \\[\s\[\]\\]? )* )
    | (?P<leaf> (?: [^\s\[\]\\]+ | \\[\[\]\\]? )+ )
    | \]
    """,
    re.VERBOSE,
)
_ESCAPED = re.compile(r"\\([\s\[\]\\])")
_SPECIAL_IN_LEAF = re.compile(r"[\[\]\\]")
_SPECIAL_IN_LABEL = re.compile(r"[\s\[\]\\]")


def write_brackets(text: str, nodes: Sequence[Node]) -> str:
    """The tree as one line, which `read_brackets` turns into the same labels and spans."""
    parts: list[str] = []
    written = 0
    pending: list[Node | int] = list(reversed(nodes))  # a node to open, or an offset to close at
    while pending:
        step = pending.pop()
        offset = step if isinstance(step, int) else step.start
        if offset > written:
            parts += _escaped(text[written:offset], _SPECIAL_IN_LEAF).split()
            written = offset
        if isinstance(step, int):
            parts.append("]")
        else:
            parts.append(f"[{PREFIXES[step.kind]}{_escaped(step.label, _SPECIAL_IN_LABEL)}")
            pending += (step.end, *reversed(step.children))
    parts += _escaped(text[written:], _SPECIAL_IN_LEAF).split()
    return " ".join(parts)


def _escaped(text: str, special: re.Pattern[str]) -> str:
    return special.sub(lambda found: "\\" + found.group(), text)


def read_brackets(tree: str, text: str | None = None) -> tuple[str, tuple[Node, ...]]:
    """The text and the tree over it. With no text given, it is the leaves with spaces between."""
    brackets = Brackets(tree)
    if brackets.empty and (brackets.leaves or len(brackets.empty) > 1):
        raise DataError(f"{brackets.empty[0]} holds no words. Give it its words, or delete it.")
    text = " ".join(brackets.leaves) if text is None else text
    return text, brackets.over(text)


@dataclass(slots=True)
class _Bracket:
    kind: Kind
    label: str
    offset: int  # in the bracket string
    first: int  # leaf indices
    stop: int = 0
    children: list["_Bracket"] = field(default_factory=list)


class Brackets:
    """A well-formed bracket string, not yet laid over a text."""

    def __init__(self, tree: str) -> None:
        self.leaves: list[str] = []
        self.empty: list[str] = []  # the places of brackets that hold no words
        self._tree = tree
        self._roots: list[_Bracket] = []
        opened: list[_Bracket] = []
        for part in _PART.finditer(tree):
            if part["leaf"]:
                self.leaves.append(_unescaped(part["leaf"]))
            elif part["label"] is not None:
                opened.append(self._open(_unescaped(part["label"]), part.start(), opened))
            elif opened:
                self._close(opened.pop(), opened)
            else:
                raise DataError(
                    f"{self._place(part.start())} closes nothing. "
                    "Delete it, or write \\] for a bracket in the text."
                )
        if opened:
            raise DataError(f"{self._place(opened[-1].offset)} is never closed. Add its ].")

    def over(self, text: str) -> tuple[Node, ...]:
        """The nodes, without those that hold no words. The leaves must spell the text."""
        spelt, wanted = "".join(self.leaves), squeezed(text)
        if spelt != wanted:
            raise DataError(self._misspelling(text, spelt, wanted))
        if not self.leaves:
            return tuple(Node(root.kind, root.label, len(text), len(text)) for root in self._roots)
        return _nodes(self._roots, word_spans(self.leaves, text))

    def _open(self, name: str, offset: int, opened: list[_Bracket]) -> _Bracket:
        kind, label = _KINDS.get(name[:3].upper()), name[3:]
        if kind is None or not label:
            raise DataError(
                f"{self._place(offset)} needs a label such as [IN:name, [SL:name or [DA:name, "
                "with no space in it. Write \\[ for a bracket in the text."
            )
        parents, rule = _PLACES[kind]
        if (opened[-1].kind if opened else None) not in parents:
            raise DataError(f"{self._place(offset)} is out of place: {rule}.")
        if len(opened) == MAX_TREE_DEPTH:
            raise DataError(
                f"{self._place(offset)} is nested deeper than the limit of {MAX_TREE_DEPTH} levels."
            )
        return _Bracket(kind, label, offset, len(self.leaves))

    def _close(self, bracket: _Bracket, opened: list[_Bracket]) -> None:
        bracket.stop = len(self.leaves)
        if bracket.first == bracket.stop:
            self.empty.append(self._place(bracket.offset))
        (opened[-1].children if opened else self._roots).append(bracket)

    def _place(self, offset: int) -> str:
        excerpt = quoted(self._tree[offset : offset + 60], 40)
        return f"The bracket at character {offset + 1} of the tree ({excerpt})"

    def _misspelling(self, text: str, spelt: str, wanted: str) -> str:
        pairs = enumerate(zip_longest(spelt, wanted))
        agreed = next(index for index, (ours, theirs) in pairs if ours != theirs)

        def rest(whole: str) -> tuple[int, str]:
            """From the start of the word that holds the first difference."""
            seen = 0
            for word in re.finditer(r"\S+", whole):
                seen += len(word.group())
                if seen > agreed:
                    return word.start(), quoted(whole[word.start() :], 30)
            return len(whole), "nothing more"

        offset, in_text = rest(text)
        alike = normalize("NFC", spelt) == normalize("NFC", wanted)
        return (
            f"The tree's words do not spell the text: at character {offset + 1} the text has "
            f"{in_text}, and the tree has {rest(' '.join(self.leaves))[1]}. "
            f"{'Their accents are in different Unicode forms. ' if alike else ''}"
            "Make them the same, white space aside."
        )


def _unescaped(written: str) -> str:
    return _ESCAPED.sub(r"\1", written) if "\\" in written else written


def _nodes(brackets: list[_Bracket], spans: list[tuple[int, int]]) -> tuple[Node, ...]:
    return tuple(
        Node(
            bracket.kind,
            bracket.label,
            spans[bracket.first][0],
            spans[bracket.stop - 1][1],
            _nodes(bracket.children, spans),
        )
        for bracket in brackets
        if bracket.first < bracket.stop
    )
