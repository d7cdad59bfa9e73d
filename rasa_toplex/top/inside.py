"""The score of all valid trees at once, or of the best one: for the losses that judge whole trees.

Shapes: B rows, S spans in the order of `all_spans`, L labels. An axis of 2 is a node's kind:
slot, then intent.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from rasa_toplex.data.tree import INTENT
from rasa_toplex.features.span_labels import SpanLabels
from rasa_toplex.nn.layers import IMPOSSIBLE

Reduce = Callable[[Tensor, int], Tensor]  # torch.logsumexp or torch.amax


def labels_by_kind(labels: SpanLabels) -> list[list[int]]:
    """The labels whose chain begins and ends with (slot, slot), (slot, intent), and so on."""
    groups: list[list[int]] = [[], [], [], []]
    for index, chain in enumerate(labels.chains):
        groups[2 * (chain[0].kind == INTENT) + (chain[-1].kind == INTENT)].append(index)
    return groups


def over_all_trees(scores: Tensor, length: int, groups: list[list[int]], reduce: Reduce) -> Tensor:
    """[B, S, L] -> [B]. Spans that reach into padding must be scored as impossible."""
    rows = len(scores)
    nothing = torch.full_like(scores[..., 0], IMPOSSIBLE)
    by_kind = [reduce(scores[..., group], -1) if group else nothing for group in groups]
    spans = torch.stack(by_kind, dim=-1).view(rows, -1, 2, 2)  # outermost kind, innermost kind

    # For each place of the current width: the forests that begin with it, narrowest first, and
    # the nodes that end with it, widest first. Side by side, they give each way to split it.
    forest = scores.new_zeros(rows, length + 1, 2)
    forests = nodes = scores.new_zeros(rows, length + 1, 2, 0)
    slots_by_end = []
    width = 0
    while spans.shape[1]:
        width += 1
        here, spans = spans[:, : length - width + 1], spans[:, length - width + 1 :]
        forests, nodes = forests[:, :-1], nodes[:, 1:]
        # The last token is in no node, or in one that is narrower than this span.
        below = reduce(torch.cat([forest[:, :-1, :, None], forests + nodes], dim=-1), -1)
        node = reduce(here + below.flip(-1)[:, :, None], -1)
        forest = reduce(torch.stack([below, node], dim=-1), -1)
        forests = torch.cat([forests, forest[..., None]], dim=-1)
        nodes = torch.cat([node[..., None], nodes], dim=-1)
        slots_by_end.append(torch.nn.functional.pad(node[..., 0], (width - 1, 0), value=IMPOSSIBLE))

    # The root may be wider than any span, and holds slots.
    recent = scores.new_zeros(rows, width)  # the forests that end here, one token back, and so on
    for slots in torch.stack(slots_by_end, dim=-1).unbind(1):
        best = reduce(torch.cat([recent[:, :1], recent + slots], dim=-1), -1)
        recent = torch.cat([best[:, None], recent[:, :-1]], dim=-1)
    return recent[:, 0]
