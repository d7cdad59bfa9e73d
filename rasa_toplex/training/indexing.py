"""Building the example index from the exported network's vectors, and fitting the confidences."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rasa_toplex.intents.calibration import Calibration
from rasa_toplex.intents.classifier import TrainedIndex, held_out_scores
from rasa_toplex.intents.embeddings import Embeddings, digest, ngram_hashes, ngram_weights
from rasa_toplex.intents.index import ExampleIndex
from rasa_toplex.intents.mashing import is_mashed, mashed_texts
from rasa_toplex.intents.points import MAX_POINTS, NO_INTENT, Points
from rasa_toplex.runtime.reader import Reader
from rasa_toplex.runtime.teaching import labelled_frames
from rasa_toplex.training.anchoring import name_as_text
from rasa_toplex.training.rows import Row
from rasa_toplex.training.trainer import Trainer

_EMBEDDED_ROWS = 8 * MAX_POINTS  # more hardly move the centroids
_ROWS_OF_A_SMALL_INTENT = 25
_MASHED_POINTS = 32
_FITTING_NAME = 0.2  # a name's least similarity to its examples: `intent_17` says nothing


def weights_of_ngrams(rows: Sequence[Row]) -> np.ndarray:
    return ngram_weights([ngram_hashes(row.message.read) for row in rows])


def build_index(
    trainer: Trainer, rows: Sequence[Row], reader: Reader, weights: np.ndarray, salt: bytes
) -> tuple[TrainedIndex, Calibration]:
    """`rows` may have labels that the network lacks, when it is a finetuned one."""
    pairs = list(dict.fromkeys(pair for row in rows for pair in labelled_frames(row.example)))
    random.Random(trainer.options.random_seed).shuffle(pairs)
    labels = list(dict.fromkeys([*trainer.label_space.intents, *sorted(it for _, it in pairs)]))
    ids = {label: index for index, label in enumerate(labels)}
    examples = np.array([(digest(text, salt), ids[label]) for text, label in pairs])

    pairs = _sampled(pairs, trainer.held_out)
    points = Points(reader.embed(text for text, _ in pairs), np.array([ids[it] for _, it in pairs]))
    points = Points.join([points, _names(points, labels, reader)])
    share = trainer.anchoring.network_share if trainer.learnt else 0.0

    counts = Counter(label for _, label in pairs)
    unseen = [
        index
        for index, (text, label) in enumerate(pairs)
        if counts[label] > 1 and (text in trainer.held_out or not trainer.learnt)
    ]
    calibration = Calibration()
    if unseen and len(counts) > 1:
        held = np.array(unseen[: MAX_POINTS // 2])
        in_scope, out_of_scope = held_out_scores(points, held, len(labels), share)
        calibration = Calibration.fit(in_scope, points.labels[held], out_of_scope)

    points = points.condensed()
    # An encoder takes mashed keys for a new name, unless it has others to compare them with.
    if not any(is_mashed(row.example.text, row.message.subwords) for row in rows):
        nonsense = reader.embed(mashed_texts(_MASHED_POINTS))
        points = Points.join([points, Points(nonsense, np.full(len(nonsense), NO_INTENT))])
    solved = ExampleIndex(points, len(labels), share)
    return TrainedIndex(labels, points, solved.weights, share, weights, examples), calibration


def _sampled(pairs: Sequence[tuple[str, str]], held_out: set[str]) -> list[tuple[str, str]]:
    quota = max(_EMBEDDED_ROWS // len({label for _, label in pairs}), _ROWS_OF_A_SMALL_INTENT)
    taken: Counter[str] = Counter()
    kept = []
    for text, label in pairs:
        taken[label] += 1
        if taken[label] <= quota or text in held_out:
            kept.append((text, label))
    return kept


def _names(points: Points, labels: Sequence[str], reader: Reader) -> Points:
    """Each intent's name as one more example, if it is like the others."""
    named = [index for index in np.unique(points.labels) if name_as_text(labels[index])]
    names = reader.embed(name_as_text(labels[index]) for index in named)
    means = [points.embeddings.vectors[points.labels == index].mean(axis=0) for index in named]
    fitting = [row for row, mean in enumerate(means) if mean @ names.vectors[row] >= _FITTING_NAME]
    anonymous = Embeddings(names.vectors, names.ngrams, names.logits, 0 * names.digests)
    return Points(anonymous, np.array(named, np.int64)).take(np.array(fitting, np.intp))
