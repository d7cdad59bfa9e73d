"""How long and how fast to train, chosen from the size of the data."""

import logging
import math
from dataclasses import dataclass

from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

# Small sets need many passes and large ones few: 12 for 400 examples, and 6 for 10,000.
_EPOCHS_AT_400 = 12
_EPOCHS_FALL_BY = 0.24
_MOST_EPOCHS = 40
_LEAST_EPOCHS = 5
_LEAST_STEPS = 200  # fewer leave the new layers half trained, however small the data
_LONGER = {"fast": 1.0, "accurate": 1.25}
_SUSPICIOUS_FACTOR = 3
_ENCODER_RATE = 1.5e-4
_HEAD_RATE = 3e-3
_LEXICON_STEPS = 150
_LEXICON_RATE = 1e-2


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    encoder_rate: float
    head_rate: float
    lexicon_steps: int  # after the network, for the lexicon features alone
    lexicon_rate: float


def choose_schedule(
    examples: int, options: Options, encoder_size: int, fraction: float, bold: bool = False
) -> Schedule:
    """`fraction` shortens a finetuning run. Rasa has already applied it to an explicit `epochs`.

    With `bold`, the encoder's learning rate grows with the batch size.
    """
    batch_size = 16 if examples < 2000 else 32
    usual = _EPOCHS_AT_400 * (400 / examples) ** _EPOCHS_FALL_BY
    usual = max(usual, _LEAST_STEPS * batch_size / examples)
    usual = round(min(max(usual, _LEAST_EPOCHS), _MOST_EPOCHS) * _LONGER[options.preset])
    if options.epochs > _SUSPICIOUS_FACTOR * usual:
        logger.warning(
            "`epochs: %d` is far more than the %d that this data needs. If it is left over from "
            "DIET, delete the line.",
            options.epochs,
            usual,
        )
    epochs = options.epochs or math.ceil(usual * fraction)
    # A wider encoder needs gentler steps.
    encoder_rate = _ENCODER_RATE * min(384 / encoder_size, 1) ** 1.5
    encoder_rate *= batch_size / 16 if bold else 1
    lexicon_steps = math.ceil(_LEXICON_STEPS * (batch_size / 16) * min(epochs / usual, 1))
    return Schedule(epochs, batch_size, encoder_rate, _HEAD_RATE, lexicon_steps, _LEXICON_RATE)
