"""What the page sends. A message goes by its text, so a request means the same after a restart."""

from msgspec import Struct

from rasa_toplex.data.tree import SLOT, Node


class Entity(Struct, frozen=True):
    entity: str
    start: int
    end: int
    role: str | None = None
    group: str | None = None

    def slot(self) -> Node:
        return Node(SLOT, self.entity, self.start, self.end, role=self.role, group=self.group)


class MarkedMessage(Struct):
    text: str
    entities: list[Entity] = []


class View(Struct, frozen=True):
    """What a tab wants to see: a group, a message, or else the first in the order."""

    group: int | None = None
    text: str | None = None
    passed: list[str] = []  # messages that go last, in this tab
    shown: bool = False  # the tab has it on screen, and needs only its suggestions


class Request(Struct, kw_only=True):
    view: View = View()


class LabelRequest(Request):
    intent: str
    messages: list[MarkedMessage]


class SkipRequest(Request):
    texts: list[str]


class UndoRequest(Request):
    step: int
