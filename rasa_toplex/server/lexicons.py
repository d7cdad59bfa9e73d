"""GET, PUT and PATCH /lexicons/{entity}: the entries in the server's store."""

import hashlib
import hmac
import json
import logging
from collections.abc import Callable
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from rasa_toplex.errors import LexiconError, nearest_hint
from rasa_toplex.lexicon.stores.registry import MissingStoreError, StoreError
from rasa_toplex.runtime.model import Model
from rasa_toplex.server.lanes import Lane
from rasa_toplex.web.bodies import read_body
from rasa_toplex.web.decoding import MB, decode_json, decode_object
from rasa_toplex.web.errors import HttpError

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "TOPLEX_TOKEN"
MAX_LEXICON_BYTES = 64 * MB
_PATCH_EXAMPLE = '{"add": ["Oslo"], "remove": ["Lima"]}'


class LexiconRoutes:
    def __init__(self, model: Model, token: str, lane: Lane) -> None:
        self.is_open = bool(token)
        self._token_digest = _digest(token)
        self._lexicon = model.lexicon
        self._entities = model.entities
        self._lane = lane
        # Also when closed: what was stored before a restart stays in force.
        self._store = model.lexicon.writable_store()

    def routes(self) -> list[web.RouteDef]:
        path = "/lexicons/{entity}"
        return [
            web.get(path, self._handler(self._list)),
            web.put(path, self._handler(self._replace)),
            web.patch(path, self._handler(self._update)),
        ]

    def _handler(self, work: Callable[[str, bytes], dict[str, Any]]) -> Handler:
        def run(entity: str, body: bytes) -> str:
            # Unlike `dumps`, this lets other threads run during a long list.
            return "".join(json.JSONEncoder().iterencode({"entity": entity, **work(entity, body)}))

        async def handle(request: web.Request) -> web.Response:
            self._check_token(request)
            entity = self._known_entity(request.match_info["entity"])
            body = await read_body(request, MAX_LEXICON_BYTES)
            try:
                reply = await self._lane.run(run, entity, body)
            except StoreError as fault:
                logger.warning("%s", fault)
                raise HttpError(503, str(fault)) from None
            except LexiconError as fault:
                raise HttpError(400, str(fault)) from None
            return web.json_response(text=reply, headers={"Cache-Control": "no-store"})

        return handle

    def _check_token(self, request: web.Request) -> None:
        if not self.is_open:
            raise HttpError(
                403, f"Lexicons are closed. Start the server with {TOKEN_VARIABLE} set."
            )
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        is_right = hmac.compare_digest(_digest(given.strip()), self._token_digest)
        if not (is_right and scheme.lower() == "bearer"):
            raise HttpError(
                401,
                f"The token is missing or wrong. Send {TOKEN_VARIABLE}'s value as a bearer token.",
                {"WWW-Authenticate": "Bearer"},
            )

    def _known_entity(self, name: str) -> str:
        """Entries under a name that the model cannot use would be stored to no effect."""
        if name not in self._entities:
            hint = nearest_hint(name, self._entities)
            raise HttpError(404, f"The model has no entity type '{name}'. {hint}")
        return name

    def _list(self, entity: str, body: bytes) -> dict[str, Any]:
        try:
            entries = self._store.entries(entity)
        except MissingStoreError:
            entries = []
        return {"entries": [e.text if e.value is None else e._asdict() for e in entries]}

    def _replace(self, entity: str, body: bytes) -> dict[str, Any]:
        entries = decode_json(body)
        if isinstance(entries, dict) and entries.keys() <= {"entity", "entries"}:  # as GET gives
            entries = entries.get("entries")
        if not isinstance(entries, list):
            raise HttpError(400, 'PUT takes a list of entries, such as ["Oslo", "Lima"].')
        self._store.replace(entity, entries)
        self._put_in_force()
        return {"status": "ok"}

    def _update(self, entity: str, body: bytes) -> dict[str, Any]:
        change = decode_object(body, _PATCH_EXAMPLE)
        are_lists = all(isinstance(entries, list) for entries in change.values())
        if not (change and change.keys() <= {"add", "remove"} and are_lists):
            raise HttpError(400, f'PATCH takes the lists "add" and "remove": {_PATCH_EXAMPLE}.')
        removed = self._store.update(entity, **change)
        self._put_in_force()
        return {"status": "ok", "removed": removed}

    def _put_in_force(self) -> None:
        self._lexicon.refresh()
        # Only this store matters: another source that is down must not fail the write.
        if not any(name == self._store.name and live for name, live, *_ in self._lexicon.states()):
            raise StoreError("The change is stored, but could not be read back. Send it again.")


def _digest(token: str) -> bytes:
    """Digests have one length, so comparing them does not give away the token's."""
    return hashlib.sha256(token.encode("utf-8", "surrogateescape")).digest()
