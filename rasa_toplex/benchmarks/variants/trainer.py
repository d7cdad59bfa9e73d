"""Training a variant."""

from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from rasa_toplex.benchmarks.variants.disambiguation import Disambiguation
from rasa_toplex.benchmarks.variants.matching import (
    CLASSIFIER_FILE,
    METHODS,
    LeaveOneOut,
    as_in_paper,
)
from rasa_toplex.benchmarks.variants.networks import VariantHermit, VariantTop
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.nn.network import Network
from rasa_toplex.training.augment import Joiner
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.match_sampler import MatchSampler
from rasa_toplex.training.rows import Row
from rasa_toplex.training.trainer import Trainer

_NETWORKS: dict[str, Any] = {"hermit": VariantHermit, "top": VariantTop}


class VariantTrainer(Trainer):
    keeps_all_values = True
    disambiguation: Disambiguation | None = None

    def build_network(self) -> Network:
        make = _NETWORKS[self.options.network]
        return make(self.encoder.transformer, self.label_space, self.options.ablation)

    def fit(self, checkpoint: Checkpoint) -> None:
        method = METHODS.get(self.options.ablation.lexicon)
        if method and method.filter == "classifier" and self.inputs.entity_ids:
            self.disambiguation = Disambiguation(self)
        super().fit(checkpoint)

    def epoch_rows(self, joiner: Joiner | None) -> list[Row]:
        """The paper's parser learns with its matches, as it will get them for a new message."""
        rows = super().epoch_rows(joiner)
        method = METHODS.get(self.options.ablation.lexicon)
        if method is None:
            return rows
        rows = [row.with_matches(as_in_paper(self.matches(row))) for row in rows]
        if method.filter == "oracle":
            return [
                row.with_matches([*compress(row.message.matches, row.holding())]) for row in rows
            ]
        return self.disambiguation.filtered(rows) if self.disambiguation else rows

    def match_sampler(self) -> MatchSampler:
        sampler = super().match_sampler()
        if self.options.ablation.lexicon == "annotated":
            sampler.real_matches = self.matches  # type: ignore[method-assign]
        return sampler

    def other_graphs(self, scratch: Path) -> dict[str, bytes]:
        if self.disambiguation is None:
            return {}
        return {CLASSIFIER_FILE: self.disambiguation.export(scratch / CLASSIFIER_FILE)}

    def matches(self, row: Row) -> list[Match]:
        return self._leave_one_out.matches(row.message, row.true_matches())

    @cached_property
    def _leave_one_out(self) -> LeaveOneOut:
        annotated = ((row.message, row.true_matches()) for row in self.rows)
        return LeaveOneOut(self.lexicon.view(), annotated)
