from dataclasses import replace

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.evaluation.suspects import Opinion, find_conflicts, find_suspects
from tests.evaluation.cases import answer

CITY = Node(SLOT, "city", 3, 7)


def found(rows, opinions=None, **more):
    suspects = find_suspects(rows, opinions or {}, **more)
    return [(s.text, s.kind, s.suggested) for s in suspects]


def test_an_intent_is_doubted_only_where_the_other_examples_agree_with_the_model():
    cases = {
        "mislabelled": ("b", Opinion("b", 0.9, 0.01)),
        "the others back the label": ("b", Opinion("a", 0.8, 0.8)),
        "the others are unsure": ("b", Opinion("b", 0.2, 0.01)),
        "the model backs the label": ("a", Opinion("b", 0.9, 0.01)),
        "learnt by heart": ("a", Opinion("b", 0.8, 0.01)),
    }
    rows = [answer("a", predicted, 0.99, text) for text, (predicted, _) in cases.items()]
    opinions = {row.example: cases[row.text][1] for row in rows}
    doubted = [text for text, *_ in found(rows, opinions, learnt={"learnt by heart"})]
    assert doubted == ["mislabelled", "learnt by heart"]
    assert not found(rows, opinions, unknown={"a"})


def trip(text, labelled, predicted):
    return answer("a", "a", 0.9, text, filter(None, [labelled]), [predicted])


def test_a_wrong_type_and_a_wrong_role_are_found():
    to = replace(CITY, role="to")
    rows = [trip(text, to, to) for text in ("to Rome", "to Oslo", "to Lima")]
    rows += [trip("to Bern", replace(to, label="name"), to)]
    rows += [trip("to Kyiv", replace(to, role="from"), to)]
    assert found(rows) == [("to Bern", "type", "city"), ("to Kyiv", "role", "to")]


def test_a_label_that_other_examples_share_is_not_blamed_for_the_models_mistake():
    name = replace(CITY, label="name", role="x")
    rows = [trip(text, name, CITY) for text in ("am Rome", "am Bern")]
    rows += [trip(text, name, replace(name, role="y")) for text in ("as Anna", "as Omar")]
    assert not found(rows)


def test_unmarked_words_are_doubted_if_they_are_marked_elsewhere_or_listed():
    rows = [trip("in Rome", CITY, CITY), trip("to Rome", None, CITY), trip("to rest", None, CITY)]
    rows += [trip("to Oslo", None, replace(CITY, listed=True))]
    rows += [trip("by Rome", None, replace(CITY, confidence=0.6))]
    assert found(rows) == [("to Rome", "unmarked", "city"), ("to Oslo", "unmarked", "city")]


def test_conflicts_are_repeats_whose_labels_differ():
    examples = [
        *(Example.flat(text, intent) for text, intent in [("Stop", "a"), ("stop ", "b")]),
        *(Example.flat(text, "a") for text in ["same", "SAME"]),
        *(Example.flat("to Rome", "a", slots) for slots in ([], [CITY])),
        *(Example.flat("when", "faq").answered_by(key) for key in ("faq/x", "faq/y")),
    ]
    found = {c.text: [reading.intent for reading in c.readings] for c in find_conflicts(examples)}
    assert found == {"Stop": ["a", "b"], "to Rome": ["a", "a"], "when": ["faq/x", "faq/y"]}
