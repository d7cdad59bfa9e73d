"""Small layers that both networks use. Shapes: B rows, T tokens, H hidden units."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rasa_toplex.features.span_labels import SpanLabels

# Finite, so that a sum of impossible things still has a gradient.
IMPOSSIBLE = -1e4
DROPOUT = 0.1
SMOOTHING = 0.1
COSINE_SCALE = 16.0


def covers(spans: Tensor, length: int) -> Tensor:
    """[..., 2] (first, stop) -> [..., length], 1 at the positions inside each span."""
    positions = torch.arange(length, device=spans.device)
    return ((positions >= spans[..., :1]) & (positions < spans[..., 1:2])).float()


def averaging(cover: Tensor) -> Tensor:
    return cover / cover.sum(-1, keepdim=True).clamp(min=1)


def zeroed(layer: nn.Linear) -> nn.Linear:
    """A layer that adds nothing until it has learnt something."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def intent_loss(scores: Tensor, gold: Tensor) -> Tensor:
    """For each row."""
    return functional.cross_entropy(scores, gold, label_smoothing=SMOOTHING, reduction="none")


class BiLSTM(nn.Module):
    def __init__(self, size_in: int, size_out: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size_in, size_out // 2, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor, lengths: Tensor | None) -> Tensor:
        """`lengths` is None when nothing is padded, as in the exported network."""
        with torch.autocast(states.device.type, enabled=False):
            if lengths is None:
                return self.lstm(states.float())[0]
            packed = pack_padded_sequence(
                states.float(), lengths.cpu(), batch_first=True, enforce_sorted=False
            )
            return pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]


class Prototypes(nn.Module):
    """Scores a vector by its cosine with a learnt vector for each label."""

    def __init__(self, size: int, count: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(count, size) / size**0.5)

    def start_from(self, vectors: Tensor, labels: Tensor) -> None:
        """Begin at each label's mean, where a sentence encoder is already a good classifier."""
        sums = (self.vectors.data * 1e-3).index_add(
            0, labels, functional.normalize(vectors.float())
        )
        self.vectors.data = functional.normalize(sums)

    def forward(self, vectors: Tensor) -> Tensor:
        """The caller has scaled `vectors` to about unit length."""
        return vectors @ (COSINE_SCALE * functional.normalize(self.vectors)).T


class LabelScorer(nn.Module):
    """Scores each span label as its own weights plus those of its parts."""

    parts: Tensor

    def __init__(self, size: int, labels: SpanLabels, bias: float) -> None:
        super().__init__()
        self.register_buffer("parts", torch.from_numpy(labels.parts), persistent=False)
        self.own = nn.Parameter(torch.zeros(size, len(labels)))
        self.shared = nn.Parameter(torch.randn(size, len(labels.parts)) * 0.02)
        self.bias = nn.Parameter(torch.full((len(labels),), bias))

    def forward(self, states: Tensor) -> Tensor:
        return states @ (self.own + self.shared @ self.parts) + self.bias
