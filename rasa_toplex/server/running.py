"""Listens until a signal comes, then finishes what it has begun."""

import asyncio
import logging
import signal
from collections.abc import Awaitable

from aiohttp import web

from rasa_toplex.errors import ToplexError
from rasa_toplex.server.app import Service

logger = logging.getLogger(__name__)

# Under the 30 seconds that Kubernetes allows before it kills.
DRAIN_SECONDS = 25
_BACKLOG = 1024


async def serve_until_stopped(service: Service, host: str, port: int) -> None:
    stop = asyncio.create_task(_stop_event().wait())
    start = asyncio.create_task(service.deployment.start())
    try:
        await asyncio.wait([start, stop], return_when=asyncio.FIRST_COMPLETED)
        if start.done():
            start.result()
            await _answer_until(stop, service, host, port)
    finally:
        start.cancel()
        await asyncio.wait([start])
        await service.deployment.close()


async def _answer_until(stop: Awaitable[object], service: Service, host: str, port: int) -> None:
    # No access log: a query string may hold a token or a message.
    runner = web.AppRunner(
        service.application(), access_log=None, logger=_protocol_logger(), auto_decompress=False
    )
    await runner.setup()
    try:
        listener = await _listen(runner, host, port)
        await stop
        # aiohttp's own shutdown stops reading, and would strand a body that is still arriving.
        service.stopping = True
        listener.close()
        logger.info("Stopping; requests in progress: %d", len(service.in_progress))
        await _drain(service)
    finally:
        await runner.cleanup()


def _stop_event() -> asyncio.Event:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def _listen(runner: web.AppRunner, host: str, port: int) -> asyncio.Server:
    assert runner.server is not None
    try:
        listener = await asyncio.get_running_loop().create_server(
            runner.server, host, port, backlog=_BACKLOG
        )
    except OSError as fault:
        raise ToplexError(
            f"Cannot listen on {host}, port {port}: {fault.strerror or fault}. "
            "Choose another --host or --port."
        ) from None
    shown_host = f"[{host}]" if ":" in host else host
    logger.info("Serving on http://%s:%d", shown_host, listener.sockets[0].getsockname()[1])
    return listener


async def _drain(service: Service) -> None:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + DRAIN_SECONDS
    while loop.time() < deadline:
        await asyncio.sleep(0.05)  # first, so that a request already on its way in is counted
        if not service.in_progress:
            return
    logger.warning("Gave up on requests in progress: %d", len(service.in_progress))
    for request in service.in_progress:
        request.cancel()


def _protocol_logger() -> logging.Logger:
    """aiohttp logs malformed HTTP with the offending bytes, which may hold a message or a token."""

    def keep_only_the_type(record: logging.LogRecord) -> bool:
        fault = record.exc_info[1] if record.exc_info else None
        record.msg, record.args = "A connection failed: %s", (type(fault).__name__,)
        record.exc_info = None
        return fault is not None

    protocol_logger = logger.getChild("protocol")
    protocol_logger.addFilter(keep_only_the_type)
    return protocol_logger
