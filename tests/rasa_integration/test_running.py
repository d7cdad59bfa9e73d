"""Two real `rasa run` processes, one for each component, with the example's actions."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

from rasa_toplex import open_store
from scripts.servers import HOST, action_server, environment, rasa_server
from tests.rasa_integration.bot import EXAMPLE, matches
from tests.redis_server import RedisServer

TAUGHT = """\
nlu:
- intent: greet
  examples: |
    - ahoy
"""


@pytest.fixture(scope="module")
def endpoints():
    with action_server(EXAMPLE) as path:
        yield path


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for name in ("city.txt", "genre.txt"):
        (folder / name).write_text("first\n")
    (folder / "taught.yml").write_text(TAUGHT)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer((HOST, 0), handler) as web, RedisServer(folder) as redis:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield SimpleNamespace(
            folder=folder,
            sqlite=f"sqlite:///{folder}/lexicon.db",
            redis=redis.url,
            url=f"http://{HOST}:{web.server_port}/genre.txt",
        )
        web.shutdown()


@pytest.fixture(scope="module")
def servers(assistants, endpoints, sources, tmp_path_factory):
    # Serving must need none of these.
    broken = tmp_path_factory.mktemp("broken")
    for name in ("torch", "transformers", "onnx"):
        (broken / f"{name}.py").write_text("raise SystemExit(f'{__name__} was imported')")
    file = str(sources.folder / "city.txt")
    listed = ["data/nlu/lookups.yml", file, sources.sqlite, sources.redis, sources.url]
    env = {"PYTHONPATH": str(broken), "TOPLEX_LEXICON_SOURCES": ",".join(listed)}
    env["TOPLEX_EXAMPLE_SOURCES"] = ",".join([str(sources.folder / "taught.yml"), sources.redis])
    with ExitStack() as stack:
        running = {
            name: stack.enter_context(rasa_server(each.bot.folder, each.model, endpoints, env))
            for name, each in assistants.items()
        }
        for server in running.values():
            server.wait_for("/status")
        yield running


@pytest.fixture
def server(servers, component):
    return servers[component]


def wait_until(servers, text, holds):
    """Wait until every server's parse of the text passes the check."""
    deadline = time.monotonic() + 60
    for server in servers.values():
        while not holds(server.parse(text)):
            assert time.monotonic() < deadline, server.log()
            time.sleep(0.05)


def expect(servers, entity, text, *, listed=True):
    """Wait until every server has, or has lost, this entry."""
    wait_until(servers, f"try {text}", lambda parsed: ((entity, text) in matches(parsed)) == listed)


def test_an_action_acts_on_every_frame(servers):
    replies = servers["HermitTagger"].say("frames", "lights off and play some jazz")
    assert replies == ["Turning off the lights.", "Playing jazz."]


def test_utter_faq_needs_no_response_selector(server):
    assert server.say("faq", "when do you open") == ["Always."]
    assert server.say("faq", "who are you") == ["A bot."]


def test_a_nested_tree_reaches_clients_and_actions(servers):
    server, text = servers["TopParser"], "directions to Dad's house"
    (destination,) = server.parse(text)["tree"][0]["children"]
    (home,) = destination["children"]
    assert (home["label"], home["children"][0]["value"]) == ("get_home", "Dad")
    assert server.say("nested", text) == ["Starting directions to 4 Orchard Row."]


def test_a_form_is_filled_by_roles_and_by_bare_answers(server):
    assert server.say("roles", "fly from Lima to Cairo") == ["Booking a trip from Lima to Cairo."]
    assert server.say("form", "book a trip") == ["Where would you like to go?"]
    assert server.say("form", "fly to NYC") == ["Where do you leave from?"]
    assert server.say("form", "Oslo") == ["Booking a trip from Oslo to New York."]


def test_a_form_turns_down_a_value_until_it_is_listed(servers, sources):
    for server in servers.values():
        replies = server.say("before", "fly to Atlantis")
        assert replies == ["Sorry, we don't serve Atlantis.", "Where would you like to go?"]
    open_store(sources.sqlite).add("city", ["Atlantis"])
    expect(servers, "city", "Atlantis")
    for server in servers.values():
        assert server.say("after", "fly to Atlantis") == ["Where do you leave from?"]


def test_a_payload_and_a_fallback_get_their_replies(server):
    assert server.say("button", '/call_contact{"contact": "Zed"}') == ["Calling Zed."]
    for text in ("", "la " * 5000):
        assert server.say("odd", text)[0].startswith("Sorry, I didn't get that.")


def test_a_conversations_entries_reach_no_other(server):
    def contacts_seen(sender, text, **fields):
        assert server.say(sender, text, **fields)
        return {found for _, found in matches(server.last_parse(sender))}

    assert server.say("ana", "add Kofi to my contacts") == ["Added Kofi to your contacts."]
    assert contacts_seen("ana", "call kofi") == {"kofi"}
    assert contacts_seen("bo", "call kofi") == set()
    assert matches(server.parse("call kofi")) == set()
    # A text that the tiny network knows by heart, so that it adds no contact by mistake.
    own = {"lexicon": {"contact": ["dark"]}}
    assert contacts_seen("cy", "make it dark", metadata=own) == {"dark"}
    assert contacts_seen("cy", "make it dark") == contacts_seen("ana", "make it dark") == set()


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_both_processes_follow_one_store(servers, sources, kind):
    store, city = open_store(getattr(sources, kind)), f"Port {kind}"
    expect(servers, "city", city, listed=False)
    store.add("city", [city])
    expect(servers, "city", city)
    store.remove("city", [city])
    expect(servers, "city", city, listed=False)


@pytest.mark.parametrize("entity", ["city", "genre"], ids=["file", "url"])
def test_an_edited_list_shows_up(servers, sources, entity):
    expect(servers, entity, "first")
    path = sources.folder / f"{entity}.txt"
    path.write_text("Velmora\n")
    os.utime(path, (time.time() + 2,) * 2)  # Last-Modified counts whole seconds
    expect(servers, entity, "Velmora")
    expect(servers, entity, "first", listed=False)


def test_an_entry_deleted_from_the_bots_own_table_is_gone(servers, assistants):
    expect(servers, "city", "Reading")
    for assistant in assistants.values():
        table = assistant.bot.folder / "data" / "nlu" / "lookups.yml"
        table.write_bytes(table.read_bytes().replace(b"    - Reading\n", b""))
    expect(servers, "city", "Reading", listed=False)


def test_live_examples_mend_a_message_in_both_processes(servers, sources):
    def label(parsed):
        """The intent alone may be `faq` before the example has come."""
        intent = parsed["intent"]["name"]
        if intent != "faq":
            return intent
        return parsed["response_selector"]["default"]["response"]["intent_response_key"]

    def expect_reply(text, taught, reply):
        wait_until(servers, text, lambda parsed: label(parsed) == taught)
        assert [server.say("taught", text) for server in servers.values()] == [[reply]] * 2

    expect_reply("ahoy", "greet", "Hello!")
    store = open_store(sources.redis)
    store.add_examples("faq/name", ["quiz vex"])
    expect_reply("quiz vex", "faq/name", "A bot.")
    store.remove_examples("faq/name", ["quiz vex"])
    store.add_examples("thanks", ["quiz vex"])  # in the domain, with no trained example
    expect_reply("quiz vex", "thanks", "You're welcome.")
    store.remove_examples("thanks", ["quiz vex"])


def test_rasa_shell(assistant, endpoints):
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--endpoints", endpoints, "--interface", HOST, "--port", str(port)]
    done = subprocess.run(
        [sys.executable, "-m", "rasa", "shell", *options],
        input="directions to Dad's house\n/stop\n",
        cwd=assistant.bot.folder,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=300,
    )
    place = {"HermitTagger": "Dad's house", "TopParser": "4 Orchard Row"}[assistant.component]
    assert f"Starting directions to {place}." in done.stdout, done.stderr
