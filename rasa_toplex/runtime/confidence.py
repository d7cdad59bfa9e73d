"""From intent scores to probabilities that mean the same from one bot to the next."""

from typing import NamedTuple

import numpy as np

_ODDS_AGAINST_MASHING = 9.0


class Calibration(NamedTuple):
    """A softmax over the intents and one more class, "none of them", which has a fixed score."""

    sharpness: float = 1.0
    background: float = 0.0
    doubts_mashing: bool = True  # unless the training data gives mashed keys an intent

    def probabilities(self, scores: np.ndarray, mashed: bool = False) -> np.ndarray:
        logits = (scores.astype(np.float64) - self.background) * self.sharpness
        peak = max(logits.max(), 0.0)
        weights = np.exp(logits - peak)
        none = np.exp(-peak) + _ODDS_AGAINST_MASHING * (mashed and self.doubts_mashing)
        return weights / (weights.sum() + none)
