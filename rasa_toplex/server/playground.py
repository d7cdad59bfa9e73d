"""Serves the playground's files, under a policy that lets the page load nothing else."""

from importlib.resources import files

from aiohttp import web
from aiohttp.typedefs import Handler

_FILES = {
    "/": ("index.html", "text/html"),
    "/playground.css": ("playground.css", "text/css"),
    "/playground.js": ("playground.js", "text/javascript"),
    "/drawing.js": ("drawing.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def playground_routes() -> list[web.RouteDef]:
    return [web.get(path, _file_handler(*file)) for path, file in _FILES.items()]


def _file_handler(name: str, content_type: str) -> Handler:
    body = (files("rasa_toplex.server") / "static" / name).read_bytes()

    async def send(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=_HEADERS)

    return send
