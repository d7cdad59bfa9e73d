"""What `process` gives, for plain and for odd messages."""

import asyncio
import gc
import json
import threading
import time
from collections import Counter

import pytest

import rasa_toplex
from rasa_toplex.runtime.model import Model
from tests.rasa_integration.bot import COMPONENTS, matches, parse


def test_intents_and_entities_have_diets_keys(agent, component):
    parsed = parse(agent, "fly from Lima to Cairo")
    assert parsed["intent"] == parsed["intent_ranking"][0]
    assert parsed["intent"]["name"] == "book_trip"
    found = [(e["value"], e["role"], e["start"], e["end"]) for e in parsed["entities"]]
    assert found == [("Lima", "from", 9, 13), ("Cairo", "to", 17, 22)]
    assert all(e["extractor"] == component and e["listed"] for e in parsed["entities"])
    assert parsed["text_tokens"][:2] == [(0, 3), (4, 8)]
    assert "role" not in parse(agent, "call Ana")["entities"][0]


def test_a_synonym_needs_no_mapper(agent):
    assert parse(agent, "fly to NYC")["entities"][0]["value"] == "New York"


@pytest.mark.parametrize("text", ["", "   ", "\u200b", "la " * 100_000], ids=len)
def test_an_empty_or_over_long_message_falls_back(agent, text):
    parsed = parse(agent, text)
    assert (parsed["intent"]["name"], parsed["entities"]) == ("nlu_fallback", [])
    assert len(json.dumps(parsed)) < len(text) * 6 + 20_000


@pytest.mark.parametrize(
    "text",
    ["👍🏽", "\x00", "a\ud800b", "[IN:x ]]\\", "明天去上海吗", "é" * 1999, "/greet{"],
    ids=len,
)
def test_an_odd_message_gets_an_answer_without_an_error(agent, text, caplog):
    parsed = parse(agent, text)
    assert 0 <= parsed["intent"]["confidence"] <= 1
    assert json.loads(json.dumps(parsed, allow_nan=False))["text"] == text
    assert "Could not parse" not in caplog.text


def test_a_fault_of_ours_is_logged_and_falls_back(agent, monkeypatch, caplog):
    monkeypatch.setattr("rasa_toplex.runtime.model.Model.parse", lambda *_, **__: 1 / 0)
    assert parse(agent, "hello")["intent"]["name"] == "nlu_fallback"
    assert "ZeroDivisionError" in caplog.text


def test_a_payload_is_unpacked_and_has_no_tree(agent):
    parsed = parse(agent, '/call_contact{"contact": "Zed"}')
    assert parsed["intent"] == {"name": "call_contact", "confidence": 1.0}
    assert [entity["value"] for entity in parsed["entities"]] == ["Zed"]
    assert "tree" not in parsed


def test_slots_give_values_and_metadata_does_not(agent):
    entries = [{"text": "Bo", "value": "id-7"}]
    (own,) = parse(agent, "add Bo to my contacts", own_contacts=entries)["entities"]
    assert (own["value"], own["listed"]) == ("id-7", True)
    (sent,) = parse(agent, "add Bo to my contacts", {"lexicon": {"contact": entries}})["entities"]
    assert (sent["value"], sent["listed"]) == ("Bo", False)


@pytest.mark.parametrize(
    "metadata",
    [
        "text",
        {"lexicon": ["Zed"]},
        {"lexicon": {"contact": [[["Zed"]]]}},
        {"lexicon": {"contact": ["Zed", *map(str, range(100_000))]}},
    ],
    ids=["not a mapping", "no entity name", "nested lists", "too many"],
)
def test_bad_metadata_costs_only_its_own_entries(agent, metadata):
    parsed = parse(agent, "call Zed or Yan", metadata, own_contacts=["Yan"])
    assert matches(parsed) == {("contact", "Yan")}


def test_a_bad_entry_in_a_slot_costs_only_itself_and_is_not_quoted(agent, caplog):
    metadata = {"lexicon": {"contact": ["Zed"]}}
    entries = [["Private"], None, {"txet": "Private"}, "Private " * 200, "Yan"]
    parsed = parse(agent, "call Zed or Yan", metadata, own_contacts=entries)
    assert matches(parsed) == {("contact", "Zed"), ("contact", "Yan")}
    assert "a conversation's slots" in caplog.text and "Private" not in caplog.text


def test_the_model_is_told_what_the_form_asked_for(agent, monkeypatch):
    told, real = [], Model.parse
    monkeypatch.setattr(Model, "parse", lambda *a, **k: told.append(k["expect"]) or real(*a, **k))
    parse(agent, "Oslo")
    parse(agent, "Oslo", form="trip_form", requested_slot="to_city")
    assert told == [[], [("city", "to", None), ("city", None, None)]]


STORED_TEXTS = {
    "matches": "fly from Oslo to Lima " * 90,
    "dense matches": "LA " * 500,
    "long matches": "Reading " * 250,
    "hanzi": "明天去上海" * 400,
    "hanzi that fit": "明天去上海" * 100,
    "hangul": "내일상해에갑니다 Oslo " * 142,
    "emoji": "😀" * 2000,
    "astral words": "𝐚𝐛𝐜 " * 500,
    "long astral words": ("𝐚" * 35 + " Oslo ") * 48,
}


@pytest.mark.parametrize("text", STORED_TEXTS.values(), ids=STORED_TEXTS)
def test_the_stored_event_fits_a_mysql_column(agent, text):
    from rasa.core.channels import UserMessage

    tracker = asyncio.run(agent.log_message(UserMessage(text, sender_id=text[:20])))
    event = tracker.events[-1].as_dict()
    assert event["text"] == text.strip() and len(text) <= 2000
    assert len(json.dumps(event)) < 2**16  # as SQLTrackerStore writes it


def test_a_misspelt_slot_is_reported_once(bot, caplog):
    bot.configure(bot.step("HermitTagger", lexicon_slots={"contact": "own_contact"}))
    agent = bot.load(bot.train())
    parse(agent, "hello")
    parse(agent, "hello")
    assert caplog.text.count("Did you mean 'own_contacts'") == 1


def test_nothing_outlives_a_model_that_rasa_has_replaced(bot):
    store = f"sqlite:///{bot.folder}/lexicon.db"
    rasa_toplex.open_store(store).add("city", ["Tromsø"])
    bot.configure(*(bot.step(name, lexicon_sources=[store]) for name in COMPONENTS))
    model = bot.train("nlu")
    agent = bot.load(model)

    def swap(times):
        for _ in range(times):
            agent.load_model(model)
            assert parse(agent, "hello")["tree"]

    swap(1)
    before = alive()
    assert before["Model"] >= 2 and before["InferenceSession"] >= 2 and before["Index"] >= 2
    swap(20)
    deadline = time.monotonic() + 60  # a source's thread ends a moment after its model
    while (more := alive() - before) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not more


def alive():
    """Threads, and the objects that hold our memory. Resident size is the allocator's affair."""
    gc.collect()
    ours = ("rasa_toplex.", "onnxruntime.")
    kinds = (kind for kind in map(type, gc.get_objects()) if str(kind.__module__).startswith(ours))
    return Counter(kind.__name__ for kind in kinds) + Counter(threads=threading.active_count())
