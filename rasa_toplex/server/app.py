"""The HTTP application: its routes, and what is done around every request.

One process holds one model and one copy of the lexicons, so that an acknowledged write is in force
for every later parse. Parses run in threads, as ONNX Runtime releases the GIL.
"""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler

from rasa_toplex import __version__
from rasa_toplex.errors import LexiconError
from rasa_toplex.options import COMPONENT_NAMES
from rasa_toplex.runtime.model import Model
from rasa_toplex.server.answers import answer
from rasa_toplex.server.lanes import Lane, usable_cores
from rasa_toplex.server.lexicons import LexiconRoutes
from rasa_toplex.server.metrics import Metrics
from rasa_toplex.web.bodies import error_response, read_body
from rasa_toplex.web.decoding import KB
from rasa_toplex.web.errors import HttpError
from rasa_toplex.web.pages import page_routes

logger = logging.getLogger(__name__)

MAX_PARSE_BYTES = 256 * KB
# A larger body holds a long text or a lexicon. It takes its own lane, and so delays no short one.
SHORT_BODY_BYTES = 512
MAX_PENDING_PARSES = 512
MAX_PENDING_LEXICON_REQUESTS = 128


class Service:
    def __init__(self, model: Model, threshold: float = 0.0, token: str = "") -> None:
        self.stopping = False
        self.in_progress: set[asyncio.Task] = set()
        self._model = model
        self._threshold = threshold
        # The spare thread keeps the cores busy while another waits for the GIL.
        threads = usable_cores() + 1
        self._short = Lane("short", threads, MAX_PENDING_PARSES)
        self._long = Lane("long", threads, MAX_PENDING_PARSES)
        lexicon_lane = Lane("lexicon", 4, MAX_PENDING_LEXICON_REQUESTS)
        self._lanes = (self._short, self._long, lexicon_lane)
        self._lexicons = LexiconRoutes(model, token, lexicon_lane)
        self._metrics = Metrics(self._lanes, model.lexicon)
        # Loading does not wait for a large or slow source, but readiness does.
        self._first_reading = threading.Thread(target=model.lexicon.refresh, daemon=True)
        self._first_reading.start()

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._around_request])
        app.add_routes(
            [
                web.post("/model/parse", self._parse),
                web.get("/health", self._health),
                web.get("/ready", self._ready),
                web.get("/status", self._status),
                web.get("/metrics", self._metrics.send),
                *self._lexicons.routes(),
                *page_routes("rasa_toplex.server"),
            ]
        )
        app.cleanup_ctx.append(self._close_lanes_at_end)
        return app

    async def _parse(self, request: web.Request) -> web.Response:
        body = await read_body(request, MAX_PARSE_BYTES)
        lane = self._short if len(body) <= SHORT_BODY_BYTES else self._long
        try:
            reply = await lane.run(answer, self._model, self._threshold, body)
        except LexiconError as fault:
            raise HttpError(400, str(fault)) from None
        self._metrics.count_intent(reply.intent)
        return web.json_response(text=reply.json)

    async def _health(self, request: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def _ready(self, request: web.Request) -> web.Response:
        if self.stopping:
            raise HttpError(503, "The server is stopping.")
        if self._first_reading.is_alive():
            raise HttpError(503, "The server is still reading its lexicons.")
        return web.json_response({"status": "ok"})

    async def _status(self, request: web.Request) -> web.Response:
        return web.json_response(
            {
                "version": __version__,
                "component": COMPONENT_NAMES[self._model.options.network],
                "intents": list(self._model.intents),
                "entities": list(self._model.entities),
                "threshold": self._threshold,
                "lexicon_routes": self._lexicons.is_open,
            }
        )

    @web.middleware
    async def _around_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        started, task = time.perf_counter(), asyncio.current_task()
        assert task is not None
        self.in_progress.add(task)
        try:
            response = await handler(request)
        except Exception as fault:
            response = error_response(fault)
        finally:
            self.in_progress.discard(task)
        if self.stopping:
            response.force_close()
        self._metrics.count_request(request, response.status, time.perf_counter() - started)
        return response

    async def _close_lanes_at_end(self, app: web.Application) -> AsyncIterator[None]:
        yield
        for lane in self._lanes:
            lane.close()
