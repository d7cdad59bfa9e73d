"""rasa_toplex.actions, the helper for custom actions."""

import subprocess
import sys

import pytest

from rasa_toplex import actions
from rasa_toplex.actions import read_requests, resolve
from rasa_toplex.data.formats.brackets import read_brackets
from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.options import read_options

TWO_FRAMES = "[IN:lights_off [SL:room hall ] [SL:room attic ] off ] and [IN:play_music play ]"


def message(tree, network="hermit", **config):
    text, nodes = read_brackets(tree, None)
    options = read_options(network, config)
    return Parse(text, (Ranked(nodes[0].label, 0.9),), nodes, options=options).to_dict()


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
