import pytest
import torch

from rasa_toplex.training import few_examples


@pytest.mark.parametrize(
    ("labels", "text"),
    [
        (["check_balance"], "check balance"),
        (["AddToPlaylist", "faq/VPNAccess"], "add to playlist faq vpn access"),
        (["GET_WEATHER"], "get weather"),
        (["查天气"], "查天气"),
        (["17"], "?"),
    ],
)
def test_an_intents_name_is_read_as_words(labels, text):
    assert few_examples.name_as_text(labels) == text


def test_a_name_counts_as_far_as_it_fits_the_examples():
    examples = torch.tensor([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
    fitting, unrelated = torch.eye(3)[0], torch.eye(3)[2]
    assert torch.equal(few_examples.drawn_to_name(examples, unrelated), examples)
    drawn = few_examples.drawn_to_name(examples, fitting).sum(0)
    assert drawn[0] > 2 * drawn[1]


def test_sentence_vectors_that_all_point_one_way_are_not_kept():
    spread = torch.eye(8)
    assert few_examples.are_worth_keeping(spread)
    assert not few_examples.are_worth_keeping(torch.nn.functional.normalize(spread + 1))
