"""The gradient steps: first the network, then its lexicon features."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import entities_of, frames_of, leaf_slots
from rasa_toplex.features.inputs import InputBuilder, padded
from rasa_toplex.features.label_space import LabelSpace
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.networks import NETWORKS
from rasa_toplex.nn.network import Network
from rasa_toplex.options import Options
from rasa_toplex.training.anchoring import Anchoring, Anchors, anchor_loss
from rasa_toplex.training.augment import Augmenter, Joiner
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.encoders import Encoder, is_english
from rasa_toplex.training.loop import mixed_precision, run_steps
from rasa_toplex.training.match_sampler import MatchSampler
from rasa_toplex.training.rows import Row, batch_tensors, by_length, in_batches
from rasa_toplex.training.schedule import choose_schedule
from rasa_toplex.training.values import ValueMaker

logger = logging.getLogger(__name__)

_SAMPLED_ROWS = 20  # of each intent
_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.12, 300
_PLAIN_ROWS = 0.6  # without entities, in a pass, for each row that has some
_SHALLOW_LAYERS = 6
_STEPS_PER_LEXICON_PASS = 25
_MATCH_WEIGHT = 0.5
_LEXICON_ANCHOR_WEIGHT = 10.0  # a match must not move the sentence vector, and so cost confidence


@dataclass
class Trainer:
    """The papers' variants subclass this."""

    encoder: Encoder
    label_space: LabelSpace
    inputs: InputBuilder
    rows: Sequence[Row]
    lexicon: TrainedLexicon
    options: Options
    device: torch.device

    keeps_all_values = False  # in the lexicon, and not only those that map to another

    def __post_init__(self) -> None:
        self.rng = random.Random(self.options.random_seed)
        self.network = self.build_network().to(self.device).eval()
        self.by_intent: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in self.rng.sample(self.rows, len(self.rows)):
            self.by_intent[tuple(frame.label for frame in frames_of(row.nodes))].append(row)
        self.anchors: dict[str, Tensor] = {}
        self.held_out: set[str] = set()  # texts whose intent the network is never told
        self.learnt = False
        self.maker = ValueMaker(self.rows, self.inputs.vocabulary, self.rng)
        self.augmenter = Augmenter([row.example for row in self.rows], self.maker, self.rng)

    def build_network(self) -> Network:
        network = resolve_name(NETWORKS[self.options.network].network)
        return network(self.encoder.transformer, self.label_space)

    def prepare(self, epoch_fraction: float) -> None:
        """Read the examples with the weights as they are, and plan the training."""
        self.samples = {labels: rows[:_SAMPLED_ROWS] for labels, rows in self.by_intent.items()}
        sampled = [row for rows in self.samples.values() for row in rows]
        self.anchoring = Anchoring.of(self.rows, self.anchors_of(sampled, self.anchors))
        # With few examples the index learns the intents, so the steps go to the rows with entities.
        plain = sum(not entities_of(row.nodes) for row in self.rows)
        needed = min(_PLAIN_ROWS * (len(self.rows) - plain) / max(plain, 1), 1)
        only_spans = self.label_space.spans and not self.options.multi_intent
        self.plain_share = 1 - self.anchoring.strength * (1 - needed) if only_spans else 1.0
        count = len(self.rows) - round(plain * (1 - self.plain_share))
        size, layers = self.network.encoder.size, self.encoder.transformer.config.num_hidden_layers
        # Spans gain from moving the encoder further. Intents lose, and so does rejecting a message.
        bold = bool(self.label_space.spans) and layers <= _SHALLOW_LAYERS
        self.schedule = choose_schedule(count, self.options, size, epoch_fraction, bold)

    def needs_steps(self) -> bool:
        """With few examples and only intents to learn, the example index does as well alone."""
        plain = self.anchoring.strength >= 0.5 and not self.label_space.has_structure()
        return bool(self.options.epochs) or not plain

    def hold_out(self) -> None:
        """Choose the rows on which the confidences are fitted. They still teach their entities."""
        share = min(_HELD_OUT_SHARE, _MAX_HELD_OUT / len(self.rows))
        spare = [row for rows in self.by_intent.values() for row in rows[3:]]
        count = min(round(share * len(self.rows)), len(spare) // 2)
        self.held_out = {row.example.text for row in self.rng.sample(spare, count)}

    def start_prototypes(self) -> None:
        sampled = (row for rows in self.samples.values() for row in rows)
        rows = [row for row in sampled if row.example.text not in self.held_out]
        self.network.start_from(self.anchors_of(rows, self.anchors), [row.nodes for row in rows])

    def fit(self, checkpoint: Checkpoint) -> None:
        epochs, count = self.schedule.epochs, len(self.rows)
        logger.info("Training on %d examples for %d epochs (%s).", count, epochs, self.device)
        if self.network.lexicon is not None:
            self.network.lexicon.requires_grad_(False)
        self.fit_network(checkpoint)
        if self.network.lexicon is not None and any(leaf_slots(row.nodes) for row in self.rows):
            self.fit_lexicon_features()
        self.learnt = True

    def fit_network(self, checkpoint: Checkpoint) -> None:
        """Its rows have no matches, so the network is the same whatever the assistant lists."""
        weight = self.anchoring.weight
        if weight:
            self.anchors_of(self.rows, self.anchors)
        self.network.train()
        intent_weights = self.network.intent_weights()
        groups = self.groups(self.network, self.encoder.transformer, intent_weights)
        batches = self.batches(self.schedule.epochs, partial(self.epoch_rows, self._joiner()))
        loss_of = partial(self.loss, anchors=self.anchors, anchor_weight=weight)
        run_steps("Training", groups, batches, loss_of, checkpoint)

    def epoch_rows(self, joiner: Joiner | None) -> list[Row]:
        rows = []
        for row in self.rows:
            if not entities_of(row.nodes) and self.rng.random() >= self.plain_share:
                continue
            new = self.augmenter.vary(row.example)
            rows.append(row if new is row.example else self.row(new)._replace(sources=row.sources))
        joined = joiner.sentences() if joiner else ()
        return rows + [self.row(new)._replace(sources=sources) for new, sources in joined]

    def fit_lexicon_features(self) -> None:
        """With all else frozen, so that an assistant that lists nothing loses nothing."""
        assert self.network.lexicon is not None
        sampler = self.match_sampler()
        passes = math.ceil(self.schedule.lexicon_steps / _STEPS_PER_LEXICON_PASS)
        count = math.ceil(self.schedule.lexicon_steps / passes) * self.schedule.batch_size

        # cuDNN can go backward through an LSTM only in training mode.
        for module in self.network.modules():
            module.training = isinstance(module, nn.LSTM)
        self.network.requires_grad_(False)
        parameters = list(self.network.lexicon.requires_grad_(True).parameters())
        groups = [{"params": parameters, "lr": self.schedule.lexicon_rate}]
        anchors: dict[str, Tensor] = {}
        by_text = {row.example.text: row for row in self.rows}

        def one_pass() -> list[Row]:
            rows = [sampler.row() for _ in range(count)]
            self.anchors_of([by_text[row.sources[0]] for row in rows], anchors)
            return rows

        loss_of = partial(self.loss, anchors=anchors, anchor_weight=_LEXICON_ANCHOR_WEIGHT)
        run_steps("Learning lexicon features", groups, self.batches(passes, one_pass), loss_of)

    def match_sampler(self) -> MatchSampler:
        return MatchSampler(self.rows, self.lexicon, self.row, self.augmenter, self.maker, self.rng)

    def served_scores(self) -> list[str]:
        """The outputs of the exported graph."""
        own = self.network.served_scores() if self.learnt else []
        return ["shares", *own] + ["match_logits"] * (self.network.lexicon is not None)

    def other_graphs(self, scratch: Path) -> dict[str, bytes]:
        """ONNX files beside the network's, by name."""
        return {}

    def row(self, example: Example) -> Row:
        return Row.of(example, self.inputs.vocabulary, self.inputs.speller)

    def anchors_of(self, rows: Sequence[Row], known: dict[str, Tensor]) -> Tensor:
        """The rows' sentence vectors. Those that `known` lacks are worked out and added to it."""
        new = {row.example.text: row for row in rows if row.example.text not in known}
        with torch.no_grad(), mixed_precision(self.device):
            for batch in by_length([*new.values()], 64):
                encoded = self.network.encoder(batch_tensors(batch, self.inputs, self.device), None)
                known.update(
                    zip((r.example.text for r in batch), encoded.sentence.float(), strict=True)
                )
        return torch.stack([known[row.example.text] for row in rows])

    def batches(
        self, passes: int, one_pass: Callable[[], Iterable[Row]]
    ) -> Iterator[tuple[float, list[Row]]]:
        for done in range(passes):
            rows = [r for r in one_pass() if r.nodes and r.length <= self.encoder.max_subwords]
            batches = in_batches(rows, self.schedule.batch_size, self.rng)
            for step, batch in enumerate(batches, start=1):
                yield (done + step / len(batches)) / passes, batch

    def groups(
        self, whole: nn.Module, transformer: nn.Module, of_intents: Sequence[nn.Parameter] = ()
    ) -> list[dict[str, Any]]:
        apart = {*transformer.parameters(), *of_intents}
        new = [p for p in whole.parameters() if p.requires_grad and p not in apart]
        return [
            {"params": list(transformer.parameters()), "lr": self.schedule.encoder_rate},
            {"params": new, "lr": self.schedule.head_rate},
            {
                "params": list(of_intents),
                "lr": self.schedule.head_rate * self.anchoring.intent_rate,
            },
        ]

    def loss(self, rows: list[Row], anchors: Anchors, anchor_weight: float) -> Tensor:
        inputs = batch_tensors(rows, self.inputs, self.device)
        with mixed_precision(self.device):
            scores = self.network(inputs)
        scores = {name: score.float() for name, score in scores.items()}
        mask, trees = inputs["token_subwords"][..., 1] > 0, [row.nodes for row in rows]
        told = mask.new_tensor([self.held_out.isdisjoint(row.sources) for row in rows])
        loss = (self.network.intent_loss(scores, mask, trees) * told).sum()
        if self.label_space.spans:
            loss = loss + self.network.span_loss(scores, mask, trees)
        if self.network.lexicon is not None and "match_logits" in scores:
            plausibility = self.network.lexicon.plausibility(inputs["match_features"])
            for logits in scores["match_logits"], plausibility:
                loss = loss + _MATCH_WEIGHT * match_loss(logits, rows)
        if anchor_weight:
            loss = loss + anchor_weight * anchor_loss(scores["shares"], rows, anchors)
        return loss / self.schedule.batch_size

    def _joiner(self) -> Joiner | None:
        if not self.options.multi_intent:
            return None
        examples = [row.example for row in self.rows if row.example.text not in self.held_out]
        english = is_english(examples, self.inputs.vocabulary.tokenizer.get_vocab())
        return Joiner(examples, english, self.augmenter, self.rng)


def match_loss(logits: Tensor, rows: Sequence[Row]) -> Tensor:
    # 1 for a wrong match and 2 for a right one, which leaves 0 for padding.
    verdicts = torch.from_numpy(padded([[1 + held for held in row.holding()] for row in rows]))
    verdicts = verdicts.to(logits.device)
    return functional.binary_cross_entropy_with_logits(
        logits, (verdicts == 2).float(), weight=(verdicts > 0).float(), reduction="sum"
    )
