"""Load on a server that we start on loopback: `toplex serve`, or `rasa run`."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
    token = secrets.token_hex(16)
    with _server(folder.resolve(), token) as (process, url, log):

        async def measure() -> Figures:
            timeout = aiohttp.ClientTimeout(total=60)
            async with aiohttp.ClientSession(url, timeout=timeout) as session:
                load = _Load(session, texts, token, written_entity)
                await load.until_ready(process, log)
                await load.run(seconds / 5)  # warm-up, after which memory should stay flat
                settled = _memory_mb(process)
                figures = await load.run(seconds)
                held = _memory_mb(process)
                return {**figures, "held_memory_mb": held, "memory_growth_mb": held - settled}

        return asyncio.run(measure())


@contextmanager
def _server(folder: Path, token: str) -> Iterator[tuple[psutil.Popen, str, Path]]:
    with socket.socket() as unused:
        unused.bind((_HOST, 0))
        port = str(unused.getsockname()[1])
    command = [*TOPLEX, "serve", str(folder), "--host", _HOST]
    if (folder / ARCHIVE).exists():
        command = [sys.executable, "-m", "rasa", "run", "--enable-api", "--interface", _HOST]
        command += ["--model", str(folder / ARCHIVE)]
    with TemporaryDirectory() as scratch, (log := Path(scratch, "log")).open("w") as output:
        environment = {**os.environ, **rasa_environment(), "TOPLEX_TOKEN": token}
        # The writes must never reach a store of the user's.
        environment["TOPLEX_LEXICON_SOURCES"] = f"sqlite:///{scratch}/lexicon.db"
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


def _memory_mb(process: psutil.Process) -> float:
    family = [process, *process.children(recursive=True)]
    return sum(member.memory_info().rss for member in family) / 2**20


class _Load:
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

    async def run(self, seconds: float) -> Figures:
        started = time.perf_counter()
        times: list[float] = []
        outcomes: list[bool] = []

        async def client() -> None:
            while (began := time.perf_counter()) < started + seconds:
                outcomes.append(answered := await self._parse())
                if answered:
                    times.append(1000 * (time.perf_counter() - began))

        async def writer() -> None:
            while self._entity and time.perf_counter() < started + seconds:
                outcomes.append(await self._write())
                await asyncio.sleep(1 / WRITES_A_SECOND)

        await asyncio.gather(writer(), *(client() for _ in range(CLIENTS)))
        if not times:
            raise BenchmarkError("The server answered no request.")
        return {
            **latency(times),
            "per_second": len(times) / (time.perf_counter() - started),
            "requests": len(outcomes),
            "failed_requests": outcomes.count(False),
        }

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
