"""Why a model gave a text its intent: the nearest examples, and the words that decided."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.seen import were_seen
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.data.tokens import text_key, tokenize
from rasa_toplex.errors import DataError
from rasa_toplex.runtime.model import Model

NEAREST_EXAMPLES = 6
DECIDING_WORDS = 5
MAX_EMBEDDED_EXAMPLES = 1000
_MAX_OMISSIONS = 48  # a longer text is cut into this many runs of words
_MIN_LOSS = 0.05  # an omission that costs the intent less decided nothing
_LIKELY_INTENTS = 5


class Neighbour(NamedTuple):
    example: Example
    similarity: float
    state: str  # `trained`, `live`, or `not trained` for one added to the data since


class Omission(NamedTuple):
    """What the model says of the text without some of its words."""

    words: str
    confidence: float  # of the whole text's intent
    best: Ranked


class Explanation(NamedTuple):
    intent: Ranked
    omissions: list[Omission]
    neighbours: list[Neighbour]


def explain_parse(
    model: Model, model_path: Path, parse: Parse, data: Sequence[Example], expect: Sequence[str]
) -> Explanation:
    live = _with_lines(model.examples.current)
    nearest = _nearest_examples(model, parse, [*data, *live])
    with read_model_files(model_path) as folder:
        trained = were_seen([example for example, _ in nearest], folder)
    live_ones = set(map(_identity, live))
    neighbours = [
        Neighbour(
            example,
            similarity,
            "live" if _identity(example) in live_ones else "trained" if seen else "not trained",
        )
        for (example, similarity), seen in zip(nearest, trained, strict=True)
    ]
    return Explanation(_full_ranking(parse)[0], _deciding_words(model, parse, expect), neighbours)


def _with_lines(live: Sequence[Example]) -> list[Example]:
    """A live example knows only its source, so those that are files are read for their lines."""
    placed: dict[tuple[str, str], Example] = {}
    for source in {example.origin for example in live}:
        with suppress(DataError):  # a store, or a file whose last good copy is in force
            placed.update((_identity(each), each) for each in read_corpus([source]).examples)
    return [placed.get(_identity(example), example) for example in live]


def _identity(example: Example) -> tuple[str, str]:
    return text_key(example.text), example.full_intent


def _full_ranking(parse: Parse) -> list[Ranked]:
    """The ranking, with the leading FAQ intent's answers, `faq/x`, in its place."""
    if parse.response_key is None:
        return list(parse.ranking)
    answers = [Ranked(key, share * parse.confidence) for key, share in parse.responses]
    return [*answers, *parse.ranking[1:]]


def _nearest_examples(
    model: Model, parse: Parse, examples: Sequence[Example]
) -> list[tuple[Example, float]]:
    """Nearest first. The nearest example of the chosen intent is always among them."""
    distinct = {_identity(each): each for each in reversed(examples)}
    candidates = _worth_embedding(parse, list(distinct.values())[::-1])
    if not candidates:
        return []
    embedded = model.embed([example.text for example in candidates])
    similarities = model.embed([parse.text]).similarities(embedded)[0]
    order = np.argsort(-similarities, kind="stable")
    ranked = [(candidates[index], float(similarities[index])) for index in order]
    intent = _full_ranking(parse)[0].name
    of_intent = [each for each in ranked if each[0].full_intent == intent]
    return list(dict.fromkeys([*ranked[:NEAREST_EXAMPLES], *of_intent[:1]]))


def _worth_embedding(parse: Parse, examples: list[Example]) -> list[Example]:
    """Of large data, the likely intents' examples, and any others that are spelt alike."""
    if len(examples) <= MAX_EMBEDDED_EXAMPLES:
        return examples
    texts = [example.text for example in examples]
    likeness = process.cdist([parse.text], texts, scorer=fuzz.token_sort_ratio, processor=text_key)
    by_likeness = [examples[index] for index in np.argsort(-likeness[0], kind="stable")]
    share = MAX_EMBEDDED_EXAMPLES // (_LIKELY_INTENTS + 1)
    chosen = by_likeness[:share]
    for name, _ in _full_ranking(parse)[:_LIKELY_INTENTS]:
        chosen += [each for each in by_likeness if name in (each.full_intent, each.intent)][:share]
    return list(dict.fromkeys(chosen))


def _deciding_words(model: Model, parse: Parse, expect: Sequence[str]) -> list[Omission]:
    """Leave out each word in turn. First come those that the intent misses most."""
    text, tokens = parse.text, tokenize(parse.text)
    intent, confidence = _full_ranking(parse)[0]
    step = max(1, math.ceil(len(tokens) / _MAX_OMISSIONS))
    omissions = []
    for first in range(0, len(tokens), step):
        start, end = tokens[first].start, tokens[first : first + step][-1].end
        ranking = _full_ranking(model.parse(f"{text[:start]} {text[end:]}", expect=expect))
        omissions.append(Omission(text[start:end], dict(ranking).get(intent, 0.0), ranking[0]))
    most_missed, *others = sorted(omissions, key=lambda each: each.confidence)[:DECIDING_WORDS]
    return [most_missed, *(each for each in others if confidence - each.confidence >= _MIN_LOSS)]
