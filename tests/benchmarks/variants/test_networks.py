"""Each switch changes the network in the way that its paper says."""

import pytest
import torch

from rasa_toplex.lexicon.entries import Match
from rasa_toplex.top.chart import all_spans
from rasa_toplex.training.rows import batch_tensors
from tests import toy


def weights_that_learn(trainer):
    """Their shapes by name. The first step wakes the layers that start at zero."""
    optimiser = torch.optim.SGD(trainer.network.parameters(), lr=0.01)
    for _ in range(2):
        optimiser.zero_grad()
        trainer.loss(trainer.rows[8:12], {}, 0.0).backward()
        optimiser.step()
    named = trainer.network.named_parameters()
    return {name: it.shape for name, it in named if it.grad is not None and it.grad.any()}


@pytest.mark.parametrize(
    ("network", "ablation", "changed"),
    [
        ("hermit", {"self_attention": False}, {"acts.attention", "frames.attention"}),
        ("hermit", {"crf": False}, {"argument_crf.transitions"}),
        (
            "hermit",
            {"shortcuts": False},
            {"frames.lstm", "arguments.lstm", "argument_edges.weight"}
            | {"argument_labels.own", "argument_labels.shared"},
        ),
        ("top", {"span_splitting": True}, {"split.weight", "split.bias"}),
    ],
)
def test_a_switch_changes_its_own_layers_and_no_others(untrained, network, ablation, changed):
    usual = weights_that_learn(untrained(network))
    varied = weights_that_learn(untrained(network, **ablation))
    names = {name for name, _ in usual.items() ^ varied.items()}
    assert {".".join(name.split(".")[:2]) for name in names} == changed


def test_the_losses_score_two_crossing_spans_each_in_its_own_way(untrained):
    """The first is the gold one, and no tree can hold both."""
    spans = all_spans(3, 16).tolist()
    rivals = {}
    for loss in ("tree", "spans", "margin"):
        network = untrained("top", loss=loss).network
        slot = network.kinds[0][0]
        labels = torch.full((1, len(spans), len(network.label_space.spans)), -50.0)
        gold = torch.zeros_like(labels)
        labels[0, spans.index([0, 2]), slot] = labels[0, spans.index([1, 3]), slot] = 0
        gold[0, spans.index([0, 2]), slot] = 1
        rivals[loss] = network.rival_score(labels, gold, 3)
    assert rivals["tree"].exp() == pytest.approx(3)  # neither, the first, or the second
    assert rivals["spans"].exp() == pytest.approx(4)  # and both
    assert rivals["margin"] == pytest.approx(2)  # the rival has one span wrong, and one missing


@pytest.mark.parametrize(("variant", "keeps_the_word"), [("plain", True), ("generalised", False)])
def test_generalising_drops_a_matched_word_once_its_neighbours_have_read_it(
    untrained, monkeypatch, variant, keeps_the_word
):
    trainer = untrained("top", lexicon=variant)
    monkeypatch.setattr(trainer.network, "score", lambda encoded, *_: {"tokens": encoded.tokens})

    def tokens(city, entity, score=1.0):
        row = trainer.row(toy.example(f"[IN:book_trip fly to {city} ]"))
        rows = [row.with_matches([Match(entity, 2, 3, score=score)])]
        return trainer.network(batch_tensors(rows, trainer.inputs, trainer.device))["tokens"][0]

    oslo, lima, contact = tokens("Oslo", "city"), tokens("Lima", "city"), tokens("Oslo", "contact")
    assert torch.equal(oslo[2], lima[2]) != keeps_the_word
    assert not torch.equal(oslo[1], lima[1])
    assert not torch.equal(oslo[2], contact[2])
    assert torch.equal(oslo[:2], contact[:2])
    doubted, unmatched = tokens("Oslo", "city", 0.5), tokens("Oslo", "city", 0.0)
    assert torch.allclose(doubted, (oslo + unmatched) / 2, atol=1e-5)
