"""The review's server, through the routes that its page calls."""

import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import rasa_toplex
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.reading import read_corpus
from tests.review.conftest import ReviewClient
from tests.server.serving import PATIENCE, TOPLEX, wait_until

TEXTS = ["hello friend", "fly to Lima today", "play some blues", "zzz refund zzz", "zzz refund qq"]


def labels(out):
    return {each.text: each.full_intent for each in read_corpus([out]).examples}


def shown(state):
    return [each["text"] for each in (*state["subject"]["messages"], *state["next"])]


def best_for(client, text):
    state = wait_until(lambda: not (state := client.state(text=text))["updating"] and state)
    return state["subject"]["suggestions"][0]["name"]


def test_examples_are_left_out_and_each_message_is_read_once(start, out, tmp_path, monkeypatch):
    from rasa_toplex.runtime.session import OnnxSession

    live = tmp_path / "live.yml"
    live.write_text("nlu:\n- intent: greet\n  examples: |\n    - howdy\n")
    monkeypatch.setattr("rasa_toplex.review.screen._PARSED_AHEAD", 0)
    passes, run = [], OnnxSession.run
    monkeypatch.setattr(OnnxSession, "run", lambda *given: passes.append(1) or run(*given))

    texts = [f"message {number}" for number in range(40)]

    client = start(
        [*texts * 3, "Hello", "howdy", "added later"],
        data=[Example.flat("added later", "greet")],
        example_sources=[str(live)],
    )

    assert len(texts) < len(passes) < len(texts) + 10  # and a few for the untrained examples
    assert sorted(message.text for message in client.session.pile) == sorted(texts)
    assert client.state()["subject"]["messages"][0]["times"] == 3


def test_a_label_teaches_the_suggestions_and_undo_takes_that_back(start):
    client = start(TEXTS)

    step = client.label("faq/refund", "zzz refund zzz").data["step"]
    assert best_for(client, "zzz refund qq") == "faq/refund"
    client.post("undo", step=step)

    assert best_for(client, "zzz refund qq") != "faq/refund"


def test_an_intent_from_an_earlier_review_is_suggested(start, out):
    out.write_text("nlu:\n- intent: refund\n  examples: |\n    - zzz refund zz\n")

    assert best_for(start(TEXTS), "zzz refund zzz") == "refund"


def test_a_running_model_follows_each_label_and_each_undo(start, out, hermit_folder):
    client = start(TEXTS)
    step = client.label("refund", "zzz refund zzz").data["step"]

    with closing(rasa_toplex.load(hermit_folder, example_sources=[str(out)])) as running:
        wait_until(lambda: running.parse("zzz refund zzz").intent == "refund")
        client.post("undo", step=step)
        wait_until(lambda: running.parse("zzz refund zzz").intent != "refund")


def test_a_pile_with_nothing_new_opens_empty(start):
    state = start(["hello", "Hey."]).state()

    assert (shown(state), state["groups"], state["counts"]["left"]) == ([], [], 0)


def test_labels_skips_and_undo_outlast_a_restart(start, out, tmp_path):
    client = start(TEXTS)
    client.label("greet", "hello friend")
    entity = {"entity": "day", "start": 12, "end": 17, "role": "out", "group": None}
    client.post("label", intent="book_trip", messages=[{"text": TEXTS[1], "entities": [entity]}])
    client.post("skip", texts=["play some blues"])
    client.stop()

    client = start(TEXTS)
    state = client.state()
    assert state["counts"] == {"labelled": 2, "skipped": 1, "left": 2}
    assert sorted(shown(state)) == sorted(TEXTS[3:])
    skip, trip, _ = (step["id"] for step in state["steps"])

    assert client.post("undo", step=trip).data["subject"]["messages"][0]["entities"] == [entity]
    assert labels(out) == {"hello friend": "greet"}
    assert client.post("undo", step=skip).data["counts"]["skipped"] == 0
    assert all("hello" not in file.read_text() for file in tmp_path.glob("cache/*/review/*"))


def test_a_second_label_for_a_message_changes_nothing_and_says_so(start, out):
    client = start(TEXTS)
    client.label("greet", "hello friend")

    reply = client.label("thank", "hello friend", "play some blues").data
    assert "keeps its earlier label, greet" in reply["notice"]
    client.post("undo", step=reply["step"])

    assert labels(out) == {"hello friend": "greet"}


def test_a_file_broken_by_hand_is_left_alone_until_it_is_mended(start, out):
    client = start(TEXTS)
    client.label("greet", "hello friend")
    good = out.read_text()
    out.write_text(good + "- intent: [\n")

    reply = client.label("play_music", "play some blues")
    assert reply.status == 409 and "reviewed.yml, line" in reply.data["message"]
    assert out.read_text() == good + "- intent: [\n"

    out.write_text(good.replace("greet", "wave"))
    client.label("play_music", "play some blues")
    assert labels(out) == {"hello friend": "wave", "play some blues": "play_music"}


@pytest.mark.parametrize(
    "message",
    [
        {"text": "not in the pile"},
        {"text": "hello\nfriend"},
        {"text": "hello friend", "entities": [{"entity": "x", "start": 6, "end": 13}]},
        {"text": "hello friend", "entities": [{"entity": "x", "start": 0, "end": 5}] * 2},
        {"text": "hello friend", "entities": [{"entity": "", "start": 0, "end": 5}]},
        {"text": 5},
    ],
)
def test_a_group_with_one_bad_message_is_not_written_at_all(start, out, message):
    reply = start(TEXTS).post("label", intent="greet", messages=[{"text": TEXTS[1]}, message])

    assert reply.status in (400, 409) and not out.exists()


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "example.com", "Origin": "http://example.com"},
        {"Content-Type": "text/plain"},
    ],
)
def test_no_other_site_can_read_or_write(start, out, headers):
    client = start(TEXTS)
    body = {"intent": "greet", "messages": [{"text": "hello friend"}]}

    for path in ("/label", "/state"):
        reply = client.send(
            "POST", path, body, headers={"Content-Type": "application/json", **headers}
        )
        assert reply.status in (403, 415) and "hello" not in json.dumps(reply.data)
    assert not out.exists()


def test_the_command_and_a_second_review_share_one_file(start, hermit_folder, out, tmp_path):
    texts = [f"message {number}" for number in range(40)]
    (tmp_path / "messages.txt").write_text("\n".join(texts))
    log = tmp_path / "log"
    arguments = ["review", hermit_folder, tmp_path / "messages.txt", "--out", out, "--port", "0"]
    with log.open("w") as output:
        process = subprocess.Popen([*TOPLEX, *arguments], stderr=output, env=os.environ)

    def announcement():
        assert process.poll() is None, log.read_text()
        return re.search(r"Reviewing on http://127\.0\.0\.1:(\d+)\n", log.read_text())

    try:
        clients = [ReviewClient(int(wait_until(announcement)[1])), start(texts)]
        with ThreadPoolExecutor(4) as threads:
            replies = threads.map(lambda n: clients[n % 2].label(f"i{n % 3}", texts[n]), range(40))
            assert {reply.status for reply in replies} == {200}
    finally:
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == 0

    assert labels(out) == {text: f"i{number % 3}" for number, text in enumerate(texts)}
    assert "Reading the texts" in log.read_text() and "100%" in log.read_text()
