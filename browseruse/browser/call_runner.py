"""Playwright calls with a timeout.

A page that hangs, or that opens a dialog, never answers the call that is under way, and the synchronous API would
wait for ever. So each call runs in a greenlet of its own, as Playwright's event handlers do, while the caller waits
for a limited time.
"""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from greenlet import greenlet
from playwright.sync_api import Browser, BrowserContext, Error, Page

from browseruse.browser.bridge import in_bridge, spawn, wait_for
from browseruse.browser.cancellation import interrupt_wait_if_cancelled
from browseruse.core.errors import SetupError
from browseruse.core.threads import start_thread

T = TypeVar("T")
Owner = Page | BrowserContext | Browser

# How often a condition is checked again. The end of a call or a thread is noticed at once.
POLL_SECONDS = 0.005
CALL_POLL_SECONDS = 0.02
THREAD_POLL_SECONDS = 0.2


class Interrupted(Exception):
    """A dialog opened, or the tab closed or crashed, before the call was answered."""


class Unanswered(Exception):
    """The time ran out before the call was answered."""


class DriverStopped(SetupError):
    """Playwright's driver, the process between Python and the browser, has ended."""

    def __init__(self, message: str = "Playwright's driver has stopped, so the run cannot go on: start it again"):
        super().__init__(message)


class CallRunner:
    """Runs calls on a page, a context or a browser, and waits while Playwright's events are delivered.

    Each method raises DriverStopped if it needs Playwright's driver and that has ended, and Cancelled if the run is.
    """

    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._alarms: set[asyncio.Future[None]] = set()  # one for each wait that is under way
        self.interrupted: Callable[[], bool] = lambda: _is_closed(owner)

    def call(self, function: Callable[[], T], seconds: float) -> T:
        """Return the result of `function`. Raise Unanswered after `seconds`, or Interrupted if it cannot come."""
        interrupt_wait_if_cancelled()
        if self.interrupted():
            raise Interrupted
        return self.finish(self.start(function), seconds)

    def start(self, function: Callable[[], T]) -> Future[T]:
        """Start `function` without waiting for it. It makes progress whenever something else waits."""
        future: Future[T] = Future()
        run = partial(_run_into, future, function)
        if in_bridge():
            _event_loop().call_soon(spawn, run)
        else:
            _event_loop().call_soon(lambda: greenlet(run).switch())
        return future

    def finish(self, future: Future[T], seconds: float) -> T:
        """Return the result of a started call. Raise as `call` does."""
        self._wait(lambda: future.done() or self.interrupted(), seconds, future, CALL_POLL_SECONDS)
        if future.done():
            return future.result()
        if self.interrupted():
            raise Interrupted
        raise Unanswered

    def wait(self, until: Callable[[], object], seconds: float, wakes: Future[Any] | None = None) -> bool:
        """Wait until `until()` is true, and return False on a timeout. It is checked at once when `wakes` is done."""
        if until():
            return True
        return self._wait(until, seconds, wakes, POLL_SECONDS)

    def sleep(self, seconds: float) -> None:
        """Wait for `seconds`, or until the runner is interrupted."""
        self.wait(self.interrupted, seconds)

    def run_in_thread(self, function: Callable[[], T]) -> T:
        """Run a slow function that does not touch the browser on another thread, and deliver events meanwhile."""
        interrupt_wait_if_cancelled()
        future = start_thread(function)
        self._wait(future.done, math.inf, future, THREAD_POLL_SECONDS)
        return future.result()

    def wake(self) -> None:
        """Have each wait check its condition now. Call it from the handler of an event that may end one."""
        for alarm in self._alarms:
            _ring(alarm)

    def _wait(self, until: Callable[[], object], seconds: float, wakes: Future[Any] | None, poll: float) -> bool:
        loop = _event_loop()
        deadline = time.monotonic() + seconds
        thread = threading.get_ident()

        def wake_from_any_thread(_: Future[Any]) -> None:
            if loop.is_closed():
                return
            if threading.get_ident() == thread:
                self.wake()
            else:
                loop.call_soon_threadsafe(self.wake)

        if wakes:
            wakes.add_done_callback(wake_from_any_thread)
        while not until():
            seconds_left = deadline - time.monotonic()
            if seconds_left <= 0:
                return False
            self._sleep_until_woken(loop, min(seconds_left, poll))
            interrupt_wait_if_cancelled()
        return True

    def _sleep_until_woken(self, loop: asyncio.AbstractEventLoop, seconds: float) -> None:
        alarm: asyncio.Future[None] = loop.create_future()
        timer = loop.call_later(seconds, _ring, alarm)
        self._alarms.add(alarm)
        try:
            self._run_event_loop(alarm)
        finally:
            self._alarms.discard(alarm)
            timer.cancel()

    def _run_event_loop(self, until: asyncio.Future[None]) -> None:
        if in_bridge():
            wait_for(until)
            return
        try:
            # The sync API has no public way to run its event loop without sending a request.
            self._owner._sync(until)
        except Error:
            raise DriverStopped from None


def call_with_timeout(owner: Owner, function: Callable[[], T], seconds: float) -> T:
    """Make a call for which Playwright has no timeout, such as `new_page` or `close`.

    Raise Playwright's Error if it is not answered in `seconds`, or if `owner` is closed or lost first.
    """
    try:
        return CallRunner(owner).call(function, seconds)
    except Interrupted:
        raise Error("the browser was closed or crashed") from None
    except Unanswered:
        raise Error(f"the browser did not answer in {seconds:g} seconds") from None
    except DriverStopped:
        raise Error("Playwright's driver has stopped") from None


def check_driver() -> None:
    """Raise DriverStopped if Playwright's driver has ended. Playwright's own objects do not show that."""
    _event_loop()


def is_connected(browser: Browser) -> bool:
    """Return whether `browser` and Playwright's driver can still be used."""
    try:
        check_driver()
    except DriverStopped:
        return False
    return browser.is_connected()


def _ring(alarm: asyncio.Future[None]) -> None:
    if not alarm.done():
        alarm.set_result(None)


def _is_closed(owner: Owner) -> bool:
    if isinstance(owner, Browser):
        return not owner.is_connected()
    return owner.is_closed()


def _event_loop() -> asyncio.AbstractEventLoop:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:  # Playwright's loop counts as running for as long as its driver lives
        raise DriverStopped from None


def _run_into(future: Future[T], function: Callable[[], T]) -> None:
    try:
        future.set_result(function())
    except Exception as failure:  # noqa: BLE001 - raised again in whoever waits for the future
        future.set_exception(failure)
    except asyncio.CancelledError:  # Playwright is stopping, and nobody waits for this call any more
        future.cancel()
