"""What the training loop and the exporter expect of a network."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rasa_toplex.data.tree import Node
from rasa_toplex.features.span_labels import SpanLabels
from rasa_toplex.nn.encoder import Encoded, TextEncoder
from rasa_toplex.nn.lexicon_features import Marks
from rasa_toplex.options import Ablation

Tensors = Mapping[str, Tensor]
Trees = Sequence[tuple[Node, ...]]  # one for each row, over token positions


class Network(nn.Module):
    def __init__(self, transformer: Any, labels: SpanLabels, ablation: Ablation) -> None:
        super().__init__()
        self.encoder = TextEncoder(transformer, generalise=ablation.lexicon == "generalised")
        has_marks = labels.entities and ablation.lexicon != "none"
        with torch.random.fork_rng([]):  # the rest starts and learns the same with and without them
            self.marks = Marks(self.encoder.size, labels) if has_marks else None
        self.judges = ablation.lexicon in ("listed", "annotated")

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        """Scores by name. Without `matches` among the inputs the marks are left out."""
        marks = self.marks if "matches" in inputs else None
        encoded = self.encoder(inputs, marks)
        scores = self.score(encoded, inputs, marks if self.judges else None)
        return {**scores, "sentence": encoded.sentence}

    def score(self, encoded: Encoded, inputs: Tensors, judge: Marks | None) -> dict[str, Tensor]:
        raise NotImplementedError

    def loss(self, scores: Tensors, inputs: Tensors, trees: Trees) -> Tensor:
        """Summed over the rows."""
        raise NotImplementedError

    def start_from(self, sentences: Tensor, trees: Trees) -> None:
        """Set the intents' first weights from the untrained encoder's sentence vectors."""
        raise NotImplementedError

    def intent_weights(self) -> list[nn.Parameter]:
        """Those that belong to one intent or act each."""
        raise NotImplementedError

    def served_scores(self) -> list[str]:
        """The scores that the decoder reads."""
        raise NotImplementedError

    def decoder_arrays(self) -> dict[str, np.ndarray]:
        """Learnt numbers that the decoder needs beside the scores."""
        return {}


def token_mask(inputs: Tensors) -> Tensor:
    return inputs["token_pieces"][..., 1] > 0
