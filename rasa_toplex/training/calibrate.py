"""Fitting the intent confidences to a trained network."""

from collections.abc import Sequence

from rasa_toplex.neural.network import Network
from rasa_toplex.runtime.confidence import Calibration
from rasa_toplex.training.rows import Batcher, Row


def calibrate(network: Network, rows: Sequence[Row], batcher: Batcher) -> Calibration:
    return Calibration()
