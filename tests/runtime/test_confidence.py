import numpy as np
import pytest
from rasa_toplex.runtime.mashing import is_mashed
from rasa_toplex.training.calibrate import calibrate

from rasa_toplex import load
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.features.subwords import Subwords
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


def test_confidences_do_not_depend_on_the_scale_of_the_scores():
    training, unsure = 6 * np.eye(4), np.array([3.0, 2.0, 0.0, 0.0])
    plain = calibrate(training, []).probabilities(unsure)
    scaled = calibrate(2 * training + 5, []).probabilities(2 * unsure + 5)
    assert plain == pytest.approx(scaled)
    assert calibrate(training, []).probabilities(training[0])[0] > 0.99 > 0.8 > plain[0]
    assert calibrate(training, []).probabilities(np.zeros(4)).sum() < 0.1
