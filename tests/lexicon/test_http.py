import gzip
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rasa_toplex.lexicon import live as live_module
from rasa_toplex.lexicon.examples.live import LiveExamples
from rasa_toplex.lexicon.sources import http as http_source
from rasa_toplex.options import Options
from tests.lexicon.helpers import eventually, listed, warnings_in

JSON = {"Content-Type": "application/json"}
GZIP = {"Content-Type": "text/csv", "Content-Encoding": "gzip"}
OSLO = (200, {**JSON, "ETag": '"1"'}, '{"city": ["Oslo"]}')


def poll(live):
    """`refresh` leaves URLs to their threads."""
    [poller] = live._pollers
    poller.poll()


class Catalogue(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        self.server.answering.wait()
        status, headers, body = self.server.routes.get(self.path, self.server.reply)
        if self.headers.get("If-None-Match", "none") == headers.get("ETag"):
            status, body = 304, ""
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Catalogue) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.reply, server.routes, server.requests = OSLO, {}, []
        server.answering = threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.answering.set()
        server.shutdown()


@pytest.fixture
def site():
    with serving() as server:
        yield server


@pytest.fixture
def other_site():
    with serving() as server:
        yield server


def tokens_sent_to(site):
    return {asked["Authorization"] for asked in site.requests}


def test_polls_are_conditional_and_carry_the_token(site, follow, monkeypatch):
    monkeypatch.setenv("TOPLEX_SOURCE_TOKEN", "hunter2")
    live = follow(site.url)
    poll(live)
    assert site.requests[1]["If-None-Match"] == '"1"'
    assert site.requests[1]["Authorization"] == "Bearer hunter2"
    assert listed(live, "Oslo") == ["Oslo"]
    site.reply = (200, JSON, '{"city": [{"text": "Bern", "value": 7}]}')
    eventually(lambda: live.view().resolve("city", "bern")[:2] == ("7", True))
    assert listed(live, "Oslo") == []


@pytest.mark.parametrize(
    ("path", "kind", "body"),
    [
        ("/city.txt", "text/plain", "Oslo\r\n"),
        ("/cities", "text/csv", "text\nOslo\n"),
        ("/städte", "application/yaml", "nlu:\n- lookup: city\n  examples: |\n    - Oslo\n"),
        ("/city", "application/json", '["Oslo"]'),
        ("/city", "text/tab-separated-values; charset=utf-8", "text\tvalue\nOslo\tOSL\n"),
        ("/city.txt.gz", "application/gzip", gzip.compress(b"Oslo\n", mtime=0)),
        ("/city#text=Town name&value=Code", "text/csv", "Code,Town name\nOSL,Oslo\n"),
        ("/x", "application/json", '{"entity": "city", "entries": [{"text": "Oslo"}]}'),
    ],
)
def test_each_format(site, follow, path, kind, body):
    site.reply = (200, {"Content-Type": kind}, body)
    assert listed(follow(site.url + path), "Oslo") == ["Oslo"]


@pytest.mark.parametrize(
    "reply",
    [
        (503, JSON, '{"city": []}'),
        (204, JSON, ""),
        (200, {"Content-Type": "text/html"}, "Sign in"),
        (200, {"Content-Type": "text/csv"}, "<!DOCTYPE html>"),
        (200, {"Content-Type": "text/plain"}, "Try later"),
        (200, JSON, '{"errors": ["try later"]}'),
        (200, JSON, "{}"),
        (200, JSON, '{"city": ["Be'),
        (200, {"Content-Type": "text/csv", "Content-Length": 99}, "Bern\n"),
        (200, {"Content-Type": "text/csv", "Content-Length": 2**40}, "Bern\n"),
        (200, {"Content-Type": "text/csv"}, "Service Unavailable"),
        (
            200,
            {**JSON, "Content-Length": None, "Transfer-Encoding": "chunked"},
            '8\r\n["Bern"]\r\n',
        ),
        (200, GZIP, gzip.compress(b"text\nBern\n", mtime=0)[:-4]),
        (200, GZIP, "Bern\n"),
        (302, {"Location": "/city?key=hunter2"}, ""),
        (302, {"Location": "file:///city.txt?key=hunter2"}, ""),
    ],
)
def test_a_bad_reply_keeps_the_last_good_copy(site, follow, caplog, reply):
    live = follow(f"{site.url}/city?key=hunter2")
    site.reply = reply
    poll(live)
    poll(live)
    assert listed(live, "Oslo", "Bern") == ["Oslo"]
    [warning] = warnings_in(caplog)
    assert "hunter2" not in warning
    site.reply = OSLO
    eventually(lambda: live.states()[0].live)


def test_a_url_that_hangs_holds_up_nothing(site, follow, monkeypatch, caplog):
    monkeypatch.setattr(live_module, "LOAD_WAIT_SECONDS", 0.05)
    monkeypatch.setattr(http_source, "SILENCE_SECONDS", 600)
    site.answering.clear()
    Path("city.txt").write_text("Bern\n")
    live = follow(site.url, "city.txt")
    assert "still loading" in caplog.text
    assert live.refresh()
    assert listed(live, "Oslo", "Bern") == ["Bern"]
    site.answering.set()
    eventually(lambda: listed(live, "Oslo"))


def test_a_url_that_hangs_is_given_up_and_tried_again(site, follow, monkeypatch):
    live = follow(site.url)
    monkeypatch.setattr(http_source, "SILENCE_SECONDS", 0.05)
    poll(live)
    site.answering.clear()
    eventually(lambda: "timed out" in str(live.states()[0].fault))
    assert listed(live, "Oslo") == ["Oslo"]
    site.answering.set()
    eventually(lambda: live.states()[0].live)


def test_gzip_is_unpacked_up_to_the_limit(site, follow, monkeypatch):
    monkeypatch.setattr(http_source, "MAX_REPLY_BYTES", 2**20)
    site.reply = (200, GZIP, gzip.compress(b"text\nOslo\n"))
    live = follow(f"{site.url}/city")
    site.reply = (200, GZIP, gzip.compress(b"text\n" + b"Bern\n" * 2**18))
    poll(live)
    assert listed(live, "Oslo", "Bern") == ["Oslo"]
    assert "larger than 1 MB" in live.states()[0].fault


@pytest.mark.parametrize("body", ["Oslo\nBe", "Service Unavailable", "Back in five minutes\n"])
def test_plain_text_that_is_no_edit_keeps_the_last_good_copy(site, follow, body):
    site.reply = (200, {}, "Oslo\nBern\nRome\n")
    live = follow(f"{site.url}/city.txt")
    site.reply = (200, {"Content-Length": None}, body)  # so the reply ends where it is closed
    poll(live)
    assert listed(live, "Oslo", "Rome") == ["Oslo", "Rome"]
    assert not live.states()[0].live


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_carries_a_secret_only_within_its_host(
    site, other_site, follow, monkeypatch, status
):
    site.routes["/old"] = (status, {"Location": "/newer"}, "")
    site.routes["/newer"] = (status, {"Location": f"{other_site.url}/newest"}, "")
    monkeypatch.setenv("TOPLEX_SOURCE_TOKEN", "hunter2")
    for address in (site.url, site.url.replace("//", "//me:pw@")):
        assert listed(follow(f"{address}/old"), "Oslo") == ["Oslo"]
    assert tokens_sent_to(site) == {"Bearer hunter2", "Basic bWU6cHc="}
    assert tokens_sent_to(other_site) == {None}


def test_among_several_hosts_the_token_goes_to_the_named_one(
    site, other_site, follow, monkeypatch, caplog
):
    monkeypatch.setenv("TOPLEX_SOURCE_TOKEN", "hunter2")
    follow(site.url, other_site.url).close()
    assert tokens_sent_to(site) == {None}
    [warning] = warnings_in(caplog)
    assert "Set TOPLEX_SOURCE_TOKEN_HOST" in warning
    monkeypatch.setenv("TOPLEX_SOURCE_TOKEN_HOST", site.url.removeprefix("http://"))
    follow(site.url, other_site.url)
    follow(other_site.url)
    assert "Bearer hunter2" in tokens_sent_to(site)
    assert tokens_sent_to(other_site) == {None}


def test_a_restart_while_the_url_is_down_has_its_copy_and_no_secret_is_kept(
    site, follow, monkeypatch, caplog
):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("TOPLEX_SOURCE_TOKEN", "hunter2")
    monkeypatch.setenv("TOPLEX_LEXICON_SOURCES", f"{site.url}/hunter3?key=hunter4")
    follow().close()
    site.reply = (503, {}, "")
    restarted = follow()
    assert listed(restarted, "Oslo") == ["Oslo"]
    assert restarted.states()[0].copy == "last good"
    [saved] = Path(os.environ["XDG_STATE_HOME"]).rglob("*.msgpack")
    assert "hunter" not in f"{caplog.text}{saved.name}{saved.read_bytes()}"
    monkeypatch.setenv("TOPLEX_SOURCE_TOKEN", "another customer's")
    assert listed(follow(), "Oslo") == []


def test_examples_may_come_from_a_url(site):
    yaml = {"Content-Type": "application/yaml"}
    site.reply = (200, yaml, "nlu:\n- intent: greet\n  examples: |\n    - yo\n")
    live = LiveExamples(Options(example_sources=(site.url,)), lambda examples: None)
    site.reply = (200, yaml, "error: try later\nstatus: 500\n")
    poll(live)
    live.close()
    assert ([it.text for it in live.current], live.states()[0].live) == (["yo"], False)
