"""Fitting the intent confidences to a trained network."""

from collections.abc import Sequence

import numpy as np

from rasa_toplex.runtime.confidence import Calibration
from rasa_toplex.runtime.mashing import is_mashed
from rasa_toplex.training.few_examples import are_few
from rasa_toplex.training.rows import Row

# On a scale where training examples give a wrong intent 0 and the right one 1. Both were fitted
# on the validation rows of six data sets, with 7 to 150 intents, and on out-of-scope messages.
_BACKGROUND = 0.38
_SHARPNESS = 11.0
# Where examples are few, a right message lies further from them. Fitted on two small assistants.
_BACKGROUND_WITH_FEW = 0.32
_LEAST_GAP = 2.0  # a network that has learnt next to nothing must not look sure


def calibrate(rankings: Sequence[np.ndarray], rows: Sequence[Row]) -> Calibration:
    """`rankings` has the scores of all intents, for each of some of the training rows."""
    scores = np.sort(rankings, axis=1)
    wrong = float(scores[:, :-1].mean()) if scores.shape[1] > 1 else 0.0
    gap = max(float(np.median(scores[:, -1])) - wrong, _LEAST_GAP)
    doubts_mashing = not any(is_mashed(row.example.text, row.pieces) for row in rows)
    background = _BACKGROUND_WITH_FEW if are_few(rows) else _BACKGROUND
    return Calibration(_SHARPNESS / gap, wrong + background * gap, doubts_mashing)
