"""The span parser: a score for each label on each span, from the vectors at its boundaries.

Shapes: B rows, T tokens, H hidden units, S spans, M matches, L labels.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.nn.encoder import Encoded
from rasa_toplex.nn.layers import (
    DROPOUT,
    IMPOSSIBLE,
    BiLSTM,
    LabelScorer,
    Prototypes,
    averaging,
    intent_loss,
    zeroed,
)
from rasa_toplex.nn.lexicon_features import LexiconFeatures
from rasa_toplex.nn.network import Network, Tensors, Trees
from rasa_toplex.top.chains import TopLabelSpace, chains_below
from rasa_toplex.top.chart import all_spans
from rasa_toplex.top.inside import labels_by_kind, over_all_trees

CONTEXT_SIZE = 256
SPAN_SIZE = 256


class TopNetwork(Network):
    def __init__(self, transformer: Any, label_space: TopLabelSpace) -> None:
        super().__init__(transformer, label_space.spans)
        self.label_space = label_space
        self.intent_ids = {intent: index for index, intent in enumerate(label_space.intents)}
        self.kinds = labels_by_kind(label_space.spans)
        size = self.encoder.size
        self.context = BiLSTM(size, CONTEXT_SIZE)
        self.prototypes = Prototypes(size, len(label_space.intents))
        self.root = zeroed(nn.Linear(CONTEXT_SIZE, len(label_space.intents)))
        # What a token adds to a span as its first, as its last, and as one of its words.
        self.places = nn.Linear(size + CONTEXT_SIZE, 3 * SPAN_SIZE)
        self.boundaries = nn.Linear(CONTEXT_SIZE, SPAN_SIZE, bias=False)
        self.widths = nn.Parameter(torch.zeros(label_space.max_width + 1, SPAN_SIZE))
        self.labels = LabelScorer(SPAN_SIZE, label_space.spans, -5.0)
        self.word_labels = LabelScorer(size + CONTEXT_SIZE, label_space.spans, 0.0)

    def score(
        self, encoded: Encoded, inputs: Tensors, lexicon: LexiconFeatures | None
    ) -> dict[str, Tensor]:
        context = self.context(encoded.tokens, encoded.lengths)
        context = functional.dropout(context, DROPOUT, self.training)
        pooled = (averaging(encoded.mask)[:, None] @ context)[:, 0]
        scores = {"root": self.prototypes(encoded.sentence) + self.root(pooled)}
        if not self.label_space.spans:
            return scores

        spans = inputs["spans"]
        labels = self._label_scores(encoded.tokens, context, spans)
        if lexicon is not None and encoded.placed is not None:
            matches = inputs["matches"]
            same = (matches[..., :1] == spans[:, 0]) & (
                matches[..., 1:2] == spans[:, 1]
            )  # [B, M, S]
            scores["match_logits"], bonus = lexicon.classify(
                matches,
                inputs["match_features"],
                encoded.placed,
                encoded.tokens,
                same.float() @ labels,
            )
            labels = labels + 2 * same.float().transpose(1, 2) @ bonus
        return {**scores, "labels": labels}

    def _label_scores(self, tokens: Tensor, context: Tensor, spans: Tensor) -> Tensor:
        """[B, S, L]"""
        first, stop = spans[:, 0], spans[:, 1]
        # A boundary is the forward state on its left beside the backward state on its right.
        forward, backward = context.chunk(2, dim=-1)
        between = torch.cat(
            [functional.pad(forward, (0, 0, 1, 0)), functional.pad(backward, (0, 0, 0, 1))], dim=-1
        )  # [B, T + 1, H]
        boundaries = self.boundaries(between)
        both = torch.cat([tokens, context], dim=-1)
        opening, closing, words = self.places(both).chunk(3, dim=-1)
        opening, closing = opening - boundaries[:, :-1], closing + boundaries[:, 1:]
        hidden = (
            opening.index_select(1, first)
            + closing.index_select(1, stop - 1)
            + _span_sums(words, first, stop) / (stop - first)[:, None]
            + self.widths[stop - first]
        )
        # Each word also votes for the labels of the spans around it, as it would in a tagger.
        votes = _span_sums(self.word_labels(both), first, stop) / (stop - first)[:, None] ** 0.5
        return self.span_scores(hidden, between, spans) + votes

    def span_scores(self, hidden: Tensor, boundaries: Tensor, spans: Tensor) -> Tensor:
        """From the spans' vectors [B, S, H], to which a subclass may add."""
        return self.labels(torch.relu(hidden))

    def intent_loss(self, scores: Tensors, mask: Tensor, trees: Trees) -> Tensor:
        return intent_loss(scores["root"], self._roots(trees, mask.device))

    def span_loss(self, scores: Tensors, mask: Tensor, trees: Trees) -> Tensor:
        labels = scores["labels"]
        length = mask.shape[1]
        gold = torch.zeros_like(labels)
        for row, (root,) in enumerate(trees):
            for first, stop, chain in chains_below(root.children):
                narrower = sum(length - width + 1 for width in range(1, stop - first))
                # An augmented copy may have a span too wide, or a chain never seen.
                if (
                    stop - first <= self.label_space.max_width
                    and chain in self.label_space.spans.index
                ):
                    gold[row, narrower + first, self.label_space.spans.index[chain]] = 1
        gold_score = (labels * gold).sum()
        last_tokens = all_spans(length, self.label_space.max_width)[:, 1] - 1
        labels = labels + IMPOSSIBLE * ~mask[:, last_tokens, None]
        return self.rival_score(labels, gold, length) - gold_score

    def rival_score(self, labels: Tensor, gold: Tensor, length: int) -> Tensor:
        """What the gold trees' score is held against: the log partition function."""
        return over_all_trees(labels, length, self.kinds, torch.logsumexp).sum()

    def start_from(self, sentences: Tensor, trees: Trees) -> None:
        self.prototypes.start_from(sentences, self._roots(trees, sentences.device))

    def intent_weights(self) -> list[nn.Parameter]:
        return [self.prototypes.vectors, *self.root.parameters()]

    def served_scores(self) -> list[str]:
        return ["root", "labels"] if self.label_space.spans else ["root"]

    def _roots(self, trees: Trees, device: torch.device) -> Tensor:
        return torch.tensor([self.intent_ids[root.label] for (root,) in trees], device=device)


def _span_sums(states: Tensor, first: Tensor, stop: Tensor) -> Tensor:
    running = functional.pad(states.float().cumsum(1), (0, 0, 1, 0))
    return running.index_select(1, stop) - running.index_select(1, first)
