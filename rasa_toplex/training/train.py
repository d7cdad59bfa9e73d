"""Training from start to end: examples in, a model folder out."""

import logging
import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file

from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.folder import SCHEMES, WEIGHTS_FILE, Card, reading, writing
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.errors import DataError
from rasa_toplex.features.label_space import Scheme
from rasa_toplex.features.markers import MARKER_VARIANTS
from rasa_toplex.features.subwords import Vocabulary
from rasa_toplex.hermit.network import HermitNetwork
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.nn.disambiguator import Disambiguator
from rasa_toplex.nn.network import Network
from rasa_toplex.options import Options
from rasa_toplex.runtime.confidence import Calibration
from rasa_toplex.runtime.intents import intent_names
from rasa_toplex.runtime.model import Model
from rasa_toplex.top.network import TopNetwork
from rasa_toplex.training import encoders
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.loop import choose_device
from rasa_toplex.training.rows import Batcher, usable_rows
from rasa_toplex.training.saving import Trained, save
from rasa_toplex.training.schedule import choose_schedule
from rasa_toplex.training.stages import Stages

logger = logging.getLogger(__name__)

NETWORKS: dict[str, type[Network]] = {"hermit": HermitNetwork, "top": TopNetwork}


@dataclass(frozen=True)
class TrainingReport:
    seconds: float
    earlier_seconds: float  # of a stopped training that this one went on from
    trained: Trained

    @cached_property
    def torch_model(self) -> Model:
        """The network before export, to compare with."""
        return self.trained.torch_model()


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
    with writing(out) as folder, torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(options.random_seed)
        trained, checkpoint = _learn(corpus, options, device, start_from, epoch_fraction)
        trained = trained._replace(card=save(trained, folder))
    checkpoint.remove()
    seconds = time.perf_counter() - started
    return TrainingReport(seconds, checkpoint.earlier_seconds, trained)


def _learn(
    corpus: Corpus, options: Options, device: torch.device, start_from: Path | None, fraction: float
) -> tuple[Trained, Checkpoint]:
    if not options.entity_recognition:
        corpus = Corpus([replace(e, nodes=_without_slots(e.nodes)) for e in corpus.examples])
    examples = SCHEMES[options.network].adapt(corpus.examples)

    if start_from is None:
        encoder = encoders.load_encoder(encoders.choose_encoder(examples, options))
    else:
        earlier, encoder, weights = _read_earlier(start_from)
    rows = usable_rows(examples, encoder.vocabulary, encoder.most_pieces)
    lexicon = TrainedLexicon.build(replace(corpus, examples=[row.example for row in rows]), options)
    scheme = SCHEMES[options.network].fit([(row.nodes, len(row.tokens)) for row in rows], options)
    if start_from is not None:
        _check_same_labels(earlier.scheme, scheme)
        earlier.scheme.edges.add(scheme.edges)
        scheme = earlier.scheme

    disambiguator = None
    if options.ablation.lexicon in MARKER_VARIANTS and scheme.spans:
        disambiguator = Disambiguator(deepcopy(encoder.transformer), len(scheme.spans.entities))
    network = NETWORKS[options.network](encoder.transformer, scheme, options.ablation).to(device)  # type: ignore[arg-type]
    schedule = choose_schedule(len(rows), options, network.encoder.size, fraction)
    logger.info("Training on %d examples for %d epochs (%s).", len(rows), schedule.epochs, device)
    batcher = Batcher(encoder.vocabulary, scheme, device)
    stages = Stages(network, rows, lexicon, batcher, schedule, options, encoder.most_pieces)
    if start_from is None:
        stages.start_prototypes()
    else:
        with reading(start_from):
            network.load_state_dict(weights)
    learnt = [(row.example.text, row.nodes) for row in rows]
    checkpoint = Checkpoint(encoder.transformer.parameters(), learnt, options, schedule)
    stages.learn_network(checkpoint)
    stages.learn_marks()
    if disambiguator is not None:
        stages.learn_disambiguator(disambiguator.to(device))

    known = dict(earlier.intent_names) if start_from else {}
    card = Card(
        options,
        scheme,
        {**known, **intent_names(corpus.examples)},
        Calibration(),  # fitted to the exported network, when it is saved
        encoder.name,
        encoders.describe_transformer(encoder.transformer),
        encoder.most_pieces,
    )
    return Trained(card, network, disambiguator, lexicon, batcher, rows), checkpoint


def _without_slots(nodes: Sequence[Node]) -> tuple[Node, ...]:
    kept = (node for node in nodes if node.kind != SLOT)
    return tuple(replace(node, children=_without_slots(node.children)) for node in kept)


def _read_earlier(path: Path) -> tuple[Card, encoders.Encoder, dict[str, torch.Tensor]]:
    with read_model_files(path) as folder, reading(path):
        card = Card.read(folder, with_weights=True)
        transformer = encoders.rebuild_transformer(card.encoder_config)
        encoder = encoders.Encoder(card.encoder, transformer, Vocabulary.load(folder))
        return card, encoder, load_file(folder / WEIGHTS_FILE)


def _check_same_labels(earlier: Scheme, now: Scheme) -> None:
    """Rasa compares intents and entities, but not the labels inside trees."""
    new = sorted(now.label_names() - earlier.label_names())
    if new:
        raise DataError(
            f"The model to finetune has never seen {', '.join(new[:5])}. New labels need a "
            "training from the start: run it without finetuning."
        )
