"""Lexicon matches as learnt embeddings, and the classifier that says which of them hold.

Shapes: B rows, M matches, T tokens, H hidden units. With no match, nothing here adds anything.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.features.inputs import MATCH_FEATURES
from rasa_toplex.features.span_labels import SpanLabels
from rasa_toplex.nn.layers import averaging, covers, zeroed

CLASSIFIER_SIZE = 96
_QUICKER = 4.0  # a few weights that must grow large within a short stage
_INPUT_SCALE = 0.1  # word vectors are about this much smaller than the encoder's outputs


class Placed(NamedTuple):
    """Where each match lies: [B, M, T], all 0 for padding."""

    cover: Tensor
    first: Tensor
    last: Tensor


class LexiconFeatures(nn.Module):
    entity_labels: Tensor

    def __init__(self, size: int, labels: SpanLabels) -> None:
        super().__init__()
        # Embeddings 2e and 2e + 1 are entity e's: for a pattern, and for a listed entry.
        by_kind = torch.from_numpy(labels.labels_of_entities()).repeat_interleave(2, dim=0)
        self.register_buffer("entity_labels", by_kind, persistent=False)
        self.strength = zeroed(nn.Linear(MATCH_FEATURES, 1))
        # One vector for the encoder's input and one for its output; then, for all types alike,
        # a pair for a match's inner tokens, its first and its last.
        self.by_type = nn.Parameter(torch.zeros(len(by_kind), 2 * size))
        self.shared = nn.Parameter(torch.zeros(2, 3 * 2 * size))
        self.classifier_tokens = nn.Linear(size, 3 * CLASSIFIER_SIZE)
        self.classifier_type = nn.Parameter(torch.zeros(len(by_kind), CLASSIFIER_SIZE))
        self.classifier_features = nn.Linear(MATCH_FEATURES + 2, CLASSIFIER_SIZE)
        self.classifier_output = nn.Linear(CLASSIFIER_SIZE, 1)
        self.trust = nn.Parameter(torch.ones(()))
        self.overruling = nn.Parameter(torch.ones(()))

    @staticmethod
    def place(matches: Tensor, length: int) -> Placed:
        cover = covers(matches, length)
        beside = functional.pad(cover, (1, 1))
        return Placed(cover, cover * (1 - beside[..., :-2]), cover * (1 - beside[..., 2:]))

    def plausibility(self, features: Tensor) -> Tensor:
        """Each match's logit [B, M], before its context is read."""
        return _QUICKER * self.strength(features)[..., 0]

    def embed(self, matches: Tensor, features: Tensor, placed: Placed) -> tuple[Tensor, Tensor]:
        """What to add to each token before the encoder and after it: two of [B, T, H]."""
        kinds = matches[..., 2]
        # Faint for a common word, or a list full of them would sway every close call.
        strength = torch.sigmoid(self.plausibility(features))[..., None]
        inner, first, last = (self.shared[kinds % 2] * strength).chunk(3, dim=-1)
        added = (
            placed.cover.transpose(1, 2) @ (inner + self.by_type[kinds] * strength)
            + placed.first.transpose(1, 2) @ first
            + placed.last.transpose(1, 2) @ last
        )
        before, after = added.chunk(2, dim=-1)
        return before * _INPUT_SCALE, after

    def classify(
        self, matches: Tensor, features: Tensor, placed: Placed, tokens: Tensor, support: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each match's logit [B, M], and its bonus for each label [B, M, L].

        `support` [B, M, L] is the network's own score for each label on the match's words.
        """
        own_labels = self.entity_labels[matches[..., 2]]
        own = (support - 1e3 * (1 - own_labels)).amax(-1, keepdim=True)
        rival = (support - 1e3 * own_labels).amax(-1, keepdim=True)
        opinion = torch.cat([own, rival], dim=-1).clamp(-20, 20) / 5
        inner, first, last = self.classifier_tokens(tokens).chunk(3, dim=-1)
        hidden = (
            0.1 * (averaging(placed.cover) @ inner + placed.first @ first + placed.last @ last)
            + self.classifier_type[matches[..., 2]]
            + self.classifier_features(torch.cat([features, opinion], dim=-1))
        )
        logits = self.classifier_output(torch.relu(hidden))
        # A match that surely holds must win, however sure the network was of something else.
        behind = (rival.clamp(min=0) - own).clamp(0, 15)
        overruled = self.overruling * torch.sigmoid(logits) ** 2 * behind
        return logits[..., 0], (self.trust * functional.softplus(logits) + overruled) * own_labels
