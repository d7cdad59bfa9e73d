"""Serves a page's files, under a policy that lets it load nothing else."""

from importlib.resources import files
from pathlib import PurePath

from aiohttp import web
from aiohttp.typedefs import Handler

_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page_routes(package: str) -> list[web.RouteDef]:
    """The files in a package's `static/` folder beside the shared ones, with index.html at /."""
    return [
        web.get(f"/{file.name}".removesuffix("index.html"), _handler(file.read_bytes(), kind))
        for owner in ("rasa_toplex.web", package)
        for file in (files(owner) / "static").iterdir()
        if (kind := _CONTENT_TYPES.get(PurePath(file.name).suffix))
    ]


def _handler(body: bytes, content_type: str) -> Handler:
    async def send(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=_HEADERS)

    return send
