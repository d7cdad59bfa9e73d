"""The trials of what a lexicon gains and what it costs."""

import random
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from itertools import cycle

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.datasets import SEED, Split
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.benchmarks.trials import Rows, Trial, all_figures, counted_only
from rasa_toplex.benchmarks.words import NEW_VALUES, commonest_words, place_names
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import SLOT, Node, leaf_slots, walk
from rasa_toplex.data.typos import with_typos
from rasa_toplex.evaluation.comparison import overlap, span_of, value_of
from rasa_toplex.evaluation.confidence import percent
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.training.edits import with_values

_ALL, _UNCHANGED, _UNLISTED = "all rows", "changed rows, as they were", "nothing listed"
NEAR_NAMES = 2000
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
    place = _place_type(types)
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
    trial = partial(Trial, examples=split.test, figures=partial(_with_unseen, unseen))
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


def near_matches(split: Split) -> list[Trial]:
    """Listed place names with a typo, and rightly typed ones that are not listed."""
    place, rng = _place_type(_values(split.train.examples)), random.Random(SEED)
    names = list({fold(name): name for name in place_names(110_000)}.values())
    listed, unlisted = names[:NEAR_NAMES], names[-NEAR_NAMES:]
    carriers = [
        (e, slot) for e in split.test for slot in leaf_slots(e.nodes) if slot.label == place
    ]
    misspelt = {name: with_typos(Example.flat(name, place), 1, rng).text for name in listed}
    cases = {
        "listed, typed rightly": [(name, name) for name in listed],
        "listed, one typo": [(name, typed) for name, typed in misspelt.items() if typed != name],
        "not listed, typed rightly": [(name, name) for name in unlisted],
    }
    trials = []
    for count in (NEAR_NAMES, 100_000):
        for case, pairs in cases.items():
            placed = list(zip(pairs, cycle(carriers), strict=False))
            examples = [with_values(e, {slot: typed}) for (_, typed), (e, slot) in placed]
            meant = [
                Node(SLOT, place, slot.start, slot.start + len(typed), value=name)
                for (name, typed), (_, slot) in placed
            ]
            name, lexicon = f"{count:,} entries; {case}", {place: names[:count]}
            figures = partial(_with_values_given, meant)
            trials.append(Trial(name, examples, lexicon, watched=True, figures=figures))
    return trials


def _with_values_given(meant: Sequence[Node], rows: Rows) -> dict[str, float]:
    """What a form would be given for each name: its entry, another one, or candidates."""
    outcomes = defaultdict(list)
    for name, row in zip(meant, rows, strict=True):
        found = [n for n in walk(row.parse.nodes) if n.label == name.label and overlap(n, name)]
        values = {value_of(row.text, slot) for slot in found if slot.listed}
        outcomes["found_share"].append(span_of(name) in map(span_of, found))
        outcomes["own_value_share"].append(values == {name.value})
        outcomes["other_value_share"].append(bool(values - {name.value}))
        corrections = {slot.value for slot in found if slot.corrected}
        outcomes["miscorrected_share"].append(bool(corrections - {name.value}))
        outcomes["candidates_share"].append(any(slot.candidates for slot in found))
    return counted_only({**all_figures(rows), **{k: percent(v) for k, v in outcomes.items()}})


def _place_type(types: Container[str]) -> str:
    return "LOCATION" if "LOCATION" in types else "city"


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
        if row.text[slot.start : slot.end].lower() in unseen.get(slot.label, ())
    ]
    recall = 100 * sum(found) / max(len(found), 1)
    return {**all_figures(rows), "unseen_recall": recall, "unseen_values": len(found)}
