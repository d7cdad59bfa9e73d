"""The TOP paper's slot disambiguation: a second encoder, which reads each match in its own pass."""

import math
import random
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from rasa_toplex.benchmarks.variants.matching import all_matches, as_in_paper, marker_arrays
from rasa_toplex.export.graph import export
from rasa_toplex.export.quantise import quantise
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.nn.layers import averaging
from rasa_toplex.nn.network import Tensors
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.loop import mixed_precision, run_steps
from rasa_toplex.training.rows import Row, by_length, in_batches, to_tensors
from rasa_toplex.training.trainer import Trainer, match_loss

_FOLDS = 2
_BATCH_SIZE = 64
_LEAST_STEPS = 100
_EPOCHS_PER_PASS = 3  # of the parser: a pass over the matches reads each row several times
_EXPORT_SAMPLES = 40


class MatchClassifier(nn.Module):
    def __init__(self, transformer: Any, entities: int) -> None:
        super().__init__()
        self.transformer = transformer
        size = transformer.config.hidden_size
        self.markers = nn.Parameter(torch.randn(2 * entities + 1, size) * 0.05)
        # The paper reads the first token alone. Reading the two markers and the words between
        # them, with weights for each entity type, learns in far fewer steps.
        self.outputs = nn.Parameter(torch.zeros(entities, 3, size))

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        """`match_logits` [B, 1]."""
        markers, mask = inputs["markers"], inputs.get("subword_mask")
        vectors = torch.where(markers[..., None] > 0, self.markers[markers], inputs["vectors"])
        states = self.transformer(inputs_embeds=vectors, attention_mask=mask).last_hidden_state
        last = markers.amax(1, keepdim=True)
        left, right = (markers == last - 1).float(), (markers == last).float()
        places = torch.stack([left, (left - right).cumsum(1) - left, right], dim=1)
        read = averaging(places) @ states * self.outputs[last[:, 0] // 2 - 1]
        return {"match_logits": read.sum((1, 2))[:, None]}


class Disambiguation:
    """The classifier that is served, and those that judge the parser's training rows.

    A classifier is nearly always right on its own training rows, and a parser that learnt from
    such verdicts would follow every mistake later. So each row is judged by one that never saw it.
    """

    def __init__(self, trainer: Trainer) -> None:
        """Trains them all, from the encoder as it is now."""
        self._trainer = trainer
        self._checkpoints: list[Checkpoint] = []
        self._verdicts: dict[tuple[int, str], list[Match]] = {}
        view = trainer.lexicon.view()
        cases = [
            row.with_matches([match])
            for row in trainer.rows
            for match in as_in_paper(all_matches(view, row.message))
        ]
        texts = dict.fromkeys(row.example.text for row in trainer.rows)
        self._folds = {text: index % _FOLDS for index, text in enumerate(texts)}
        self._unaware = [
            self._fit([case for case in cases if self._fold(case) != fold])
            for fold in range(_FOLDS)
        ]
        self.served = self._fit(cases)

    def filtered(self, rows: Sequence[Row]) -> list[Row]:
        """Each row with the matches that its classifier keeps."""
        for fold, classifier in enumerate(self._unaware):
            own = {row.message.text: row for row in rows if self._fold(row) == fold}
            new = [row for text, row in own.items() if (fold, text) not in self._verdicts]
            self._verdicts.update({(fold, row.message.text): [] for row in new})
            cases = [row.with_matches([match]) for row in new for match in row.message.matches]
            for batch in by_length(cases, _BATCH_SIZE):
                with torch.no_grad():
                    logits = self._logits(classifier, batch)[:, 0].tolist()
                for case, logit in zip(batch, logits, strict=True):
                    if logit > 0:
                        self._verdicts[fold, case.message.text] += case.message.matches
        return [row.with_matches(self._verdicts[self._fold(row), row.message.text]) for row in rows]

    def export(self, path: Path) -> bytes:
        """The served classifier in int8. Nothing is left to resume afterwards."""
        inputs, rows = self._trainer.inputs, self._trainer.rows[:_EXPORT_SAMPLES]
        match = Match(min(inputs.entity_ids), 0, 1)
        samples = [marker_arrays(inputs, [row.with_matches([match]).message]) for row in rows]
        export(self.served.cpu(), samples[0], ["match_logits"], path)
        quantise(path, path, samples)
        for checkpoint in self._checkpoints:
            checkpoint.remove()
        return path.read_bytes()

    def _fold(self, row: Row) -> int:
        """An augmented copy stays with the example that it was made from."""
        return self._folds[row.sources[0]]

    def _fit(self, cases: Sequence[Row]) -> MatchClassifier:
        """On every match. Its own seeds make it the same for each variant that uses it."""
        trainer, seed = self._trainer, self._trainer.options.random_seed
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            transformer = deepcopy(trainer.encoder.transformer)
            classifier = MatchClassifier(transformer, len(trainer.inputs.entity_ids))
            classifier.to(trainer.device).train()
            learnt = [(case.message.text, case.message.matches, case.holding()) for case in cases]
            checkpoint = Checkpoint(classifier.parameters(), learnt, trainer.schedule)
            self._checkpoints.append(checkpoint)
            run_steps(
                "Training a match classifier",
                trainer.groups(classifier, transformer),
                self._batches(cases, random.Random(seed)),
                partial(self._loss, classifier),
                checkpoint,
            )
        return classifier.eval()

    def _batches(self, cases: Sequence[Row], rng: random.Random) -> list[tuple[float, list[Row]]]:
        batches: list[list[Row]] = []
        passes = math.ceil(self._trainer.schedule.epochs / _EPOCHS_PER_PASS)
        while cases and (passes > 0 or len(batches) < _LEAST_STEPS):
            batches += in_batches(cases, _BATCH_SIZE, rng)
            passes -= 1
        return [(step / len(batches), batch) for step, batch in enumerate(batches, start=1)]

    def _loss(self, classifier: MatchClassifier, cases: list[Row]) -> Tensor:
        return match_loss(self._logits(classifier, cases), cases) / _BATCH_SIZE

    def _logits(self, classifier: MatchClassifier, cases: Sequence[Row]) -> Tensor:
        arrays = marker_arrays(self._trainer.inputs, [case.message for case in cases])
        inputs = to_tensors(arrays, [case.length + 2 for case in cases], self._trainer.device)
        with mixed_precision(self._trainer.device):
            return classifier(inputs)["match_logits"].float()
