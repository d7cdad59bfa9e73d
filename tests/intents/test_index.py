"""The example index, on made-up vectors."""

import numpy as np
import pytest

from rasa_toplex.data.parse import Ranked
from rasa_toplex.intents.embeddings import NGRAM_SIZE, Embeddings, unit
from rasa_toplex.intents.index import ExampleIndex
from rasa_toplex.intents.points import MAX_POINTS, Points
from rasa_toplex.intents.ranking import IntentRanker


def clusters(labels, intents, seed=0):
    """Points around a centre for each intent. The network is right about all of them."""
    labels, rng = np.array(labels), np.random.default_rng(seed)
    centres = unit(np.random.default_rng(99).normal(size=(intents, 32)) + 0.8)
    vectors = unit(centres[labels] + 0.05 * rng.normal(size=(len(labels), 32)))
    ngrams = unit(rng.random((len(labels), NGRAM_SIZE)) * (rng.random(NGRAM_SIZE) < 0.1))
    logits = 4 * np.eye(intents, dtype=np.float32)[labels]
    return Points(Embeddings(vectors, ngrams, logits, 1 + np.arange(len(labels))), labels)


@pytest.mark.parametrize("network_share", [0.0, 0.5])
def test_held_out_scores_are_those_of_an_index_solved_without_the_rows(network_share):
    points = clusters([0, 0, 0, 1, 1, 1, 2, 2, 2, 2], 3)
    near, far = ExampleIndex(points, 3, network_share).held_out_scores(np.arange(10))
    for row, label in enumerate(points.labels):
        query = points.embeddings.take([row])
        others = ExampleIndex(points.take(np.arange(10)[np.arange(10) != row]), 3, network_share)
        assert near[row] == pytest.approx(others.scores(query)[0], abs=1e-3)
        strangers = points.take(np.flatnonzero(points.labels != label))
        expected = ExampleIndex(strangers, 3, network_share).scores(query)[0]
        assert np.delete(far[row], label) == pytest.approx(np.delete(expected, label), abs=1e-3)


def test_one_text_scores_as_it_does_among_many():
    index, queries = ExampleIndex(clusters([0, 1, 2] * 4, 3), 3, 0.3), clusters([0, 1, 2], 3, 1)
    alone = [index.scores(queries.embeddings.take([row]))[0] for row in range(3)]
    assert np.array(alone) == pytest.approx(index.scores(queries.embeddings), abs=1e-5)


def test_a_text_far_from_every_example_scores_low_even_with_one_intent():
    points = clusters([0] * 5, 1)
    own = points.embeddings.take([0])
    far = Embeddings(-own.vectors, 0 * own.ngrams, own.logits, own.digests)
    index = ExampleIndex(points, 1, 0.5)
    assert index.scores(far)[0, 0] < 0.05 < 0.9 < index.scores(own)[0, 0]


def test_many_examples_keep_to_the_budget_and_a_small_intent_keeps_all_of_its_own():
    points = clusters([0, 0, *np.repeat(np.arange(1, 11), 300)], 11).condensed()
    assert MAX_POINTS / 2 < len(points) <= MAX_POINTS
    assert points.embeddings.digests[points.labels == 0].tolist() == [1, 2]
    queries = clusters(range(11), 11, seed=1).embeddings
    assert ExampleIndex(points, 11, 0.0).scores(queries).argmax(axis=1).tolist() == [*range(11)]


def test_labels_that_stand_for_one_intent_add_their_probabilities():
    names = {"lights": "home", "heating": "home", "music": "music"}
    ranker, probabilities = IntentRanker([*names], names, (), 10), np.array([0.25, 0.3, 0.4])
    assert ranker.best(probabilities) == (1, pytest.approx(0.55))
    ranking = ranker.rank([Ranked("heating", 0.55)], 0, probabilities)
    assert ranking == (("home", pytest.approx(0.55)), ("music", 0.4))
