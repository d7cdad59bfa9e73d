"""Queues, health, metrics, logs, starting and stopping."""

import json
import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.server.lanes import usable_cores
from tests.server import serving
from tests.server.serving import PATIENCE, TOKEN, read_reply, wait_until


@contextmanager
def held(owner, name, when=lambda *arguments: True):
    """Calls to a method wait until the block ends. Gives threads to call from, and the calls."""
    gate, calls, method = threading.Event(), [], getattr(owner, name)

    def wait_first(*arguments, **keywords):
        if when(*arguments):
            calls.append(arguments)
            gate.wait()
        return method(*arguments, **keywords)

    setattr(owner, name, wait_first)
    with ThreadPoolExecutor(usable_cores() + 4) as threads:
        try:
            yield threads, calls
        finally:
            gate.set()


def samples(client, name):
    families = text_string_to_metric_families(client.send("GET", "/metrics").data)
    found = (sample for family in families for sample in family.samples if sample.name == name)
    return {tuple(sample.labels.values()): sample.value for sample in found}


def test_a_slow_parse_holds_up_no_other(start):
    client = start()
    with held(client.model, "parse", lambda text, _: text == "slow") as (threads, calls):
        slow = threads.submit(client.parse, "slow")
        wait_until(lambda: calls)

        assert client.parse("hello")["intent"]["name"] == "greet"
        assert not slow.done()


def test_long_messages_on_every_thread_hold_up_no_short_one(start):
    client = start()
    with held(client.model, "parse", lambda text, _: text != "hello") as (threads, calls):
        long = [threads.submit(client.parse, "hey " * 200) for _ in range(usable_cores() + 3)]
        wait_until(lambda: len(calls) > usable_cores())

        assert client.parse("hello")["intent"]["name"] == "greet"
        assert not any(each.done() for each in long)


def test_a_slow_write_holds_up_nothing_and_is_not_acknowledged_early(start):
    client = start()
    with held(client.model.lexicon, "refresh") as (threads, calls):
        write = threads.submit(client.lexicon, "PUT", "city", ["Velmora"])
        wait_until(lambda: calls)

        assert client.parse("hello")["intent"]["name"] == "greet"
        assert client.lexicon("GET", "city").data["entries"] == ["Velmora"]
        assert not write.done()
    assert write.result().status == 200


def test_a_full_queue_gets_503_until_it_has_room(start, monkeypatch):
    monkeypatch.setattr("rasa_toplex.server.app.MAX_PENDING_PARSES", 2)
    client = start()
    with held(client.model, "parse") as (threads, calls):
        waiting = [threads.submit(client.parse, "hello") for _ in range(2)]
        wait_until(lambda: len(calls) == 2)

        refused = client.send("POST", "/model/parse", {"text": "hello"})
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        assert client.send("GET", "/health").status == 200
        assert samples(client, "toplex_pending")["short",] == 2
    assert [each.result() for each in waiting] == [client.parse("hello")] * 2


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_only_the_cores_given_are_counted():
    given = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(given)})
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, given)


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

    counted = samples(client, "toplex_requests_total")
    assert {labels: n for labels, n in counted.items() if labels[0] != "/ready"} == {
        ("/model/parse", "200"): 3,
        ("/model/parse", "400"): 1,
        ("other", "404"): 1,
        ("/lexicons/{entity}", "404"): 1,
    }
    assert samples(client, "toplex_intents_total") == {("greet",): 2, ("payload",): 1}
    assert samples(client, "toplex_request_seconds_count")["/model/parse",] == 4
    assert "private" not in client.send("GET", "/metrics").data


def test_metrics_show_each_lexicon_source(start):
    client = start(lexicon_sources=["sqlite:///ours.db", "sqlite:///absent.db"])

    assert client.lexicon("PUT", "city", ["Velmora", "Quito"]).status == 200

    assert list(samples(client, "toplex_lexicon_live").values()) == [1, 0]
    assert samples(client, "toplex_lexicon_entries")["sqlite:///ours.db",] == 2


def test_a_fault_is_logged_without_the_message(start, caplog):
    client = start()
    client.model.parse = lambda text, lexicon: {}[text]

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
    command = [*serving.TOPLEX, "serve", hermit_folder, "--port", str(server.port), *arguments]

    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)

    assert ended.returncode == 1
    assert words in ended.stderr and "Traceback" not in ended.stderr
