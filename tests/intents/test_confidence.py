import numpy as np
import pytest

from rasa_toplex import load
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.features.subwords import Subwords
from rasa_toplex.intents.calibration import Calibration
from rasa_toplex.intents.mashing import is_mashed
from tests import toy


def in_subwords(text, each):
    count = len(tokenize(text))
    return Subwords([], [(i * each, (i + 1) * each) for i in range(count)], [])


@pytest.mark.parametrize("text", ["asdf qwer", "Sdfkjl", "jjjjj", "hjkl uiop", "фыва олдж"])
def test_mashed_keys(text):
    assert is_mashed(text, in_subwords(text, 2))


@pytest.mark.parametrize(
    "text", ["pieter", "okkk", "ty", "hiiiiiii", "Sasa", "ASDF", "asdf12", "as@df.gh", "salah"]
)
def test_names_codes_and_short_words_are_not_mashed(text):
    assert not is_mashed(text, in_subwords(text, 2))


def test_a_word_that_the_encoder_knows_is_not_mashed():
    assert not is_mashed("were", in_subwords("were", 1))


def test_an_assistant_may_give_mashed_keys_an_intent(train_tiny):
    corpus = toy.corpus()
    corpus.examples += [Example.flat(text, "nonsense") for text in ("asdf qwer", "sdfg hjkl")]
    parse = load(train_tiny("hermit", corpus, epochs=25)).parse("asdf qwer")
    assert parse.intent == "nonsense"
    assert parse.confidence > 0.5


def held_out(best, rival, right_share, count=1500):
    """Scores of three intents for rows whose first is ahead, with the gold labels."""
    gold = (np.arange(count) >= right_share * count).astype(int)
    return np.tile([best, rival, 0.0], (count, 1)), gold


@pytest.mark.parametrize("right_share", [0.75, 0.95])
def test_confidences_follow_how_often_held_out_rows_are_right(right_share):
    scores, gold = held_out(0.7, 0.55, right_share)
    fitted = Calibration.fit(scores, gold, 0.2 * scores)
    assert fitted.probabilities(scores[0])[0] == pytest.approx(right_share, abs=0.03)


def test_rejection_follows_the_scores_of_rows_without_their_intent():
    scores, gold = held_out(0.8, 0.1, 1.0)
    lenient, strict = (Calibration.fit(scores, gold, far * scores) for far in (0.1, 0.55))
    message = np.array([0.38, 0.05, 0.0])
    assert strict.probabilities(message)[0] < 0.5 < lenient.probabilities(message)[0]
