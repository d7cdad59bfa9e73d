"""The review page's server. It listens on loopback, and only its own page may call it."""

import asyncio
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from rasa_toplex.errors import ToplexError
from rasa_toplex.review.protocol import LabelRequest, Request, SkipRequest, UndoRequest
from rasa_toplex.review.screen import Screen
from rasa_toplex.review.session import Outcome, Session
from rasa_toplex.web.bodies import error_response, read_body
from rasa_toplex.web.decoding import MB, decode_json
from rasa_toplex.web.errors import HttpError
from rasa_toplex.web.hosts import HostCheck
from rasa_toplex.web.pages import page_routes

_MAX_BODY_BYTES = 4 * MB
_HOSTS = HostCheck()

R = TypeVar("R", bound=Request)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as fault:
        raise ToplexError(
            f"Cannot listen on port {port}: {fault.strerror or fault}. Choose another --port."
        ) from None


def application(session: Session, screen: Screen) -> web.Application:
    worker = ThreadPoolExecutor(1)  # requests take turns at the session

    def route(path: str, shape: type[R], act: Callable[[R], Outcome]) -> web.RouteDef:
        def answer(request: R) -> bytes:
            try:
                return msgspec.json.encode(screen.state(request.view, act(request)))
            except (ToplexError, OSError) as fault:
                raise HttpError(409, str(fault)) from None

        async def handle(request: web.Request) -> web.Response:
            fields = _converted(decode_json(await read_body(request, _MAX_BODY_BYTES)), shape)
            body = await asyncio.get_running_loop().run_in_executor(worker, answer, fields)
            return web.json_response(body=body, headers={"Cache-Control": "no-store"})

        return web.post(path, handle)

    app = web.Application(middlewares=[_guard])
    app.add_routes(
        [
            route("/state", Request, lambda sent: Outcome()),
            route("/label", LabelRequest, lambda sent: session.label(sent.intent, sent.messages)),
            route("/skip", SkipRequest, lambda sent: session.skip(sent.texts)),
            route("/undo", UndoRequest, lambda sent: session.undo(sent.step)),
            *page_routes("rasa_toplex.review"),
        ]
    )
    return app


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        _HOSTS.check(request)
        if request.method == "POST":
            _check_origin(request)
        return await handler(request)
    except Exception as fault:
        return error_response(fault)


def _check_origin(request: web.Request) -> None:
    """A browser names the page that posts, and sends another site's JSON only with our leave."""
    own = f"http://{request.host}"
    if request.headers.get("Origin", own) != own:
        raise HttpError(403, "Only the review page itself may call this server.")
    if request.content_type != "application/json":
        raise HttpError(415, "Send JSON, with the Content-Type application/json.")


def _converted(fields: Any, shape: type[R]) -> R:
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as fault:
        raise HttpError(400, f"The request has the wrong form: {fault}.") from None
