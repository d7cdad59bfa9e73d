"""Prometheus metrics, for the server and its workers as one. No label comes from a parse's text."""

import os
from collections.abc import Iterable, Iterator

from aiohttp import web
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from rasa_toplex.server.deployment import Deployment

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_SUMMED = {"process_cpu_seconds", "process_resident_memory_bytes", "process_virtual_memory_bytes"}


class Metrics:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._cpu_seconds = 0.0
        self._registry = registry = CollectorRegistry()
        registry.register(self)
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

    def count_request(self, request: web.Request, status: int, seconds: float) -> None:
        resource = request.match_info.route.resource
        route = "other" if resource is None else resource.canonical
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_intent(self, intent: str) -> None:
        self._intents.labels(intent).inc()

    async def send(self, request: web.Request) -> web.Response:
        body = generate_latest(self._registry)
        return web.Response(body=body, headers={"Content-Type": _CONTENT_TYPE})

    def collect(self) -> Iterator[Metric]:
        """The figures that are read at each scrape."""
        deployment = self._deployment
        yield GaugeMetricFamily("toplex_workers", "Workers running.", len(deployment.workers))
        yield CounterMetricFamily("toplex_model_swaps", "Models swapped in.", deployment.swaps)
        yield CounterMetricFamily(
            "toplex_model_refusals", "Models that failed to load.", deployment.refusals
        )
        model = GaugeMetricFamily("toplex_model", "1 for the model in force.", labels=["name"])
        model.add_metric([deployment.model_name], 1)
        pending = GaugeMetricFamily(
            "toplex_pending", "Requests waiting or running.", labels=["lane"]
        )
        for lane in deployment.lanes.all:
            pending.add_metric([lane.name], lane.pending)
        yield from (model, pending)
        yield from self._sources("lexicon", "toplex_lexicon_entries")
        yield from self._sources("example", "toplex_examples")
        yield from self._processes()

    def _sources(self, kind: str, size_name: str) -> Iterator[Metric]:
        labels = ["source"]
        live = GaugeMetricFamily(f"toplex_{kind}_live", "1 if it could be read.", labels=labels)
        size = GaugeMetricFamily(size_name, "How many of the source's are in force.", labels=labels)
        resets = CounterMetricFamily(
            f"toplex_{kind}_resets", "Times that a store was wiped or went back.", labels=labels
        )
        for source in self._deployment.sources():
            if source.kind == kind:
                live.add_metric([source.name], source.live)
                size.add_metric([source.name], source.size)
                resets.add_metric([source.name], source.resets)
        yield from (live, size, resets)

    def _processes(self) -> Iterator[Metric]:
        times = os.times()
        totals = dict.fromkeys(_SUMMED, 0.0)
        totals["process_cpu_seconds"] = times.children_user + times.children_system  # of the ended
        for pid in [os.getpid(), *self._deployment.pids]:
            for family in _figures_of(pid):
                if family.name in totals:
                    totals[family.name] += family.samples[0].value
        # A worker's time is out of sight while it ends, and a counter must not fall.
        self._cpu_seconds = max(self._cpu_seconds, totals["process_cpu_seconds"])
        totals["process_cpu_seconds"] = self._cpu_seconds
        for family in _figures_of(os.getpid()):
            if family.name in totals:
                family.samples = [family.samples[0]._replace(value=totals[family.name])]
            yield family


def _figures_of(pid: int) -> Iterable[Metric]:
    return ProcessCollector(pid=lambda: pid, registry=None).collect()
