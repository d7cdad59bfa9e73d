"""rasa_toplex.actions, the helper for custom actions."""

import subprocess
import sys

import pytest

from rasa_toplex import actions
from rasa_toplex.actions import Candidate, read_requests, resolve
from rasa_toplex.data.formats.brackets import read_brackets
from rasa_toplex.data.parse import Layout, Parse, Ranked
from rasa_toplex.options import read_options

TWO_FRAMES = "[IN:lights_off [SL:room hall ] [SL:room attic ] off ] and [IN:play_music play ]"


def message(tree, network="hermit", **config):
    text, nodes = read_brackets(tree, None)
    layout = Layout.of(read_options(network, config))
    return Parse(text, (Ranked(nodes[0].label, 0.9),), nodes, layout=layout).to_dict()


@pytest.mark.parametrize("config", [{}, {"act_separator": "_"}])
def test_each_frame_is_a_request_with_its_full_name_and_own_slots(config):
    lights, music = read_requests(message(TWO_FRAMES, **config))
    assert (lights.intent, lights.values("room")) == ("lights_off", ["hall", "attic"])
    assert (music.intent, music.text, music.value("room")) == ("play_music", "play", None)


def test_nested_requests_are_resolved_from_the_inside_out():
    tree = "[IN:go to [SL:place [IN:event gig at [SL:place [IN:home [SL:who Bo ] home ] ] ] ] ]"
    (request,) = read_requests(message(tree, "top"))
    result = resolve(request, lambda each: f"{each.intent}({each.slots[0].value})")
    assert result == "go(event(home(Bo)))"
    assert request.value("place") == "gig at Bo home"


def test_a_payload_is_one_request():
    entities = [{"entity": "city", "value": v, "role": r} for v, r in [("A", "from"), ("B", "to")]]
    (request,) = read_requests({"intent": {"name": "fly"}, "entities": entities})
    assert (request.intent, request.value("city", "to")) == ("fly", "B")
    assert request.values("city") == ["A", "B"]


def test_a_fallback_has_no_requests_though_it_has_a_tree():
    assert read_requests({**message(TWO_FRAMES), "intent": {"name": "nlu_fallback"}}) == []
    assert read_requests({}) == []


def test_it_runs_on_the_standard_library_alone():
    assert subprocess.run([sys.executable, "-I", "-S", actions.__file__]).returncode == 0


def test_near_matches_reach_the_slot():
    parsed = message("[IN:buy [SL:item ketle ] and [SL:item lamp ] ]")
    corrected, unsure = parsed["tree"][0]["children"]
    corrected.update(corrected=True)
    unsure.update(candidates=[{"text": "Desk Lamp", "value": "L-1", "score": 0.8}])
    (request,) = read_requests(parsed)
    assert [slot.corrected for slot in request.slots] == [True, False]
    assert [slot.candidates for slot in request.slots] == [
        (),
        (Candidate("Desk Lamp", "L-1", 0.8),),
    ]


def test_each_frame_has_its_own_response_key_and_a_selector_decides_a_lone_one():
    def keys(tree, selected):
        parsed = message(tree)
        for node, key in zip(parsed["tree"], ["faq/hours", "faq/pets"], strict=False):
            node["response_key"] = key
        parsed["response_selector"] = {"default": {"response": {"intent_response_key": selected}}}
        return [request.response_key for request in read_requests(parsed)]

    assert keys("[IN:faq open? ] [IN:faq dogs? ]", "faq/bags") == ["faq/hours", "faq/pets"]
    assert keys("[IN:faq open? ]", "faq/bags") == ["faq/bags"]
    assert keys("[IN:faq open? ]", "chat/joke") == ["faq/hours"]
