"""Predictors behind HTTP: post the sequence, then get the result or an address to poll."""

import os
import tempfile
import time
from pathlib import Path

import httpx

from sitegen.collect.answers import Outcome, as_fasta, read_answers
from sitegen.collect.settings import Predictor
from sitegen.common.process import OUTPUT_SIZE, Failed
from sitegen.common.web import LONGEST_PAUSE, Unreachable, WebClient, refusal

FIRST_POLL = 0.5  # seconds
UNREACHABLE_IN_A_ROW = 3  # after so many sequences, the rest wait for the next run


class Server:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self.url = httpx.URL(predictor.server)
        interval = 60 / predictor.requests_per_minute
        self.host = WebClient(interval=interval, retries=predictor.retries, size=OUTPUT_SIZE)
        if predictor.token_variable:
            self.host.client.headers["Authorization"] = f"Bearer {os.environ[predictor.token_variable].strip()}"
        self.unreachable = 0

    def predict(self, sequence: str) -> Outcome:
        if self.unreachable >= UNREACHABLE_IN_A_ROW:
            return Failed("crash", "Not sent: the server was not available for the sequences before this one.")
        try:
            body = self._result(sequence)
        except Failed as failure:
            self.unreachable = self.unreachable + 1 if isinstance(failure, Unreachable) else 0
            return failure
        self.unreachable = 0
        with tempfile.TemporaryDirectory(prefix="sitegen-") as scratch:
            file = Path(scratch, "answer")
            file.write_bytes(body)
            return read_answers(file, [sequence], self.predictor)[0]

    def _result(self, sequence: str) -> bytes:
        self.host.wait_for_turn(self.predictor.timeout)
        deadline = time.monotonic() + self.predictor.timeout
        address, pause = self.url, FIRST_POLL
        reply = self.host.request(address, deadline, as_fasta([sequence]).encode(), {"Content-Type": "text/plain"})
        while reply.status != 200:
            if reply.status not in (201, 202, 302, 303):
                raise refusal(reply)
            if "location" in reply.headers:
                address = self._on_this_server(address, reply.headers["location"])
            elif address is self.url:
                raise Failed("invalid", f"The server answered with status {reply.status} but no Location to poll.")
            self.host.pause(pause if reply.retry_after is None else reply.retry_after, deadline)
            pause = min(pause * 1.5, LONGEST_PAUSE)
            self.host.wait_for_turn(deadline - time.monotonic())
            reply = self.host.request(address, deadline)
        return reply.body

    def _on_this_server(self, base: httpx.URL, location: str) -> httpx.URL:
        """A server may not send sitegen, or its token, to any other address."""
        try:
            address = base.join(location)
        except (httpx.InvalidURL, ValueError):
            raise Failed("invalid", "The address to poll is not a URL.") from None
        if (address.scheme, address.netloc) != (self.url.scheme, self.url.netloc):
            raise Failed("invalid", f"The address to poll is on another server: {address.netloc.decode()}.")
        return address
