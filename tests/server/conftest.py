from contextlib import ExitStack
from functools import partial

import pytest

import rasa_toplex
from rasa_toplex.server.access import Access
from rasa_toplex.server.app import Service
from rasa_toplex.server.deployment import Deployment
from tests.server import serving


@pytest.fixture(scope="session")
def server(hermit_folder, tmp_path_factory):
    """One `toplex serve` with no token, for the tests that change nothing."""
    with serving.command(hermit_folder, tmp_path_factory.mktemp("server")) as client:
        yield client


@pytest.fixture
def start(hermit_folder, tmp_path, monkeypatch):
    """Start the server in this process, in an empty folder, with threads for its workers."""
    monkeypatch.chdir(tmp_path)
    for variable in ("TOPLEX_LEXICON_SOURCES", "TOPLEX_EXAMPLE_SOURCES"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("rasa_toplex.server.process.launch", serving.ThreadProcess.launch)
    for name in ("deployment.LOOK_SECONDS", "process.REPORT_SECONDS", "pool.RETRY_SECONDS"):
        monkeypatch.setattr(f"rasa_toplex.server.{name}", 0.05)
    with ExitStack() as stack:

        def run(
            path=hermit_folder, *, workers=1, threshold=0.0, access=None, port=0, wait=True, **given
        ):
            load = partial(rasa_toplex.load, **given)
            monkeypatch.setattr("rasa_toplex.server.served.load", load)
            access = access or Access("127.0.0.1", token=serving.TOKEN)
            service = Service(Deployment(path, workers, threshold), access)
            running = stack.enter_context(ExitStack())
            client = running.enter_context(serving.in_thread(service, port))
            client.stop = running.close
            return client.once_ready() if wait else client

        yield run
