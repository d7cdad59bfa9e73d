from dataclasses import replace

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.evaluation.comparison import compare
from rasa_toplex.evaluation.suspects import Opinion, find_conflicts, find_suspects
from tests.evaluation.cases import answer

CITY = Node(SLOT, "city", 3, 7)


def found(rows, opinions=None, **more):
    suspects = find_suspects(rows, opinions or {}, **more)
    return [(s.text, s.kind, s.suggested) for s in suspects]


def test_an_intent_is_doubted_only_where_no_held_out_score_backs_it():
    doubt = Opinion("b", 0.8, 0.001)
    cases = {
        "mislabelled": ([("b", 0.99)], doubt),
        "the others back the label": ([("b", 0.99)], Opinion("b", 0.8, 0.1)),
        "the model has it second": ([("b", 0.9), ("a", 0.05)], doubt),
        "the model is unsure": ([("b", 0.3)], doubt),
        "the model backs the label": ([("a", 0.99)], doubt),
        "learnt by heart": ([("a", 0.99)], doubt),
    }
    rows = [
        compare(Example.flat(text, "a"), Parse(text, tuple(Ranked(*pair) for pair in ranking)))
        for text, (ranking, _) in cases.items()
    ]
    opinions = {row.example: cases[row.text][1] for row in rows}
    doubted = [text for text, *_ in found(rows, opinions, learnt={"learnt by heart"})]
    assert doubted == ["mislabelled", "learnt by heart"]
    assert not found(rows, opinions, unknown={"a"})
    assert not found(rows[-3:], opinions, learnt={"learnt by heart"})  # too few to vouch for it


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
