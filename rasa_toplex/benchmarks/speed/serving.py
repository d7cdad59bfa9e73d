"""Load on a server that we start on loopback: `toplex serve`, or `rasa run`."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import psutil

from rasa_toplex.benchmarks.rasa_system import ARCHIVE, rasa_environment
from rasa_toplex.benchmarks.speed.probes import TOPLEX, Figures, latency
from rasa_toplex.benchmarks.system import BenchmarkError

CLIENTS = 8
WRITES_A_SECOND = 5
_HOST = "127.0.0.1"
_PATIENCE = 300  # seconds for a server to start


def under_load(
    folder: Path, texts: Sequence[str], seconds: float, written_entity: str | None = None
) -> Figures:
    """Keep the server busy, and with `written_entity` change that lexicon all the while."""

    async def measure() -> Figures:
        async with loaded_server(folder, texts, written_entity) as (process, load):
            await load.run(asyncio.sleep(seconds / 5))  # after which memory should stay flat
            settled = memory_mb(process)
            figures = await load.run(asyncio.sleep(seconds))
            held = memory_mb(process)
            return {**figures, "held_memory_mb": held, "memory_growth_mb": held - settled}

    return asyncio.run(measure())


@asynccontextmanager
async def loaded_server(
    folder: Path,
    texts: Sequence[str],
    written_entity: str | None = None,
    workers: int | None = None,
) -> AsyncIterator[tuple[psutil.Popen, "Load"]]:
    """A server that has begun to answer, and the clients for it."""
    token = secrets.token_hex(16)
    with _server(folder.resolve(), token, workers) as (process, url, log):
        async with aiohttp.ClientSession(url, timeout=aiohttp.ClientTimeout(total=60)) as session:
            load = Load(session, texts, token, written_entity)
            await load.until_ready(process, log)
            yield process, load


@contextmanager
def _server(
    folder: Path, token: str, workers: int | None
) -> Iterator[tuple[psutil.Popen, str, Path]]:
    with socket.socket() as unused:
        unused.bind((_HOST, 0))
        port = str(unused.getsockname()[1])
    command = [*TOPLEX, "serve", str(folder), "--host", _HOST]
    command += ["--workers", str(workers)] if workers else []
    if (folder / ARCHIVE).exists():
        command = [sys.executable, "-m", "rasa", "run", "--enable-api", "--interface", _HOST]
        command += ["--model", str(folder / ARCHIVE)]
    with TemporaryDirectory() as scratch, (log := Path(scratch, "log")).open("w") as output:
        environment = {**os.environ, **rasa_environment(), "TOPLEX_TOKEN": token}
        # The writes must never reach a store of the user's.
        for variable in ("TOPLEX_LEXICON_SOURCES", "TOPLEX_EXAMPLE_SOURCES"):
            environment[variable] = f"sqlite:///{scratch}/lexicon.db"
        environment.pop("TOPLEX_PARSE_TOKEN", None)
        process = psutil.Popen(
            [*command, "--port", port], cwd=scratch, env=environment, stdout=output, stderr=output
        )
        try:
            yield process, f"http://{_HOST}:{port}", log
        finally:
            if process.poll() is None:
                process.terminate()
            try:
                process.wait(30)
            except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.kill()


def memory_mb(process: psutil.Process) -> float:
    family = [process, *process.children(recursive=True)]
    return sum(member.memory_info().rss for member in family) / 2**20


class Load:
    def __init__(
        self, session: aiohttp.ClientSession, texts: Sequence[str], token: str, entity: str | None
    ) -> None:
        self._session, self._texts, self._entity = session, cycle(texts), entity
        self._token = {"Authorization": f"Bearer {token}"}
        self._entries = count()

    async def until_ready(self, process: psutil.Popen, log: Path) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not await self._parse():
            if process.poll() is not None or time.monotonic() > deadline:
                said = log.read_text(errors="replace")[-2000:]
                raise BenchmarkError(f"The server did not start:\n{said}")
            await asyncio.sleep(0.2)

    async def run(self, meanwhile: Awaitable[None]) -> Figures:
        """Send requests for as long as `meanwhile` takes."""
        started, other = time.perf_counter(), asyncio.ensure_future(meanwhile)
        times: list[float] = []
        outcomes: list[bool] = []

        async def client() -> None:
            while not other.done():
                began = time.perf_counter()
                outcomes.append(answered := await self._parse())
                if answered:
                    times.append(1000 * (time.perf_counter() - began))

        async def writer() -> None:
            while self._entity and not other.done():
                outcomes.append(await self._write())
                await asyncio.sleep(1 / WRITES_A_SECOND)

        await asyncio.gather(other, writer(), *(client() for _ in range(CLIENTS)))
        if not times:
            raise BenchmarkError("The server answered no request.")
        return {
            **latency(times),
            "longest_ms": max(times),
            "per_second": len(times) / (time.perf_counter() - started),
            "requests": len(outcomes),
            "failed_requests": outcomes.count(False),
        }

    async def metric(self, sample: str) -> float:
        """The value of one of the server's metrics, named with its labels; 0 if it is absent."""
        async with self._session.get("/metrics") as reply:
            samples = (line.rpartition(" ") for line in (await reply.text()).splitlines())
        return next((float(value) for name, _, value in samples if name == sample), 0.0)

    async def _parse(self) -> bool:
        return await self._send("POST", "/model/parse", {"text": next(self._texts)}, {})

    async def _write(self) -> bool:
        number = next(self._entries)
        change = {"add": [f"entry {number}"], "remove": [f"entry {number - 100}"]}
        return await self._send("PATCH", f"/lexicons/{self._entity}", change, self._token)

    async def _send(self, method: str, path: str, body: object, headers: dict[str, str]) -> bool:
        try:
            async with self._session.request(method, path, json=body, headers=headers) as reply:
                await reply.read()
                return reply.ok
        except (aiohttp.ClientError, asyncio.TimeoutError):
            return False
