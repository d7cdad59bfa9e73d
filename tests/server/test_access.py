"""The Host check, the parse token, and who sees candidates."""

import socket

import pytest

from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.data.tree import INTENT, SLOT, Candidate, Node
from rasa_toplex.errors import OptionError
from rasa_toplex.server.access import Access
from tests.server.serving import TOKEN

PARSE_TOKEN = "12345"
PROXY = "nlu.example.com"


def parse(client, headers=None, **fields):
    return client.send("POST", "/model/parse", {"text": "Lime", **fields}, headers=headers)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize(
    "host", ["localhost:1", "LOCALHOST.", "a.localhost", "[::1]:1", "10.0.0.7"]
)
def test_a_name_that_cannot_be_rebound_gets_in(server, host):
    assert parse(server, {"Host": host}).status == 200


@pytest.mark.parametrize("host", ["a.example", "localhost.a.example", "127.0.0.1.a.example", "[x"])
def test_a_server_on_loopback_answers_no_other_host(server, host):
    # A page can add a proxy's headers to a request to its own origin.
    headers = {"Host": host, "X-Forwarded-For": "127.0.0.1", "X-Forwarded-Host": "localhost"}

    assert "--allow-host" in parse(server, headers).data["message"]
    for path in ("/", "/status", "/metrics"):
        assert server.send("GET", path, headers=headers).status == 403


@pytest.mark.parametrize(
    ("address", "allowed", "statuses"),
    [
        ("127.0.0.1", [PROXY], [200, 403]),
        ("localhost", [f"https://{PROXY.upper()}:8443/"], [200, 403]),
        ("0.0.0.0", [], [200, 200]),
        ("0.0.0.0", [PROXY], [200, 403]),
    ],
)
def test_a_proxys_host_gets_in(start, address, allowed, statuses):
    client = start(access=Access(address, allowed))

    assert [parse(client, {"Host": host}).status for host in (PROXY, "a.example")] == statuses


def test_the_parse_token_opens_parsing_and_nothing_else(start):
    client = start(access=Access("127.0.0.1", token=TOKEN, parse_token=PARSE_TOKEN))

    for token in (None, "", "1234", [PARSE_TOKEN], "\ud83c"):
        assert parse(client, token=token).status == 401
    assert parse(client, bearer("1234")).status == 401
    for token in (PARSE_TOKEN, int(PARSE_TOKEN), TOKEN):
        assert parse(client, token=token).status == parse(client, bearer(token)).status == 200
    assert client.lexicon("GET", "city", token=PARSE_TOKEN).status == 401
    assert client.examples("GET", "greet", token=PARSE_TOKEN).status == 401
    assert client.send("GET", "/ready").status == 200


def test_settings_that_would_guard_nothing_are_refused():
    with pytest.raises(OptionError, match="could also write"):
        Access("127.0.0.1", token=TOKEN, parse_token=TOKEN)
    with pytest.raises(OptionError, match="not a host name"):
        Access("127.0.0.1", ["*.example.com"])


@pytest.fixture
def unsure(start):
    """A server whose model has a candidate for every message."""

    def run(*access):
        slot = Node(SLOT, "city", 0, 4, candidates=(Candidate("Lima", "SECRET", 0.8),))
        frame = Node(INTENT, "book_trip", 0, 4, children=(slot,))
        client = start(access=Access(*access, token=TOKEN))
        client.model.parse = lambda text, *_, **__: Parse(text, (Ranked("book_trip", 1),), (frame,))
        return client

    return run


def test_candidates_go_to_local_callers_and_not_through_a_proxy(unsure):
    client = unsure("127.0.0.1")

    assert parse(client).data["entities"][0]["candidates"][0]["value"] == "SECRET"
    for name in ("X-Forwarded-For", "Forwarded", "Via", "X-Real-IP", "Host"):
        assert "SECRET" not in str(parse(client, {name: "10.0.0.7"}).data)
    with socket.create_connection(("127.0.0.1", client.port)) as raw:
        head = b"POST /model/parse HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: 15\r\n\r\n"
        raw.sendall(head + b'{"text":"Lime"}')
        reply = raw.makefile("rb").read()
    assert b"book_trip" in reply and b"SECRET" not in reply


@pytest.mark.parametrize("access", [("0.0.0.0",), ("127.0.0.1", [PROXY])])
def test_where_others_can_call_candidates_need_a_token(unsure, access):
    client = unsure(*access)

    assert "candidates" not in parse(client, token="wrong").data["entities"][0]
    assert "SECRET" in str(parse(client, bearer(TOKEN)).data)
