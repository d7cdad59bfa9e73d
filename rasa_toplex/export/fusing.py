"""BERT's self-attention, exported as three ONNX Runtime steps in place of twenty.

On a short message most of those twenty cost more to start than to compute.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

CONTRIB_DOMAIN = "com.microsoft"
_PLAIN_ATTENTION = {"BertSelfAttention", "RobertaSelfAttention", "XLMRobertaSelfAttention"}


def with_fused_attention(network: nn.Module) -> nn.Module:
    """A copy for one unpadded message. Other kinds of attention stay as they are."""
    network = deepcopy(network, {id(weight): weight for weight in network.parameters()})
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            positions = getattr(child, "position_embedding_type", "absolute")
            if type(child).__name__ in _PLAIN_ATTENTION and positions == "absolute":
                setattr(parent, name, _FusedAttention(child))
    return network


class _FusedAttention(nn.Module):
    def __init__(self, attention: Any) -> None:
        super().__init__()
        parts = attention.query, attention.key, attention.value
        self.weight = nn.Parameter(torch.cat([part.weight for part in parts]))
        self.bias = nn.Parameter(torch.cat([part.bias for part in parts]))
        self.size: int = attention.all_head_size
        self.heads: int = attention.num_attention_heads

    def forward(self, hidden_states: Tensor, *_mask: Any, **_cache: Any) -> tuple[Tensor, None]:
        projected = functional.linear(hidden_states, self.weight, self.bias)
        return _Attend.apply(*projected.split(self.size, dim=-1), self.heads), None


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(_context: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        by_head = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value))
        return functional.scaled_dot_product_attention(*by_head).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        node = graph.op(
            f"{CONTRIB_DOMAIN}::MultiHeadAttention", query, key, value, num_heads_i=heads
        )
        return node.setType(query.type())
