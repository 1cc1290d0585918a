"""Wait for something that Playwright's own assertions cannot express."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

from playwright.sync_api import Error, Locator, Page

WAIT = 15_000  # milliseconds; an exported test has its own value
POLL_MS = 50


def polling(page: Page, timeout: float | None = None) -> Iterator[None]:
    """Yield again and again, with a short pause in between, until `timeout` milliseconds have passed."""
    deadline = monotonic() + (WAIT if timeout is None else timeout) / 1000
    yield
    while monotonic() < deadline:
        pause(page, POLL_MS)
        yield


def pause(page: Page, milliseconds: float) -> None:
    """Let time pass while Playwright delivers events, even if the tab closes."""
    for tab in [page, *page.context.pages]:
        with suppress(Error):
            tab.wait_for_timeout(milliseconds)
            return


def appears(target: Locator, timeout: float = 1000) -> bool:
    """Return whether the target is visible, or becomes so within the timeout."""
    with suppress(Error):
        target.wait_for(timeout=timeout)
    return target.is_visible()
