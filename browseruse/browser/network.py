"""The requests of one tab: which of them an action has to wait for, and which went wrong."""

from __future__ import annotations

import time
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import Error, Frame, Page, Request, Response

# How long each kind of request is waited for. The page's own navigation gets all of the action's time.
PATIENCE = {"document": 1.5, "script": 3.0, "stylesheet": 1.5, "xhr": 5.0, "fetch": 5.0}
CALLS = ("xhr", "fetch")


class RequestTracker:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._navigation: Request | None = None
        self._announced = 0.0  # until when a navigation that the page asked for may still start
        self._pending: dict[Request, float] = {}
        self._called: set[str] = set()
        self._endless: set[str] = set()
        self.calls_count = False  # whether to wait for fetches, which the page's probe follows if it came in time
        self.loads = 0
        self.clear()
        self.handlers = {
            "request": self._started,
            "response": self._answered,
            "requestfinished": self._ended,
            "requestfailed": self._failed,
            "framenavigated": self._committed,
        }

    def clear(self) -> None:
        """Forget what came before this action."""
        self._endless |= {_address(request) for request in self._pending if request.resource_type in CALLS}
        self._pending, self._called = {}, set()
        self.status: int | None = None  # of the page that loaded
        self.failures: list[str] = []
        self.sent = False  # the page sent data to its server
        self.turned_to_download = False

    def announce(self) -> None:
        if not self._navigation:
            self._announced = time.monotonic() + 1

    def give_up(self) -> None:
        self._navigation, self._announced = None, 0.0

    @property
    def navigating(self) -> bool:
        return self._navigation is not None or time.monotonic() < self._announced

    @property
    def busy(self) -> bool:
        now = time.monotonic()
        waited = (until for request, until in self._pending.items() if self._counts(request))
        return self.navigating or any(now < until for until in waited)

    def _counts(self, request: Request) -> bool:
        return self.calls_count or request.resource_type not in CALLS

    def _started(self, request: Request) -> None:
        kind = request.resource_type
        if request.is_navigation_request():
            self._announced = 0.0
            with suppress(Error):  # the first request of a popup has no frame
                if request.frame is self._page.main_frame:
                    self._navigation, self.status = request, None
                    return
        if kind in CALLS:
            self.sent |= request.method != "GET" and self._is_own(request)
            if (address := _address(request)) in self._called or address in self._endless:
                return  # polling
            self._called.add(address)
        if kind in PATIENCE:
            self._pending[request] = time.monotonic() + PATIENCE[kind]

    def _answered(self, response: Response) -> None:
        request, status = response.request, response.status
        if request is self._navigation:
            self.status = status
        elif status >= 400 and request in self._pending and self._is_own(request):
            if request.resource_type == "document":
                self.failures.append(f"a frame's page gave HTTP {status}")
            elif request.resource_type in CALLS and (status >= 500 or request.method != "GET"):
                self.failures.append(f"{request.method} {urlsplit(request.url).path[:80]} gave HTTP {status}")

    def _ended(self, request: Request) -> None:
        self._pending.pop(request, None)

    def _failed(self, request: Request) -> None:
        self._ended(request)
        if request is self._navigation:
            self._navigation = None
            if "ABORT" not in (request.failure or ""):
                if self.status is None:
                    self.failures.append(f"{request.url[:200]} did not load ({request.failure})")
            elif self.status == 200:
                self.turned_to_download = True

    def _committed(self, frame: Frame) -> None:
        if frame is self._page.main_frame and self._navigation and self.status is not None:
            self._navigation, self._pending, self._called, self._endless = None, {}, set(), set()
            self.loads += 1
        elif frame is self._page.main_frame and self._navigation and not frame.url.startswith("http"):
            self._navigation = None

    def _is_own(self, request: Request) -> bool:
        """To the page's own site, and not to an advertiser's."""
        ours, theirs = ((urlsplit(url).hostname or "").split(".")[-2:] for url in (self._page.url, request.url))
        return ours == theirs


def _address(request: Request) -> str:
    return request.url.partition("?")[0]
