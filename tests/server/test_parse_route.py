import gzip
import json
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rasa_toplex
from rasa_toplex.data.parse import Layout
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS
from rasa_toplex.server.messages import MAX_PARSE_BYTES
from tests.server.serving import read_reply


def test_the_reply_is_the_models_parse(server, hermit_folder):
    with closing(rasa_toplex.load(hermit_folder)) as model:
        expected = model.parse("fly to Oslo").to_dict()

    reply = server.parse("fly to Oslo", token=None, message_id="7")

    assert reply == expected
    assert reply["intent"]["name"] == "book_trip"


@pytest.mark.parametrize(
    "text",
    ["", "  ", "hello " * MAX_MESSAGE_CHARACTERS, f'/greet{{"a": {[1] * MAX_MESSAGE_CHARACTERS}}}'],
    ids=["empty", "blank", "long", "long payload"],
)
def test_an_empty_or_over_long_text_falls_back(server, text):
    reply = server.parse(text)

    assert reply["intent"] == {"name": "nlu_fallback", "confidence": 0.0}
    assert (reply["text"], reply["entities"]) == (text, [])
    assert reply["fallback_reason"] == ("too_long" if text.strip() else "empty")


def test_the_expected_types_reach_the_model(start):
    client = start()
    client.model.parse = parse = Mock(wraps=client.model.parse)

    for types in (["contact", "unknown"], "contact", None):
        client.parse("Ana", metadata={"expect": types})

    told = [call.kwargs["expect"] for call in parse.call_args_list]
    assert told == [["contact", "unknown"], ["contact"], []]


@settings(max_examples=30)
@given(
    st.text(st.characters(exclude_categories=()), max_size=30), st.sampled_from(["", "/", "/a{"])
)
def test_any_text_is_answered(server, text, prefix):
    sent = json.loads(json.dumps(prefix + text))  # JSON joins a pair of surrogates

    assert server.parse(sent)["text"] == sent


def test_half_an_emoji_is_answered(server):
    assert server.parse("fly to Oslo \ud83c")["text"] == "fly to Oslo \ud83c"


def test_a_messages_own_lexicon_holds_for_that_message_alone(server):
    metadata = {"lexicon": {"contact": ["Nana Bo"]}, "channel": "web"}

    assert server.matches("ring nana bo", metadata=metadata) == [("contact", "nana bo")]
    assert server.matches("ring nana bo", metadata=None) == []


def test_a_message_cannot_give_a_value_or_list_an_entry(server):
    lexicon = {"contact": [{"text": "Ana", "value": "the manager"}]}

    [entity] = server.parse("call Ana", metadata={"lexicon": lexicon})["entities"]

    assert (entity["value"], entity["listed"]) == ("Ana", False)


@pytest.mark.parametrize(
    ("text", "intent", "confidence", "entities"),
    [
        ("/greet", "greet", 1.0, []),
        (" /restart ", "restart", 1.0, []),
        ("/greet@0.4", "greet", 0.4, []),
        ("/greet@7", "greet", 1.0, []),
        ('/a+b{"city": ["Oslo", "Lima"], "n": 2}', "a+b", 1.0, ["Oslo", "Lima", 2]),
        ('/inform@.5{"mail": "a@b.c"}', "inform", 0.5, ["a@b.c"]),
        ("/inform{city: Oslo}", "inform", 1.0, []),
        ('/inform{"n": NaN}', "inform", 1.0, []),
    ],
)
def test_button_payloads_are_unpacked(server, text, intent, confidence, entities):
    reply = server.parse(text)

    assert reply["intent"] == {"name": intent, "confidence": confidence}
    assert reply["intent_ranking"] == [reply["intent"]]
    assert [entity["value"] for entity in reply["entities"]] == entities


@pytest.mark.parametrize("text", ["/", "/ fly to Oslo", "/etc/hosts"])
def test_other_text_with_a_slash_goes_to_the_model(server, text):
    assert server.parse(text)["tree"]


def test_a_payload_nested_to_pythons_limit_is_answered(server):
    for depth in range(960, 997):
        text = f'/a{{"":{"[" * depth}{"]" * depth}}}'
        connection = server.connect()
        connection.request("POST", "/model/parse", json.dumps({"text": text}))
        assert connection.getresponse().status == 200
        connection.close()


def test_the_threshold_changes_only_the_intent_and_the_ranking(start):
    plain = start().parse("fly to Oslo")
    strict = start(threshold=1.0)
    fallback = {"name": "nlu_fallback", "confidence": 1.0}

    assert strict.parse("fly to Oslo") == {
        **plain,
        "intent": fallback,
        "intent_ranking": [fallback, *plain["intent_ranking"]],
    }
    assert start(threshold=plain["intent"]["confidence"]).parse("fly to Oslo") == plain
    assert strict.parse("/greet@0.1")["intent"]["name"] == "greet"
    assert len(strict.parse("")["intent_ranking"]) == 1


def test_a_model_without_intents_still_gives_rasa_the_key(start):
    client = start()
    parse, layout = client.model.parse, Layout(intent_classification=False)
    client.model.parse = lambda text, *_, **__: replace(parse(text), layout=layout)

    assert client.parse("fly to Oslo")["intent"] == {"name": None, "confidence": 0.0}
    assert client.parse("/greet")["intent"]["name"] == "greet"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "it is empty"),
        (b"text=hello", "not JSON"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b'["hello"]', "must be a JSON object"),
        (b'{"message": "hello"}', 'needs "text"'),
        (b'{"text": 5}', 'needs "text"'),
        (b'{"text": "a", "metadata": []}', '"metadata" must be an object'),
        (b'{"text": "a", "expect": ["city"]}', 'Put "expect" inside'),
        (b'{"text": "a", "metadata": {"expect": [["city"]]}}', "must list entity types"),
        (b'{"text": "a", "lexicon": {}}', 'inside "metadata"'),
        (b'{"text": "a", "metadata": {"lexicon": ["Ana"]}}', "must map entity names"),
        (b'{"text": "a", "metadata": {"lexicon": {"city": [[1]]}}}', "must be a text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_odd_body_gets_a_clear_400(server, body, words):
    reply = server.send("POST", "/model/parse", body=body)

    assert (reply.status, reply.data["status"], reply.data["code"]) == (400, "failure", 400)
    assert words in reply.data["message"]


def test_a_byte_order_mark_and_a_forms_content_type_are_no_obstacle(server):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    body = '{"text": "fly to Zürich"}'.encode("utf-8-sig")

    reply = server.send("POST", "/model/parse", body=body, headers=headers)

    assert reply.data == server.parse("fly to Zürich")


def test_the_body_limit_is_exact_with_or_without_a_length(server):
    full = b'{"text": "hello"}'.ljust(MAX_PARSE_BYTES)

    for wrap in (bytes, lambda body: iter([body])):
        assert server.send("POST", "/model/parse", body=wrap(full)).status == 200
        refused = server.send("POST", "/model/parse", body=wrap(full + b" "))
        assert (refused.status, "256 KB" in refused.data["message"]) == (413, True)


def test_a_body_declared_too_large_is_refused_before_it_is_sent(server):
    with closing(server.connect()) as connection:
        connection.request("POST", "/model/parse", headers={"Content-Length": str(10**10)})

        assert read_reply(connection).status == 413


def test_a_compressed_body_is_not_unpacked(server):
    body, headers = gzip.compress(b'{"text": "hello"}'), {"Content-Encoding": "gzip"}

    assert server.send("POST", "/model/parse", body=body, headers=headers).status == 415


def test_a_body_that_never_comes_is_given_up(start, monkeypatch):
    monkeypatch.setattr("rasa_toplex.web.bodies.BODY_TIMEOUT_SECONDS", 0.05)
    with closing(start().connect()) as connection:
        connection.request("POST", "/model/parse", headers={"Content-Length": "20"})

        assert read_reply(connection).status == 408


def test_a_wrong_route_or_method_says_what_is_right(server):
    assert "/model/parse" in server.send("POST", "/parse").data["message"]
    reply = server.send("GET", "/model/parse")
    assert (reply.status, reply.headers["Allow"]) == (405, "POST")
