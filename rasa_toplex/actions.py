"""Read a parse in a custom action. Needs only the standard library, so it can also be copied."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

__all__ = ["Request", "Slot", "read_requests", "resolve"]


@dataclass(frozen=True)
class Slot:
    entity: str
    value: Any
    role: str | None = None
    group: str | None = None
    listed: bool = False
    inner: "Request | None" = None  # the request that fills it, as in "to [Dad's house]"


@dataclass(frozen=True)
class Request:
    """An intent with its own slots: one frame of a message, or a request inside a slot."""

    intent: str
    text: str
    confidence: float
    slots: tuple[Slot, ...]

    def values(self, entity: str, role: str | None = None) -> list[Any]:
        """The values of one entity type in text order, of any role unless one is given."""
        return [s.value for s in self.slots if s.entity == entity and role in (None, s.role)]

    def value(self, entity: str, role: str | None = None) -> Any:
        """The first of `values`, or None."""
        return next(iter(self.values(entity, role)), None)


def read_requests(message: Mapping[str, Any]) -> list[Request]:
    """The outermost requests in `tracker.latest_message`, in text order.

    A message that fell back has none, though it keeps its tree. One without a tree, such as a
    `/intent{...}` payload, gives one request made of its intent and entities.
    """
    intent = message.get("intent") or {}
    if intent.get("name") == "nlu_fallback":
        return []
    if not message.get("tree"):
        slots = tuple(map(_slot, message.get("entities") or ()))
        name, confidence = intent.get("name"), intent.get("confidence", 1.0)
        return [Request(name, message.get("text") or "", confidence, slots)] if name else []
    # `act_separator` shortens the labels under an act; `frames` has the names in full.
    full_names = {frame["start"]: frame["intent"] for frame in message.get("frames") or ()}
    requests = []
    for node in message["tree"]:
        if node["kind"] == "act":
            requests += [_request(each, full_names.get(each["start"])) for each in node["children"]]
        else:
            requests.append(_request(node))
    return requests


def resolve(request: Request, handle: Callable[[Request], Any]) -> Any:
    """Call `handle` on each request from the inside out, and return its result for the outermost.

    The result for an inner request becomes the value of the slot that holds it.
    """
    slots = tuple(
        replace(slot, value=resolve(slot.inner, handle)) if slot.inner else slot
        for slot in request.slots
    )
    return handle(replace(request, slots=slots))


def _request(node: Mapping[str, Any], name: str | None = None) -> Request:
    slots = tuple(map(_slot, node["children"]))
    return Request(name or node["label"], node["text"], node["confidence"], slots)


def _slot(node: Mapping[str, Any]) -> Slot:
    return Slot(
        node["entity"],
        node.get("value"),
        node.get("role"),
        node.get("group"),
        node.get("listed", False),
        _request(node["children"][0]) if node.get("children") else None,
    )
