from contextlib import ExitStack, closing

import pytest

import rasa_toplex
from rasa_toplex.server.app import Service
from tests.server import serving


@pytest.fixture(scope="session")
def server(hermit_folder, tmp_path_factory):
    """One `toplex serve` with no token, for the tests that change nothing."""
    with serving.command(hermit_folder, tmp_path_factory.mktemp("server")) as client:
        yield client


@pytest.fixture
def start(hermit_folder, tmp_path, monkeypatch):
    """Start the application in this process, in an empty folder. The client has `.model`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TOPLEX_LEXICON_SOURCES", raising=False)
    with ExitStack() as stack:

        def run(
            folder=hermit_folder, *, threshold=0.0, token=serving.TOKEN, wait=True, **overrides
        ):
            model = stack.enter_context(closing(rasa_toplex.load(folder, **overrides)))
            service = Service(model, threshold, token)
            client = stack.enter_context(serving.in_thread(service))
            client.model, client.service = model, service
            return client.once_ready() if wait else client

        yield run
