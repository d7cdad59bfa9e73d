"""The two networks with the papers' parts taken out or put in.

Shapes: B rows, T tokens, H hidden units, S spans, M matches.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.benchmarks.variants.matching import METHODS
from rasa_toplex.hermit.crf import Crf
from rasa_toplex.hermit.levels import HermitLabelSpace
from rasa_toplex.hermit.network import HermitNetwork, SelfAttention
from rasa_toplex.nn.lexicon_features import LexiconFeatures, Placed
from rasa_toplex.nn.network import Network, Tensors
from rasa_toplex.options import Ablation
from rasa_toplex.top.chains import TopLabelSpace
from rasa_toplex.top.inside import over_all_trees
from rasa_toplex.top.network import CONTEXT_SIZE, SPAN_SIZE, TopNetwork

_CATEGORY_SCALE = 0.3  # beside the encoder's output, whose units have a deviation of 1


class CategoryEmbeddings(nn.Module):
    """The TOP paper's q: the sum of the slot categories under which a token is matched.

    It joins the word's contextual vector, after the pretrained encoder. So where the generalised
    representation drops that vector, the word's neighbours have still read it.
    """

    def __init__(self, size: int, entities: int, generalised: bool) -> None:
        super().__init__()
        self.generalised = generalised
        # For each token of a match, and further for its first and its last.
        self.vectors = nn.Parameter(torch.randn(entities, 3 * size) * _CATEGORY_SCALE)

    def forward(self, tokens: Tensor, matches: Tensor, scores: Tensor) -> Tensor:
        """A match counts as far as its score [B, M] says, so a doubtful one can be overruled."""
        places = LexiconFeatures.place(matches, tokens.shape[1])
        placed = Placed(*(where * scores[..., None] for where in places))
        vectors = self.vectors[matches[..., 2] // 2].chunk(3, dim=-1)
        if self.generalised:
            tokens = tokens * (1 - placed.cover.amax(1))[..., None]
        for where, vector in zip(placed, vectors, strict=True):
            tokens = tokens + where.transpose(1, 2) @ vector
        return tokens


class _LexiconVariant(Network):
    def choose_lexicon(self, variant: str, entities: int) -> None:
        self.categories = None
        if variant == "none" or variant in METHODS:
            self.lexicon = None
        if variant in METHODS and entities:
            generalised = METHODS[variant].generalised
            self.categories = CategoryEmbeddings(self.encoder.size, entities, generalised)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        if self.categories is None or "matches" not in inputs:
            return super().forward(inputs)
        encoded = self.encoder(inputs, None)
        scores = inputs["match_features"][..., -1]
        tokens = self.categories(encoded.tokens, inputs["matches"], scores)
        encoded = encoded._replace(tokens=tokens)
        return {**self.score(encoded, inputs, None), "shares": encoded.shares}


class _NoAttention(SelfAttention):
    def __init__(self) -> None:
        nn.Module.__init__(self)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return states


class _Softmax(Crf):
    """Each token is classified alone, so the transitions stay at zero."""

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        losses = functional.cross_entropy(emissions.transpose(1, 2), tags, reduction="none")
        return (losses * mask).sum(1)


class VariantHermit(_LexiconVariant, HermitNetwork):
    def __init__(self, transformer: Any, label_space: HermitLabelSpace, ablation: Ablation) -> None:
        self.ablation = ablation  # first, since the layers' sizes follow from `shortcut`
        super().__init__(transformer, label_space)
        self.choose_lexicon(ablation.lexicon, len(label_space.spans.entities))
        if not ablation.self_attention:
            self.acts.attention = self.frames.attention = _NoAttention()
        if not ablation.crf:
            self.acts.crf = _Softmax(len(label_space.acts))
            self.frames.crf = _Softmax(len(label_space.intents))
            self.argument_crf = _Softmax(len(label_space.spans))

    def shortcut(self, tokens: Tensor, states: Tensor) -> Tensor:
        return super().shortcut(tokens, states) if self.ablation.shortcuts else states


class VariantTop(_LexiconVariant, TopNetwork):
    def __init__(self, transformer: Any, label_space: TopLabelSpace, ablation: Ablation) -> None:
        super().__init__(transformer, label_space)
        self.objective = ablation.loss
        self.choose_lexicon(ablation.lexicon, len(label_space.spans.entities))
        self.split = nn.Linear(CONTEXT_SIZE, SPAN_SIZE) if ablation.span_splitting else None

    def rival_score(self, labels: Tensor, gold: Tensor, length: int) -> Tensor:
        if self.objective == "margin":
            # The distance between two trees counts each wrong span and each missing one.
            rivals = over_all_trees(labels + 1 - 2 * gold, length, self.kinds, torch.amax)
            return rivals.sum() + gold.sum()
        if self.objective == "spans":
            return functional.pad(labels, (1, 0)).logsumexp(-1).sum()
        return super().rival_score(labels, gold, length)

    def span_scores(self, hidden: Tensor, boundaries: Tensor, spans: Tensor) -> Tensor:
        if self.split is not None:
            hidden = hidden + self._best_splits(hidden, self.split(boundaries), spans)
        return super().span_scores(hidden, boundaries, spans)

    def _best_splits(self, hidden: Tensor, boundaries: Tensor, spans: Tensor) -> Tensor:
        """For each span, the vector of the boundary at which it is best cut in two: [B, S, H].

        The loop's length is fixed when the network is exported, so it runs on a padded chart.
        """
        rows, length = hidden.shape[0], boundaries.shape[1] - 1
        max_width = self.label_space.max_width
        max_width = min(max_width, length) if self.training else max_width
        places = torch.arange(length, device=hidden.device)
        boundaries = functional.pad(boundaries, (0, 0, 0, max_width))
        # The best subtrees so far, as in `over_all_trees`: by their start, and by their end.
        left = right = hidden.new_zeros(rows, length, 0)
        cuts, offset = [], 0
        for width in range(1, max_width + 1):
            own = hidden.index_select(1, (places + offset) % hidden.shape[1])
            if width == 1:
                below, cut = torch.zeros_like(own[..., 0]), torch.zeros_like(own)
            else:
                below, best = (left + right).max(-1)
                cut = boundaries.gather(1, (places + best + 1)[..., None].expand_as(own))
            subtree = below + self.labels(torch.relu(own + cut)).detach().amax(-1).clamp(min=0)
            left = torch.cat([left, subtree[..., None]], dim=-1)
            right = torch.cat([subtree[..., None], right], dim=-1)
            right = functional.pad(right, (0, 0, 0, 1))[:, 1:]
            cuts.append(cut)
            offset = offset + length - width + 1
        first, stop = spans[:, 0], spans[:, 1]
        return torch.cat(cuts, dim=1).index_select(1, (stop - first - 1) * length + first)
