"""The state of a long training, saved now and then so that the same training can go on from it."""

import hashlib
import logging
import pickle
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rasa_toplex import __version__
from rasa_toplex.data.files import cache_folder

logger = logging.getLogger(__name__)

SAVE_EVERY_SECONDS = 120
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600


class Checkpoint:
    def __init__(self, first_weights: Iterable[Tensor], *settings: Any) -> None:
        """The arguments must tell this training from every other."""
        digest = hashlib.sha256(repr((__version__, settings)).encode())
        for weight in first_weights:
            digest.update(weight.detach().cpu().contiguous().numpy().data)
        self._path = cache_folder() / "checkpoints" / f"{digest.hexdigest()[:32]}.pt"
        self._started = self._saved = time.monotonic()
        self._kept = False
        self.earlier_seconds = 0.0  # spent before this run

    def restore(self, optimiser: torch.optim.Optimizer) -> int:
        """Returns the number of steps that are already done."""
        try:
            state = torch.load(self._path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            return 0
        for parameter, stored in zip(_parameters(optimiser), state["weights"], strict=True):
            parameter.data.copy_(stored)
        optimiser.load_state_dict(state["optimiser"])
        torch.set_rng_state(state["random"])
        self.earlier_seconds = state["seconds"]
        logger.info("Going on from step %d of a stopped training (%s).", state["steps"], self._path)
        return state["steps"]

    def save_if_due(self, optimiser: torch.optim.Optimizer, steps: int, last: bool) -> None:
        """A run that was long enough for one checkpoint also saves its last step."""
        now = time.monotonic()
        if now - self._saved < SAVE_EVERY_SECONDS and not (last and self._kept):
            return
        state = {
            "steps": steps,
            "seconds": self.earlier_seconds + now - self._started,
            "weights": [parameter.data for parameter in _parameters(optimiser)],
            "optimiser": optimiser.state_dict(),
            "random": torch.get_rng_state(),
        }
        self._saved, self._kept = now, True
        draft = self._path.with_suffix(".part")
        try:
            # Weights can give away the examples, so other users may not read them.
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove_abandoned(self._path.parent)
            torch.save(state, draft)
            draft.replace(self._path)
        except (OSError, RuntimeError) as error:
            logger.warning("Training goes on without checkpoints: %s", error)
            self._saved, self._kept = float("inf"), False

    def remove(self) -> None:
        if self._kept or self.earlier_seconds:
            self._path.unlink(missing_ok=True)


def _parameters(optimiser: torch.optim.Optimizer) -> list[Tensor]:
    return [parameter for group in optimiser.param_groups for parameter in group["params"]]


def _remove_abandoned(folder: Path) -> None:
    for path in folder.iterdir():
        if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
            path.unlink(missing_ok=True)
