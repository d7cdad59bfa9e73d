"""One oracle, which lists every valid tree of a tiny input, checks training and serving alike."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from rasa_toplex.data.tree import INTENT, SLOT
from rasa_toplex.features.span_labels import Link, SpanLabels, distinct
from rasa_toplex.nn.layers import IMPOSSIBLE
from rasa_toplex.top.chart import FLOOR, all_spans, fill_chart
from rasa_toplex.top.inside import labels_by_kind, over_all_trees

PLACE, HOME = Link(SLOT, "place"), Link(INTENT, "home")
LABELS = SpanLabels(distinct([(PLACE,), (PLACE, HOME), (HOME,)]))

cases = st.tuples(st.integers(1, 4), st.integers(1, 4), st.integers(0, 10_000))


def every_forest(first, stop, kind, max_width, parent=None, whole=True):
    """Each way to fill a span with nodes of one kind, as a list of (first, stop, label, parent)."""
    if first == stop:
        return [[]]
    forests = every_forest(first + 1, stop, kind, max_width, parent)
    for end in range(first + 1, min(stop if whole else stop - 1, first + max_width) + 1):
        for label, chain in enumerate(LABELS.chains):
            if chain[0].kind == kind:
                inner = SLOT if chain[-1].kind == INTENT else INTENT
                forests += [
                    [(first, end, label, parent), *below, *beside]
                    for below in every_forest(first, end, inner, max_width, label, whole=False)
                    for beside in every_forest(end, stop, kind, max_width, parent)
                ]
    return forests


def random_scores(length, max_width, seed):
    spans = all_spans(length, max_width)
    scores = np.random.default_rng(seed).normal(-0.5, 1.5, (len(spans), len(LABELS)))
    scores = scores.clip(min=FLOOR + 1)
    return scores, dict(zip(map(tuple, spans.tolist()), scores, strict=True))


def flattened(siblings, parent=None):
    for item in siblings.chosen:
        yield item.first, item.stop, item.label, parent
        yield from flattened(item.below, item.label)


@settings(max_examples=25)
@given(cases)
def test_the_chart_finds_the_best_valid_tree_and_its_nodes_chances(case):
    length, max_width, seed = case
    scores, by_span = random_scores(*case)
    rng = np.random.default_rng(seed)
    below = {
        parent: np.array(
            [-np.inf if top.kind == kind else -rng.random() for top, *_ in LABELS.chains]
        )
        for parent, kind in [(None, INTENT), *enumerate(chain[-1].kind for chain in LABELS.chains)]
    }

    def score(forest):
        return sum(by_span[a, b][label] + below[parent][label] for a, b, label, parent in forest)

    below_label = np.array([below[label] for label in range(len(LABELS))])
    found = fill_chart(scores, all_spans(length, max_width), below[None], below_label)
    forests = every_forest(0, length, SLOT, max_width)
    assert list(flattened(found)) == max(forests, key=score)

    total = logsumexp([score(forest) for forest in forests])
    for item, marginals in zip(found.chosen, found.marginals(), strict=True):
        holding = [each for each in forests if (item.first, item.stop, item.label, None) in each]
        expected = sum(np.exp(score(forest) - total) for forest in holding)
        assert marginals[item.label] == pytest.approx(expected)


@pytest.mark.parametrize(("reduce", "oracle"), [(torch.logsumexp, logsumexp), (torch.amax, max)])
@settings(max_examples=25)
@given(case=cases)
def test_the_inside_algorithm_covers_every_valid_tree_despite_padding(reduce, oracle, case):
    length, max_width, _ = case
    _, by_span = random_scores(*case)
    forests = every_forest(0, length, SLOT, max_width)
    expected = oracle([sum(by_span[a, b][label] for a, b, label, _ in each) for each in forests])

    padding = np.full(len(LABELS), IMPOSSIBLE)
    padded = np.array(
        [by_span.get(tuple(span), padding) for span in all_spans(length + 2, max_width)]
    )
    total = over_all_trees(torch.tensor(padded)[None], length + 2, labels_by_kind(LABELS), reduce)
    assert total.item() == pytest.approx(expected, abs=1e-6)
