"""The trials of what a lexicon gains and what it costs."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.datasets import SEED, Split
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.benchmarks.trials import Rows, Trial, all_figures
from rasa_toplex.benchmarks.words import NEW_VALUES, commonest_words, place_names
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import walk
from rasa_toplex.evaluation.comparison import span_of
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.training.edits import leaf_slots, with_values

_ALL, _UNCHANGED, _UNLISTED = "all rows", "changed rows, as they were", "nothing listed"
_FEWEST_UNSEEN = 10  # a type with fewer unseen values is a closed one


def new_values(split: Split) -> list[Trial]:
    """The paper's test: one value in a row gives way to one that training never saw."""
    seen = fold("\n".join(example.text for example in split.train.examples))
    types = _values(split.train.examples)
    lexicon = {
        entity: [value for value in values if fold(value) not in seen]
        for entity, values in NEW_VALUES.items()
        if entity in types
    }
    rng = random.Random(SEED)
    originals, changed = [], []
    for example in split.test:
        if slots := [slot for slot in leaf_slots(example.nodes) if lexicon.get(slot.label)]:
            slot = rng.choice(slots)
            originals.append(example)
            changed.append(with_values(example, {slot: rng.choice(lexicon[slot.label])}))
    place = "LOCATION" if "LOCATION" in types else "city"
    common = {place: commonest_words(split.train.examples, 100)}
    return [
        Trial(_ALL, split.test),
        Trial(f"all rows, 100 common words as {place}", split.test, common, against=_ALL),
        Trial(_UNCHANGED, originals),
        Trial("new values, unlisted", changed, against=_UNCHANGED),
        Trial("new values, listed with the message", changed, lexicon, against=_UNCHANGED),
        Trial("new values, listed in a file", changed, lexicon, watched=True, against=_UNCHANGED),
    ]


def unseen_values(split: Split) -> list[Trial]:
    """The scored rows' own unseen values, listed among many that do not occur."""
    seen = _values(split.train.examples)
    unseen = {entity: values - seen[entity] for entity, values in _values(split.test).items()}
    unseen = {entity: found for entity, found in unseen.items() if len(found) >= _FEWEST_UNSEEN}
    others = commonest_words(split.train.examples, 1000) + place_names(100_000)
    lexicon = {
        entity: [*others[turn :: len(unseen)], *sorted(unseen[entity])]
        for turn, entity in enumerate(sorted(unseen))
    }
    trial = partial(Trial, examples=split.test, judge=partial(_with_unseen, unseen))
    listed = trial("listed among names and words", lexicon=lexicon, watched=True, against=_UNLISTED)
    return [trial(_UNLISTED), listed]


def huge_table(split: Split) -> list[Trial]:
    """A table of common words and names under the bot's most varied entity type."""
    entity = most_varied_type(split.train.examples)
    words = commonest_words(split.train.examples, 100)
    words += commonest_words(datasets.load("nlubm-1").train.examples, 1000)
    table = {entity: list(dict.fromkeys(words + place_names(100_000)))[:100_000]}
    return [
        Trial(_UNLISTED, split.test),
        Trial(f"{entity} table in a file", split.test, table, watched=True, against=_UNLISTED),
        Trial(f"{entity} table in the training data", split.test, tables=table, against=_UNLISTED),
    ]


def most_varied_type(examples: Iterable[Example]) -> str:
    values = _values(examples)
    if not values:
        raise BenchmarkError("This benchmark needs training rows with entities.")
    return max(sorted(values), key=lambda entity: len(values[entity]))


def _values(examples: Iterable[Example]) -> dict[str, set[str]]:
    values = defaultdict(set)
    for example in examples:
        for slot in leaf_slots(example.nodes):
            values[slot.label].add(example.text[slot.start : slot.end].lower())
    return values


def _with_unseen(unseen: Mapping[str, set[str]], rows: Rows) -> dict[str, float]:
    found = [
        span_of(slot) in map(span_of, walk(row.predicted_tree))
        for row in rows
        for slot in leaf_slots(row.gold_tree)
        if row.example.text[slot.start : slot.end].lower() in unseen.get(slot.label, ())
    ]
    recall = 100 * sum(found) / max(len(found), 1)
    return {**all_figures(rows), "unseen_recall": recall, "unseen_values": len(found)}
