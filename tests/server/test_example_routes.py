import pytest

from tests.server.serving import TOKEN

TEXT = "zip zap the quokka"


def intents(client, text=TEXT):
    return {worker.served.model.parse(text).intent for worker in client.workers}


@pytest.mark.parametrize("method", ["GET", "PUT", "PATCH"])
def test_the_routes_need_the_token(server, start, method):
    assert server.examples(method, "greet", []).status == 403
    assert start().examples(method, "greet", [], token=TOKEN[:-1]).status == 401


def test_a_write_is_in_force_on_every_worker_when_it_is_acknowledged(start):
    client = start(workers=2)

    assert client.examples("PATCH", "feed_pet", {"add": [TEXT, "feed it"]}).status == 200
    assert intents(client) == {"feed_pet"}
    assert "feed_pet" in client.status()["intents"]
    saved = client.examples("GET", "feed_pet").data
    assert saved == {"intent": "feed_pet", "examples": ["feed it", TEXT]}

    assert client.examples("PUT", "feed_pet", []).status == 200
    assert "feed_pet" not in intents(client)
    assert client.examples("PUT", "feed_pet", saved).status == 200
    assert client.examples("PATCH", "feed_pet", {"remove": [TEXT, "none"]}).data["removed"] == 1
    assert client.examples("GET", "feed_pet?search=FEED").data["found"] == ["feed it"]


@pytest.mark.parametrize("written", ["faq/hours", "faq%2Fhours"])
def test_an_faq_is_answered_and_outlasts_a_restart(start, written):
    first = start()
    assert first.examples("PUT", written, [TEXT]).data["intent"] == "faq/hours"
    first.stop()

    reply = start().parse(TEXT)

    assert reply["intent"]["name"] == "faq"
    assert reply["response_selector"]["default"]["response"]["utter_action"] == "utter_faq/hours"


def test_a_malformed_write_changes_nothing(start):
    client = start()
    client.examples("PUT", "greet", ["yo"])
    writes = [("PUT", {"add": ["hi"]}), ("PUT", [["hi"]]), ("PATCH", {"add": "hi"})]

    assert [client.examples(method, "greet", data).status for method, data in writes] == [400] * 3
    assert client.examples("GET", "greet").data["examples"] == ["yo"]


def test_open_routes_name_the_sources_and_no_example(start):
    client = start(example_sources=["sqlite:///ours.db"])
    client.examples("PUT", "greet", [TEXT])

    status = client.status()
    assert status["example_sources"] == [{"name": "sqlite:///ours.db", "live": True, "count": 1}]
    assert client.samples("toplex_examples") == {("sqlite:///ours.db",): 1}
    assert client.samples("toplex_example_live") == {("sqlite:///ours.db",): 1}
    shown = [status, client.send("GET", "/metrics").data, client.parse("zip zap the")]
    assert "quokka" not in str(shown)


@pytest.mark.parametrize("method", ["GET", "PUT", "PATCH"])
def test_a_model_with_no_index_asks_for_one_training(start, tmp_path, method):
    client = start()
    client.model.learns_live = False

    reply = client.examples(method, "greet", ["yo"])

    assert (reply.status, "Train it once" in reply.data["message"]) == (409, True)
    assert list(tmp_path.iterdir()) == []
