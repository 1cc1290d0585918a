"""Noticing that Chromium has sent a write a second time.

If a connection that was open already breaks before the answer, Chromium repeats the request on another and reports only
the second answer. The server may have stored both. The one trace is that the request's headers were announced as sent
before the answered attempt began. A break within a few milliseconds leaves no such trace.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from playwright.sync_api import CDPSession, Error, Page

from browseruse.core.messages import Json

READ_METHODS = ("GET", "HEAD", "OPTIONS")
MARGIN_SECONDS = 0.02
MAX_FOLLOWED = 500
NO_BUFFERS = {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0}


@dataclass
class _Attempt:
    url: str = ""  # empty unless it is a write
    clock_offset: float = 0.0  # the time of day, less the browser's own clock
    announced_at: float | None = None  # the time of day at which we heard that it had been sent


class ResendDetector:
    """Calls `on_resend` with the URL of each write that was sent twice."""

    def __init__(self, page: Page, on_resend: Callable[[str], None]) -> None:
        self._page = page
        self._on_resend = on_resend
        self._session: CDPSession | None = None
        self._attempts: dict[str, _Attempt] = {}

    def start(self) -> None:
        with suppress(Error):  # the tab has closed
            session = self._page.context.new_cdp_session(self._page)
            self._session = session
            session.on("Network.requestWillBeSent", self._on_request)
            session.on("Network.requestWillBeSentExtraInfo", self._on_headers_sent)
            session.on("Network.responseReceived", lambda event: self._on_answer(event["requestId"], event["response"]))
            session.send("Network.enable", NO_BUFFERS)

    def stop(self) -> None:
        if self._session:
            with suppress(Error):
                self._session.detach()

    def _attempt(self, request_id: str) -> _Attempt:
        if len(self._attempts) > MAX_FOLLOWED:
            self._attempts = {key: attempt for key, attempt in self._attempts.items() if attempt.url}
        return self._attempts.setdefault(request_id, _Attempt())

    def _on_request(self, event: Json) -> None:
        if "redirectResponse" in event:
            self._on_answer(event["requestId"], event["redirectResponse"])
            return
        shares_our_clock = event["wallTime"] <= time.time()  # a browser on another machine may be ahead
        if event["request"]["method"] not in READ_METHODS and shares_our_clock:
            attempt = self._attempt(event["requestId"])
            attempt.url = event["request"]["url"]
            # A busy browser reads its two clocks some time apart. Its own is usually this machine's monotonic one,
            # so that gives a second estimate, and the smaller of the two raises no false alarm.
            attempt.clock_offset = min(event["wallTime"] - event["timestamp"], _own_clock_offset())

    def _on_headers_sent(self, event: Json) -> None:
        attempt = self._attempt(event["requestId"])
        if attempt.announced_at is None:
            attempt.announced_at = time.time()

    def _on_answer(self, request_id: str, response: Json) -> None:
        attempt = self._attempts.pop(request_id, None)
        timing = response.get("timing")
        if not (attempt and attempt.url and attempt.announced_at and timing) or response.get("fromServiceWorker"):
            return
        sent_at = attempt.clock_offset + timing["requestTime"] + timing["sendStart"] / 1000
        if attempt.announced_at + MARGIN_SECONDS < sent_at:
            self._on_resend(attempt.url)


def _own_clock_offset() -> float:
    """Return the time of day less the monotonic time. A pause between the two readings can only make it smaller."""
    time_of_day = time.time()
    return time_of_day - time.monotonic()
