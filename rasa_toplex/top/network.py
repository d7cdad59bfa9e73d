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
from rasa_toplex.nn.lexicon_features import Marks
from rasa_toplex.nn.network import Network, Tensors, Trees, token_mask
from rasa_toplex.options import Ablation
from rasa_toplex.top.chains import TopScheme, chains_below
from rasa_toplex.top.inside import labels_by_kind, over_all_trees

CONTEXT_SIZE = 256
SPAN_SIZE = 256


class TopNetwork(Network):
    def __init__(self, transformer: Any, scheme: TopScheme, ablation: Ablation) -> None:
        super().__init__(transformer, scheme.spans, ablation)
        self.scheme = scheme
        self.objective = ablation.loss
        self.intent_ids = {intent: index for index, intent in enumerate(scheme.intents)}
        self.kinds = labels_by_kind(scheme.spans)
        size = self.encoder.size
        self.context = BiLSTM(size, CONTEXT_SIZE)
        self.prototypes = Prototypes(size, len(scheme.intents))
        self.root = zeroed(nn.Linear(CONTEXT_SIZE, len(scheme.intents)))
        # What a token adds to a span as its first, as its last, and as one of its words.
        self.places = nn.Linear(size + CONTEXT_SIZE, 3 * SPAN_SIZE)
        self.boundaries = nn.Linear(CONTEXT_SIZE, SPAN_SIZE, bias=False)
        self.widths = nn.Parameter(torch.zeros(scheme.widest + 1, SPAN_SIZE))
        self.split = nn.Linear(CONTEXT_SIZE, SPAN_SIZE) if ablation.span_splitting else None
        self.labels = LabelScorer(SPAN_SIZE, scheme.spans, -5.0)
        self.word_labels = LabelScorer(size + CONTEXT_SIZE, scheme.spans, 0.0)

    def score(self, encoded: Encoded, inputs: Tensors, judge: Marks | None) -> dict[str, Tensor]:
        context = self.context(encoded.tokens, encoded.lengths)
        context = functional.dropout(context, DROPOUT, self.training)
        pooled = (averaging(encoded.mask)[:, None] @ context)[:, 0]
        scores = {"root": self.prototypes(encoded.sentence) + self.root(pooled)}
        if not self.scheme.spans:
            return scores

        spans = inputs["spans"]
        labels = self._label_scores(encoded.tokens, context, spans)
        if judge is not None and encoded.placed is not None:
            matches = inputs["matches"]
            same = (matches[..., :1] == spans[:, 0]) & (
                matches[..., 1:2] == spans[:, 1]
            )  # [B, M, S]
            scores["holds"], bonus = judge.judge(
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
        if self.split is not None:
            hidden = hidden + self._best_splits(hidden, self.split(between), spans)
        # Each word also votes for the labels of the spans around it, as it would in a tagger.
        votes = _span_sums(self.word_labels(both), first, stop) / (stop - first)[:, None] ** 0.5
        return self.labels(torch.relu(hidden)) + votes

    def _best_splits(self, hidden: Tensor, boundaries: Tensor, spans: Tensor) -> Tensor:
        """The paper's span splitting: for each span, the boundary at which it is best cut in two.

        The loop's length is fixed when the network is exported, so it runs on a padded chart.
        """
        rows, length = hidden.shape[0], boundaries.shape[1] - 1
        widest = min(self.scheme.widest, length) if self.training else self.scheme.widest
        first, width = spans[:, 0], spans[:, 1] - spans[:, 0]
        places = torch.arange(length, device=hidden.device)
        boundaries = functional.pad(boundaries, (0, 0, 0, widest))
        # The best subtrees so far, as in `over_all_trees`: by their start, and by their end.
        left = right = hidden.new_zeros(rows, length, 0)
        added, offset = [], 0
        for size in range(1, widest + 1):
            own = hidden.index_select(1, (places + offset) % hidden.shape[1])
            if size == 1:
                below, cut = torch.zeros_like(own[..., 0]), torch.zeros_like(own)
            else:
                below, best = (left + right).max(-1)
                cut = boundaries.gather(1, (places + best + 1)[..., None].expand_as(own))
            subtree = below + self.labels(torch.relu(own + cut)).detach().amax(-1).clamp(min=0)
            left = torch.cat([left, subtree[..., None]], dim=-1)
            right = functional.pad(torch.cat([subtree[..., None], right], dim=-1), (0, 0, 0, 1))[
                :, 1:
            ]
            added.append(cut)
            offset = offset + length - size + 1
        return torch.cat(added, dim=1).index_select(1, (width - 1) * length + first)

    def loss(self, scores: Tensors, inputs: Tensors, trees: Trees) -> Tensor:
        loss = intent_loss(scores["root"], self._roots(trees, scores["root"].device))
        if not self.scheme.spans:
            return loss
        mask, labels = token_mask(inputs), scores["labels"]
        length = mask.shape[1]
        gold = torch.zeros_like(labels)
        for row, (root,) in enumerate(trees):
            for first, stop, chain in chains_below(root.children):
                narrower = sum(length - width + 1 for width in range(1, stop - first))
                # An augmented copy may have a span too wide, or a chain never seen.
                if stop - first <= self.scheme.widest and chain in self.scheme.spans.index:
                    gold[row, narrower + first, self.scheme.spans.index[chain]] = 1
        gold_score = (labels * gold).sum()
        labels = labels + IMPOSSIBLE * ~mask[:, inputs["spans"][:, 1] - 1, None]

        if self.objective == "margin":
            # The distance between trees counts each wrong span and each missing one.
            rival = over_all_trees(labels + 1 - 2 * gold, length, self.kinds, torch.amax)
            return loss + rival.sum() + gold.sum() - gold_score
        if self.objective == "spans":
            return loss + functional.pad(labels, (1, 0)).logsumexp(-1).sum() - gold_score
        return loss + over_all_trees(labels, length, self.kinds, torch.logsumexp).sum() - gold_score

    def start_from(self, sentences: Tensor, trees: Trees) -> None:
        self.prototypes.start_from(sentences, self._roots(trees, sentences.device))

    def intent_weights(self) -> list[nn.Parameter]:
        return [self.prototypes.vectors, *self.root.parameters()]

    def served_scores(self) -> list[str]:
        return ["root", "labels"] if self.scheme.spans else ["root"]

    def _roots(self, trees: Trees, device: torch.device) -> Tensor:
        return torch.tensor([self.intent_ids[root.label] for (root,) in trees], device=device)


def _span_sums(states: Tensor, first: Tensor, stop: Tensor) -> Tensor:
    running = functional.pad(states.float().cumsum(1), (0, 0, 1, 0))
    return running.index_select(1, stop) - running.index_select(1, first)
