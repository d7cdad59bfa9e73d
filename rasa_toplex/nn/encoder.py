"""The pretrained transformer, read out as one vector a token and one a sentence."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.features.subwords import TOKEN_FEATURES
from rasa_toplex.nn.layers import DROPOUT, averaging, covers
from rasa_toplex.nn.lexicon_features import LexiconFeatures, Placed

_SUBWORD_DROPOUT = 0.05


class Encoded(NamedTuple):
    tokens: Tensor  # [B, T, H], a learnt mix of the transformer's layers
    sentence: Tensor  # [B, H], of unit length
    shares: Tensor  # [B, T, H], each token's share of `sentence`: their mean is `sentence`
    mask: Tensor  # [B, T]
    lengths: Tensor | None  # [B]; None when nothing is padded
    placed: Placed | None


class TextEncoder(nn.Module):
    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer
        self.size: int = transformer.config.hidden_size
        self.features = nn.Embedding(TOKEN_FEATURES, self.size, padding_idx=0)
        nn.init.zeros_(self.features.weight)
        # A sentence encoder's last layer blurs the words into one meaning; earlier ones keep them.
        self.layer_weights = nn.Parameter(torch.zeros(transformer.config.num_hidden_layers + 1))
        self.norm = nn.LayerNorm(self.size)

    def forward(self, inputs: Mapping[str, Tensor], lexicon: LexiconFeatures | None) -> Encoded:
        vectors, subword_mask = inputs["vectors"], inputs.get("subword_mask")
        subwords = covers(inputs["token_subwords"], vectors.shape[1])  # [B, T, P]
        mask = subwords.amax(-1)
        if self.training:
            # Hiding some words makes the network read their context too.
            hidden = torch.rand_like(vectors[..., 0]) < _SUBWORD_DROPOUT * subwords.amax(1)
            vectors = vectors * ~(hidden & (mask.sum(1, keepdim=True) > 2))[..., None]

        added, placed = self.features(inputs["token_features"]).sum(2), None
        if lexicon is not None:
            placed = lexicon.place(inputs["matches"], subwords.shape[1])
            before, after = lexicon.embed(inputs["matches"], inputs["match_features"], placed)
            vectors = vectors + subwords.transpose(1, 2) @ before
            added = added + after

        layers = self.transformer(
            inputs_embeds=vectors, attention_mask=subword_mask, output_hidden_states=True
        ).hidden_states
        last = layers[-1]
        if subword_mask is None:
            sentence = last.mean(1, keepdim=True)
        else:
            sentence = averaging(subword_mask.float())[:, None] @ last
        length = sentence.norm(dim=-1, keepdim=True)

        to_tokens = averaging(subwords)
        shares = to_tokens @ last
        shares = (shares - averaging(mask)[:, None] @ shares + sentence) / length
        mixed = (torch.stack(layers) * self.layer_weights.softmax(0).view(-1, 1, 1, 1)).sum(0)
        tokens = functional.dropout(self.norm(to_tokens @ mixed) + added, DROPOUT, self.training)
        lengths = None if subword_mask is None else mask.sum(1).long()
        return Encoded(tokens, (sentence / length)[:, 0], shares, mask, lengths, placed)
