"""What the training loop and the exporter expect of a network."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rasa_toplex.features.label_space import Tree
from rasa_toplex.features.span_labels import SpanLabels
from rasa_toplex.nn.encoder import Encoded, TextEncoder
from rasa_toplex.nn.lexicon_features import LexiconFeatures

Tensors = Mapping[str, Tensor]
Trees = Sequence[Tree]  # one for each row


class Network(nn.Module):
    def __init__(self, transformer: Any, labels: SpanLabels) -> None:
        super().__init__()
        self.encoder = TextEncoder(transformer)
        with torch.random.fork_rng([]):  # the rest starts and learns the same with and without them
            self.lexicon = LexiconFeatures(self.encoder.size, labels) if labels.entities else None

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        """Scores by name. Without `matches` among the inputs, lexicon features are left out."""
        lexicon = self.lexicon if "matches" in inputs else None
        encoded = self.encoder(inputs, lexicon)
        return {**self.score(encoded, inputs, lexicon), "shares": encoded.shares}

    def score(
        self, encoded: Encoded, inputs: Tensors, lexicon: LexiconFeatures | None
    ) -> dict[str, Tensor]:
        """With `lexicon`, the scores include `match_logits`."""
        raise NotImplementedError

    def intent_loss(self, scores: Tensors, mask: Tensor, trees: Trees) -> Tensor:
        """[B]. `mask` is false at padding."""
        raise NotImplementedError

    def span_loss(self, scores: Tensors, mask: Tensor, trees: Trees) -> Tensor:
        """Of all that lies below the intents, summed over the rows."""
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
