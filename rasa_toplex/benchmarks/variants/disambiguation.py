"""The TOP paper's slot disambiguation: training match classifiers, and filtering rows by them."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from rasa_toplex.benchmarks.variants.classifier import MatchClassifier, case_losses
from rasa_toplex.benchmarks.variants.matching import (
    all_matches,
    as_in_paper,
    entry_of,
    kept,
    marker_arrays,
)
from rasa_toplex.export.graph import export
from rasa_toplex.export.quantise import quantise
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.nn.network import Tensors
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.loop import mixed_precision, run_steps
from rasa_toplex.training.rows import Row, by_length, in_batches, to_tensors
from rasa_toplex.training.trainer import Trainer

_FOLDS = 2
_BATCH_SIZE = 32
_LEAST_STEPS = 100
_EPOCHS_PER_PASS = 5  # of the parser: a pass over the matches reads each row several times
_ENOUGH_ALIKE = 10
_LEAST_SHARE = 0.1
_EXPORT_SAMPLES = 40


class CaseSampler:
    """Draws every match, but only a share of those that repeat with the same verdict.

    Most matches are such as "to" for a search radius, which is wrong thousands of times. The
    drawn ones weigh more, so the expected loss is that of all matches.
    """

    def __init__(self, cases: Sequence[Row]) -> None:
        self._cases = cases
        self._counts = Counter(map(self._kind, cases))

    def draw(self, rng: random.Random) -> list[Row]:
        return [case for case in self._cases if rng.random() < self.share(case)]

    def share(self, case: Row) -> float:
        entry, holds = self._kind(case)
        enough = max(_ENOUGH_ALIKE, 2 * self._counts[entry, not holds])
        return min(max(enough / self._counts[entry, holds], _LEAST_SHARE), 1)

    @staticmethod
    def _kind(case: Row) -> tuple[tuple[str, str], bool]:
        return entry_of(case.message, case.message.matches[0]), case.holding()[0]


class Disambiguation:
    """The classifier that is served, and those that filter the parser's training rows.

    A classifier is nearly always right on its own training rows, and a parser that learnt from
    such verdicts would follow every mistake later. So each row goes to one that never saw it.
    """

    def __init__(self, trainer: Trainer) -> None:
        """Trains them all, from the encoder as it is now."""
        self._trainer = trainer
        self._checkpoints: list[Checkpoint] = []
        self._logits: dict[tuple, float] = {}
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
        keys = [list(_match_keys(row)) for row in rows]
        new = {
            key: row.with_matches([match])
            for row, own in zip(rows, keys, strict=True)
            for key, match in zip(own, row.message.matches, strict=True)
            if key not in self._logits
        }
        key_of = {id(case): key for key, case in new.items()}
        for fold, classifier in enumerate(self._unaware):
            cases = [case for case in new.values() if self._fold(case) == fold]
            for batch in by_length(cases, 2 * _BATCH_SIZE):
                with torch.no_grad():
                    logits = self._scores(classifier, batch)["match_logits"][:, 0].tolist()
                self._logits.update(zip((key_of[id(it)] for it in batch), logits, strict=True))
        return [
            row.with_matches(kept(row.message.matches, [self._logits[key] for key in own]))
            for row, own in zip(rows, keys, strict=True)
        ]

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
        """Its own seeds make it the same for each variant that uses it."""
        trainer, seed = self._trainer, self._trainer.options.random_seed
        sampler = CaseSampler(cases)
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
                self._batches(sampler, random.Random(seed)) if cases else [],
                partial(self._loss, classifier, sampler),
                checkpoint,
            )
        return classifier.eval()

    def _batches(self, sampler: CaseSampler, rng: random.Random) -> list[tuple[float, list[Row]]]:
        batches: list[list[Row]] = []
        passes = math.ceil(self._trainer.schedule.epochs / _EPOCHS_PER_PASS)
        while passes > 0 or len(batches) < _LEAST_STEPS:
            batches += in_batches(sampler.draw(rng), _BATCH_SIZE, rng)
            passes -= 1
        return [(step / len(batches), batch) for step, batch in enumerate(batches, start=1)]

    def _loss(self, classifier: MatchClassifier, sampler: CaseSampler, cases: list[Row]) -> Tensor:
        scores = self._scores(classifier, cases)
        losses = case_losses(scores, cases, self._trainer.inputs.entity_ids)
        weights = losses.new_tensor([(1 / sampler.share(case), 1) for case in cases])
        return (weights * losses).sum() / _BATCH_SIZE

    def _scores(self, classifier: MatchClassifier, cases: Sequence[Row]) -> Tensors:
        arrays = marker_arrays(self._trainer.inputs, [case.message for case in cases])
        inputs = to_tensors(arrays, [case.length + 2 for case in cases], self._trainer.device)
        with mixed_precision(self._trainer.device):
            return classifier(inputs)


def _match_keys(row: Row) -> Iterator[tuple]:
    """A match that an augmented copy shares with its example has one key, and so one verdict."""
    seen: Counter[tuple[str, str]] = Counter()
    for match, holds in zip(row.message.matches, row.holding(), strict=True):
        entry = entry_of(row.message, match)
        seen[entry] += 1
        yield row.sources, entry, seen[entry], holds
