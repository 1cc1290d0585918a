"""What one tab is still loading, so that an action knows how long to wait."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

from playwright.sync_api import Error, Frame, Page, Request, Response

from browseruse.browser.loading import Loading

# How long each kind of request is waited for. The page's own navigation gets all of the action's time.
WAIT_SECONDS = {"document": 1.5, "script": 3.0, "stylesheet": 1.5, "xhr": 5.0, "fetch": 5.0}
ANNOUNCEMENT_SECONDS = 1.0  # for a navigation that the page has asked for to start
SCRIPT_REQUESTS = ("xhr", "fetch")


class NetworkActivity:
    """Register its `handlers` on the Page. `on_progress` is called whenever something has stopped loading."""

    def __init__(self, page: Page, on_progress: Callable[[], None]) -> None:
        self._page = page
        self._on_progress = on_progress
        self._navigation: Request | None = None
        self._announced_until = 0.0
        self._pending: dict[Request, float] = {}  # each with the time until which it is waited for
        self._called: set[str] = set()  # the addresses that scripts have called during this action
        self._endless: set[str] = set()  # addresses that did not answer during an earlier action
        self.waits_for_scripts = False  # True if the page's probe came too late to follow fetches itself
        self.loading = Loading()
        self.loads = 0  # how many pages have loaded
        self.status: int | None = None  # of the page that loaded during this action
        self.turned_to_download = False
        self.handlers = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfinished": self._on_finished,
            "requestfailed": self._on_failed,
            "framenavigated": self._on_navigated,
        }

    @property
    def navigating(self) -> bool:
        return self._navigation is not None or time.monotonic() < self._announced_until

    @property
    def busy(self) -> bool:
        if self.navigating:
            return True
        now = time.monotonic()
        return any(now < until and self._is_waited_for(request) for request, until in self._pending.items())

    def clear(self) -> None:
        """Forget what came before this action."""
        for request in self._pending:
            if request.resource_type in SCRIPT_REQUESTS:
                self._endless.add(_address(request))
        self.loading.note_input()
        self._pending = {}
        self._called = set()
        self.status = None
        self.turned_to_download = False

    def announce(self) -> None:
        """Note that the page has asked for a navigation, whose request is about to start."""
        if not self._navigation:
            self._announced_until = time.monotonic() + ANNOUNCEMENT_SECONDS

    def give_up(self) -> None:
        """Stop waiting for the navigation."""
        self._navigation = None
        self._announced_until = 0.0

    def _is_waited_for(self, request: Request) -> bool:
        return self.waits_for_scripts or request.resource_type not in SCRIPT_REQUESTS

    def _on_request(self, request: Request) -> None:
        self.loading.note_start(request)
        if request.is_navigation_request():
            self._announced_until = 0.0
            with suppress(Error):  # the first request of a popup has no frame
                if request.frame is self._page.main_frame:
                    self._navigation = request
                    self.status = None
                    return
        if request.resource_type in SCRIPT_REQUESTS:
            address = _address(request)
            is_polling = address in self._called or address in self._endless
            if is_polling:
                return
            self._called.add(address)
        if request.resource_type in WAIT_SECONDS:
            self._pending[request] = time.monotonic() + WAIT_SECONDS[request.resource_type]

    def _on_response(self, response: Response) -> None:
        if response.request is self._navigation:
            self.status = response.status

    def _on_finished(self, request: Request) -> None:
        self._pending.pop(request, None)
        self.loading.note_end(request)
        self._on_progress()

    def _on_failed(self, request: Request) -> None:
        self._pending.pop(request, None)
        self.loading.note_end(request)
        if request is self._navigation:
            self._navigation = None
            if "ABORT" in (request.failure or "") and self.status == 200:
                self.turned_to_download = True
        self._on_progress()

    def _on_navigated(self, frame: Frame) -> None:
        if frame is not self._page.main_frame or not self._navigation:
            return
        if self.status is not None:
            self._navigation = None
            self._pending = {}
            self._called = set()
            self._endless = set()
            self.loads += 1
            self.loading.note_new_page()
        elif not frame.url.startswith("http"):
            self._navigation = None
        self._on_progress()


def _address(request: Request) -> str:
    return request.url.partition("?")[0]
