"""The paper's separate classifier: one pass of a second encoder for each lexicon match."""

from typing import Any

import torch
from torch import Tensor, nn

from rasa_toplex.nn.network import Tensors


class Disambiguator(nn.Module):
    def __init__(self, transformer: Any, entities: int) -> None:
        super().__init__()
        self.transformer = transformer
        size = transformer.config.hidden_size
        self.markers = nn.Parameter(torch.randn(2 * entities + 1, size) * 0.05)
        self.verdict = nn.Linear(size, 1)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        """`holds` [B, 1], as log-odds."""
        markers = inputs["markers"]
        vectors = torch.where(markers[..., None] > 0, self.markers[markers], inputs["vectors"])
        states = self.transformer(inputs_embeds=vectors, attention_mask=inputs.get("piece_mask"))
        return {"holds": self.verdict(states.last_hidden_state[:, 0])}
