from itertools import pairwise

import pytest
import torch

from rasa_toplex.data.tree import INTENT, TokenNode
from rasa_toplex.training.anchoring import Anchoring, name_as_text
from rasa_toplex.training.rows import Row

SPREAD = torch.eye(8)
ROW = Row(None, None, (TokenNode(INTENT, "greet", 0, 1),))


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("check_balance", "check balance"),
        ("AddToPlaylist", "add to playlist"),
        ("faq/VPNAccess", "vpn access"),
        ("GET_WEATHER", "get weather"),
        ("查天气", "查天气"),
        ("17", ""),
    ],
)
def test_an_intents_name_is_read_as_words(label, text):
    assert name_as_text(label) == text


def test_the_anchors_loosen_with_no_cliff_as_examples_grow_many():
    strengths = [Anchoring.of([ROW] * count, SPREAD).strength for count in range(1, 200)]
    assert (strengths[0], strengths[-1]) == (1, 0)
    assert all(0 <= before - after < 0.03 for before, after in pairwise(strengths))


def test_sentence_vectors_that_all_point_one_way_are_not_kept():
    assert Anchoring.of([ROW], torch.nn.functional.normalize(SPREAD + 1)).strength == 0
