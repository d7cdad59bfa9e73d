from pytest import approx

from rasa_toplex.evaluation.confidence import at_threshold, choose_threshold, reliability
from rasa_toplex.evaluation.metrics import score_comparisons
from tests.evaluation.cases import answer


def rows(right=(), wrong=(), outside=()):
    kinds = {"a": right, "b": wrong, "oos": outside}
    return [answer(intent, "a", value) for intent, values in kinds.items() for value in values]


def test_calibration_error_weighs_each_bin_by_its_size():
    scored = rows(right=[1.0, 0.9, 0.35], wrong=[0.95])
    assert [(part.lowest, part.examples) for part in reliability(scored)] == [(0.3, 1), (0.9, 3)]
    expected = 3 / 4 * (0.95 - 2 / 3) + 1 / 4 * (1 - 0.35)
    assert score_comparisons(scored).to_dict()["calibration_error"] == approx(100 * expected)


def test_a_confidence_equal_to_the_threshold_is_answered():
    scored = rows(right=[0.9, 0.5, 0.4], wrong=[0.6, 0.1], outside=[0.2, 0.3, 0.4, 0.5])
    effect = at_threshold(scored, 0.5, {"oos"})
    assert (effect.in_scope_accuracy, effect.out_of_scope_recall) == (40, 75)
    assert (effect.in_scope_fallbacks, effect.wrong_answers_stopped) == (40, 50)


def test_rows_labelled_as_the_fallback_are_out_of_scope():
    effect = at_threshold([answer("nlu_fallback", "a", 0.2)], 0.5)
    assert (effect.in_scope_accuracy, effect.out_of_scope_recall) == (None, 100)


def test_the_threshold_parts_right_from_wrong_answers():
    assert choose_threshold(rows(right=[0.9, 0.8], wrong=[0.7, 0.2])) == 0.71
    assert choose_threshold(rows(right=[0.9, 0.3], wrong=[0.2])) == 0.3


def test_without_evidence_the_threshold_is_a_half():
    assert choose_threshold(rows(right=[0.9, 0.8])) == 0.5


def test_out_of_scope_rows_weigh_by_their_share_and_not_their_number():
    for count in (1, 100):
        scored = rows(right=[0.9] * 4 + [0.6], outside=[0.7] * count)
        assert choose_threshold(scored, {"oos"}) == 0.5  # 0.9 / 5 lost is more than 0.1 stopped
        scored = rows(right=[0.9] * 19 + [0.6], outside=[0.7] * count)
        assert choose_threshold(scored, {"oos"}) == 0.71  # 0.9 / 20 is less
