"""Messages as people type them, to a shop's assistant on the real encoder."""

import json
from pathlib import Path

import pytest

from rasa_toplex import load
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.options import read_options
from rasa_toplex.runtime.context import Expected
from tests.needs.reading import entities

SHOP = Path(__file__).with_name("shop")
THRESHOLD = 0.5


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    from rasa_toplex.training.train import train

    folder = tmp_path_factory.mktemp("shop")
    config = {"multi_intent": True, "lexicon_sources": [str(SHOP / "lookups")]}
    train(read_corpus([SHOP / "nlu.yml"]), read_options("hermit", config), folder)
    return load(folder)


def understood(model, text, **given):
    parse = model.parse(text, **given)
    return (parse.response_key or parse.intent) if parse.confidence >= THRESHOLD else "nlu_fallback"


def test_accuracy_on_held_out_messages_keeps_its_floor(shop):
    checks = list(map(json.loads, (SHOP / "checks.jsonl").read_text("utf-8").splitlines()))
    intents, values = [], []
    for check in checks:
        fields = shop.parse(check["text"]).to_dict()
        joined = "+".join(frame["intent"] for frame in fields["frames"])
        found = joined if "+" in check["intent"] else understood(shop, check["text"])
        intents.append(found == check["intent"])
        if "entities" in check:
            pairs = ({(e["entity"], e["value"]) for e in it["entities"]} for it in (fields, check))
            values.append(next(pairs) == next(pairs))
    assert sum(intents) >= 0.8 * len(intents)
    assert sum(values) >= 0.88 * len(values)


def test_intents_alone_keep_their_floor_with_no_gradient_step(shared_data, monkeypatch, tmp_path):
    from rasa_toplex.benchmarks import datasets
    from rasa_toplex.training.train import train

    monkeypatch.setenv("TOPLEX_DATA", str(shared_data))
    split = datasets.load("banking77-5", validation=True)
    assert not train(split.train, read_options("top"), tmp_path).trainer.learnt
    model, rows = load(tmp_path), split.test[::3]
    assert sum(model.parse(row.text).intent == row.intent for row in rows) >= 0.77 * len(rows)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("cancle my oder", ["cancel", "order"]),
        ("Thnaks", ["Thanks"]),
        ("my name is Tracy Cancle", ["Cancel"]),
        ("write to ordr@cancle.example about AB-123456", []),
        ("I am Oluwaseun Adeyemi", []),
        ("a kilo of noodles, a platter and a cooker, plaese", ["please"]),
        ("it is snowing, so resubscribe me and send a vegan larcel", ["parcel"]),
    ],
)
def test_spelling_is_repaired_for_the_encoder_and_values_stay_as_typed(shop, text, read):
    parse = shop.parse(text)
    assert [repair.word for repair in parse.repairs] == read
    assert all(e["value"] in text for e in parse.to_dict()["entities"])


def test_each_frame_gets_its_own_answer_in_the_shape_of_rasas_selector(shop):
    fields = shop.parse("how much is shipping and what's your return policy").to_dict()
    keys = [frame["response_key"] for frame in fields["frames"]]
    assert keys == ["faq/shipping_cost", "faq/return_policy"]
    assert fields["intent"]["name"] == "faq"
    response = fields["response_selector"]["default"]["response"]
    assert response["utter_action"] == "utter_faq/shipping_cost"
    assert fields["response_selector"]["all_retrieval_intents"] == ["faq"]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("good morning, can you track my parcel", "track_order"),
        ("ok thanks. I want a refund", "return_item"),
        ("hello, good morning", "greet"),
        ("do not notify me", "disable_notifications"),
        ("I don't want to talk to a human", "nlu_fallback"),
        ("I don't know where my order is", "track_order"),
        ("no turn on notifications", "enable_notifications"),
        ("I don't need help just cancel my order", "cancel_order"),
    ],
)
def test_the_request_is_the_intent_and_its_negation_is_heeded(shop, text, intent):
    assert understood(shop, text) == intent


def test_a_near_match_gives_its_value_and_says_so(shop):
    found = entities(shop, "I want 2 blue kettles", "value", "listed", "corrected")
    assert found[1] == ("product", "blue kettles", "SKU-1000", True, True)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("an@vn.vn", [("email", "an@vn.vn")]),
        ("unsubscribe paris.h@example.org", [("email", "paris.h@example.org")]),
        ("cancel AB-111111 AB-222222", [("order_id", "AB-111111"), ("order_id", "AB-222222")]),
        ("it's AB-222222 not AB-111111", [("order_id", "AB-222222")]),
        ("where is order no AB-111111", [("order_id", "AB-111111")]),
    ],
)
def test_patterns_bound_the_values(shop, text, found):
    assert entities(shop, text) == found


def test_a_hyphenated_name_stays_whole(shop):
    assert [text for _, text in entities(shop, "I live in Stoke-on-Trent")] == ["Stoke-on-Trent"]


@pytest.mark.parametrize("text", ["asdasd", "asdf qwer", "sdkjfhsdf"])
def test_mashed_keys_fall_back_though_the_assistant_takes_bare_names(shop, text):
    assert understood(shop, text) == "nlu_fallback"
    assert understood(shop, "Ewert") == "inform"


@pytest.mark.parametrize("text", ["Jordan 😊", '"Jordan"', "it's Jordan"])
def test_what_surrounds_an_answer_is_no_part_of_it(shop, text):
    assert entities(shop, text, expect=["name"]) == [("name", "Jordan")]


def test_an_open_form_leaves_another_requests_listed_values_alone(shop):
    text, own = "is padlocks in stock", {"product": ["padlocks"]}
    assert entities(shop, text, lexicon=own, expect=["name"]) == [("product", "padlocks")]


def test_a_number_that_fits_no_pattern_is_no_id(shop):
    assert "order_id" not in [entity for entity, _ in entities(shop, "order number 07700900123")]


def test_asked_for_a_name_it_takes_names(shop):
    names = (SHOP / "names.txt").read_text("utf-8").splitlines()
    taken = [
        entities(shop, name, expect=["name"]) == [("name", name)]
        and understood(shop, name, expect=["name"]) == "inform"
        for name in names
    ]
    assert sum(taken) >= 18


@pytest.mark.parametrize(
    "text",
    [
        "why do you need that",
        "talk to a human",
        "no",
        "Why?",
        "skip",
        "refund",
        "我想和人工客服说话请帮我转接一下",
    ],
)
def test_asked_for_a_name_it_takes_no_request_or_question(shop, text):
    assert entities(shop, text, expect=["name"]) == []


@pytest.mark.parametrize("role", [None, "to"])
def test_a_bare_answer_has_the_role_that_was_asked_for(shop, role):
    asked = [Expected("city", role, None)]
    assert entities(shop, "Florence", "role", expect=asked) == [("city", "Florence", role)]
