"""The HTTP application: its routes, and what is done around every request.

This process holds the port, the queues and the metrics. Worker processes hold the model.
"""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from rasa_toplex import __version__
from rasa_toplex.server.access import Access
from rasa_toplex.server.deployment import Deployment
from rasa_toplex.server.messages import MAX_PARSE_BYTES, decode_fields, read_message
from rasa_toplex.server.metrics import Metrics
from rasa_toplex.web.bodies import error_response, read_body
from rasa_toplex.web.decoding import MB
from rasa_toplex.web.errors import HttpError
from rasa_toplex.web.pages import page_routes

MAX_STORE_BYTES = 64 * MB
_STORE_ROUTES = {"lexicon": "/lexicons/{entity}", "example": "/examples/{intent:.+}"}
_JSON = {"Content-Type": "application/json; charset=utf-8"}
_UNCACHED_JSON = {**_JSON, "Cache-Control": "no-store"}


class Service:
    def __init__(self, deployment: Deployment, access: Access) -> None:
        self.deployment = deployment
        self.stopping = False
        self.in_progress: set[asyncio.Task] = set()
        self._access = access
        self._lanes = deployment.lanes
        self._metrics = Metrics(deployment)

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._around_request])
        app.add_routes(
            [
                web.post("/model/parse", self._parse),
                web.get("/health", self._health),
                web.get("/ready", self._ready),
                web.get("/status", self._status),
                web.get("/metrics", self._metrics.send),
                *(
                    web.route(method, path, self._store_handler(kind, method))
                    for kind, path in _STORE_ROUTES.items()
                    for method in ("GET", "PUT", "PATCH")
                ),
                *page_routes("rasa_toplex.server"),
            ]
        )
        return app

    async def _parse(self, request: web.Request) -> web.Response:
        body = await read_body(request, MAX_PARSE_BYTES)
        fields = decode_fields(body)
        with_candidates = self._access.admit_parse(request, fields.get("token"))
        lane = self._lanes.short if read_message(fields).is_short(len(body)) else self._lanes.long
        reply, intent = await lane.run(_waits(request), "parse", body, with_candidates)
        self._metrics.count_intent(intent)
        return web.Response(body=reply, headers=_JSON)

    def _store_handler(self, kind: str, method: str) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            self._access.check_store_token(request)
            (name,) = request.match_info.values()
            body = await read_body(request, MAX_STORE_BYTES)
            # A write that has arrived whole is made, whether or not its client waits.
            run = partial(self._lanes.store.run, _waits(request) if method == "GET" else _always)
            reply = await run("use_store", kind, method, name, body, request.query.get("search"))
            if method != "GET":
                await self.deployment.spread_write(kind)
            return web.Response(body=reply, headers=_UNCACHED_JSON)

        return handle

    async def _health(self, request: web.Request) -> web.Response:
        if self.deployment.is_down:
            raise HttpError(503, "No worker is running, and none can be started.")
        return web.json_response({"status": "ok"})

    async def _ready(self, request: web.Request) -> web.Response:
        if self.stopping:
            raise HttpError(503, "The server is stopping.")
        if not self.deployment.has_read_sources:
            raise HttpError(503, "The server is still reading its lexicons and examples.")
        if not self.deployment.workers:
            raise HttpError(503, "No worker is running.")
        return web.json_response({"status": "ok"})

    async def _status(self, request: web.Request) -> web.Response:
        deployment, report = self.deployment, self.deployment.report
        sources = deployment.sources()
        fields = {
            "version": __version__,
            "model": deployment.model_name,
            "workers": len(deployment.workers),
            "component": report.component,
            "intents": report.intents,
            "entities": report.entities,
            "threshold": deployment.threshold,
            "parse_token": self._access.parsing_needs_token,
            "lexicon_routes": self._access.stores_are_open,
            "example_routes": self._access.stores_are_open and report.learns_live,
            **{
                f"{kind}_sources": [
                    {"name": source.name, "live": source.live, "count": source.size}
                    for source in sources
                    if source.kind == kind
                ]
                for kind in _STORE_ROUTES
            },
        }
        return web.json_response(fields, headers={"Cache-Control": "no-store"})

    @web.middleware
    async def _around_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        started, task = time.perf_counter(), asyncio.current_task()
        assert task is not None
        self.in_progress.add(task)
        try:
            self._access.check_host(request)
            response = await handler(request)
        except web.HTTPNotFound:
            hint = "There is no such route. Messages go to POST /model/parse."
            response = error_response(HttpError(404, hint))
        except Exception as fault:
            response = error_response(fault)
        finally:
            self.in_progress.discard(task)
        if self.stopping:
            response.force_close()
        self._metrics.count_request(request, response.status, time.perf_counter() - started)
        return response


def _waits(request: web.Request) -> Callable[[], bool]:
    return lambda: request.transport is not None and not request.transport.is_closing()


def _always() -> bool:
    return True
