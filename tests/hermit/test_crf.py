"""One oracle, which lists every tagging of a tiny input, checks training and serving alike."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from rasa_toplex.hermit.crf import Crf
from rasa_toplex.hermit.lattice import Lattice, constrained
from rasa_toplex.hermit.tags import OUTSIDE, to_spans, to_tags

cases = st.tuples(st.integers(1, 4), st.integers(1, 3), st.integers(0, 10_000))


def random_scores(length, labels, seed):
    rng = np.random.default_rng(seed)
    tags = 2 * labels + 1
    return rng.normal(0, 1.5, (length, tags)), rng.normal(0, 1, (tags, tags))


def every_tagging(emissions, transitions):
    labels = len(transitions) // 2
    scored = {}
    for tags in product(range(len(transitions)), repeat=len(emissions)):
        steps = list(pairwise([OUTSIDE, *tags, OUTSIDE]))
        if all(after <= labels or before in (after, after - labels) for before, after in steps):
            moves = sum(transitions[step] for step in steps)
            scored[tags] = moves + emissions[range(len(tags)), tags].sum()
    return scored


@settings(max_examples=25)
@given(cases)
def test_viterbi_finds_the_best_tagging(case):
    length, labels, _ = case
    emissions, transitions = random_scores(*case)
    scored = every_tagging(emissions, transitions)
    spans = Lattice(emissions, constrained(transitions)).best_spans()
    assert tuple(to_tags(spans, length, labels)) == max(scored, key=scored.get)


@settings(max_examples=25)
@given(cases)
def test_a_spans_chance_is_that_of_all_taggings_that_have_it(case):
    _, labels, _ = case
    emissions, transitions = random_scores(*case)
    scored = every_tagging(emissions, transitions)
    total = logsumexp(list(scored.values()))
    lattice = Lattice(emissions, constrained(transitions))
    spans = lattice.best_spans()
    for span, marginals in zip(spans, lattice.marginals(spans), strict=True):
        expected = [
            sum(
                np.exp(score - total)
                for tags, score in scored.items()
                if span._replace(label=label) in to_spans(tags, labels)
            )
            for label in range(labels)
        ]
        assert marginals == pytest.approx(expected, abs=1e-5)


@settings(max_examples=25)
@given(cases, st.sampled_from([1.0, 1.5]))
def test_the_likely_spans_are_those_over_the_threshold_less_any_that_a_likelier_overlaps(
    case, temperature
):
    _, labels, _ = case
    emissions, transitions = random_scores(*case)
    scored = every_tagging(emissions / temperature, transitions / temperature)
    total = logsumexp(list(scored.values()))
    marginals = Counter()
    for tags, score in scored.items():
        marginals.update(dict.fromkeys(to_spans(tags, labels), np.exp(score - total)))
    expected, taken = {}, set()
    for span, marginal in marginals.most_common():
        if marginal > 0.2 and taken.isdisjoint(range(span.first, span.stop)):
            expected[span] = marginal
            taken.update(range(span.first, span.stop))

    lattice = Lattice(emissions, constrained(transitions), temperature)
    found = {span: own[span.label] for span, own in lattice.likely_spans(np.eye(labels), 0.2)}
    assert found == pytest.approx(expected, abs=1e-5)
    assert list(found) == sorted(found)


def test_a_span_whose_role_is_unsure_counts_with_all_its_roles():
    emissions = np.log([[0.3, 0.25, 0.24, 0.21, 1e-9, 1e-9, 1e-9]])
    lattice = Lattice(emissions, constrained(np.zeros((7, 7))))
    assert not lattice.best_spans()
    assert not lattice.likely_spans(np.eye(3), 0.3)
    ((span, _),) = lattice.likely_spans(np.array([[1, 0, 0], [0, 1, 1]]), 0.3)
    assert span == (0, 1, 1)


@settings(max_examples=25)
@given(cases)
def test_the_loss_is_the_partition_function_less_the_gold_score_despite_padding(case):
    length, labels, seed = case
    emissions, transitions = random_scores(*case)
    scored = every_tagging(emissions, transitions)
    total = logsumexp(list(scored.values()))
    gold = list(scored)[seed % len(scored)]

    crf = Crf(labels)
    crf.transitions.data = torch.tensor(transitions, dtype=torch.float32)
    batch = torch.tensor(np.pad(emissions, ((0, 2), (0, 0)), constant_values=3.0))[None].float()
    mask = (torch.arange(length + 2) < length)[None]
    assert crf.log_partition(batch, mask).item() == pytest.approx(total, abs=1e-4)
    loss = crf.loss(batch, torch.tensor([[*gold, OUTSIDE, OUTSIDE]]), mask)
    assert loss.item() == pytest.approx(total - scored[gold], abs=1e-4)


def test_extreme_scores_still_give_probabilities():
    emissions, transitions = random_scores(300, 3, 0)
    lattice = Lattice(emissions * 60, constrained(transitions))
    spans = lattice.best_spans()
    marginals = [
        chance[span.label] for span, chance in zip(spans, lattice.marginals(spans), strict=True)
    ]
    assert spans
    assert all(0 <= chance <= 1 + 1e-9 for chance in marginals)


def test_of_many_labels_only_the_likely_are_tried_and_the_best_is_found():
    labels = 500
    emissions = np.random.default_rng(0).normal(size=(6, 2 * labels + 1))
    emissions[0, 1 + 321] = emissions[1:, 1 + labels + 321] = 6
    transitions = constrained(np.zeros((2 * labels + 1,) * 2))
    assert Lattice(emissions, transitions).best_spans() == [(0, 6, 321)]
