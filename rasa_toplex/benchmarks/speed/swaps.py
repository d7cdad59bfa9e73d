"""Model swaps under load, with a damaged archive and a killed worker among them."""

import asyncio
import os
import shutil
import tarfile
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from rasa_toplex.benchmarks.speed.probes import Figures
from rasa_toplex.benchmarks.speed.serving import Load, loaded_server, memory_mb
from rasa_toplex.benchmarks.system import BenchmarkError

SWAPS = 20
_WARM_UP_SECONDS = 2
_PATIENCE = 300  # seconds for one step


def swaps_under_load(
    folder: Path, texts: Sequence[str], swaps: int = SWAPS, workers: int | None = None
) -> Figures:
    """Every third swap is a rollback, and the others bring a newer archive."""

    async def measure(archive: Path, models: Path) -> Figures:
        async with loaded_server(models, texts, workers=workers) as (process, load):
            await load.run(asyncio.sleep(_WARM_UP_SECONDS))
            settled = memory_mb(process)
            figures = await load.run(_Swaps(archive, models, process, load).run(swaps))
            await load.run(asyncio.sleep(_WARM_UP_SECONDS))
            held = memory_mb(process)
            figures["swaps"] = await load.metric("toplex_model_swaps_total")
            return {**figures, "held_memory_mb": held, "memory_growth_mb": held - settled}

    with TemporaryDirectory() as scratch:
        archive, models = Path(scratch, "model.tar.gz"), Path(scratch, "models")
        models.mkdir()
        pack(folder, archive)
        shutil.copyfile(archive, models / "0.tar.gz")
        return asyncio.run(measure(archive, models))


def pack(folder: Path, archive: Path) -> None:
    """Put a model folder where Rasa's archives have our component."""
    with tarfile.open(archive, "w:gz", compresslevel=1) as packed:
        packed.add(folder, "components/train_rasa_toplex.HermitTagger0")


class _Swaps:
    def __init__(self, archive: Path, models: Path, process: psutil.Process, load: Load) -> None:
        self._archive, self._models, self._process, self._load = archive, models, process, load
        self._workers = len(process.children())

    async def run(self, swaps: int) -> None:
        copies = [self._models / "0.tar.gz"]
        for number in range(1, swaps + 1):
            if number % 3:
                copies.append(await self._copy(f"{number}.tar.gz"))
            else:
                copies.pop().unlink()
            await self._until_metric(f'toplex_model{{name="{copies[-1].name}"}}', 1)
            await _until("the old workers end", self._has_settled)
            if number == (swaps + 1) // 2:
                await self._damage()
                await self._kill()

    async def _copy(self, name: str) -> Path:
        return await asyncio.to_thread(shutil.copyfile, self._archive, self._models / name)

    async def _damage(self) -> None:
        damaged = await self._copy(".damaged")
        os.truncate(damaged, damaged.stat().st_size // 2)
        damaged.rename(self._models / "damaged.tar.gz")
        await self._until_metric("toplex_model_refusals_total", 1)

    async def _kill(self) -> None:
        victim = self._process.children()[0]
        victim.kill()
        await asyncio.to_thread(victim.wait, _PATIENCE)
        await self._until_metric("toplex_workers", self._workers)

    async def _has_settled(self) -> bool:
        return len(self._process.children()) == self._workers

    async def _until_metric(self, sample: str, value: float) -> None:
        async def is_reached() -> bool:
            return await self._load.metric(sample) >= value

        await _until(f"{sample} is {value}", is_reached)


async def _until(what: str, is_so: Callable[[], Awaitable[bool]]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not await is_so():
        if time.monotonic() > deadline:
            raise BenchmarkError(f"Waited {_PATIENCE} seconds in vain until {what}.")
        await asyncio.sleep(0.2)
