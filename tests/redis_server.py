"""A real redis-server for tests. Import the `redis_server` fixture, or use the class."""

import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import redis


class RedisServer:
    """Listens on a free local port and saves nothing, so it is empty after each start."""

    def __init__(self, folder, password=None):
        if not shutil.which("redis-server"):
            pytest.skip("needs redis-server")
        self._folder, self._password = folder, password
        self.port = self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    @property
    def url(self):
        return f"redis://{f':{self._password}@' if self._password else ''}127.0.0.1:{self.port}/0"

    def client(self):
        return redis.Redis.from_url(self.url, decode_responses=True)

    def start(self):
        """Another process may take a free port before we do. A restart waits for its old one."""
        for _ in range(50):
            port = self.port or _free_port()
            if self._listens_on(port):
                self.port = port
                return
            self.stop()
            time.sleep(0.1)
        raise RuntimeError("redis-server did not start")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def _listens_on(self, port):
        """Its own log says so. A connection would prove nothing: it may reach another server."""
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        command += ["--dir", str(self._folder), "--requirepass", self._password or ""]
        with tempfile.NamedTemporaryFile() as log:
            self.process = subprocess.Popen(command, stdout=log)
            deadline = time.monotonic() + 30
            while self.process.poll() is None and time.monotonic() < deadline:
                if b"ready to accept connections" in Path(log.name).read_bytes().lower():
                    return True
                time.sleep(0.01)
        return False


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server
