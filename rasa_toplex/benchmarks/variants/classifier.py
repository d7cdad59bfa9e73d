"""The TOP paper's match classifier: a second encoder, which reads each match in its own pass.

Shapes: B cases, P subwords, E entity types. An axis of 3 is a slot's first, any and last subword.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.nn.layers import averaging
from rasa_toplex.nn.network import Tensors
from rasa_toplex.training.rows import Row

_TAG_BIAS = -5.0  # few subwords are in a slot of any one type
_TAG_WEIGHT = 0.3


class MatchClassifier(nn.Module):
    """The paper's learns one bit from each pass. Ours also tags every slot of the sentence."""

    def __init__(self, transformer: Any, entities: int) -> None:
        super().__init__()
        self.transformer = transformer
        size = transformer.config.hidden_size
        self.markers = nn.Parameter(torch.randn(2 * entities + 1, size) * 0.05)
        self.verdicts = nn.Parameter(torch.zeros(entities, 2, size))
        self.tags = nn.Linear(size, 3 * entities)
        nn.init.constant_(self.tags.bias, _TAG_BIAS)
        self.tag_shares = nn.Parameter(torch.full((3,), 1 / 3))

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        """`match_logits` [B, 1] and `tags` [B, P, E, 3]."""
        markers, mask = inputs["markers"], inputs.get("subword_mask")
        vectors = torch.where(markers[..., None] > 0, self.markers[markers], inputs["vectors"])
        states = self.transformer(inputs_embeds=vectors, attention_mask=mask).last_hidden_state
        last = markers.amax(1, keepdim=True)
        entity = last[:, 0] // 2 - 1
        left, right = (markers == last - 1).float(), (markers == last).float()
        at_markers = torch.stack([left, right], dim=1) @ states * self.verdicts[entity]

        tags = self.tags(states).unflatten(-1, (-1, 3))
        own = functional.one_hot(entity, len(self.verdicts))[:, None, :, None]
        words = averaging((left - right).cumsum(1) - left)
        places = torch.stack([left.roll(1, 1), words, right.roll(-1, 1)], dim=-1)
        at_words = (tags * own).sum(2) * places * self.tag_shares
        logits = at_markers.sum((1, 2)) + at_words.sum((1, 2))
        return {"match_logits": logits[:, None], "tags": tags}


def case_losses(scores: Tensors, cases: Sequence[Row], entity_ids: Mapping[str, int]) -> Tensor:
    """[B, 2]: that of the verdict, and that of the tags. A case is a row with one match."""
    logits, tags = scores["match_logits"].float(), scores["tags"].float()
    gold, words = torch.zeros(tags.shape), torch.zeros(tags.shape[:2])
    for index, case in enumerate(cases):
        (marked,), spans = case.message.matches, case.message.subwords.spans
        left, right = spans[marked.first][0], spans[marked.stop - 1][1]
        places = [at + (at >= left) + (at >= right) for at in range(case.length)]
        words[index, places] = 1
        for slot in case.true_matches():
            first, last = places[spans[slot.first][0]], places[spans[slot.stop - 1][1] - 1]
            own = gold[index, :, entity_ids[slot.entity]]
            own[first, 0] = own[first : last + 1, 1] = own[last, 2] = 1
    loss = functional.binary_cross_entropy_with_logits
    of_tags = loss(tags, gold.to(tags), words.to(tags)[..., None, None], reduction="none")
    of_verdict = loss(logits, logits.new_tensor([it.holding() for it in cases]), reduction="none")
    return torch.stack([of_verdict[:, 0], _TAG_WEIGHT * of_tags.sum((1, 2, 3))], dim=-1)
