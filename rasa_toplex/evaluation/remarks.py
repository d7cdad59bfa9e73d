"""What the report says of each example that it lists, worded once for the terminal and the page."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex

from rasa_toplex.evaluation.differences import Answer, Difference
from rasa_toplex.evaluation.mistakes import Mistake
from rasa_toplex.evaluation.suspects import Conflict, Suspect

Listed = Mistake | Suspect | Conflict | Difference

# Brackets and labels stay between the runs of words, whose direction may be another.
_BRACKET = regex.compile(r"( ?(?<!\S)(?:\[(?:\\.|\S)+|\]) ?)")


class Phrase(NamedTuple):
    """`theirs` is text from the user's data, and `words` and `bracket` are parts of a tree."""

    text: str
    kind: Literal["plain", "theirs", "wrong", "muted", "origin", "words", "bracket"] = "plain"


Remark = list[Phrase]


def source_of(item: Listed) -> str:
    """Where an example stands, or how often a message came."""
    if isinstance(item, Difference):
        return f"{item.count:,} times" if item.count > 1 else ""
    return "" if isinstance(item, Conflict) else item.origin


def remarks(item: Listed) -> Iterator[Remark]:
    if isinstance(item, Mistake):
        yield from _mistake(item)
    elif isinstance(item, Suspect):
        yield _suspect(item)
    elif isinstance(item, Conflict):
        for reading in item.readings:
            label = [_theirs(reading.intent), Phrase(": ")] if "/" in reading.intent else []
            yield [*label, *_tree(reading.tree), Phrase(reading.origin, "origin")]
    else:
        for name, answer in (("old", item.old), ("new", item.new)):
            yield [Phrase(f"{name} ", "muted"), *_answer(answer)]


def _mistake(mistake: Mistake) -> Iterator[Remark]:
    if mistake.predicted_intent:
        taken = [Phrase(" taken for ", "wrong"), _theirs(mistake.predicted_intent)]
        yield [_theirs(mistake.intent), *taken, _confidence(mistake.confidence)]
    for fault in mistake.faults:
        words = [Phrase(" "), *_quoted(fault.text), Phrase(": ")]
        yield [_theirs(fault.entity), *words, Phrase(fault.problem, "wrong")]
    if mistake.tree and mistake.predicted_tree:
        yield [Phrase("labelled ", "muted"), *_tree(mistake.tree)]
        yield [Phrase("parsed   ", "wrong"), *_tree(mistake.predicted_tree)]


def _suspect(suspect: Suspect) -> Remark:
    if suspect.words is None:
        doubt = [Phrase("labelled "), _theirs(suspect.intent)]
    elif suspect.labelled is None:
        doubt = [*_quoted(suspect.words), Phrase(" is unmarked")]
    else:
        labelled = [Phrase(f" has the {suspect.kind} "), _theirs(suspect.labelled)]
        doubt = [*_quoted(suspect.words), *labelled]
    suggestion = [_theirs(suspect.suggested), _confidence(suspect.confidence)]
    return [*doubt, Phrase(", but looks like "), *suggestion]


def _answer(answer: Answer) -> Iterator[Phrase]:
    if answer.intent:
        yield from (_theirs(answer.intent), _confidence(answer.confidence), Phrase("  "))
    for entity in answer.entities:
        label = "/".join(filter(None, [entity.entity, entity.role, entity.group]))
        yield from (_theirs(label), Phrase(" "), *_quoted(entity.text))
        if entity.value != entity.text:
            yield from (Phrase(" = "), _theirs(entity.value))
        yield Phrase("  ")
    yield from _tree(answer.tree or "")


def _tree(tree: str) -> Remark:
    parts = enumerate(_BRACKET.split(tree))
    return [Phrase(part, "bracket" if index % 2 else "words") for index, part in parts if part]


def _theirs(text: str) -> Phrase:
    return Phrase(text, "theirs")


def _quoted(text: str) -> Remark:
    return [Phrase('"'), _theirs(text), Phrase('"')]


def _confidence(confidence: float) -> Phrase:
    return Phrase(f" ({confidence:.2f})", "muted")
