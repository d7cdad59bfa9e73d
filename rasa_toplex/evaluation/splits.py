"""Seeded splits into training and test rows, made within each intent and each `faq/x`."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tokens import text_key
from rasa_toplex.data.tree import walk
from rasa_toplex.data.writing import write_corpus
from rasa_toplex.errors import DataError

Split = tuple[list[Example], list[Example]]  # training rows, test rows


def split(examples: Sequence[Example], test_share: float = 0.3, seed: int = 42) -> Split:
    """Drop repeated texts, then hold out a share of each intent. Rows keep their order.

    Every intent keeps at least one row for training.
    """
    if not 0 < test_share < 1:
        raise DataError(f"The test share must lie between 0 and 1, not {test_share}.")
    distinct = distinct_texts(examples)
    held_out: set[str] = set()
    for keys in _shuffled_by_intent(distinct, seed):
        held_out.update(keys[: min(round(len(keys) * test_share), len(keys) - 1)])
    return _parted(distinct.values(), held_out)


def folds(examples: Sequence[Example], count: int, seed: int = 42) -> list[Split]:
    """Stratified folds that test every row once. Repeats of a text share a fold."""
    distinct = distinct_texts(examples)
    if not 2 <= count <= len(distinct):
        raise DataError(
            f"{len(distinct)} different texts cannot make {count} folds. "
            "Use at least two folds, and no more than there are texts."
        )
    # Dealing on from one intent to the next keeps the folds' sizes within one of each other.
    deck = [key for keys in _shuffled_by_intent(distinct, seed) for key in keys]
    return [_parted(examples, set(deck[fold::count])) for fold in range(count)]


def training_corpus(corpus: Corpus, train: list[Example]) -> Corpus:
    """The training rows with all tables, less the synonyms that only other rows annotate."""
    held_out = _annotated_synonyms(corpus.examples) - _annotated_synonyms(train)
    synonyms = dict(pair for pair in corpus.synonyms.items() if pair not in held_out)
    return replace(corpus, examples=train, synonyms=synonyms)


@contextmanager
def example_files(examples: Sequence[Example]) -> Iterator[list[str]]:
    """`example_sources` that hold these examples and no others."""
    with TemporaryDirectory(prefix="toplex-examples-") as scratch:
        path = Path(scratch, "examples.yml")
        write_corpus(Corpus(list(examples)), path)
        yield [str(path)] if examples else []


def _annotated_synonyms(examples: Iterable[Example]) -> set[tuple[str, str]]:
    return {
        (example.text[node.start : node.end], node.value)
        for example in examples
        for node in walk(example.nodes)
        if node.value is not None
    }


def distinct_texts(examples: Iterable[Example]) -> dict[str, Example]:
    """The first example of each text, by its `text_key`."""
    first: dict[str, Example] = {}
    for example in examples:
        first.setdefault(text_key(example.text), example)
    return first


def _shuffled_by_intent(distinct: dict[str, Example], seed: int) -> list[list[str]]:
    """Each intent's texts, in an order that does not depend on the order of the files."""
    by_intent = defaultdict(list)
    for key in sorted(distinct):
        by_intent[distinct[key].full_intent].append(key)
    for intent, keys in by_intent.items():
        random.Random(f"{seed} {intent}").shuffle(keys)
    return [by_intent[intent] for intent in sorted(by_intent)]


def _parted(examples: Iterable[Example], held_out: set[str]) -> Split:
    train: list[Example] = []
    test: list[Example] = []
    for example in examples:
        (test if text_key(example.text) in held_out else train).append(example)
    return train, test
