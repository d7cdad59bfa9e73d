"""JSON over HTTP to one service: pacing, retries, polling, and keeping the key to that service."""

import asyncio
import ipaddress
import json
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp
from yarl import URL

from rasa_toplex.benchmarks.system import BenchmarkError, QuotaSpent

logger = logging.getLogger(__name__)

# Two minutes in all, which outlasts any per-minute limit.
BACK_OFF_SECONDS = (1, 2, 4, 8, 16, 32, 32, 32)
LONGEST_RETRY_AFTER = 600
REQUEST_SECONDS = 120
POLL_SECONDS = 2
MAX_REPLY_BYTES = 100_000_000
MAX_QUOTED_CHARACTERS = 500


class Pace:
    """Lets `count` requests through in any stretch of `seconds`, with a margin for the network."""

    def __init__(self, count: int, seconds: float) -> None:
        self._seconds = seconds * 1.05
        self._sent = deque([-math.inf] * count, maxlen=count)

    def wait(self) -> None:
        time.sleep(max(0.0, self._sent[0] + self._seconds - time.monotonic()))
        self._sent.append(time.monotonic())


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: Any  # None if it is empty or not JSON
    seconds: float  # of this request alone, without pacing or earlier tries

    @property
    def retry_after(self) -> float | None:
        value = self.headers.get("Retry-After", "")
        if value.isdecimal():
            return float(value)
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        return None


class Credentials:
    """The headers that prove who is asking."""

    def __init__(self, headers: dict[str, str], secrets: set[str]) -> None:
        self._headers = headers
        self.secrets = secrets  # cut out of whatever the service says

    def headers(self) -> dict[str, str]:
        return self._headers

    def renew(self) -> bool:
        """Get ready to try again after a 401, or say that there is no point."""
        return False


def is_loopback(url: URL) -> bool:
    try:
        return ipaddress.ip_address(url.host or "").is_loopback
    except ValueError:
        return url.host == "localhost"


class Api:
    """A blocking client for the addresses under one base URL. It follows no redirect."""

    def __init__(
        self,
        service: str,
        base: URL,
        credentials: Credentials,
        is_quota_spent: Callable[[Reply], bool] = lambda reply: False,
    ) -> None:
        self.service = service
        self.base = base
        self._credentials = credentials
        self._is_quota_spent = is_quota_spent
        self._loop = asyncio.new_event_loop()
        self._session = self._loop.run_until_complete(self._open())

    def call(
        self,
        method: str,
        url: URL,
        pace: Pace,
        *,
        repeatable: bool = True,
        accept: tuple[int, ...] = (),
        retry: tuple[int, ...] = (),
        **content: Any,
    ) -> Reply:
        """Send a request, with aiohttp's `json=` or `data=`, until it succeeds or cannot.

        One that is not `repeatable` is sent again only when the service surely did not act on it.
        `accept` lists error statuses to return, and `retry` more that mean "not yet".
        """
        if (url.scheme, url.host, url.port) != (self.base.scheme, self.base.host, self.base.port):
            elsewhere = self.quote(f"{url.scheme}://{url.host}:{url.port}")
            raise self.error(f"it points to {elsewhere}, but the key goes to its endpoint alone.")
        what = self.quote(f"{method} {url.path}")
        pauses = iter(BACK_OFF_SECONDS)
        renewed = False
        while True:
            pace.wait()
            reply = None
            try:
                reply = self._send(method, url, content)
            except (aiohttp.ClientError, asyncio.TimeoutError) as error:
                problem = f"got no answer ({self.quote(str(error) or 'timed out')})"
                may_have_acted = not isinstance(error, aiohttp.ClientConnectorError)
            else:
                if 200 <= reply.status < 300 or reply.status in accept:
                    return reply
                if reply.status == 401 and not renewed and self._credentials.renew():
                    renewed = True
                    continue
                problem = self._check_retryable(what, reply, retry)
                may_have_acted = reply.status >= 500
            if may_have_acted and not repeatable:
                raise self.error(f"{what} {problem}. It may have worked, so it was not repeated.")
            back_off = next(pauses, None)
            pause = (reply.retry_after if reply else None) or back_off
            if back_off is None or pause is None or pause > LONGEST_RETRY_AFTER:
                if reply and reply.status == 429:
                    raise self.quota_spent(f"{what} {problem}")
                raise self.error(f"{what} still {problem}. Try again later.")
            logger.info("%s: %s %s; trying again in %.0f s", self.service, what, problem, pause)
            time.sleep(pause)

    def poll(
        self, url: URL, pace: Pace, is_over: Callable[[Any], bool], what: str, minutes: float
    ) -> Any:
        """GET an address until `is_over` holds for its body, and return that body."""
        deadline = time.monotonic() + minutes * 60
        while True:
            reply = self.call("GET", url, pace)
            if is_over(reply.body):
                return reply.body
            left = deadline - time.monotonic()
            if left <= 0:
                raise self.error(
                    f"{what} was not over after {minutes:g} minutes. "
                    "Set TOPLEX_CLOUD_WAIT_MINUTES to wait longer."
                )
            time.sleep(min(reply.retry_after or POLL_SECONDS, left))

    def quote(self, said: object) -> str:
        """What the service said, fit for a message: short, on one line, and without secrets."""
        text = said if isinstance(said, str) else json.dumps(said)
        for secret in self._credentials.secrets:
            text = text.replace(secret, "[secret]").replace(json.dumps(secret)[1:-1], "[secret]")
        return " ".join(text.split())[:MAX_QUOTED_CHARACTERS]

    def error(self, problem: str) -> BenchmarkError:
        return BenchmarkError(f"{self.service}: {problem}")

    def quota_spent(self, sign: str) -> QuotaSpent:
        return QuotaSpent(f"{self.service}: the quota is spent ({sign}).")

    def close(self) -> None:
        self._loop.run_until_complete(self._session.close())
        self._loop.close()

    def _check_retryable(self, what: str, reply: Reply, retry: tuple[int, ...]) -> str:
        """Describe an error reply that another try may mend, and raise for any other."""
        problem = f"got HTTP {reply.status}" + (f" {self.quote(reply.body)}" if reply.body else "")
        if self._is_quota_spent(reply):
            raise self.quota_spent(f"{what} {problem}")
        if reply.status in (408, 429, *retry) or reply.status >= 500:
            return problem
        if reply.status in (401, 403):
            problem += ". Check that the key is current and belongs to this endpoint"
        elif reply.status < 400:
            problem += ". Redirects are not followed: check the endpoint"
        raise self.error(f"{what} {problem}.")

    async def _open(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=REQUEST_SECONDS),
            trust_env=not is_loopback(self.base),  # for HTTPS_PROXY
        )

    def _send(self, method: str, url: URL, content: dict[str, Any]) -> Reply:
        headers = self._credentials.headers()
        exchange = self._loop.create_task(self._exchange(method, url, headers, content))
        try:
            return self._loop.run_until_complete(exchange)
        finally:
            exchange.cancel()  # after Ctrl-C, it must not go on beside the clean-up

    async def _exchange(
        self, method: str, url: URL, headers: dict[str, str], content: dict[str, Any]
    ) -> Reply:
        started = time.perf_counter()
        async with self._session.request(
            method, url, headers=headers, allow_redirects=False, **content
        ) as response:
            received = bytearray()
            async for chunk in response.content.iter_any():
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    raise self.error(f"a reply is over {MAX_REPLY_BYTES:,} bytes.")
        seconds = time.perf_counter() - started
        try:
            body = json.loads(received)
        except ValueError:
            body = None
        return Reply(response.status, response.headers, body, seconds)
