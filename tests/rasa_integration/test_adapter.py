"""What we read from a tracker and write into a message. Nothing here needs a model."""

from types import SimpleNamespace

import pytest

from rasa_toplex.data.formats.brackets import read_brackets
from rasa_toplex.data.parse import MatchDecision, Parse, Ranked, Retrieval

pytest.importorskip("rasa")
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, ActionExecutionRejected, ActiveLoop, SlotSet
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.training_data.message import Message

from rasa_toplex.adapter.message import annotate
from rasa_toplex.adapter.tracker import expected_entities
from rasa_toplex.components import HermitTagger

DOMAIN = """
entities: [name, {city: {roles: [from, to], groups: ["1"]}}]
forms:
  trip: {required_slots: [name, end, note]}
  other: {required_slots: [end]}
slots:
  name: {type: text, mappings: [{type: from_entity, entity: name}]}
  note: {type: text, mappings: [{type: from_text}]}
  end:
    type: text
    mappings:
    - {type: from_entity, entity: city, role: to, group: "1", conditions: [{active_loop: trip}]}
    - {type: from_entity, entity: city, conditions: [{active_loop: other, requested_slot: end}]}
    - {type: from_entity, entity: name, conditions: [{active_loop: trip, requested_slot: note}]}
    - {type: from_entity, entity: name, conditions: [{active_loop: null}]}
"""


def asking(form, slot):
    return [ActiveLoop(form), SlotSet("requested_slot", slot)]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([], []),
        (asking("trip", "name"), [("name", None, None)]),
        (asking("trip", "end"), [("city", "to", "1")]),
        (asking("other", "end"), [("city", None, None)]),
        (asking("trip", "note"), []),
        (asking("trip", "no such slot"), []),
        (asking("trip", ["name"]), []),
        (asking(None, "name"), []),
        ([*asking("trip", "name"), ActionExecutionRejected("trip")], []),
        (
            [*asking("trip", "name"), ActionExecutionRejected("trip"), ActionExecuted("trip")],
            [("name", None, None)],
        ),
    ],
)
def test_the_asked_slots_mappings_say_what_is_expected(events, expected):
    tracker = DialogueStateTracker.from_events("user", events, Domain.from_yaml(DOMAIN).slots)
    assert expected_entities(tracker) == expected


def annotated(*parses, **earlier):
    message = Message({"text": parses[0].text, **earlier})
    for parse in parses:
        annotate(message, parse)
    return message.data


@pytest.mark.parametrize(
    ("extractor", "end", "stays"),
    [
        ("RegexEntityExtractor", 24, False),
        ("DucklingEntityExtractor", 24, False),
        ("DucklingEntityExtractor", 10, True),  # the same words
        ("DucklingEntityExtractor", 8, True),
        ("SpacyEntityExtractor", 24, True),  # no pattern
    ],
)
def test_a_strict_part_of_another_types_pattern_is_dropped_everywhere(extractor, end, stays):
    text, nodes = read_brackets("[IN:inform it's [SL:city paris].h@example.org]", None)
    parse = Parse(text, (Ranked("inform", 1.0),), nodes, (MatchDecision("city", 5, 10, 0.9, True),))
    other = {"entity": "email", "start": 5, "end": end, "extractor": extractor}
    fields = annotated(parse, entities=[other])
    assert [entity["entity"] for entity in fields["entities"]] == ["email", "city"][: 1 + stays]
    assert bool(fields["tree"][0]["children"]) == bool(fields["frames"][0]["entities"]) == stays
    assert fields["lexicon_matches"][0]["used"] == ("SL:city" in fields["top"]) == stays


@pytest.mark.parametrize(("kinds", "stays"), [(("exact",), True), (("exact", "pattern"), False)])
def test_a_model_from_before_patterns_keeps_its_entities(kinds, stays):
    text, nodes = read_brackets("[IN:inform it's [SL:city paris].h@example.org]", None)
    component = HermitTagger({}, None, None, finetuning=False)
    component._model = SimpleNamespace(
        parse=lambda *_, **__: Parse(text, (Ranked("inform", 1.0),), nodes),
        lexicon=SimpleNamespace(match_kinds=kinds),
    )
    other = {"entity": "email", "start": 5, "end": 24, "extractor": "RegexEntityExtractor"}
    [message] = component.process([Message({"text": text, "entities": [other]})])
    assert len(message.get("entities")) == 1 + stays


def choosing(key):
    ranking = (Ranked("faq", 0.9),)
    return Parse("hours?", ranking, responses=(Ranked(key, 0.9),), retrieval=Retrieval(("faq",)))


def choices(fields):
    selectors = fields["response_selector"].items()
    return {
        name: it["response"]["intent_response_key"] for name, it in selectors if "response" in it
    }


def test_we_fill_in_for_the_intents_that_no_earlier_selector_has():
    theirs = {"chat": {"response": {"intent_response_key": "chat/joke"}}}
    fields = annotated(choosing("faq/ours"), response_selector=theirs)
    assert choices(fields) == {"default": "faq/ours", "chat": "chat/joke"}


def test_the_later_of_our_components_chooses_unless_a_selector_has():
    both = choosing("faq/first"), choosing("faq/second")
    assert choices(annotated(*both)) == {"default": "faq/second"}
    theirs = {"default": {"response": {"intent_response_key": "faq/theirs"}}}
    assert choices(annotated(*both, response_selector=theirs)) == {"default": "faq/theirs"}
