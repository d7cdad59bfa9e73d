from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.errors import DataError
from rasa_toplex.evaluation.splits import folds, split, text_key, training_corpus


def examples(**sizes):
    return [Example.flat(f"{name} {n}", name) for name, size in sizes.items() for n in range(size)]


def intents(rows):
    return Counter(row.intent for row in rows)


def test_each_intent_gives_its_share_and_keeps_a_training_row():
    train, test = split(examples(a=10, b=20, pair=2, lone=1), 0.3, seed=1)
    assert intents(test) == {"a": 3, "b": 6, "pair": 1}
    assert intents(train) == {"a": 7, "b": 14, "pair": 1, "lone": 1}
    assert intents(split(examples(lone=1, pair=2), 0.9, seed=1)[0]) == {"lone": 1, "pair": 1}


def test_repeats_are_removed_whatever_their_case_spacing_or_intent():
    rows = [*examples(a=10), Example.flat("A  3", "a"), Example.flat("a 4", "b")]
    train, test = split(rows, 0.3, seed=1)
    assert sorted(train + test, key=rows.index) == rows[:10]


def test_only_the_seed_decides():
    rows = examples(a=20, b=20)
    assert set(split(rows, 0.3, 1)[1]) == set(split(rows[::-1], 0.3, 1)[1])
    assert set(split(rows, 0.3, 1)[1]) != set(split(rows, 0.3, 2)[1])


@given(st.lists(st.integers(1, 12), min_size=5, max_size=8), st.integers(2, 5), st.integers(0, 9))
def test_folds_test_each_row_once_and_spread_each_intent(sizes, count, seed):
    rows = examples(**{f"i{n}": size for n, size in enumerate(sizes)})
    parts = folds(rows, count, seed)
    assert Counter(row for _, test in parts for row in test) == Counter(rows)
    assert all(Counter(train + test) == Counter(rows) for train, test in parts)
    lengths = [len(test) for _, test in parts]
    assert max(lengths) - min(lengths) <= 1
    for intent in intents(rows):
        shares = [intents(test)[intent] for _, test in parts]
        assert max(shares) - min(shares) <= 1


def test_a_repeated_text_never_lies_on_both_sides_of_a_fold():
    rows = examples(a=6, b=6) + [Example.flat(f"A {n}", "b") for n in range(6)]
    for train, test in folds(rows, 3, seed=0):
        assert not {text_key(row.text) for row in train} & {text_key(row.text) for row in test}


def test_a_test_rows_annotation_does_not_reach_training_as_a_synonym():
    rows = [Example.flat(text, "a", [Node(SLOT, "x", 0, 2, value="v")]) for text in ("aa", "bb")]
    corpus = Corpus(rows, {"x": ["bb"]}, dict.fromkeys(["aa", "bb", "declared"], "v"))
    kept = dict.fromkeys(["aa", "declared"], "v")
    assert training_corpus(corpus, rows[:1]) == Corpus(rows[:1], {"x": ["bb"]}, kept)


def test_impossible_splits_are_refused():
    with pytest.raises(DataError, match="3 different texts cannot make 4 folds"):
        folds(examples(a=3), 4, seed=0)
    with pytest.raises(DataError, match="between 0 and 1"):
        split(examples(a=3), 30, seed=0)
