"""Read a parse in a custom action. Needs only the standard library, so it can also be copied."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

__all__ = ["Candidate", "Request", "Slot", "read_requests", "resolve"]


@dataclass(frozen=True)
class Candidate:
    """A listed entry that the user may have meant."""

    text: str
    value: Any
    score: float


@dataclass(frozen=True)
class Slot:
    entity: str
    value: Any
    role: str | None = None
    group: str | None = None
    listed: bool = False
    inner: "Request | None" = None  # the request that fills it, as in "to [Dad's house]"
    corrected: bool = False  # the value comes from a near match
    candidates: tuple[Candidate, ...] = ()  # near entries, best first, where none is sure


@dataclass(frozen=True)
class Request:
    """An intent with its own slots: one frame of a message, or a request inside a slot."""

    intent: str
    text: str
    confidence: float
    slots: tuple[Slot, ...]
    response_key: str | None = None  # `faq/x`, where the intent is the retrieval intent `faq`

    def values(self, entity: str, role: str | None = None) -> list[Any]:
        """The values of one entity type in text order, of any role unless one is given."""
        return [s.value for s in self.slots if s.entity == entity and role in (None, s.role)]

    def value(self, entity: str, role: str | None = None) -> Any:
        """The first of `values`, or None."""
        return next(iter(self.values(entity, role)), None)


def read_requests(message: Mapping[str, Any]) -> list[Request]:
    """The outermost requests in `tracker.latest_message`, in text order.

    A message that fell back has none, though it keeps its tree. One without a tree, such as a
    `/intent{...}` payload or a very long message, gives one request of its intent and entities.
    """
    intent = message.get("intent") or {}
    if intent.get("name") == "nlu_fallback":
        return []
    if not message.get("tree"):
        slots = tuple(map(_slot, message.get("entities") or ()))
        name, confidence = intent.get("name"), intent.get("confidence", 1.0)
        text, key = message.get("text") or "", _selected_response(message, name)
        return [Request(name, text, confidence, slots, key)] if name else []
    # `act_separator` shortens the labels under an act; `frames` has the names in full.
    full_names = {frame["start"]: frame["intent"] for frame in message.get("frames") or ()}
    requests = []
    for node in message["tree"]:
        if node["kind"] == "act":
            requests += [_request(each, full_names.get(each["start"])) for each in node["children"]]
        else:
            requests.append(_request(node))
    # A ResponseSelector in the pipeline wins, but it makes one choice for the whole message.
    if len(requests) == 1 and (key := _selected_response(message, requests[0].intent)):
        return [replace(requests[0], response_key=key)]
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
    key = node.get("response_key")
    return Request(name or node["label"], node["text"], node["confidence"], slots, key)


def _selected_response(message: Mapping[str, Any], intent: str | None) -> str | None:
    selectors = message.get("response_selector") or {}
    selected = selectors.get(intent) or selectors.get("default") or {}
    key = selected.get("response", {}).get("intent_response_key")
    return key if key and key.startswith(f"{intent}/") else None


def _slot(node: Mapping[str, Any]) -> Slot:
    return Slot(
        node["entity"],
        node.get("value"),
        node.get("role"),
        node.get("group"),
        node.get("listed", False),
        _request(node["children"][0]) if node.get("children") else None,
        node.get("corrected", False),
        tuple(Candidate(c["text"], c["value"], c["score"]) for c in node.get("candidates") or ()),
    )
