"""What a conversation says about its next message: its own entries, and the slot asked for."""

import logging
from collections.abc import Mapping
from typing import Any

from rasa.shared.core.trackers import DialogueStateTracker

from rasa_toplex.errors import nearest_hint
from rasa_toplex.runtime.context import Expected

logger = logging.getLogger(__name__)


def expected_entities(tracker: DialogueStateTracker) -> list[Expected]:
    """The entities that would fill the slot that a form has just asked for."""
    form = tracker.active_loop_name
    # A form that has been interrupted keeps its `requested_slot`, but something else spoke last.
    if not form or tracker.is_active_loop_rejected:
        return []
    asked = tracker.slots.get(str(tracker.get_slot("requested_slot")))
    return [
        Expected(mapping["entity"], mapping.get("role"), mapping.get("group"))
        for mapping in (asked.mappings if asked else ())
        if mapping.get("type") == "from_entity" and _applies(mapping, form, asked.name)
    ]


def _applies(mapping: Mapping[str, Any], form: str, slot: str) -> bool:
    conditions = mapping.get("conditions")
    return not conditions or any(
        condition.get("active_loop") == form and (condition.get("requested_slot") or slot) == slot
        for condition in conditions
    )


class SlotEntries:
    """Reads the slots that `lexicon_slots` names, and reports each unknown name once."""

    def __init__(self, slot_names: Mapping[str, str]) -> None:
        self._slot_names = slot_names  # by entity type
        self._reported: set[str] = set()

    def read(self, tracker: DialogueStateTracker) -> dict[str, Any] | None:
        # Outside a conversation, as on /model/parse, the tracker has no slots at all.
        if not (self._slot_names and tracker.slots):
            return None
        slots = tracker.current_slot_values()
        for name in set(self._slot_names.values()) - slots.keys() - self._reported:
            self._reported.add(name)
            hint = nearest_hint(name, slots)
            logger.warning("lexicon_slots names '%s', which the domain lacks. %s", name, hint)
        filled = self._slot_names.items()
        return {entity: slots[name] for entity, name in filled if slots.get(name)} or None
