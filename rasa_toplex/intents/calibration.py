"""From intent scores to probabilities that mean the same from one assistant to the next."""

from dataclasses import dataclass

import numpy as np

_ODDS_AGAINST_MASHING = 9.0

# With few held-out rows, the fit stays near these: the usual value, and its spread.
_SCALE, _LOG_SCALE_SPREAD = 20.0, 0.2
_REJECTION, _REJECTION_SPREAD = 0.3, 0.03
_OUT_OF_SCOPE_ODDS = 0.1


@dataclass(frozen=True)
class Calibration:
    """A softmax over the intents and one more class, "none of them", which has a fixed score."""

    temperature: float = 1 / _SCALE
    rejection_logit: float = _REJECTION
    keyboard_rule: bool = False  # a model with no example index cannot tell mashed keys otherwise

    def probabilities(self, scores: np.ndarray, mashed: bool = False) -> np.ndarray:
        logits = (scores.astype(np.float64) - self.rejection_logit) / self.temperature
        peak = np.maximum(logits.max(axis=-1, keepdims=True), 0.0)
        weights = np.exp(logits - peak)
        none = np.exp(-peak) + _ODDS_AGAINST_MASHING * mashed
        return weights / (weights.sum(axis=-1, keepdims=True) + none)

    @classmethod
    def fit(cls, scores: np.ndarray, gold: np.ndarray, out_of_scope: np.ndarray) -> "Calibration":
        """The likeliest pair on a grid, for held-out rows with and without their own intent."""
        if not len(gold):
            return cls()
        scales = _SCALE * np.exp(np.linspace(-4, 4, 33) * _LOG_SCALE_SPREAD)
        rejections = _REJECTION + np.linspace(-6, 6, 49) * _REJECTION_SPREAD
        right = scores.argmax(axis=1) == gold
        losses = (
            np.square(np.log(scales / _SCALE) / _LOG_SCALE_SPREAD)[:, None] / 2
            + np.square((rejections - _REJECTION) / _REJECTION_SPREAD) / 2
        )
        for loss, scale in zip(losses, scales, strict=True):
            near, far = (_confidences(rows, scale, rejections) for rows in (scores, out_of_scope))
            loss -= np.log(np.where(right, near, 1 - near)).sum(axis=1)
            loss -= _OUT_OF_SCOPE_ODDS * np.log(1 - far).sum(axis=1)
        row, column = np.unravel_index(losses.argmin(), losses.shape)
        return cls(float(1 / scales[row]), float(rejections[column]))


def _confidences(scores: np.ndarray, scale: float, rejections: np.ndarray) -> np.ndarray:
    """The best intent's probability, as rejection logit x row, kept off 0 and 1."""
    best = scores.max(axis=1)
    rivals = np.exp(scale * (scores - best[:, None])).sum(axis=1)
    return 0.005 + 0.99 / (rivals + np.exp(scale * (rejections[:, None] - best)))
