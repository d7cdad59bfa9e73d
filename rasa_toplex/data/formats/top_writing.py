"""Writing TOP's table: the text, the tree's words and the tree, with tabs between."""

import re
from collections.abc import Sized

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import Brackets, write_brackets
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.losses import Losses
from rasa_toplex.data.formats.rasa_examples import place_of
from rasa_toplex.data.tree import frames_of, walk

_BREAK = re.compile("[\t\n\r]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def top_text(collection: Collection, losses: Losses) -> str:
    corpus = collection.corpus
    lists: dict[str, Sized] = {
        "lookup tables": corpus.tables,
        "synonyms": corpus.synonyms,
        "regexes": corpus.patterns,
        "response keys (the x of faq/x)": [e for e in corpus.examples if e.full_intent != e.intent],
    }
    for what, items in lists.items():
        if items:
            losses.add(f"TOP has no place for {what}: {len(items)} left out")
    return "".join(_row(example, losses) for example in corpus.examples)


def _row(example: Example, losses: Losses) -> str:
    place = place_of(example.origin, example.text)
    tree = write_brackets(example.text, example.nodes)
    if _BREAK.search(tree) or not example.text.strip():
        losses.add(
            "An example with no words, or a tab or line break in a label, is left out", place
        )
        return ""
    for detail in ("role", "group", "value"):
        if any(getattr(node, detail) is not None for node in walk(example.nodes)):
            losses.add(f"TOP has no place for an entity's {detail}, which is left out", place)
    if example.intent != frames_of(example.nodes)[0].label:
        losses.add("TOP has no place for a joined intent name; the first frame's stands in", place)
    text, breaks = _BREAK.subn(" ", example.text.strip())
    if breaks:
        losses.add("A tab or line break in a text is written as a space", place)
    return "\t".join(map(_cell, (text, " ".join(Brackets(tree).leaves), tree))) + "\n"


def _cell(text: str) -> str:
    """A space in front keeps a spreadsheet from running the text, and readers take it off."""
    return f" {text}" if text.startswith(_FORMULA_STARTS) else text
