"""What users ask of intents and entities, for both networks."""

import pytest

from rasa_toplex import load
from tests.needs.reading import entities

THRESHOLD = 0.5


def test_a_value_both_listed_and_annotated_comes_once(model):
    assert entities(model, "I want a ticket to Oslo") == [("city", "Oslo")]


@pytest.mark.parametrize(
    ("text", "toppings"),
    [("add ham olives and basil", ["ham", "olives", "basil"]), ("ham, olives", ["ham", "olives"])],
)
def test_neighbours_do_not_merge(model, text, toppings):
    assert entities(model, text) == [("topping", topping) for topping in toppings]


def test_an_entity_may_end_inside_a_word(model):
    assert entities(model, "call Dad's house") == [("contact", "Dad")]
    assert entities(model, "ship 5kg") == [("amount", "5"), ("unit", "kg")]


def test_emoji(model):
    assert model.parse("👍🏽").intent == "praise"
    assert entities(model, "🎉 book Oslo") == entities(model, "book Oslo🎉") == [("city", "Oslo")]


def test_several_intents(folders):
    text = "lights off and play some jazz"
    frames = load(folders["hermit"]).parse(text).to_dict()["frames"]
    assert [(f["intent"], f["text"], [e["value"] for e in f["entities"]]) for f in frames] == [
        ("lights_off", "lights off", []),
        ("play_music", "play some jazz", ["jazz"]),
    ]


def test_nested_requests(folders):
    assert load(folders["top"]).parse("traffic to the concert tonight").to_dict()["top"] == (
        "[IN:get_traffic traffic to [SL:destination "
        "[IN:get_event [SL:event the concert ] [SL:date tonight ] ] ] ]"
    )


@pytest.mark.parametrize(
    "text", ["asdf qwer", "why do leaves change colour in autumn", "explain how vaccines work"]
)
def test_nonsense_and_other_fields_get_low_confidence(model, text):
    assert model.parse(text).confidence < THRESHOLD


@pytest.mark.parametrize("text", ["Tobias Wren", "AB-99231", "jo.bloom@example.net", "$72.50"])
def test_form_answers_are_no_nonsense(model, text):
    parse = model.parse(text)
    assert parse.intent == "inform"
    assert parse.confidence > THRESHOLD


def test_types_that_differ_only_in_case_stay_apart(model):
    assert entities(model, "my name is Ingrid") == [("PERSON", "Ingrid")]
    assert entities(model, "a table for my sister") == [("person", "sister")]


def test_a_pasted_paragraph_is_parsed(model):
    parse = model.parse("I have been planning this holiday for months, and I want to fly. " * 20)
    assert parse.intent in model.intents
