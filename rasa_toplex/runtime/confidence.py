"""From intent scores to probabilities that mean the same from one bot to the next."""

from typing import NamedTuple

import numpy as np


class Calibration(NamedTuple):
    """A softmax over the intents and one more class, "none of them", which has a fixed score."""

    sharpness: float = 1.0
    background: float = 0.0

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = (scores.astype(np.float64) - self.background) * self.sharpness
        peak = max(logits.max(), 0.0)
        weights = np.exp(logits - peak)
        return weights / (weights.sum() + np.exp(-peak))
