"""Each expected figure is worked out by hand, or comes from seqeval."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from seqeval.metrics import f1_score, precision_score, recall_score

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.data.tree import ACT, INTENT, SLOT, Node
from rasa_toplex.evaluation.comparison import is_valid_tree
from rasa_toplex.evaluation.metrics import Tally, score, score_comparisons
from tests.evaluation.cases import answer, gold, parsed


def figures(*pairs):
    return score(*zip(*pairs, strict=True)).to_dict()


def test_a_fallback_or_no_intent_costs_recall_but_not_precision():
    answers = [("a", "a"), ("a", "a"), ("a", "b"), ("b", "nlu_fallback"), ("b", "")]
    scores = score_comparisons([answer(*pair) for pair in answers])
    assert scores.tallies["intent"] == Tally(true_positives=2, false_positives=1, false_negatives=3)
    assert scores.by_intent == {"a": Tally(2, 0, 1), "b": Tally(0, 1, 2)}
    result = scores.to_dict()
    assert result["intent_accuracy"] == result["intent_recall"] == 40
    assert result["intent_precision"] == approx(200 / 3)
    assert result["intent_f1"] == 50


def test_falling_back_is_right_where_the_data_asks_for_it():
    scores = score_comparisons([answer("nlu_fallback", "nlu_fallback"), answer("a", "a")])
    assert scores.shares["intent_accuracy"] == 100
    assert scores.tallies["intent"] == Tally(true_positives=1)


def test_exact_spans_the_papers_rule_and_the_combined_score():
    scores = score(
        [gold("[IN:go [SL:city new york ] at [SL:time nine ] with [SL:who al ] [SL:day today ] ]")],
        [parsed("[IN:go new [SL:city york ] at [SL:time nine ] with [SL:city al ] today ]")],
    )
    assert scores.tallies["entity"] == Tally(1, 2, 3)
    assert scores.tallies["entity_overlap"] == Tally(2, 1, 2)
    assert scores.tallies["combined"] == Tally(3, 1, 2)
    assert scores.by_entity["city"] == Tally(0, 2, 1)
    assert scores.to_dict()["combined_f1"] == approx(200 / 3)


def test_the_papers_rule_is_not_one_to_one():
    whole, halves = "[IN:a [SL:x one two ] ]", "[IN:a [SL:x one ] [SL:x two ] ]"
    assert score([gold(whole)], [parsed(halves)]).tallies["entity_overlap"] == Tally(
        true_positives=1
    )
    assert score([gold(halves)], [parsed(whole)]).tallies["entity_overlap"] == Tally(
        true_positives=2
    )


def test_spans_that_only_touch_do_not_overlap():
    row = answer("a", "a", 1, "北京上海", [Node(SLOT, "x", 0, 2)], [Node(SLOT, "x", 2, 4)])
    assert score_comparisons([row]).tallies["entity_overlap"] == Tally(0, 1, 1)


def test_white_space_and_invisible_marks_at_an_edge_do_not_count():
    text = "\u200fto  Rome \u200f"
    example = Example.flat(text, "go", [Node(SLOT, "city", 4, 10)])
    tight = Node(INTENT, "go", 1, 9, (Node(SLOT, "city", 5, 9, value="Roma", confidence=0.4),))
    result = figures((example, Parse(text, (Ranked("go", 1),), (tight,))))
    assert result["entity_f1"] == result["exact_match"] == 100


def test_part_of_a_word_is_not_the_word():
    row = answer("a", "a", 1, "cats", [Node(SLOT, "x", 0, 3)], [Node(SLOT, "x", 0, 4)])
    assert score_comparisons([row]).to_dict()["entity_f1"] == 0


def test_roles_and_groups_are_judged_on_found_entities_where_either_side_has_one():
    def slots(*roles):
        return [Node(SLOT, "x", 2 * n, 2 * n + 1, role=role) for n, role in enumerate(roles)]

    wanted, found = slots("from", "to", None, None, "to"), slots("from", "from", "to", None)
    result = score_comparisons([answer("a", "a", 1, "a b c d e", wanted, found)]).to_dict()
    assert result["role_accuracy"] == approx(100 / 3)
    assert "group_accuracy" not in result


def test_gold_is_read_through_the_act_separator():
    result = figures(
        (gold("[IN:alarm_set wake me ]"), parsed("[IN:alarm_query wake me ]", act_separator="_")),
        (gold("[IN:greet hello ]"), parsed("[IN:greet hello ]", act_separator="_")),
    )
    assert (result["act_f1"], result["act_exact_match"]) == (100, 100)
    assert (result["frame_f1"], result["frame_exact_match"]) == (50, 50)
    assert result["bracket_f1"] == 75
    assert "argument_f1" not in result


def test_nested_trees():
    wanted = "[IN:go to [SL:place [IN:home [SL:who dad ] house ] ] [SL:when now ] ]"
    found = "[IN:go to [SL:place [IN:home [SL:what dad ] house ] ] [SL:when now ] ]"
    result = figures((gold(wanted), parsed(found, network="top")))
    assert result["bracket_f1"] == 80  # four of five
    assert result["tree_labelled_f1"] == 20  # only `when` is right all the way down
    assert (result["exact_match"], result["tree_validity"], result["entity_f1"]) == (0, 100, 100)
    inner_too = figures((gold(wanted), parsed(found, network="top", nested_entities=True)))
    assert inner_too["entity_f1"] == approx(200 / 3)


def test_the_parser_is_not_asked_for_acts():
    example = gold("[DA:ask [IN:go now ] ]")
    assert figures((example, parsed("[IN:go now ]", network="top")))["exact_match"] == 100
    assert figures((example, parsed("[IN:go now ]")))["exact_match"] == 0


def test_frame_sequences_count_only_examples_with_several_frames():
    two = gold("[IN:a one and ] [IN:b two ]")
    result = figures(
        (two, parsed("[IN:a one ] [IN:b and two ]")),
        (two, parsed("[IN:b one and ] [IN:a two ]")),
        (gold("[IN:a one ]"), parsed("[IN:a one ]")),
    )
    assert result["frame_sequence_accuracy"] == 50
    assert result["frame_f1"] == approx(20)
    assert result["overall_accuracy"] == 100


@pytest.mark.parametrize("separator", [None, "_"])
@pytest.mark.parametrize("name", ["x_a+y_b", "y_b+x_a"])
def test_a_flat_joined_intent_matches_its_frames(name, separator):
    example = gold(f"[IN:{name} [SL:x one ] and two ]")
    parse = parsed("[IN:x_a [SL:x one ] and ] [IN:y_b two ]", act_separator=separator)
    result = figures((example, parse))
    assert result.pop("calibration_error") == 0
    assert set(result.values()) == {100}


@pytest.mark.parametrize(
    ("tree", "intent_accuracy"),
    [
        ("[IN:a [SL:x one ] and two ]", 0),
        ("[IN:a [SL:x one ] ] [IN:c and ] [IN:b two ]", 0),
        ("[IN:a one and ] [IN:b two ]", 100),
    ],
)
def test_overall_accuracy_needs_every_intent_and_slot(tree, intent_accuracy):
    result = figures((gold("[IN:a+b [SL:x one ] and two ]"), parsed(tree)))
    assert (result["intent_accuracy"], result["overall_accuracy"]) == (intent_accuracy, 0)


def test_a_plus_that_joins_nothing_is_part_of_the_name():
    assert "frame_sequence_accuracy" not in score_comparisons([answer("c++", "c++")]).to_dict()


@pytest.mark.parametrize(
    "nodes",
    [
        [],
        [Node(SLOT, "x", 0, 5)],
        [Node(INTENT, "a", 0, 6)],
        [Node(INTENT, "a", 0, 3), Node(INTENT, "b", 2, 5)],
        [Node(INTENT, "a", 0, 5, (Node(INTENT, "b", 0, 2),))],
        [Node(INTENT, "a", 0, 3, (Node(SLOT, "x", 2, 4),))],
        [Node(INTENT, "a", 0, 5, (Node(SLOT, "x", 2, 2),))],
        [Node(ACT, "a", 0, 5, (Node(SLOT, "x", 0, 2),))],
    ],
)
def test_invalid_trees(nodes):
    assert not is_valid_tree("hello", nodes)


def test_what_a_model_does_not_predict_is_not_scored():
    tree = "[IN:a [SL:x one ] ]"
    no_intents = figures((gold(tree), parsed(tree, intent_classification=False)))
    assert all(name.startswith("entity") for name in no_intents) and no_intents
    no_entities = figures((gold(tree), parsed(tree, entity_recognition=False)))
    assert all(name.startswith(("intent", "calibration")) for name in no_entities) and no_entities


def test_nothing_to_score_and_unequal_lists():
    assert score([], []).to_dict() == {}
    with pytest.raises(ValueError, match="shorter"):
        score([gold("[IN:a one ]")], [])


def slots_of(tags):
    slots = []
    for index, tag in enumerate(tags):
        if tag[0] == "I" and index and tags[index - 1][2:] == tag[2:]:
            slots[-1] = replace(slots[-1], end=2 * index + 1)
        elif tag != "O":
            slots.append(Node(SLOT, tag[2:], 2 * index, 2 * index + 1))
    return slots


TAG = st.sampled_from(["O", "B-x", "I-x", "B-y", "I-y"])


@settings(max_examples=30)
@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), min_size=1, max_size=5))
def test_exact_spans_agree_with_seqeval(sentences):
    wanted, found = ([[pair[side] for pair in words] for words in sentences] for side in (0, 1))
    rows = [
        answer("a", "a", 1, " ".join("w" * len(one)), slots_of(one), slots_of(other))
        for one, other in zip(wanted, found, strict=True)
    ]
    result = score_comparisons(rows).to_dict()
    for name, oracle in (
        ("precision", precision_score),
        ("recall", recall_score),
        ("f1", f1_score),
    ):
        expected = 100 * oracle(wanted, found, zero_division=0)
        assert result.get(f"entity_{name}", 0) == approx(expected)
