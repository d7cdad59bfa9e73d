"""In DIET's place among Rasa's other components."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest

import rasa_toplex
from tests.rasa_integration.bot import COMPONENTS, MEMORISING_EPOCHS, Bot, parse

AMOUNT = "amount-of-money"


class StandInDuckling(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        found = [
            {
                "dim": AMOUNT,
                "body": amount.group(),
                "start": amount.start(),
                "end": amount.end(),
                "value": {"type": "value", "value": int(amount[1]), "unit": "$"},
            }
            for amount in re.finditer(r"\$(\d+)", form["text"][0])
        ]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(found).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def duckling():
    with HTTPServer(("127.0.0.1", 0), StandInDuckling) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def crowded_bot(tmp_path_factory, tiny_encoder):
    """One folder for both components, so that Rasa's cache trains ResponseSelector once."""
    bot = Bot(tmp_path_factory.mktemp("crowded"), tiny_encoder)
    pay = ["pay $20", "pay $350 now", "pay $7", f"pay [the balance]({AMOUNT})"]
    bot.add_data(
        {"intent": "pay", "examples": [{"text": text} for text in pay]},
        {"synonym": "boulder", "examples": "- stone\n"},
        {"regex": "contact", "examples": "- Ana\n"},
        {"regex": "city", "examples": "- Oslo\n"},
    )
    bot.write("genre.csv", "text,value\nrock,stone\n")
    return bot


@pytest.fixture(scope="module", params=COMPONENTS)
def crowded(request, crowded_bot, duckling):
    selector = {"name": "ResponseSelector", "epochs": 20, "learning_rate": 0.01, "random_seed": 1}
    before, after = ([selector], []) if request.param == "TopParser" else ([], [selector])
    crowded_bot.configure(
        {"name": "WhitespaceTokenizer"},
        {"name": "CountVectorsFeaturizer"},
        *before,
        {"name": "RegexEntityExtractor"},
        {"name": "DucklingEntityExtractor", "url": duckling, "dimensions": [AMOUNT]},
        crowded_bot.step(request.param, epochs=MEMORISING_EPOCHS, lexicon_sources=["genre.csv"]),
        {"name": "EntitySynonymMapper"},
        *after,
    )
    return request.param, crowded_bot.load(crowded_bot.train("nlu"))


def found(agent, text):
    return [(e["extractor"], e["value"], e.get("role")) for e in parse(agent, text)["entities"]]


def test_a_response_selector_wins_before_us_and_after_us(crowded, crowded_bot):
    _, agent = crowded
    parsed = parse(agent, "when do you open")
    assert parsed["intent"]["name"] == "faq"
    assert parsed["response_selector"].keys() == {"all_retrieval_intents", "default"}
    response = parsed["response_selector"]["default"]["response"]
    assert response["intent_response_key"] == "faq/hours"
    alone = rasa_toplex.load(crowded_bot.folder / "models", lexicon_sources=[])
    ours = alone.parse("when do you open").to_dict()["response_selector"]["default"]["response"]
    assert ours.keys() == response.keys() and ours["responses"] == response["responses"]
    assert ours["confidence"] != response["confidence"]


def test_an_earlier_extractors_entity_is_not_repeated_but_stays_in_the_tree(crowded):
    _, agent = crowded
    assert found(agent, "call Ana") == [("RegexEntityExtractor", "Ana", None)]
    assert parse(agent, "call Ana")["top"] == "[IN:call_contact call [SL:contact Ana ] ]"


def test_an_entity_that_adds_a_role_is_no_repeat(crowded):
    name, agent = crowded
    assert found(agent, "fly to Oslo") == [
        ("RegexEntityExtractor", "Oslo", None),
        (name, "Oslo", "to"),
    ]


def test_amounts_stay_ducklings_where_the_examples_leave_them_unannotated(crowded):
    name, agent = crowded
    assert found(agent, "pay $350 now") == [("DucklingEntityExtractor", 350, None)]
    assert found(agent, "pay the balance") == [(name, "the balance", None)]


def test_a_tokenizers_tokens_are_kept(crowded):
    _, agent = crowded
    assert parse(agent, "at 5pm")["text_tokens"] == [(0, 2), (3, 6)]  # ours would cut 5|pm


def test_the_synonym_mapper_rewrites_entities_and_never_the_tree(crowded):
    _, agent = crowded
    parsed = parse(agent, "play rock")
    assert parsed["entities"][0]["value"] == "boulder"
    assert parsed["tree"][0]["children"][0]["value"] == "stone"


def test_fallback_classifier_changes_the_intent_and_keeps_the_tree(bot, component):
    bot.configure(bot.step(component), {"name": "FallbackClassifier", "threshold": 1})
    parsed = parse(bot.load(bot.train("nlu")), "asdf qwer")
    assert parsed["intent"]["name"] == "nlu_fallback"
    assert parsed["intent_ranking"][1]["name"] == parsed["tree"][0]["label"]


def test_one_component_can_give_the_intent_and_the_other_the_entities(bot):
    bot.configure(
        bot.step("HermitTagger", entity_recognition=False, ranking_length=2),
        bot.step("TopParser", intent_classification=False, epochs=30),
    )
    parsed = parse(bot.load(bot.train("nlu")), "fly to Oslo")
    assert len(parsed["intent_ranking"]) == 2
    assert [(e["extractor"], e["value"]) for e in parsed["entities"]] == [("TopParser", "Oslo")]
