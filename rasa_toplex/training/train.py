"""Training from start to end: examples in, a model folder out."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch

from rasa_toplex.artifact.contents import Artifact, read_artifact, write_artifact
from rasa_toplex.artifact.files import NETWORK, reading
from rasa_toplex.artifact.folder import writing
from rasa_toplex.data.corpus import RETRIEVAL_SEPARATOR, Corpus, Example
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.errors import DataError
from rasa_toplex.export.graph import TorchSession
from rasa_toplex.features.inputs import InputBuilder
from rasa_toplex.features.label_space import LabelSpace, label_space_of
from rasa_toplex.features.spelling import KnownWords, Speller, Wordlist
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.options import Options
from rasa_toplex.runtime.model import Model, open_model
from rasa_toplex.training import encoders
from rasa_toplex.training.assembling import assemble, traits_of
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.dictionary import english_words
from rasa_toplex.training.loop import choose_device
from rasa_toplex.training.rows import Row, usable_rows
from rasa_toplex.training.trainer import Trainer


@dataclass(frozen=True)
class TrainingReport:
    seconds: float
    earlier_seconds: float  # of a stopped training that this one went on from
    artifact: Artifact
    trainer: Trainer

    @property
    def precision(self) -> str:
        return self.artifact.manifest.precision

    @property
    def device(self) -> str:
        return self.trainer.device.type

    @cached_property
    def torch_model(self) -> Model:
        """With the network as it was before its export, to compare with."""
        session = TorchSession(self.trainer.network)
        return open_model(self.artifact, live_examples=False, sessions={NETWORK: session})


def train(
    corpus: Corpus,
    options: Options,
    out: Path,
    *,
    start_from: Path | None = None,
    epoch_fraction: float = 1.0,
) -> TrainingReport:
    """Write a model to `out`, whole or not at all. `start_from` is a model to finetune."""
    started = time.perf_counter()
    device = choose_device(options.device)
    earlier = read_artifact(start_from, with_weights=True) if start_from else None
    with writing(out) as folder, torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(options.random_seed)
        trainer, rows = _make_trainer(corpus, options, device, earlier)
        if start_from and earlier and earlier.weights:
            with reading(start_from):
                weights = {name: torch.tensor(array) for name, array in earlier.weights.items()}
                trainer.network.load_state_dict(weights)
        trainer.prepare(epoch_fraction)
        traits = (earlier and earlier.manifest.traits) or traits_of(trainer)
        learnt = [(row.example.text, row.nodes) for row in trainer.rows]
        checkpoint = Checkpoint(trainer.network.parameters(), learnt, options, trainer.schedule)
        if trainer.needs_steps():
            trainer.hold_out()
            relabelled = (a for a, b in zip(rows, trainer.rows, strict=True) if a.nodes != b.nodes)
            trainer.held_out.update(row.example.text for row in relabelled)
            if earlier is None:
                trainer.start_prototypes()
            trainer.fit(checkpoint)
        else:
            trainer.start_prototypes()  # where a later finetuning starts
        artifact = assemble(trainer, rows, corpus, traits, earlier)
        write_artifact(artifact, [row.example.text for row in rows], folder)
    checkpoint.remove()
    return TrainingReport(
        time.perf_counter() - started, checkpoint.earlier_seconds, artifact, trainer
    )


def _make_trainer(
    corpus: Corpus, options: Options, device: torch.device, earlier: Artifact | None
) -> tuple[Trainer, list[Row]]:
    space = label_space_of(options.network)
    examples = annotated = space.adapt(corpus.examples)
    if not options.entity_recognition:
        corpus = Corpus()
        examples = [replace(each, nodes=_without_slots(each.nodes)) for each in examples]
    if earlier is None:
        encoder = encoders.load_encoder(encoders.choose_encoder(examples, options), examples)
    else:
        transformer = encoders.rebuild_transformer(earlier.manifest.encoder_config)
        encoder = encoders.Encoder(earlier.manifest.encoder, transformer, earlier.vocabulary)
    vocabulary = encoder.vocabulary
    speller = Speller(Wordlist.of(annotated, vocabulary, english_words()), vocabulary)
    rows = taught = usable_rows(examples, vocabulary, speller, encoder.max_subwords)
    if earlier:
        known = earlier.manifest.label_space.intents
        taught = [Row.of(_with_known_keys(r.example, known), vocabulary, speller) for r in rows]
    label_space = space.fit([(row.nodes, len(row.message.tokens)) for row in taught], options)
    if earlier:
        label_space = _continued(earlier.manifest.label_space, label_space)

    make = options.implementation(Trainer, "trainer:VariantTrainer")
    lexicon = TrainedLexicon.build(
        replace(corpus, examples=[row.example for row in rows]),
        options,
        words=KnownWords(speller.wordlist, vocabulary),
        all_values=make.keeps_all_values,
    )
    inputs = InputBuilder(vocabulary, speller, label_space)
    return make(encoder, label_space, inputs, taught, lexicon, options, device), rows


def _without_slots(nodes: Sequence[Node]) -> tuple[Node, ...]:
    kept = (node for node in nodes if node.kind != SLOT)
    return tuple(replace(node, children=_without_slots(node.children)) for node in kept)


def _with_known_keys(example: Example, labels: Collection[str]) -> Example:
    """A new response key is left to the example index. The network gets a label of its intent."""

    def known(node: Node) -> Node:
        key = node.response_key
        if key and key not in labels:
            siblings = (it for it in labels if it.partition(RETRIEVAL_SEPARATOR)[0] == node.label)
            key = next(siblings, key)
        return replace(node, response_key=key, children=tuple(map(known, node.children)))

    return replace(example, nodes=tuple(map(known, example.nodes)))


def _continued(earlier: LabelSpace, now: LabelSpace) -> LabelSpace:
    """Rasa compares intents and entities, but not the labels inside trees."""
    if new := sorted(now.label_names() - earlier.label_names()):
        raise DataError(
            f"The model to finetune has never seen {', '.join(new[:5])}. New labels need a "
            "training from the start: run it without finetuning."
        )
    earlier.edges.add(now.edges)
    return earlier
