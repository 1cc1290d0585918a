"""What we keep of a Page from one run or snapshot to the next."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, cast

from playwright.sync_api import Page

from browseruse.browser.call_runner import CallRunner
from browseruse.browser.chromium import ChromiumDocuments
from browseruse.browser.documents import Document, Documents
from browseruse.browser.plain import PlainDocuments


class PageConnection:
    """Our way into one Page. It lasts as long as the Page does, so that elements keep their numbers."""

    def __init__(self, page: Page) -> None:
        self.runner = CallRunner(page)
        self.on_event: Callable[[str], None] = lambda _: None  # "navigation", "tab" or "dialog closed"
        self.numbered: tuple[Document | None, int] = (None, 0)  # the top document, and its next number
        self.stalled: dict[tuple[Document, str], Future[Any]] = {}  # frames that have not answered a reading
        self._documents: Future[Documents] = self.runner.start(
            lambda: (
                ChromiumDocuments(page, lambda event: self.on_event(event))
                if is_chromium(page)
                else PlainDocuments(page)
            )
        )

    @property
    def documents(self) -> Documents:
        """For use within `pump.call`, which sets the bound."""
        self.runner.wait(self._documents.done, float("inf"), self._documents)
        return self._documents.result()


def connection_to(page: Page) -> PageConnection:
    links = vars(page)  # a table of our own would keep the Page alive
    if "_browseruse" not in links:
        links["_browseruse"] = PageConnection(page)
    return cast(PageConnection, links["_browseruse"])


def is_chromium(page: Page) -> bool:
    browser = page.context.browser
    return browser is None or browser.browser_type.name == "chromium"
