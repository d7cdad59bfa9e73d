"""Writing a trained network's files, and checking the export against it."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import safetensors.torch

from rasa_toplex.artifact import folder as files
from rasa_toplex.artifact.folder import Card
from rasa_toplex.data.tree import Node, walk
from rasa_toplex.errors import ModelError
from rasa_toplex.evaluation.seen import save_seen
from rasa_toplex.export.graph import TorchSession, export
from rasa_toplex.export.quantise import quantise
from rasa_toplex.features.inputs import Message
from rasa_toplex.features.markers import marker_arrays
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.nn.disambiguator import Disambiguator
from rasa_toplex.nn.network import Network
from rasa_toplex.runtime.model import Model
from rasa_toplex.runtime.session import OnnxSession, Session
from rasa_toplex.training.calibrate import calibrate
from rasa_toplex.training.rows import Batcher, Row

logger = logging.getLogger(__name__)

_CHECKED_ROWS = 100
_SAMPLED_ROWS = 40
_TOLERATED_LOSS = 0.02  # of the checked rows: int8 tips a few close calls either way
_TOLERATED_DIFFERENCE = 0.01  # in the scores of the fp32 export


class Trained(NamedTuple):
    card: Card
    network: Network
    disambiguator: Disambiguator | None
    lexicon: TrainedLexicon
    batcher: Batcher
    rows: Sequence[Row]

    def torch_model(self) -> Model:
        return Model(
            self.card,
            self.batcher.builder.vocabulary,
            TorchSession(self.network),
            self.network.decoder_arrays(),
            LiveLexicon(self.lexicon, self.card.options),
            TorchSession(self.disambiguator) if self.disambiguator else None,
        )


def save(trained: Trained, folder: Path) -> Card:
    """Returns the card as written: with the precision that was kept, and calibrated."""
    card, network, disambiguator, lexicon, batcher, rows = trained
    network.cpu().eval()
    vocabulary = batcher.builder.vocabulary
    vocabulary.save(folder)
    lexicon.save(folder)
    save_seen([row.example for row in rows], folder)
    learnt = network.decoder_arrays()
    safetensors.numpy.save_file(learnt, folder / files.DECODER_FILE)
    weights = {name: weight.half().contiguous() for name, weight in network.state_dict().items()}
    safetensors.torch.save_file(weights, folder / files.WEIGHTS_FILE)

    card = _export_network(trained, folder / files.NETWORK_FILE)
    if disambiguator is not None:
        match = Match(card.scheme.spans.entities[0], 0, 1, True)
        sample = marker_arrays(batcher.builder, [Message(rows[0].pieces, [match])])
        path = folder / files.DISAMBIGUATOR_FILE
        export(disambiguator.cpu(), sample, ["holds"], path)
        quantise(path, path, [sample])
    card.write(folder)
    for path in folder.iterdir():
        # safetensors makes its files private, and a server may run as another user.
        path.chmod((folder / files.CARD_FILE).stat().st_mode)
    return card


def _export_network(trained: Trained, path: Path) -> Card:
    card, network, _, _, batcher, rows = trained
    checked = random.Random(0).sample(rows, min(len(rows), _CHECKED_ROWS))
    # Every other row has its values listed, so that the marks are checked too.
    checked[::2] = [row._replace(matches=row.true_matches()) for row in checked[::2]]
    inputs = [batcher.arrays([row]) for row in checked]
    sample = max(inputs, key=lambda arrays: arrays["vectors"].shape[1])

    outputs = network.served_scores() + ["holds"] * (network.judges and network.marks is not None)
    full = path.with_suffix(".fp32")
    export(network, sample, outputs, full)
    exact, reference = OnnxSession(full, threads=1), TorchSession(network)
    for arrays in inputs[:8]:
        expected = reference.run(arrays)
        for name, scores in exact.run(arrays).items():
            if not np.allclose(scores, expected[name], atol=_TOLERATED_DIFFERENCE):
                raise ModelError(
                    f"The encoder '{card.encoder}' gives other scores once it is exported to ONNX. "
                    "Set `encoder` to a BERT-like model."
                )

    decoder = card.scheme.decoder(network.decoder_arrays())

    def answers(session: Session) -> tuple[int, Card]:
        """How many rows it gets right, and the card with confidences fitted to it."""
        right, rankings = 0, []
        for row, arrays in zip(checked, inputs, strict=True):
            nodes, by_frame = decoder.decode(session.run(arrays), len(row.tokens))
            right += _outline(nodes) == _outline(row.nodes)
            rankings += by_frame
        return right, replace(card, calibration=calibrate(rankings, rows))

    quantise(full, path, inputs[:_SAMPLED_ROWS])
    (right_in_fp32, in_fp32), (right, in_int8) = answers(exact), answers(OnnxSession(path, 1))
    if (lost := right_in_fp32 - right) > max(_TOLERATED_LOSS * len(checked), 1):
        logger.warning(
            "int8 lost %d of %d checked examples, so the model keeps fp32.", lost, len(checked)
        )
        full.replace(path)
        return replace(in_fp32, precision="fp32")
    full.unlink()
    return in_int8


def _outline(nodes: Sequence[Node]) -> list[tuple[str, int, int]]:
    return [(node.label, node.start, node.end) for node in walk(nodes)]
