"""Runs `toplex serve` as users do, or its application in a thread for tests that reach inside."""

import asyncio
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, ClassVar, NamedTuple

from aiohttp import web
from prometheus_client.parser import text_string_to_metric_families

from rasa_toplex.server.served import ServedModel
from rasa_toplex.server.worker import Replies, answer_calls

PATIENCE = 180  # seconds: every wait here ends a hang, and none measures speed
TOKEN = "open-sesame-0123"
# As the installed command, which does not import from the working folder.
_MAIN = "import sys; del sys.path[0]; from rasa_toplex.cli.main import main; main()"
TOPLEX = [sys.executable, "-c", _MAIN]


class Reply(NamedTuple):
    status: int
    data: Any
    headers: Any


class Client:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def send(self, method, path, data=None, *, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(
                method, path, body if data is None else json.dumps(data), headers or {}
            )
            return read_reply(connection)
        finally:
            connection.close()

    def once_ready(self):
        wait_until(lambda: self.send("GET", "/ready").status == 200)
        return self

    def parse(self, text, **fields):
        reply = self.send("POST", "/model/parse", {"text": text, **fields})
        assert reply.status == 200, reply.data
        return reply.data

    def matches(self, text, **fields):
        found = self.parse(text, **fields)["lexicon_matches"]
        return [(match["entity"], match["text"]) for match in found]

    def lexicon(self, method, entity, data=None, *, body=None, token=TOKEN):
        headers = {"Authorization": f"Bearer {token}"}
        return self.send(method, f"/lexicons/{entity}", data, body=body, headers=headers)

    def examples(self, method, intent, data=None, *, token=TOKEN):
        return self.send(
            method, f"/examples/{intent}", data, headers={"Authorization": f"Bearer {token}"}
        )

    def status(self):
        return self.send("GET", "/status").data

    def samples(self, name):
        families = text_string_to_metric_families(self.send("GET", "/metrics").data)
        found = (each for family in families for each in family.samples if each.name == name)
        return {tuple(sample.labels.values()): sample.value for sample in found}

    @property
    def workers(self):
        """Of a server in this process, as are the models."""
        return [ThreadProcess.by_pid[worker.pid] for worker in self.service.deployment.workers]

    @property
    def model(self):
        return self.workers[0].served.model


def read_reply(connection):
    response = connection.getresponse()
    text = response.read().decode()
    is_json = response.headers.get_content_type() == "application/json"
    return Reply(response.status, json.loads(text) if is_json else text, response.headers)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return found


@contextmanager
def command(model, folder, *arguments, **variables):
    """A server process that works in `folder`. The client has `.process` and `.log()` too."""
    folder.mkdir(exist_ok=True)
    log = folder / "server.log"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TOPLEX")}
    with log.open("w") as output:
        process = subprocess.Popen(
            [*TOPLEX, "serve", str(model), "--port", "0", "--workers", "1", *arguments],
            cwd=folder,
            env={**inherited, **variables},
            stdout=output,
            stderr=output,
        )

    def announcement():
        assert process.poll() is None, log.read_text()
        return re.search(r"Serving on http://127\.0\.0\.1:(\d+)\n", log.read_text())

    try:
        client = Client(int(wait_until(announcement)[1]))
        client.process, client.log = process, log.read_text
        yield client.once_ready()
    finally:
        process.terminate()
        process.wait(PATIENCE)


@contextmanager
def held(owner, name, when=lambda *arguments: True):
    """Calls to a method wait until the block ends. Gives threads to call from, and the calls."""
    gate, calls, method = threading.Event(), [], getattr(owner, name)

    def wait_first(*arguments, **keywords):
        if when(*arguments):
            calls.append(arguments)
            gate.wait()
        return method(*arguments, **keywords)

    setattr(owner, name, wait_first)
    with ThreadPoolExecutor(8) as threads:
        try:
            yield threads, calls
        finally:
            gate.set()
    setattr(owner, name, method)


class ThreadProcess:
    """Stands in for a worker's process, and runs the worker's own loop."""

    by_pid: ClassVar = weakref.WeakValueDictionary()
    _pids = count(2**30)  # above any real one

    @classmethod
    async def launch(cls):
        self = cls()
        ours, self._socket = socket.socketpair()
        self.stdout, self.stdin = await asyncio.open_connection(sock=ours)
        self.pid, self.served = next(cls._pids), ServedModel()
        cls.by_pid[self.pid] = self
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def _run(self):
        with suppress(OSError), self._socket, self._socket.makefile("rb") as calls:
            answer_calls(self.served, calls, Replies(self._socket.makefile("wb")))

    def kill(self):
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    async def wait(self):
        return -9


@contextmanager
def in_thread(service, port=0):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    runner = web.AppRunner(service.application())
    try:
        run(runner.setup())
        run(service.deployment.start())
        run(web.TCPSite(runner, "127.0.0.1", port).start())
        client = Client(runner.addresses[0][1])
        client.service = service
        yield client
    finally:
        run(runner.cleanup())
        run(service.deployment.close())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
