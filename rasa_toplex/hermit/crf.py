"""The linear-chain CRF's loss. Shapes: B rows, T tokens, K tags."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.hermit.tags import OUTSIDE, allowed_transitions


class Crf(nn.Module):
    allowed: Tensor

    def __init__(self, labels: int) -> None:
        super().__init__()
        allowed = torch.from_numpy(allowed_transitions(labels))
        self.register_buffer("allowed", allowed, persistent=False)
        self.transitions = nn.Parameter(torch.zeros(allowed.shape))

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The gold tags' negative log-likelihood, [B]. Padding is tagged outside."""
        framed = functional.pad(tags, (1, 1), value=OUTSIDE)
        moves = self.transitions[framed[:, :-1], framed[:, 1:]]
        gold = (emissions.gather(2, tags[..., None])[..., 0] * mask).sum(1)
        gold = gold + (moves * functional.pad(mask, (1, 0), value=True)).sum(1)
        return self.log_partition(emissions, mask) - gold

    def log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """[B]. Works on rescaled probabilities, so that each token costs one matrix product."""
        move = self.transitions.double().exp() * self.allowed
        peaks = emissions.detach().amax(-1, keepdim=True)
        emit = (emissions - peaks).double().exp()
        total = (peaks[..., 0] * mask).sum(1)
        reach = move[OUTSIDE].expand(len(emissions), -1)  # [B, K]
        for emission, present in zip(emit.unbind(1), mask.unbind(1), strict=True):
            here = reach * emission
            scale = here.sum(-1, keepdim=True)
            total = total + scale[:, 0].log() * present
            reach = torch.where(present[:, None], (here / scale) @ move, reach)
        return (total + reach[:, OUTSIDE].log()).float()
