"""The order and the groups, on vectors whose answers are known."""

import numpy as np

import rasa_toplex
from rasa_toplex.benchmarks.review import labelling_gains, topics_found
from rasa_toplex.data.corpus import Example
from rasa_toplex.intents.embeddings import Embeddings, unit
from rasa_toplex.review.pile import Message
from rasa_toplex.review.suggestions import Suggestions
from rasa_toplex.review.topics import cluster_unfamiliar, leading_topics


class Given:
    """A classifier that takes each vector for its probabilities."""

    labels = ("a", "b", "c")

    def with_examples(self, embeddings, labels):
        return self

    def probabilities(self, embeddings):
        return embeddings.vectors


def suggestions_for(probabilities, times):
    rows = np.array(probabilities)
    return Suggestions(Given(), Embeddings(rows, rows, rows, np.arange(len(rows))), times)


def test_what_is_frequent_and_unsure_comes_first():
    sure, unsure = [0.99, 0.01, 0], [0.1, 0.5, 0.4]
    suggestions = suggestions_for([sure, sure, unsure, unsure, unsure], [1, 40, 1, 40, 90])
    waiting = np.array([True] * 4 + [False])

    suggestions.update(waiting)

    assert suggestions.order(waiting).tolist() == [3, 2, 1, 0]
    assert [each.name for each in suggestions.ranked[3]] == ["b", "c", "a"]


def test_a_stream_of_labels_starves_no_message():
    suggestions = suggestions_for([[0.5, 0.5, 0]] * 3000, [1] * 3000)
    waiting = np.ones(3000, dtype=bool)

    for row in range(4):
        suggestions.teach({row: "a"})
        assert not suggestions.is_current([0])
        suggestions.update(waiting)
        assert suggestions.is_current(suggestions.order(waiting)[:10])

    assert all(suggestions.ranked)


def test_groups_are_alike_and_unfamiliar_and_go_once_they_are_labelled():
    rng = np.random.default_rng(0)
    kinds = ["known"] * 30 + ["refund"] * 12 + ["parking"] * 5 + [f"stray{n}" for n in range(20)]
    centres = {kind: rng.normal(size=128) for kind in kinds}
    vectors = unit(np.array([centres[kind] + rng.normal(size=128) / 2 for kind in kinds]))
    pile = [Message(f"about the {kind}", 1, "") for kind in kinds]
    familiarity = np.array([0.95 if kind == "known" else 0.2 for kind in kinds])
    familiarity[[0, 30]] = 0.1, 0.7  # an odd wording of a known intent, and a confident mistake
    topics = cluster_unfamiliar(pile, vectors, familiarity)

    def proposed(waiting):
        found = leading_topics(topics, np.array(waiting))
        return [(topics[n].keywords[0], [kinds[row] for row in rows]) for n, rows in found]

    parking = ("parking", ["parking"] * 5)
    assert proposed([True] * len(kinds)) == [("refund", ["refund"] * 12), parking]
    assert proposed([kind != "refund" for kind in kinds]) == [parking]


def test_the_benchmark_counts_what_labels_and_groups_gain(hermit_folder, all_unfamiliar):
    model = rasa_toplex.load(hermit_folder)
    rows = [Example.flat(f"zzz qqq xxx www {letter}", "sleep") for letter in "abcdefgh"]

    gains = labelling_gains(model, rows[:6], rows[6:], labels=3)

    assert gains["no labels"]["intent_accuracy"] == 0
    assert gains["3 in review's order"] == {"intent_accuracy": 100, "change": 100}
    assert topics_found(model, rows, {"sleep"}) == {"intents_found": 1, "purity": 100}
    assert topics_found(model, rows, {"other"})["intents_found"] == 0
