"""Runs the Dockerfiles' commands with no container engine.

Those that install need a package index and a minute, so they run only with TEST_INSTALLS=1.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server import serving
from tests.server.serving import PATIENCE

CHECKOUT = Path(__file__).parents[2]
DOCKERFILES = ["Dockerfile", "Dockerfile.rasa"]


def instructions(name, keyword):
    text = (CHECKOUT / name).read_text().replace("\\\n", " ")
    return re.findall(rf"^{keyword} (.*)", text, re.MULTILINE)


def copied(name):
    lines = [line for line in instructions(name, "COPY") if not line.startswith("--from")]
    return {source for line in lines for source in line.split()[:-1]}


@pytest.mark.parametrize("name", DOCKERFILES)
def test_an_image_gets_its_files_and_does_not_run_as_root(name):
    let_in = re.findall(r"^!(.*)", (CHECKOUT / ".dockerignore").read_text(), re.MULTILINE)

    assert copied(name) == set(let_in)
    assert int(instructions(name, "USER")[-1]) > 0


@pytest.mark.skipif(not shutil.which("hadolint"), reason="needs hadolint on PATH")
def test_the_dockerfiles_pass_the_linter():
    subprocess.run(["hadolint", *DOCKERFILES], cwd=CHECKOUT, check=True)


def test_the_manual_shows_the_lines_for_rasas_image():
    lines = (CHECKOUT / "Dockerfile.rasa").read_text().partition("\n")[2]

    assert lines in (CHECKOUT / "docs" / "deployment.md").read_text()


def build(source, venv):
    """The build stage's own RUN lines. Gives the command that they install."""
    folders = [venv / "bin", os.environ["PATH"]]
    environment = {**os.environ, "PATH": os.pathsep.join(map(str, folders)), "PYTHONPATH": ""}
    for line in instructions("Dockerfile", "RUN"):
        if line.startswith(("python ", "pip ")):
            line = line.replace("/opt/venv", str(venv))
            subprocess.run(line, shell=True, cwd=source, env=environment, check=True)
    return [venv / "bin" / "toplex"]


def test_the_image_serves_and_passes_its_health_check(hermit_folder, tmp_path, monkeypatch):
    source, app = tmp_path / "src", tmp_path / "app"
    source.mkdir()
    for name in copied("Dockerfile"):
        copy = shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy
        copy(CHECKOUT / name, source / name)
    if installs := os.environ.get("TEST_INSTALLS"):
        monkeypatch.setattr(serving, "TOPLEX", build(source, tmp_path / "venv"))

    entry_point = json.loads(instructions("Dockerfile", "ENTRYPOINT")[0])
    (models,) = json.loads(instructions("Dockerfile", "CMD")[0])
    check = json.loads(instructions("Dockerfile", "HEALTHCHECK")[0].partition("CMD")[2])

    def is_healthy(port):
        arguments = [argument.replace("5006", str(port)) for argument in check[1:]]
        return not subprocess.run([sys.executable, *arguments], timeout=PATIENCE).returncode

    shutil.copytree(hermit_folder, app / models)
    assert entry_point == ["toplex", "serve", "--host", "0.0.0.0"]  # a test keeps to loopback
    with serving.command(models, app, PYTHONPATH="" if installs else str(source)) as client:
        assert is_healthy(client.port)
        assert client.parse("hello")["intent"]["name"] == "greet"
        assert client.send("GET", "/drawing.js").status == 200
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert not is_healthy(silent.getsockname()[1])
