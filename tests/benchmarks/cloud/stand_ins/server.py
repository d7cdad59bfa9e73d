"""What every stand-in shares: a loopback server, rate limits, a log and faults on demand.

A stand-in learns nothing. It checks each request against the vendor's documented contract, and
answers a query with the gold labels that it was given.
"""

import json
import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Refusal(Exception):
    def __init__(self, status, message, code="InvalidRequest", headers=None):
        self.reply = (status, {"error": {"code": code, "message": message}}, headers or {})


def require(condition, message, status=400, **details):
    if not condition:
        raise Refusal(status, message, **details)


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def utf16_slice(text, start, end):
    require(0 <= start < end <= utf16(text), "a label lies outside its utterance")
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    raw: bytes
    status: int | None = None

    @property
    def json(self):
        require(self.headers["Content-Type"] == "application/json", "not JSON", 415)
        return json.loads(self.raw)


@dataclass
class Fault:
    """Replaces the reply to requests that match. With no status, the connection just closes."""

    pattern: str  # searched for in "METHOD /path"
    status: int | None
    body: object = None
    headers: dict = field(default_factory=dict)
    skip: int = 0  # matching requests to let through first
    times: int = 1
    after_acting: bool = False


class StandIn:
    routes = ()  # (method, path pattern, name of the method that answers)

    def __init__(self, gold=(), clock=time):
        self.gold = {example.text: example for example in gold}
        self.clock = clock
        self.polls = 3  # an operation says "not yet" this many times
        self.training_fails = False
        self.enforces_rates = True
        self.faults = []
        self.log = []
        self.learnt = []  # (text, intent, [(entity, words)]) of the last upload
        self._recent = defaultdict(list)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, *args, **kwargs):
        self.faults.append(Fault(*args, **kwargs))

    def requests(self, pattern=""):
        return [each for each in self.log if re.search(pattern, f"{each.method} {each.path}")]

    def limit(self, bucket, count, seconds):
        now = self.clock.monotonic()
        recent = self._recent[bucket] = [at for at in self._recent[bucket] if at > now - seconds]
        allowed = len(recent) < count or not self.enforces_rates
        require(allowed, f"too many {bucket}", 429, code="TooManyRequests")
        recent.append(now)

    def admit(self, request):
        """Check the key and the rate."""

    def respond(self, request):
        with self._lock:
            self.log.append(request)
            fault = self._fault_for(request)
            if not fault or fault.after_acting:
                reply = self._act(request)
            if fault:
                reply = (fault.status, fault.body, fault.headers)
            request.status = reply[0]
            return reply

    def _fault_for(self, request):
        for fault in self.faults:
            if fault.times and re.search(fault.pattern, f"{request.method} {request.path}"):
                if not fault.skip:
                    fault.times -= 1
                    return fault
                fault.skip -= 1
        return None

    def _act(self, request):
        try:
            for method, pattern, name in self.routes:
                if method == request.method and (found := re.fullmatch(pattern, request.path)):
                    self.admit(request)
                    status, body, *headers = getattr(self, name)(request, *found.groups())
                    return status, body, headers[0] if headers else {}
            raise Refusal(400, f"no such call: {request.method} {request.path}")
        except Refusal as refusal:
            return refusal.reply
        except (LookupError, TypeError, ValueError) as error:
            return Refusal(400, f"wrong shape: {error!r}").reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        url = urlsplit(self.path)
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, raw)
        status, body, headers = self.server.stand_in.respond(request)
        if status is None:
            self.close_connection = True
            return
        content = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *args):
        pass
