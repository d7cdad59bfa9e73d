"""What the page shows, as JSON data."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import Node, entities_of
from rasa_toplex.review.protocol import Entity, View
from rasa_toplex.review.session import Outcome, Session
from rasa_toplex.review.topics import Topic, leading_topics
from rasa_toplex.runtime.model import Model

_NEXT_MESSAGES = 8
_STEPS = 50
_PARSED_AHEAD = 1000
_SURE = 0.9  # a new topic draws false entities, and nobody checks each row of a group


class Screen:
    def __init__(
        self, session: Session, model: Model, topics: Sequence[Topic], data: Sequence[Example]
    ) -> None:
        self._session = session
        self._model = model
        self._topics = topics
        self._samples = {example.full_intent: example.text for example in reversed(data)}
        types = {(slot.label, slot.role) for each in data for slot in entities_of(each.nodes)}
        types |= {(entity, None) for entity in model.entities}
        self._entity_types = [
            {"entity": entity, "role": role}
            for entity, role in sorted(types, key=lambda pair: (pair[0], pair[1] or ""))
        ]
        # Only the messages that a person opens are parsed.
        self._predicted_slots = cache(self._parse_slots)

    def parse_groups_ahead(self) -> None:
        """So that even a large group opens at once."""
        groups = leading_topics(self._topics, self._session.waiting)
        for row in islice((row for _, rows in groups for row in rows), _PARSED_AHEAD):
            self._predicted_slots(self._session.pile[row].text)

    def state(self, view: View, outcome: Outcome) -> dict[str, Any]:
        session = self._session
        session.refresh()
        order = self._order(view)
        group, rows = self._subject_rows(view, outcome, order)
        upcoming = [row for row in order if row not in rows][:_NEXT_MESSAGES]
        left = int(session.waiting.sum())
        labelled = {label.intent: label.text for label in session.file.labels().values()}
        samples = {**labelled, **self._samples}
        shown = [row for row in [*rows, *upcoming] if session.waiting[row]]
        return {
            "notice": outcome.notice,
            "step": outcome.step,
            "out": str(session.file.path),
            "updating": not session.suggestions.is_current(shown),
            "counts": {
                "labelled": len(session.labelled),
                "skipped": len(session.pile) - len(session.labelled) - left,
                "left": left,
            },
            "intents": sorted({*session.suggestions.classifier.labels, *samples}),
            "entity_types": self._entity_types,
            "subject": {
                "group": group,
                "messages": [self._message(row, outcome, group) for row in rows if not view.shown],
                "suggestions": [
                    {**each._asdict(), "example": samples.get(each.name)}
                    for each in session.suggestions.for_group(rows)
                ],
            },
            "next": [
                {**session.pile[row]._asdict(), "intent": session.suggestions.ranked[row][0].name}
                for row in upcoming
            ],
            "groups": [
                {
                    "id": number,
                    "keywords": self._topics[number].keywords,
                    "sample": session.pile[members[0]].text,
                    "size": len(members),
                }
                for number, members in leading_topics(self._topics, session.waiting)
            ],
            "steps": self._steps(),
        }

    def _order(self, view: View) -> list[int]:
        passed = dict.fromkeys(map(self._session.row_of, view.passed))
        order = self._session.suggestions.order(self._session.waiting)
        head = order[: len(passed) + _NEXT_MESSAGES + 1].tolist()
        return sorted(head, key=lambda row: row in passed)

    def _subject_rows(
        self, view: View, outcome: Outcome, order: list[int]
    ) -> tuple[int | None, list[int]]:
        waiting = self._session.waiting
        restored = [row for row in outcome.restored if waiting[row]]
        group = view.group
        if len(restored) == 1:
            return None, restored
        if restored:
            holding = (n for n, topic in enumerate(self._topics) if restored[0] in topic.rows)
            group = next(holding, None)
        if group is not None and 0 <= group < len(self._topics):
            rows = self._topics[group].rows
            if members := rows[waiting[rows]].tolist():
                return group, members
        row = None if view.text is None else self._session.row_of(view.text)
        if row is not None and (waiting[row] or view.shown):
            return None, [row]
        return None, [] if view.shown else order[:1]

    def _message(self, row: int, outcome: Outcome, group: int | None) -> dict[str, Any]:
        text, times, _ = self._session.pile[row]
        entities = outcome.restored.get(row)
        if entities is None:
            # With no values: in training data a value is a synonym, and would outlive its entry.
            entities = [
                Entity(slot.label, slot.start, slot.end, slot.role, slot.group)
                for slot in self._predicted_slots(text)
                if group is None or slot.listed or slot.confidence >= _SURE
            ]
        tokens = [(token.start, token.end) for token in tokenize(text)]
        return {"text": text, "times": times, "tokens": tokens, "entities": entities}

    def _parse_slots(self, text: str) -> list[Node]:
        return entities_of(self._model.parse(text).nodes) if self._model.entities else []

    def _steps(self) -> list[dict[str, Any]]:
        session = self._session
        steps = ((step, session.rows_of(step)) for step in reversed(session.steps))
        shown = (
            {
                "id": step.id,
                "intent": step.intent,
                "text": session.pile[rows[0]].text,
                "size": len(rows),
            }
            for step, rows in steps
            if rows
        )
        return list(islice(shown, _STEPS))
