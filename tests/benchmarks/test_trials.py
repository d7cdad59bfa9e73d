import pytest

from rasa_toplex.benchmarks import datasets, lexicon_trials, trials, words
from rasa_toplex.benchmarks.datasets import Split
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.data.tree import entities_of
from rasa_toplex.evaluation.comparison import compare_all
from tests import toy


def answer(example, confidence=1.0, intent=None, nodes=None):
    ranking = (Ranked(intent or example.intent, confidence),)
    return Parse(example.text, ranking, example.nodes if nodes is None else nodes)


def trip(city):
    return toy.example(f"[IN:book_trip fly to [SL:city {city} ] today ]")


@pytest.fixture
def few_places(monkeypatch):
    monkeypatch.setattr(words, "_places", lambda: [f"Place{n}" for n in range(1000)])


def test_new_values_are_new_and_fill_their_slots():
    split = Split(
        Corpus([trip("Oslo"), trip("Velmora")]), [trip("Lima")] * 30 + [toy.example("[IN:a b ]")]
    )
    everything, common, before, unlisted, listed, in_file = lexicon_trials.new_values(split)
    assert len(everything.examples) == 31
    assert before.examples == [trip("Lima")] * 30
    assert common.lexicon["city"][:3] == ["fly", "to", "today"]
    assert "velmora" not in listed.lexicon["city"]
    assert set(listed.examples) == set(map(trip, listed.lexicon["city"]))
    assert unlisted.examples == listed.examples == in_file.examples
    assert in_file.watched and not unlisted.lexicon


def test_only_unseen_values_count_towards_their_recall(few_places):
    test = [trip("Oslo"), *(trip(f"Town {letter}") for letter in "ABCDEFGHIJ")]
    _, listed = lexicon_trials.unseen_values(Split(Corpus([trip("oslo")]), test))
    assert len(listed.lexicon["city"]) == 100_000 + 4 + 10  # names, training words, unseen values
    bare = [Example.flat(example.text, example.intent).nodes for example in test]
    parses = [answer(e, nodes=bare[i] if i < 4 else None) for i, e in enumerate(test)]
    assert [bool(entities_of(parse.nodes)) for parse in parses].count(False) == 4
    figures = listed.figures(compare_all(test, parses))
    assert (figures["unseen_values"], figures["unseen_recall"]) == (10, 70)


def test_names_stay_distinct_past_the_real_ones(few_places):
    assert len(set(words.place_names(5000))) == 5000


def test_the_threshold_comes_from_the_validation_rows_alone(monkeypatch):
    inside, outside = Example.flat("hello", "greet"), Example.flat("moon cheese", "oos")
    monkeypatch.setattr(datasets, "load", lambda *_, **__: Split(Corpus(), [inside, outside]))
    _, stopping = trials.clinc_thresholds(Split(Corpus(), [inside, inside, outside, outside]))
    confidences = [0.9, 0.6, 0.9, 0.5, 0.7, 0.2]
    parses = [answer(e, c, "greet") for e, c in zip(stopping.examples, confidences, strict=True)]
    figures = stopping.figures(compare_all(stopping.examples, parses))
    assert figures["threshold"] == 0.601
    assert (figures["in_scope_accuracy"], figures["out_of_scope_recall"]) == (50, 50)
    assert figures["intent_accuracy"] == 100
