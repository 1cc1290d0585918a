"""Calls to Playwright that can be given up on.

A page that hangs, or that opens a dialog, never answers the call that is under way, and the synchronous API would
wait for ever. So a call runs in a greenlet of its own, as Playwright's event handlers do, while we wait with a bound.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar

from greenlet import greenlet
from playwright.sync_api import Page

T = TypeVar("T")
POLL_SECONDS = 0.005


class Interrupted(Exception):
    """A dialog opened, or the tab closed or crashed, before the call was answered."""


class Unanswered(Exception):
    """The time ran out before the call was answered."""


class CallRunner:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.interrupted: Callable[[], bool] = page.is_closed

    def call(self, function: Callable[[], T], seconds: float) -> T:
        if self.interrupted():
            raise Interrupted
        return self.finish(self.start(function), seconds)

    def start(self, function: Callable[[], T]) -> Future[T]:
        """Begin a call that goes on whenever we wait for something."""
        future: Future[T] = Future()
        asyncio.get_running_loop().call_soon(lambda: greenlet(_settle).switch(future, function))
        return future

    def finish(self, future: Future[T], seconds: float) -> T:
        self._wait(lambda: future.done() or self.interrupted(), seconds, future, poll=0.02)
        if future.done():
            return future.result()
        raise Interrupted if self.interrupted() else Unanswered

    def wait(self, until: Callable[[], object], seconds: float, wakes: Future[Any] | None = None) -> bool:
        """Let events arrive until something holds. False if the time ran out first."""
        return bool(until()) or self._wait(until, seconds, wakes or Future(), POLL_SECONDS)

    def sleep(self, seconds: float) -> None:
        self.wait(self.interrupted, seconds)

    def run_in_thread(self, function: Callable[[], T]) -> T:
        """Run something slow that does not touch the browser on another thread, and let events arrive meanwhile."""
        future: Future[T] = Future()
        Thread(target=_settle, args=(future, function), daemon=True).start()
        self._wait(future.done, float("inf"), future, poll=0.2)
        return future.result()

    def _wait(self, until: Callable[[], object], seconds: float, wakes: Future[Any], poll: float) -> bool:
        loop, deadline = asyncio.get_running_loop(), time.monotonic() + seconds
        woken = loop.create_future()
        wakes.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(woken.set_result, None))
        while not until():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            # Playwright has no public way to run its event loop without sending a request.
            self._page._sync(asyncio.wait([woken], timeout=min(left, poll)))
        return True


def _settle(future: Future[T], function: Callable[[], T]) -> None:
    try:
        future.set_result(function())
    except Exception as failure:  # noqa: BLE001 - raised again in whoever waits for the future
        future.set_exception(failure)
