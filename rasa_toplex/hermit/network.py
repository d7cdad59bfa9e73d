"""HERMIT: three stacked BiLSTM levels, each tagged by a CRF.

Shapes: B rows, T tokens, H hidden units, M matches, L labels.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.features.inputs import padded
from rasa_toplex.hermit.crf import Crf
from rasa_toplex.hermit.levels import HermitLabelSpace
from rasa_toplex.hermit.tags import Segment, to_tags
from rasa_toplex.nn.encoder import Encoded
from rasa_toplex.nn.layers import (
    DROPOUT,
    IMPOSSIBLE,
    BiLSTM,
    LabelScorer,
    Prototypes,
    averaging,
    covers,
    intent_loss,
    zeroed,
)
from rasa_toplex.nn.lexicon_features import LexiconFeatures
from rasa_toplex.nn.network import Network, Tensors, Trees

UPPER_SIZE = 128
ARGUMENT_SIZE = 256
ACT_WEIGHT = 0.3
# A span's label scores are summed over its tokens in the CRF, and averaged for the ranking.
# This is about one over the tokens of a short frame.
LABEL_SHARE = 0.3


class SelfAttention(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size)
        self.scale = size**-0.5

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        affinity = self.query(states) @ states.transpose(1, 2) * self.scale
        return states + (affinity + IMPOSSIBLE * (1 - mask[:, None])).softmax(-1) @ states


class UpperLevel(nn.Module):
    """Acts or frames. The level's own scores start at zero, on top of the sentence vector's."""

    def __init__(self, size_in: int, encoder_size: int, labels: int) -> None:
        super().__init__()
        self.lstm = BiLSTM(size_in, UPPER_SIZE)
        self.attention = SelfAttention(UPPER_SIZE)
        self.prototypes = Prototypes(encoder_size, labels)
        self.labels = zeroed(nn.Linear(UPPER_SIZE, labels))
        self.edges = nn.Linear(UPPER_SIZE, 3)  # outside, begin or inside, whatever the label
        self.crf = Crf(labels)

    def forward(self, states: Tensor, encoded: Encoded) -> tuple[Tensor, Tensor, Tensor]:
        """The states for the next level, label scores [B, T, L] and tag scores [B, T, 2L + 1]."""
        states = self.attention(self.lstm(states, encoded.lengths), encoded.mask)
        labels = self.prototypes(encoded.shares) + self.labels(states)
        outside, begin, inside = self.edges(states).chunk(3, dim=-1)
        share = LABEL_SHARE * labels.log_softmax(-1)
        return states, labels, torch.cat([outside, begin + share, inside + share], dim=-1)

    def loss(
        self, labels: Tensor, tags: Tensor | None, gold: Sequence[list[Segment]], mask: Tensor
    ) -> Tensor:
        placed = [(row, *span) for row, spans in enumerate(gold) for span in spans]
        spans = torch.tensor(placed, dtype=torch.long, device=mask.device).view(-1, 4)
        pooled = averaging(covers(spans[:, 1:3], mask.shape[1]))[:, None] @ labels[spans[:, 0]]
        by_span = intent_loss(pooled[:, 0], spans[:, 3])
        loss = by_span.new_zeros(len(gold)).index_add(0, spans[:, 0], by_span)
        return loss if tags is None else loss + _tagging_loss(self.crf, tags, gold, mask)


class HermitNetwork(Network):
    def __init__(self, transformer: Any, label_space: HermitLabelSpace) -> None:
        super().__init__(transformer, label_space.spans)
        self.label_space = label_space
        size = self.encoder.size
        carried = self.shortcut(torch.zeros(size), torch.zeros(0)).numel()
        self.acts = UpperLevel(size, size, len(label_space.acts))
        self.frames = UpperLevel(UPPER_SIZE + carried, size, len(label_space.intents))
        self.arguments = BiLSTM(UPPER_SIZE + carried, ARGUMENT_SIZE)
        self.argument_labels = LabelScorer(ARGUMENT_SIZE + carried, label_space.spans, -3.0)
        self.argument_begins = LabelScorer(ARGUMENT_SIZE, label_space.spans, 0.0)
        self.argument_edges = nn.Linear(ARGUMENT_SIZE + carried, 3)
        self.argument_crf = Crf(len(label_space.spans))

    def shortcut(self, tokens: Tensor, states: Tensor) -> Tensor:
        """Each level reads the encoder's output beside that of the level before."""
        return torch.cat([tokens, states], dim=-1)

    def score(
        self, encoded: Encoded, inputs: Tensors, lexicon: LexiconFeatures | None
    ) -> dict[str, Tensor]:
        def stacked(states: Tensor) -> Tensor:
            return self.shortcut(encoded.tokens, states)

        scores = {}
        states, scores["act_labels"], act_tags = self.acts(encoded.tokens, encoded)
        states, scores["frame_labels"], frame_tags = self.frames(stacked(states), encoded)
        if self.label_space.segmented:
            scores.update(act_tags=act_tags, frame_tags=frame_tags)
        if not self.label_space.spans:
            return scores

        states = self.arguments(stacked(states), encoded.lengths)
        states = functional.dropout(states, DROPOUT, self.training)
        outside, begin, inside = self.argument_edges(stacked(states)).chunk(3, dim=-1)
        labels = self.argument_labels(stacked(states)) - outside
        begin, inside = labels + begin + self.argument_begins(states), labels + inside
        if lexicon is not None and encoded.placed is not None:
            cover, first, last = encoded.placed
            support = (first @ begin + (cover - first) @ inside) / cover.sum(
                -1, keepdim=True
            ).clamp(min=1)
            scores["match_logits"], bonus = lexicon.classify(
                inputs["matches"], inputs["match_features"], encoded.placed, encoded.tokens, support
            )
            # A match that holds speaks for its label on its tokens, and against running past them.
            after = functional.pad(last, (1, 0))[..., :-1]
            begin = begin + first.transpose(1, 2) @ bonus
            inside = inside + (cover - first - after).transpose(1, 2) @ bonus
        scores["argument_tags"] = functional.pad(torch.cat([begin, inside], dim=-1), (1, 0))
        return scores

    def intent_loss(self, scores: Tensors, mask: Tensor, trees: Trees) -> Tensor:
        acts, frames, _ = zip(*map(self.label_space.levels, trees), strict=True)
        act_loss = self.acts.loss(scores["act_labels"], scores.get("act_tags"), acts, mask)
        frame_loss = self.frames.loss(
            scores["frame_labels"], scores.get("frame_tags"), frames, mask
        )
        return frame_loss + ACT_WEIGHT * act_loss

    def span_loss(self, scores: Tensors, mask: Tensor, trees: Trees) -> Tensor:
        arguments = [self.label_space.levels(tree)[2] for tree in trees]
        return _tagging_loss(self.argument_crf, scores["argument_tags"], arguments, mask).sum()

    def start_from(self, sentences: Tensor, trees: Trees) -> None:
        for index, level in enumerate([self.acts, self.frames]):
            found = [
                (row, span.label)
                for row, tree in enumerate(trees)
                for span in self.label_space.levels(tree)[index]
            ]
            rows, labels = (
                torch.tensor(found, dtype=torch.long, device=sentences.device).view(-1, 2).T
            )
            level.prototypes.start_from(sentences[rows], labels)

    def intent_weights(self) -> list[nn.Parameter]:
        levels = self.acts, self.frames
        return [
            w for level in levels for w in (level.prototypes.vectors, *level.labels.parameters())
        ]

    def served_scores(self) -> list[str]:
        return ["frame_labels", *self._decoded_levels()]

    def decoder_arrays(self) -> dict[str, np.ndarray]:
        levels = self._decoded_levels()
        return {name: crf.transitions.detach().cpu().numpy() for name, crf in levels.items()}

    def _decoded_levels(self) -> dict[str, Crf]:
        levels = {}
        if self.label_space.implied_acts is None:
            levels["act_tags"] = self.acts.crf
        if self.label_space.segmented:
            levels["frame_tags"] = self.frames.crf
        if self.label_space.spans:
            levels["argument_tags"] = self.argument_crf
        return levels


def _tagging_loss(
    crf: Crf, emissions: Tensor, gold: Sequence[list[Segment]], mask: Tensor
) -> Tensor:
    length, labels = mask.shape[1], emissions.shape[2] // 2
    tags = torch.from_numpy(padded([to_tags(spans, length, labels) for spans in gold]))
    return crf.loss(emissions, tags.to(mask.device), mask)
