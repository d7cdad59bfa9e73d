"""From intent scores to probabilities that mean the same from one assistant to the next."""

from dataclasses import dataclass
from itertools import product

import numpy as np

_ODDS_AGAINST_MASHING = 9.0
_LEAST_BEST_SCORE = 0.1
_OUT_OF_SCOPE_ODDS = 0.1  # assumed, against messages that have an intent
# With few held-out rows, the fit stays this near to the usual values.
_LOG_TEMPERATURE_SPREAD = 0.2
_REJECTION_SPREAD = 0.04
_STEPS = np.linspace(-4, 4, 25)  # in spreads


@dataclass(frozen=True)
class Calibration:
    """A softmax over the intents and one more class, "none of them", which has a fixed score."""

    temperature: float = 0.1
    rejection_logit: float = 0.3
    rejection_temperature: float = 0.08
    # Far from the examples, all scores shrink together. So they count as shares of the best one.
    relative: bool = True
    keyboard_rule: bool = False  # a model with no example index cannot tell mashed keys otherwise

    def probabilities(self, scores: np.ndarray, mashed: bool = False) -> np.ndarray:
        best = scores.max(axis=-1, keepdims=True).astype(np.float64)
        unit = np.maximum(best, _LEAST_BEST_SCORE) if self.relative else 1.0
        weights = np.exp((scores - best) / (self.temperature * unit))
        none = np.exp(np.minimum((self.rejection_logit - best) / self.rejection_temperature, 700))
        if mashed:
            none = none + _ODDS_AGAINST_MASHING * np.maximum(none, 1)
        return weights / (weights.sum(axis=-1, keepdims=True) + none)

    @classmethod
    def fit(cls, scores: np.ndarray, gold: np.ndarray, out_of_scope: np.ndarray) -> "Calibration":
        """The likeliest on a grid, for held-out rows scored with and without their own intent."""
        right = scores.argmax(axis=1) == gold
        near, far = (np.sort(rows, axis=1)[:, -32:] for rows in (scores, out_of_scope))

        def at(warmer: float, stricter: float) -> Calibration:
            temperature = cls.temperature * np.exp(warmer * _LOG_TEMPERATURE_SPREAD)
            return cls(
                float(temperature), float(cls.rejection_logit + stricter * _REJECTION_SPREAD)
            )

        def loss(steps: tuple[float, float]) -> float:
            # Kept off 0 and 1, so that one mislabelled example cannot decide the fit.
            sure, fooled = (
                0.005 + 0.99 * at(*steps).probabilities(it)[:, -1] for it in (near, far)
            )
            likelihood = np.log(np.where(right, sure, 1 - sure)).sum()
            likelihood += _OUT_OF_SCOPE_ODDS * np.log(1 - fooled).sum()
            return float(np.square(steps).sum() / 2 - likelihood)

        return at(*min(product(_STEPS, _STEPS), key=loss))
