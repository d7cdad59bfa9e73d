"""Prometheus metrics. Every label value is ours or the model's, never a request's."""

from collections.abc import Sequence

from aiohttp import web
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.server.lanes import Lane

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Metrics:
    def __init__(self, lanes: Sequence[Lane], lexicon: LiveLexicon) -> None:
        self._lanes = lanes
        self._lexicon = lexicon
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "toplex_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "toplex_request_seconds",
            "Time to answer a request, with its wait in the queue.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._intents = Counter(
            "toplex_intents", "Parses by the intent answered.", ["intent"], registry=registry
        )
        self._pending = Gauge(
            "toplex_pending", "Requests waiting or running.", ["lane"], registry=registry
        )
        self._live = Gauge(
            "toplex_lexicon_live", "1 if the source could be read.", ["source"], registry=registry
        )
        self._entries = Gauge(
            "toplex_lexicon_entries", "Entries in force.", ["source"], registry=registry
        )

    def count_request(self, request: web.Request, status: int, seconds: float) -> None:
        resource = request.match_info.route.resource
        route = "other" if resource is None else resource.canonical
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_intent(self, intent: str) -> None:
        self._intents.labels(intent).inc()

    async def send(self, request: web.Request) -> web.Response:
        for lane in self._lanes:
            self._pending.labels(lane.name).set(lane.pending)
        for state in self._lexicon.states():
            self._live.labels(state.name).set(state.live)
            self._entries.labels(state.name).set(state.count)
        body = generate_latest(self._registry)
        return web.Response(body=body, headers={"Content-Type": _CONTENT_TYPE})
