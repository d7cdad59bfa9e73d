"""The stages of training: the network, then its lexicon marks, or the paper's classifier."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.data.corpus import Example
from rasa_toplex.features.inputs import Message, padded
from rasa_toplex.features.markers import MARKER_VARIANTS, marker_arrays
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.nn.disambiguator import Disambiguator
from rasa_toplex.nn.network import Network
from rasa_toplex.options import Options
from rasa_toplex.training import few_examples
from rasa_toplex.training.augment import Augmenter
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.edits import leaf_slots
from rasa_toplex.training.loop import mixed_precision, run_steps
from rasa_toplex.training.mark_rows import MarkTeacher, TrainingMatcher
from rasa_toplex.training.rows import Batcher, Row, by_length, in_batches
from rasa_toplex.training.schedule import Schedule

_ROWS_FOR_PROTOTYPES = 20  # of each intent, where there are many
_STEPS_PER_MARK_PASS = 25
_DISAMBIGUATION_SLIPS = 0.02
_HOLDS_WEIGHT = 0.5
_MARKS_STAYING_WEIGHT = 10.0  # a match must not move the sentence vector, and so cost confidence

Meanings = Mapping[str, Tensor]  # the examples' sentence vectors, by their text


@dataclass
class Stages:
    network: Network
    rows: Sequence[Row]
    lexicon: TrainedLexicon
    batcher: Batcher
    schedule: Schedule
    options: Options
    most_pieces: int

    def __post_init__(self) -> None:
        self._rng = random.Random(self.options.random_seed)
        self._vocabulary = self.batcher.builder.vocabulary
        examples = [row.example for row in self.rows]
        self._augmenter = Augmenter(examples, self.options.multi_intent, self._rng)

    def start_prototypes(self) -> None:
        by_intent: dict[tuple[str, ...], list[Row]] = {}
        for row in self._rng.sample(self.rows, len(self.rows)):
            by_intent.setdefault(tuple(node.label for node in row.nodes), []).append(row)
        self.network.eval()
        if first := self._meanings_to_keep:
            chosen = [row for rows in by_intent.values() for row in rows]
            texts = [few_examples.name_as_text(labels) for labels in by_intent]
            names = [Row.of(Example.flat(text, ""), self._vocabulary) for text in texts]
            groups = [torch.stack([first[r.example.text] for r in rs]) for rs in by_intent.values()]
            drawn = map(few_examples.drawn_to_name, groups, self._sentence_vectors(names))
            vectors = torch.cat(list(drawn))
        else:
            chosen = [row for rows in by_intent.values() for row in rows[:_ROWS_FOR_PROTOTYPES]]
            vectors = self._sentence_vectors(chosen)
        self.network.start_from(vectors, [row.nodes for row in chosen])

    def learn_network(self, checkpoint: Checkpoint) -> None:
        """Our marks play no part here, so a message without a match owes them nothing."""
        with_marks = self.network.marks is not None and not self.network.judges
        matcher = TrainingMatcher(self.rows, self.lexicon) if with_marks else None

        def one_pass() -> list[Row]:
            rows = [self._varied(row) for row in self.rows]
            rows += [Row.of(new, self._vocabulary) for new in self._augmenter.several_intents()]
            return [self._as_in_paper(row, matcher) for row in rows] if matcher else rows

        first = self._meanings_to_keep
        self.network.train()
        if self.network.marks is not None:
            self.network.marks.requires_grad_(with_marks)
        gently = self.network.intent_weights() if first else []
        groups = self._groups(self.network, self.network.encoder.transformer, gently)
        batches = self._batches(self.schedule.epochs, one_pass)
        loss_of = partial(self._loss, meanings=first, staying=few_examples.STAYING_WEIGHT)
        run_steps("Training", groups, batches, loss_of, checkpoint)

    def learn_marks(self) -> None:
        """With all else frozen, so that a bot that lists nothing loses nothing."""
        marks = self.network.marks
        listable = any(leaf_slots(row.nodes) for row in self.rows)
        if marks is None or not self.network.judges or not listable:
            return
        annotated = self.options.ablation.lexicon == "annotated"
        teacher = MarkTeacher(
            self.rows, self.lexicon, self._vocabulary, self._augmenter, annotated, self._rng
        )
        passes = math.ceil(self.schedule.mark_steps / _STEPS_PER_MARK_PASS)
        count = math.ceil(self.schedule.mark_steps / passes) * self.schedule.batch_size

        # cuDNN can go backward through an LSTM only in training mode.
        for module in self.network.modules():
            module.training = isinstance(module, nn.LSTM)
        self.network.requires_grad_(False)
        groups = [
            {"params": list(marks.requires_grad_(True).parameters()), "lr": self.schedule.mark_rate}
        ]
        meanings: dict[str, Tensor] = {}

        def one_pass() -> list[Row]:
            rows = [teacher.row() for _ in range(count)]
            sources = {row.source.example.text: row.source for row in rows if row.source}
            if new := [row for text, row in sources.items() if text not in meanings]:
                meanings.update(self._meanings_of(new))
            return rows

        loss_of = partial(self._loss, meanings=meanings, staying=_MARKS_STAYING_WEIGHT)
        run_steps("Teaching lexicon matches", groups, self._batches(passes, one_pass), loss_of)

    def learn_disambiguator(self, classifier: Disambiguator) -> None:
        matcher = TrainingMatcher(self.rows, self.lexicon)
        cases = [
            row._replace(matches=[match])
            for row in self.rows
            for match in matcher.matches(row, True)
        ]

        def loss_of(rows: list[Row]) -> Tensor:
            arrays = marker_arrays(
                self.batcher.builder, [Message(r.pieces, r.matches) for r in rows]
            )
            inputs = self.batcher.on_device(arrays, [len(row.pieces.ids) + 2 for row in rows])
            with mixed_precision(self.batcher.device):
                holds = classifier(inputs)["holds"]
            return _holding_loss(holds.float(), rows) / self.schedule.batch_size

        count = min(len(cases), len(self.rows))
        batches = self._batches(self.schedule.epochs, lambda: self._rng.sample(cases, count))
        groups = self._groups(classifier.train(), classifier.transformer)
        run_steps("Training the disambiguator", groups, batches, loss_of)

    @cached_property
    def _meanings_to_keep(self) -> Meanings:
        """Those from before training. With many examples, the network is better left free."""
        if not few_examples.are_few(self.rows):
            return {}
        self.network.eval()
        meanings = self._meanings_of(self.rows)
        return meanings if few_examples.are_worth_keeping(torch.stack([*meanings.values()])) else {}

    def _varied(self, row: Row) -> Row:
        new = self._augmenter.vary(row.example)
        return (row if new is row.example else Row.of(new, self._vocabulary))._replace(source=row)

    def _as_in_paper(self, row: Row, matcher: TrainingMatcher) -> Row:
        """One signal for all matches; with the classifier, those that it nearly always keeps."""
        matches = list(dict.fromkeys(m._replace(listed=True) for m in matcher.matches(row, True)))
        if self.options.ablation.lexicon in MARKER_VARIANTS:
            true = set(row.true_matches())
            matches = [
                m for m in matches if (m in true) != (self._rng.random() < _DISAMBIGUATION_SLIPS)
            ]
        return row._replace(matches=matches)

    def _batches(
        self, passes: int, one_pass: Callable[[], Iterable[Row]]
    ) -> Iterator[tuple[float, list[Row]]]:
        for done in range(passes):
            rows = [
                row for row in one_pass() if row.nodes and len(row.pieces.ids) <= self.most_pieces
            ]
            batches = in_batches(rows, self.schedule.batch_size, self._rng)
            for step, batch in enumerate(batches, start=1):
                yield (done + step / len(batches)) / passes, batch

    def _groups(
        self, whole: nn.Module, transformer: nn.Module, gently: Sequence[nn.Parameter] = ()
    ) -> list[dict]:
        apart = {*transformer.parameters(), *gently}
        new = [p for p in whole.parameters() if p.requires_grad and p not in apart]
        return [
            {"params": list(transformer.parameters()), "lr": self.schedule.encoder_rate},
            {"params": new, "lr": self.schedule.head_rate},
            {"params": list(gently), "lr": few_examples.INTENT_RATE},
        ]

    def _meanings_of(self, rows: Sequence[Row]) -> Meanings:
        texts = (row.example.text for row in rows)
        return dict(zip(texts, self._sentence_vectors(rows), strict=True))

    def _sentence_vectors(self, rows: Sequence[Row]) -> Tensor:
        vectors: dict[int, Tensor] = {}
        with torch.no_grad(), mixed_precision(self.batcher.device):
            for batch in by_length(rows, 64):
                sentences = self.network.encoder(self.batcher.tensors(batch), None).sentence
                vectors.update(zip(map(id, batch), sentences, strict=True))
        return torch.stack([vectors[id(row)] for row in rows]).float()

    def _loss(self, rows: list[Row], meanings: Meanings, staying: float) -> Tensor:
        """`staying` weighs how far a copy's sentence vector is from its example's in `meanings`."""
        inputs = self.batcher.tensors(rows)
        with mixed_precision(self.batcher.device):
            scores = self.network(inputs)
        scores = {name: score.float() for name, score in scores.items()}
        loss = self.network.loss(scores, inputs, [row.nodes for row in rows])
        if self.network.marks is not None and "holds" in scores:
            for log_odds in (
                scores["holds"],
                self.network.marks.plausibility(inputs["match_features"]),
            ):
                loss = loss + _HOLDS_WEIGHT * _holding_loss(log_odds, rows)
        if meanings:
            nothing = torch.zeros_like(scores["sentence"][0])  # for a row of several examples
            kept = [meanings[row.source.example.text] if row.source else nothing for row in rows]
            loss = loss + staying * (1 - (scores["sentence"] * torch.stack(kept)).sum(-1)).sum()
        return loss / self.schedule.batch_size


def _holding_loss(log_odds: Tensor, rows: Sequence[Row]) -> Tensor:
    # 1 for a wrong match and 2 for a right one, which leaves 0 for padding.
    verdicts = torch.from_numpy(padded([[1 + held for held in row.holding()] for row in rows]))
    verdicts = verdicts.to(log_odds.device)
    return functional.binary_cross_entropy_with_logits(
        log_odds, (verdicts == 2).float(), weight=(verdicts > 0).float(), reduction="sum"
    )
