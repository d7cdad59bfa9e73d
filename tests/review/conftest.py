import asyncio
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest
from aiohttp import web
from rich.progress import Progress

import rasa_toplex
from rasa_toplex.review.app import application, listen
from rasa_toplex.review.label_file import LabelFile
from rasa_toplex.review.opening import open_review
from rasa_toplex.review.pile import fold_repeats
from tests import toy
from tests.server.serving import Client


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def all_unfamiliar(monkeypatch):
    """The tiny encoder knows no language, so its vectors do not tell what is new."""
    monkeypatch.setattr("rasa_toplex.review.topics._MAX_FAMILIARITY", float("inf"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "reviewed.yml"


class ReviewClient(Client):
    def post(self, path, **fields):
        return self.send("POST", f"/{path}", fields, headers={"Content-Type": "application/json"})

    def state(self, **view):
        return self.post("state", view=view).data

    def label(self, intent, *texts):
        return self.post("label", intent=intent, messages=[{"text": text} for text in texts])


@contextmanager
def _served(app, port):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    runner, listener = web.AppRunner(app), listen(port)
    try:
        asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
        asyncio.run_coroutine_threadsafe(web.SockSite(runner, listener).start(), loop).result()
        yield ReviewClient(listener.getsockname()[1])
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.fixture
def start(hermit_folder, out):
    """Review these texts in this process. The client has `.session` and `.stop()`."""
    with ExitStack() as everything:

        def run(texts, port=0, data=None, **overrides):
            stack = everything.enter_context(ExitStack())
            model = stack.enter_context(closing(rasa_toplex.load(hermit_folder, **overrides)))
            examples = toy.corpus().examples if data is None else data
            session, screen = open_review(
                model,
                hermit_folder,
                fold_repeats(texts),
                examples,
                LabelFile(out),
                Progress(disable=True),
            )
            stack.enter_context(session)
            client = stack.enter_context(_served(application(session, screen), port))
            client.session, client.stop = session, stack.close
            return client

        yield run
