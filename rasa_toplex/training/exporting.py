"""Exporting a trained network, and checking that the export still gives its answers."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rasa_toplex.data.tree import frames_of, walk
from rasa_toplex.errors import ModelError
from rasa_toplex.export.graph import TorchSession, export
from rasa_toplex.export.quantise import quantise
from rasa_toplex.features.label_space import Arrays, Tree
from rasa_toplex.intents.embeddings import unit
from rasa_toplex.runtime.session import OnnxSession
from rasa_toplex.training.trainer import Trainer

logger = logging.getLogger(__name__)

_CHECKED_ROWS = 100
_SAMPLED_ROWS = 40
_TOLERATED_LOSS = 0.02  # of the checked rows: int8 tips a few close calls either way
_TOLERATED_DIFFERENCE = 0.01  # in the scores of the fp32 export
_SAME_MEANING = 0.9  # the cosine between a sentence vector in int8 and in fp32


def export_network(trainer: Trainer, scratch: Path) -> tuple[bytes, str]:
    """The ONNX graph, and its precision."""
    network = trainer.network.cpu().eval()
    checked = random.Random(0).sample(trainer.rows, min(len(trainer.rows), _CHECKED_ROWS))
    # Every other row has its values listed, so that the lexicon features are checked too.
    checked[::2] = [row.with_matches(row.true_matches()) for row in checked[::2]]
    inputs = [trainer.inputs.arrays([row.message]) for row in checked]
    sample = max(inputs, key=lambda arrays: arrays["vectors"].shape[1])

    full, small = scratch / "fp32.onnx", scratch / "int8.onnx"
    export(network, sample, trainer.served_scores(), full)
    exact = list(map(OnnxSession(full.read_bytes(), threads=1).run, inputs))
    for scores, expected in zip(exact[:4], map(TorchSession(network).run, inputs), strict=False):
        if not all(np.allclose(scores[n], expected[n], atol=_TOLERATED_DIFFERENCE) for n in scores):
            raise ModelError(
                f"The encoder '{trainer.encoder.name}' gives other scores once it is exported to "
                "ONNX. Set `encoder` to a BERT-like model."
            )

    quantise(full, small, inputs[:_SAMPLED_ROWS])
    rounded = list(map(OnnxSession(small.read_bytes(), threads=1).run, inputs))
    trees = [row.nodes for row in checked]
    lost = _right(trainer, exact, exact, trees) - _right(trainer, rounded, exact, trees)
    if lost > max(_TOLERATED_LOSS * len(checked), 1):
        logger.warning(
            "int8 lost %d of %d checked examples, so the model keeps fp32.", lost, len(checked)
        )
        return full.read_bytes(), "fp32"
    return small.read_bytes(), "int8"


def _right(
    trainer: Trainer, passes: Sequence[Arrays], exact: Sequence[Arrays], trees: Sequence[Tree]
) -> int:
    """How many rows keep their sentence vector and, given their intents, get their tree."""
    decoder = trainer.label_space.decoder(trainer.network.decoder_arrays())
    no_bias, right = np.zeros(len(trainer.label_space.spans)), 0
    for scores, reference, tree in zip(passes, exact, trees, strict=True):
        own, fp32 = (unit(each["shares"].sum(axis=0)) for each in (scores, reference))
        found = decoder.tree(scores, frames_of(tree), no_bias)
        right += bool(own @ fp32 >= _SAME_MEANING) and _outline(found) == _outline(tree)
    return right


def _outline(tree: Tree) -> list[tuple[str, int, int]]:
    return [(node.label, node.first, node.stop) for node in walk(tree)]
