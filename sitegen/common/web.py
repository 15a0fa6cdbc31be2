"""The one HTTP client: requests with a rate limit, retries and `Retry-After`."""

import datetime
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx

from sitegen.common import package
from sitegen.common.process import Failed

FIRST_PAUSE = 1.0  # seconds before the first retry; each further one doubles it
LONGEST_PAUSE = 60.0
CONNECT_SECONDS = 30.0
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)


class Unreachable(Failed):
    """No connection could be made, or the server asks for a longer wait than the time-out allows."""


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def retry_after(self) -> float | None:
        """In seconds; the header gives either these or a date."""
        text = self.headers.get("retry-after", "").strip()
        if text.isascii() and text.replace(".", "", 1).isdecimal():
            return float(text)
        with suppress(ValueError, OverflowError):
            when = parsedate_to_datetime(text)
            return max(when.replace(tzinfo=when.tzinfo or datetime.UTC).timestamp() - time.time(), 0)
        return None


class WebClient:
    """One server, for any number of threads: the rate limit and its requests to wait hold for them all."""

    def __init__(self, *, size: int, interval: float = 0, retries: int = 0, follow_redirects: bool = False) -> None:
        self.interval, self.retries, self.size = interval, retries, size
        trusted = httpx.create_ssl_context()
        trusted.load_default_certs()  # an institute's own authority is in the system's store
        headers = {"User-Agent": f"sitegen/{package.VERSION}"}
        self.client = httpx.Client(headers=headers, follow_redirects=follow_redirects, verify=trusted)
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._next_turn = self._asked_to_wait_until = 0.0

    def close(self) -> None:
        self._closed.set()
        self.client.close()

    def pause(self, seconds: float, deadline: float) -> None:
        if time.monotonic() + seconds > deadline or self._closed.wait(seconds):
            raise Failed("timeout", "The server gave no result in time.")

    def wait_for_turn(self, patience: float) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                if self._asked_to_wait_until > now + patience:
                    raise Unreachable("timeout", "The server asks for a longer wait than the time-out allows.")
                seconds = max(self._next_turn, self._asked_to_wait_until) - now
                if seconds <= 0:
                    self._next_turn = now + self.interval
                    return
            self.pause(seconds, float("inf"))

    def request(
        self, url: httpx.URL, deadline: float, content: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """GET, or POST with `content`, once it is this thread's turn. Raises Failed when retries or time run out."""
        for attempt in range(self.retries + 1):
            try:
                reply = self._send(url, deadline, content, headers)
                if reply.status not in _WORTH_RETRYING:
                    return reply
                failure, asked = refusal(reply), reply.retry_after
            except Failed as error:
                if error.kind != "crash":
                    raise
                failure, asked = error, None
            if asked is not None:
                with self._lock:
                    self._asked_to_wait_until = max(self._asked_to_wait_until, time.monotonic() + asked)
            seconds = min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE) if asked is None else asked
            if attempt == self.retries or (asked is None and time.monotonic() + seconds > deadline):
                break
            self.pause(seconds, deadline)
            self.wait_for_turn(deadline - time.monotonic())
        raise failure

    def _send(self, url: httpx.URL, deadline: float, content: bytes | None, headers: Mapping[str, str] | None) -> Reply:
        self.pause(0, deadline)
        with self.open(url, max(deadline - time.monotonic(), 0.001), content, headers) as response:
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                self.pause(0, deadline)
                if len(body) > self.size:
                    raise Failed("invalid", f"The server sent more than the limit of {self.size:,} bytes.")
            return Reply(response.status_code, response.headers, bytes(body))

    @contextmanager
    def open(
        self, url: httpx.URL | str, silence: float, content: bytes | None, headers: Mapping[str, str] | None
    ) -> Iterator[httpx.Response]:
        """One attempt, whose body is not yet read. Raises Failed."""
        timeout = httpx.Timeout(silence, connect=min(silence, CONNECT_SECONDS))
        method = "GET" if content is None else "POST"
        try:
            with self.client.stream(method, url, content=content, headers=headers, timeout=timeout) as response:
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unreachable("crash", f"The server cannot be reached ({error}).") from None
        except httpx.TimeoutException:
            raise Failed("timeout", "The server gave no result in time.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Failed("crash", f"The connection broke ({type(error).__name__}).") from None


def refusal(reply: Reply) -> Failed:
    opening = reply.body[:500].decode(errors="replace")
    return Failed("crash", f"The server answered with status {reply.status}.\n{opening}")
