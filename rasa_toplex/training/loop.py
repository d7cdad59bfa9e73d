"""The one training loop, with its progress bar."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from torch import Tensor

from rasa_toplex.errors import OptionError, ToplexError
from rasa_toplex.training.checkpoint import Checkpoint
from rasa_toplex.training.rows import Row

logger = logging.getLogger(__name__)

_WARM_UP = 0.1
_LARGEST_GRADIENT = 5.0
_LOG_EVERY_SECONDS = 30


def choose_device(name: str) -> torch.device:
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    device = torch.device(("cuda" if gpus else "cpu") if name == "auto" else name)
    if device.type == "cuda" and (device.index or 0) >= gpus:
        raise OptionError(
            f"`device` is '{name}', but torch sees {gpus} CUDA devices here. Use `auto` or `cpu`."
        )
    return device


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def run_steps(
    title: str,
    groups: Sequence[dict[str, Any]],
    batches: Iterable[tuple[float, list[Row]]],
    loss_of: Callable[[list[Row]], Tensor],
    checkpoint: Checkpoint | None = None,
) -> None:
    """AdamW on the parameter groups, with a warm-up and then a linear decay.

    Each batch comes with the share of the run that is done once it has been learnt.
    """
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    rates = [group["lr"] for group in optimiser.param_groups]
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    before, restored = 0.0, checkpoint.restore(optimiser) if checkpoint else 0
    with _progress(title) as report:
        for step, (done, rows) in enumerate(batches, start=1):
            if step <= restored:  # drawn all the same, so that the later batches are the same too
                before = done
                continue
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - before) / (1 - _WARM_UP), 1)
            loss_of(rows).backward()
            norm = torch.nn.utils.clip_grad_norm_(parameters, _LARGEST_GRADIENT, foreach=True)
            if not math.isfinite(norm):
                raise ToplexError("Training diverged. Try another `random_seed` or `encoder`.")
            optimiser.step()
            optimiser.zero_grad()
            report(before := done)
            if checkpoint:
                checkpoint.save_if_due(optimiser, step, last=done == 1)


@contextmanager
def _progress(title: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal; elsewhere, such as in a CI log, a line now and then."""
    console = Console(stderr=True)
    if console.is_terminal:
        with Progress(*Progress.get_default_columns(), TimeElapsedColumn(), console=console) as bar:
            task = bar.add_task(title, total=1)
            yield lambda done: bar.update(task, completed=done)
        return

    started = logged = time.monotonic()
    first_step = None  # the pace counts from here, since preparing or resuming takes time too

    def log(done: float) -> None:
        nonlocal logged, first_step
        now = time.monotonic()
        first_time, first_done = first_step = first_step or (now, done)
        if now - max(logged, first_time) >= _LOG_EVERY_SECONDS:
            logged = now
            left = (now - first_time) * (1 - done) / (done - first_done)
            logger.info("%s: %.0f%%, about %.0f s left.", title, 100 * done, left)

    yield log
    logger.info("%s: done in %.0f s.", title, time.monotonic() - started)
