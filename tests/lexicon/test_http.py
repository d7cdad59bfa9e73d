import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rasa_toplex.lexicon import live as live_module
from rasa_toplex.lexicon.sources import http as http_source
from tests.lexicon.helpers import eventually, listed, warnings_in

JSON = {"Content-Type": "application/json"}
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
        self.send_response(status)
        for name, value in {"Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Catalogue) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.reply, server.routes, server.requests = OSLO, {}, []
        server.answering = threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.answering.set()
        server.shutdown()


def test_polls_are_conditional_and_carry_the_token(site, follow, monkeypatch):
    monkeypatch.setenv("TOPLEX_SOURCE_TOKEN", "hunter2")
    live = follow(site.url)
    poll(live)
    assert site.requests[1]["If-None-Match"] == '"1"'
    assert site.requests[1]["Authorization"] == "Bearer hunter2"
    assert listed(live, "Oslo") == ["Oslo"]
    site.reply = (200, JSON, '{"city": [{"text": "Bern", "value": 7}]}')
    eventually(lambda: live.view().resolve("city", "bern") == ("7", True))
    assert listed(live, "Oslo") == []


@pytest.mark.parametrize(
    ("path", "kind", "body"),
    [
        ("/city.txt", "text/plain", "Oslo\r\n"),
        ("/cities", "text/csv", "text\nOslo\n"),
        ("/städte", "application/yaml", "nlu:\n- lookup: city\n  examples: |\n    - Oslo\n"),
        ("/city", "application/json", '["Oslo"]'),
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
