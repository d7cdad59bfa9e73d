"""Queues, health, metrics, logs, starting and stopping."""

import json
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.lexicon.stores.registry import open_store
from tests.server import serving
from tests.server.serving import PATIENCE, TOKEN, held, read_reply, wait_until


@pytest.mark.parametrize("text", ["hey " * 200, "!?" * 245, "!?" * 30], ids=len)
def test_long_messages_hold_up_no_short_one(start, text):
    client = start()
    with held(client.model, "parse", lambda text, _: text != "hello") as (threads, _):
        long = [threads.submit(client.parse, text) for _ in range(6)]
        wait_until(lambda: client.samples("toplex_pending")["long",] == 6)

        assert client.parse("hello")["intent"]["name"] == "greet"
        assert not any(each.done() for each in long)


def test_a_request_whose_client_has_gone_is_not_parsed(start):
    client = start()
    with held(client.model, "parse") as (threads, calls):
        first = threads.submit(client.parse, "hey " * 200)
        wait_until(lambda: calls)
        for _ in range(5):
            with closing(client.connect()) as connection:
                connection.request("POST", "/model/parse", json.dumps({"text": "bye " * 200}))
        wait_until(lambda: client.samples("toplex_pending")["long",] == 6)

    assert first.result()["tree"]
    wait_until(lambda: client.samples("toplex_pending")["long",] == 0)
    assert client.samples("toplex_requests_total")["/model/parse", "499"] == 5
    assert len(calls) == 1


def test_a_slow_write_holds_up_nothing_and_is_not_acknowledged_early(start):
    client = start()
    with held(client.model.lexicon, "refresh_store") as (threads, calls):
        write = threads.submit(client.lexicon, "PUT", "city", ["Velmora"])
        wait_until(lambda: calls)

        assert client.parse("hello")["intent"]["name"] == "greet"
        assert client.lexicon("GET", "city").data["entries"] == ["Velmora"]
        assert not write.done()
    assert write.result().status == 200


def test_a_full_queue_gets_503_until_it_has_room(start, monkeypatch):
    monkeypatch.setattr("rasa_toplex.server.lanes.MAX_PENDING_PARSES", 2)
    client = start()
    with held(client.model, "parse") as (threads, _):
        waiting = [threads.submit(client.parse, "hello") for _ in range(2)]
        wait_until(lambda: client.samples("toplex_pending")["short",] == 2)

        refused = client.send("POST", "/model/parse", {"text": "hello"})
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        assert client.send("GET", "/health").status == 200
    assert [each.result() for each in waiting] == [client.parse("hello")] * 2


def test_health_readiness_and_status(start):
    client = start()
    status = client.send("GET", "/status").data
    assert (status["component"], status["lexicon_routes"]) == ("HermitTagger", True)
    assert "city" in status["entities"] and "greet" in status["intents"]
    assert [client.send("GET", path).status for path in ("/health", "/ready")] == [200, 200]

    client.service.stopping = True

    assert [client.send("GET", path).status for path in ("/health", "/ready")] == [200, 503]


def test_metrics_count_requests_and_take_no_label_from_them(start):
    client = start()
    for text in ("hello", "hello", "/private"):
        client.parse(text)
    client.send("POST", "/model/parse", body=b"private")
    client.send("GET", "/private")
    client.lexicon("GET", "private")

    counted = client.samples("toplex_requests_total")
    assert {labels: n for labels, n in counted.items() if labels[0] != "/ready"} == {
        ("/model/parse", "200"): 3,
        ("/model/parse", "400"): 1,
        ("other", "404"): 1,
        ("/lexicons/{entity}", "404"): 1,
    }
    assert client.samples("toplex_intents_total") == {("greet",): 2, ("payload",): 1}
    assert client.samples("toplex_request_seconds_count")["/model/parse",] == 4
    assert "private" not in client.send("GET", "/metrics").data


def test_metrics_show_each_lexicon_source(start):
    client = start(lexicon_sources=["sqlite:///ours.db", "sqlite:///absent.db"])

    assert client.lexicon("PUT", "city", ["Velmora", "Quito"]).status == 200

    assert list(client.samples("toplex_lexicon_live").values()) == [1, 0]
    assert client.samples("toplex_lexicon_entries")["sqlite:///ours.db",] == 2


def test_a_wiped_store_is_counted(start, tmp_path):
    client = start(lexicon_sources=["sqlite:///ours.db"])
    client.lexicon("PUT", "city", ["Velmora"])
    assert client.samples("toplex_lexicon_resets_total") == {("sqlite:///ours.db",): 0}

    open_store("sqlite:///other.db").add("city", ["Quito"])
    with closing(sqlite3.connect("other.db")) as other, closing(sqlite3.connect("ours.db")) as ours:
        other.backup(ours)

    wait_until(lambda: client.samples("toplex_lexicon_resets_total")["sqlite:///ours.db",] == 1)


def test_a_fault_is_logged_without_the_message(start, caplog):
    client = start()
    client.model.parse = lambda text, *_, **__: {}[text]

    reply = client.send("POST", "/model/parse", {"text": "private"})

    assert reply.status == 500
    assert "KeyError" in caplog.text and "answers.py" in caplog.text
    assert "private" not in caplog.text


def test_the_log_holds_no_text_and_no_token(hermit_folder, tmp_path):
    with serving.command(hermit_folder, tmp_path, TOPLEX_TOKEN=TOKEN) as client:
        client.parse("private", token=TOKEN, metadata={"lexicon": {"private": ["private"]}})
        client.send("POST", f"/model/parse?token={TOKEN}", body=b"private")
        client.lexicon("PATCH", "city", {"add": ["private"]})
        client.lexicon("PATCH", "city", {"add": [["private"]]})
        client.lexicon("GET", "private", token="private")
        with socket.create_connection(("127.0.0.1", client.port)) as raw:
            raw.sendall(f"GET / HTTP/1.1\r\nAuthorization Bearer {TOKEN}\r\n\r\n".encode())
            assert b" 400 " in raw.recv(4096)

    assert "private" not in client.log()
    assert TOKEN not in client.log()


def test_a_slow_source_delays_readiness_and_no_parse(start):
    with held(LiveLexicon, "refresh"):
        client = start(wait=False)
        assert client.send("GET", "/ready").status == 503
        assert client.parse("hello")["intent"]["name"] == "greet"
    client.once_ready()


def test_sigterm_lets_a_request_that_has_begun_finish(hermit_folder, tmp_path):
    body = json.dumps({"add": ["Velmora"]}).encode()
    headers = {"Content-Length": str(len(body)), "Authorization": f"Bearer {TOKEN}"}
    with (
        serving.command(hermit_folder, tmp_path, TOPLEX_TOKEN=TOKEN) as client,
        closing(client.connect()) as begun,
        closing(client.connect()) as idle,
    ):
        begun.request("PATCH", "/lexicons/city", body[:5], headers)
        idle.request("GET", "/health")
        read_reply(idle)

        client.process.terminate()
        wait_until(lambda: "Stopping" in client.log())
        with pytest.raises(ConnectionRefusedError):
            client.send("GET", "/health")
        begun.send(body[5:])

        assert read_reply(begun).status == 200
        assert client.process.wait(PATIENCE) == 0
    assert "Traceback" not in client.log()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([], "Choose another --host or --port"), (["--threshold", "50"], "from 0 to 1")],
)
def test_a_server_that_cannot_start_says_why(server, hermit_folder, tmp_path, arguments, words):
    command = [
        *serving.TOPLEX,
        "serve",
        hermit_folder,
        "--port",
        str(server.port),
        "--workers=1",
        *arguments,
    ]

    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)

    assert ended.returncode == 1
    assert words in ended.stderr and "Traceback" not in ended.stderr
