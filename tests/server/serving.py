"""Runs `toplex serve` as users do, or its application in a thread for tests that reach inside."""

import asyncio
import http.client
import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from typing import Any, NamedTuple

from aiohttp import web

PATIENCE = 180  # seconds: every wait here ends a hang, and none measures speed
TOKEN = "open-sesame-0123"
TOPLEX = [sys.executable, "-c", "from rasa_toplex.cli.main import main; main()"]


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
            [*TOPLEX, "serve", str(model), "--port", "0", *arguments],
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
def in_thread(service):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    runner = web.AppRunner(service.application())
    try:
        run(runner.setup())
        run(web.TCPSite(runner, "127.0.0.1", 0).start())
        yield Client(runner.addresses[0][1])
    finally:
        run(runner.cleanup())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
