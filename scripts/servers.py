"""Start Rasa's servers on loopback and talk to them. The demo and the tests share this."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

HOST = "127.0.0.1"
START_SECONDS = 300
_open = build_opener(ProxyHandler({})).open


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """For a Rasa process: no telemetry, and no notices about Rasa's own old libraries."""
    quiet = {"SQLALCHEMY_SILENCE_UBER_WARNING": "1", "TF_CPP_MIN_LOG_LEVEL": "3"}
    return {**quiet, **os.environ, "RASA_TELEMETRY_ENABLED": "false", **(extra or {})}


class Server:
    """A Python module that serves HTTP on a free port until its `with` block ends."""

    def __init__(
        self, arguments: list[str], folder: Path, env: Mapping[str, str] | None = None
    ) -> None:
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://{HOST}:{port}"
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-m", *arguments, "--port", str(port)],
            cwd=folder,
            env=environment({"SANIC_HOST": HOST, **(env or {})}),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *error: object) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(10)
        self._process.kill()
        self._process.wait()
        self._log.close()

    def log(self) -> str:
        return Path(self._log.name).read_text(errors="replace")

    def wait_for(self, route: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), _open(self.url + route, timeout=5):
                return
            time.sleep(0.2)
        raise RuntimeError(f"{self.url} did not start:\n{self.log()}")

    def post(self, route: str, body: Any) -> Any:
        headers = {"Content-Type": "application/json"}
        with _open(Request(self.url + route, json.dumps(body).encode(), headers), None, 60) as got:
            return json.load(got)

    def parse(self, text: str) -> dict[str, Any]:
        return self.post("/model/parse", {"text": text})

    def say(self, sender: str, text: str, **fields: Any) -> list[str]:
        body = {"sender": sender, "message": text, **fields}
        return [reply["text"] for reply in self.post("/webhooks/rest/webhook", body)]

    def last_parse(self, sender: str) -> dict[str, Any]:
        with _open(f"{self.url}/conversations/{sender}/tracker", timeout=60) as got:
            events = json.load(got)["events"]
        # The tracker's `latest_message` leaves out the answers to a form.
        return [event["parse_data"] for event in events if event["event"] == "user"][-1]


@contextmanager
def action_server(project: Path) -> Iterator[Path]:
    """Serve a project's actions, and give an endpoints file that points to them."""
    with (
        Server(["rasa_sdk", "--actions", "actions"], project) as server,
        tempfile.TemporaryDirectory() as scratch,
    ):
        endpoints = Path(scratch, "endpoints.yml")
        endpoints.write_text(f"action_endpoint:\n  url: {server.url}/webhook\n")
        server.wait_for("/health")
        yield endpoints


def rasa_server(
    project: Path, model: Path, endpoints: Path, env: Mapping[str, str] | None = None
) -> Server:
    """Start `rasa run`. It is ready once `wait_for("/status")` returns."""
    options = ["--model", str(model), "--endpoints", str(endpoints), "--interface", HOST]
    return Server(["rasa", "run", "--enable-api", *options], project, env)
