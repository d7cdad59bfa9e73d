"""Reading CoNLL columns with IOB tags, as SNIPS, MixSNIPS and xSID have them."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from rasa_toplex.data.corpus import MULTI_INTENT_JOINER, Example
from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.alignment import choose_text, word_spans
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.losses import Losses
from rasa_toplex.data.formats.rasa_examples import place_of
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.errors import DataError

_TAG = re.compile(r"O|[BIESLU]-.+", re.IGNORECASE)
_TAGGED_LINE = re.compile(r"\S[ \t]+(?:O|[BI]-\S+)[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"#\s*([\w-]+)\s*[=:](.*)")
_SNIFFED_CHARACTERS = 4000


@dataclass
class _Sentence:
    origin: str
    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # from `# name = value` lines
    intent_origin: str = ""  # of the line that holds the intent alone, which must be the last


def looks_like_conll(text: str) -> bool:
    """Whether most lines end in a tag. Those of a lookup file, which may lie beside it, do not."""
    head = text[:_SNIFFED_CHARACTERS].split("\n")
    lines = [line for line in head if line.strip() and not line.startswith("#")]
    return bool(lines) and 2 * sum(bool(_TAGGED_LINE.search(line)) for line in lines) >= len(lines)


def add_conll(collection: Collection, text: str, path: Path) -> None:
    file, losses = str(path), Losses()
    sentence: _Sentence | None = None
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line := line.strip():
            sentence = sentence or _Sentence(f"{file}, line {number}")
            _take_line(sentence, line, f"{file}, line {number}")
        elif sentence and sentence.words:
            collection.corpus.examples.append(_example(sentence, losses))
            sentence = None
        elif sentence and not sentence.fields.keys() & {"text", "intent"}:
            sentence = None  # a mere comment
    losses.report(path)


def _take_line(sentence: _Sentence, line: str, origin: str) -> None:
    if sentence.intent_origin:
        raise DataError(
            f"{sentence.intent_origin}: {quoted(sentence.fields['intent'])} stands alone inside a "
            "sentence. If it is a word, give it a tag. If it is the intent, add a blank line."
        )
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
    tagged = len(cells) > 1 and _TAG.fullmatch(cells[-1])
    if line.startswith("#") and not (tagged and len(cells) == 2):
        if found := _FIELD.match(line):
            sentence.fields[found[1].lower()] = found[2].strip()
    elif tagged:
        numbered = len(cells) > 2 and cells[0].isdigit()
        sentence.words.append(cells[1] if numbered else cells[0])
        sentence.tags.append(cells[-1])
        if numbered and len(cells) == 4:
            sentence.fields.setdefault("intent", cells[2])
    elif len(cells) == 1 and sentence.words:
        sentence.fields["intent"], sentence.intent_origin = line, origin
    else:
        raise DataError(
            f"{origin}: {quoted(line)} is not a word and its tag (O, B-name or I-name), with a "
            "space or a tab between. A comment starts with #."
        )


def _example(sentence: _Sentence, losses: Losses) -> Example:
    words = [word for word in sentence.words if word]
    text = choose_text(words, [sentence.fields.get("text", "")])
    intent = sentence.fields.get("intent", "").replace("#", MULTI_INTENT_JOINER)
    if not intent or not text:
        raise DataError(
            f"{place_of(sentence.origin, text)}: A sentence needs words and an intent. Put the "
            "intent on the line after the last word, or in a line '# intent = name' above them."
        )
    if sentence.fields.get("text", text) != text:
        losses.add("A '# text' line that the words do not spell is ignored", sentence.origin)
    return Example.flat(text, intent, _slots(sentence, word_spans(words, text)), sentence.origin)


def _slots(sentence: _Sentence, spans: list[tuple[int, int]]) -> list[Node]:
    """As conlleval reads tags: an I- that continues nothing starts a slot."""
    slots: list[Node] = []
    open_label = None
    next_spans = iter(spans)
    for word, tag in zip(sentence.words, sentence.tags, strict=True):
        prefix, label = tag[0].upper(), tag[2:]
        continues = prefix in "IEL" and label == open_label
        if not word:
            open_label = label if continues else None
            continue
        start, end = next(next_spans)
        if continues:
            slots[-1] = replace(slots[-1], end=end)
        elif label:
            slots.append(Node(SLOT, label, start, end))
        open_label = label if prefix in "BI" else None
    return slots
