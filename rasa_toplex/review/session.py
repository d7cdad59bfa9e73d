"""One review: the pile, the label file, and the thread that keeps the suggestions up with it."""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.inline import read_inline
from rasa_toplex.data.tree import Node
from rasa_toplex.errors import DataError
from rasa_toplex.evaluation.text import counted
from rasa_toplex.review.history import History, Step, digest
from rasa_toplex.review.label_file import Label, LabelFile
from rasa_toplex.review.pile import Message, message_key, one_line
from rasa_toplex.review.protocol import Entity, MarkedMessage
from rasa_toplex.review.suggestions import Suggestions


class Outcome(NamedTuple):
    notice: str = ""
    step: int | None = None
    restored: Mapping[int, list[Entity] | None] = {}  # the rows of an undo, as they were marked


class Session:
    """For one thread at a time. Other tabs, processes and editors meet it in the files."""

    def __init__(self, pile: Sequence[Message], file: LabelFile, suggestions: Suggestions) -> None:
        self.pile = pile
        self.file = file
        self.suggestions = suggestions
        self.labelled: dict[int, str] = {}  # row -> intent
        self.steps: list[Step] = []
        self.waiting = np.ones(len(pile), dtype=bool)  # neither labelled nor skipped
        self._history = History(file.path)
        self._rows = {digest(message.key): row for row, message in enumerate(pile)}
        self._labels: Mapping[str, Label] = {}
        self._row_of_key = {message.key: row for row, message in enumerate(pile)}
        self._changed = threading.Event()
        self._closed = False
        self._updater = threading.Thread(target=self._update_suggestions, daemon=True)
        self.refresh()

    def __enter__(self) -> "Session":
        self._updater.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._changed.set()
        self._updater.join()

    def refresh(self) -> None:
        """Take in what the files say now."""
        labels, steps = self.file.labels(), self._history.steps()
        if labels is self._labels and steps == self.steps:
            return
        rows = self._row_of_key
        self.labelled = {rows[key]: label.intent for key, label in labels.items() if key in rows}
        skipped = [row for step in steps if step.intent is None for row in self.rows_of(step)]
        waiting = np.ones(len(self.pile), dtype=bool)
        waiting[[*self.labelled, *skipped]] = False
        self._labels, self.steps, self.waiting = labels, steps, waiting
        self.suggestions.teach(self.labelled)
        self._changed.set()

    def row_of(self, text: str) -> int | None:
        return self._row_of_key.get(message_key(text))

    def rows_of(self, step: Step) -> list[int]:
        """The step's messages in this pile, but for those whose label has changed since."""
        rows = (self._rows[each] for each in step.digests if each in self._rows)
        return [row for row in rows if self.labelled.get(row) == step.intent]

    def label(self, intent: str, messages: Sequence[MarkedMessage]) -> Outcome:
        self._check_in_pile([message.text for message in messages])
        marked = [(message.text, _slots(message)) for message in messages]
        with self._history.locked():
            self.refresh()
            written = self.file.add(intent, marked)
            step = self._history.add(intent, written).id if written else None
        labels = self.file.labels()
        notes = [f"Saved {counted(len(written), 'message')} as {intent}."] if written else []
        earlier = [labels[key] for m in messages if (key := message_key(m.text)) not in written]
        if earlier:
            first = next((label for label in earlier if label.intent != intent), earlier[0])
            more = f", and {len(earlier) - 1} more keep theirs" if len(earlier) > 1 else ""
            notes.append(f"{quoted(first.text, 60)} keeps its earlier label, {first.intent}{more}.")
        if any(message_key(m.text) in written and _respelt(m.text, labels) for m in messages):
            notes.append("Square brackets were written as round ones, which Rasa cannot misread.")
        return Outcome(" ".join(notes), step)

    def skip(self, texts: Sequence[str]) -> Outcome:
        self._check_in_pile(texts)
        with self._history.locked():
            self.refresh()
            keys = [key for key in map(message_key, texts) if self.waiting[self._row_of_key[key]]]
            step = self._history.add(None, keys).id if keys else None
        return Outcome(f"Skipped {counted(len(keys), 'message')}.", step)

    def undo(self, step_id: int) -> Outcome:
        with self._history.locked():
            self.refresh()
            step = next((step for step in self.steps if step.id == step_id), None)
            if step is None:
                return Outcome("That was undone already.")
            keys = {row: self.pile[row].key for row in self.rows_of(step)}
            restored = {row: self._marked_entities(row) for row in keys}
            if step.intent is not None:
                self.file.remove(step.intent, list(keys.values()))
            self._history.remove(step)
        what = "the skip" if step.intent is None else step.intent
        return Outcome(f"Took back {what} for {counted(len(keys), 'message')}.", None, restored)

    def _marked_entities(self, row: int) -> list[Entity] | None:
        label = self._labels.get(self.pile[row].key)
        if label is None or len(label.text) != len(self.pile[row].text):
            return None
        return [
            Entity(each["entity"], each["start"], each["end"], each.get("role"), each.get("group"))
            for each in read_inline(label.written)[1]
            if "entity" in each
        ]

    def _check_in_pile(self, texts: Sequence[str]) -> None:
        for text in texts:
            if self.row_of(text) is None or text != one_line(text):
                raise DataError(f"{quoted(text, 60)} is not among the messages. Reload the page.")

    def _update_suggestions(self) -> None:
        while not self._closed:
            self._changed.clear()
            if not self.suggestions.update(self.waiting) and not self._closed:
                self._changed.wait()


def _slots(message: MarkedMessage) -> list[Node]:
    slots = sorted((entity.slot() for entity in message.entities), key=lambda slot: slot.start)
    end = 0
    for slot in slots:
        names = (slot.label, slot.role, slot.group)
        if not all(name is None or (name.strip() and name.isprintable()) for name in names):
            raise DataError("An entity's type and role must be plain names, as in city:to.")
        if not end <= slot.start < slot.end <= len(message.text):
            raise DataError(f"The entities of {quoted(message.text, 60)} overlap, or lie outside.")
        end = slot.end
    return slots


def _respelt(text: str, labels: Mapping[str, Label]) -> bool:
    return labels[message_key(text)].text != text
