"""The tabs of a run, and what happens in them beside the page itself: dialogs, popups, downloads and crashes."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from playwright.sync_api import Download, Error, FileChooser, Page

from browseruse.browser.call_runner import call_with_timeout, check_driver
from browseruse.browser.downloads import reserve_path, save_download
from browseruse.browser.errors import first_line
from browseruse.browser.launch import CLOSE_SECONDS, OPEN_SECONDS
from browseruse.browser.network import RequestTracker
from browseruse.browser.request_blocker import RequestBlocker
from browseruse.browser.tab import Tab
from browseruse.core.effect import FailedDownload, Message
from browseruse.core.errors import SetupError

__all__ = ["Tab", "TabEvents", "Tabs"]

EXPECT_SECONDS = 5.0  # for a tab, a download or a file chooser that the page has asked for
Expected = Literal["tab", "download", "chooser"]


@dataclass
class TabEvents:
    """What has happened since the last action was reported."""

    dialogs: list[Message] = field(default_factory=list)
    downloads: list[Path] = field(default_factory=list)
    failed_downloads: list[FailedDownload] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # why the request blocker stopped each navigation
    arrivals: int = 0  # downloads that began
    chooser: FileChooser | None = None
    crashed: bool = False


class Tabs:
    """The run's tabs. A new tab becomes the current one, and its opener takes over again when it closes.

    Downloads are saved in `folder`, under the name that `rename` returns.
    """

    def __init__(self, page: Page, folder: Path, rename: Callable[[str], str]) -> None:
        self.events = TabEvents()
        self.downloads: list[Path] = []
        self.last_pdf: Path | None = None  # one that the last action downloaded
        self.sent_files: set[Path] = set()  # files that a page sent off as soon as it was given them
        self.blocker: RequestBlocker | None = None
        self.requests = RequestTracker(page.context, self._has_page)
        self._context = page.context
        self._folder = folder
        self._rename = rename
        self._expected: dict[Expected, float] = {}  # until when each may still come
        self._saving: list[Future[None]] = []
        self._current = Tab(self, page, None)
        self._all = [self._current]
        self._context.on("page", self._on_page)

    @property
    def open(self) -> list[Tab]:
        """The tabs that are still open, oldest first."""
        self._all = [tab for tab in self._all if not tab.gone]
        return self._all

    @property
    def current(self) -> Tab:
        """The tab to act in. If all have gone, a blank one is opened. Raises SetupError if the browser is lost."""
        check_driver()
        while self._current.gone:
            lost = self._current
            with suppress(Error):
                call_with_timeout(lost.page, lost.page.close, CLOSE_SECONDS)
            if lost.opener:
                self._current = lost.opener
            elif self.open:
                self._current = self.open[-1]
            else:
                self._current = self._open_blank_tab()
        return self._current

    @property
    def url(self) -> str:
        """The URL of the current tab, even if that has gone."""
        return self._current.page.url

    @property
    def busy(self) -> bool:
        """Whether a request, a download, a tab or a file chooser that an action caused is still under way."""
        if self.requests.awaits_answer or self.saving or self._current.network.busy:
            return True
        if self.blocker and self.blocker.busy:
            return True
        now = time.monotonic()
        return any(now < deadline for deadline in self._expected.values())

    @property
    def saving(self) -> bool:
        """Whether a download is being saved."""
        self._saving = [future for future in self._saving if not future.done()]
        return bool(self._saving)

    def switch(self, tab: Tab) -> None:
        """Make `tab` the current tab."""
        self._current = tab
        tab.runner.start(tab.page.bring_to_front)

    def take_events(self) -> TabEvents:
        """Return what has happened since the last call, and start afresh."""
        events = self.events
        self.events = TabEvents()
        self._expected = {}
        return events

    def receive_chooser(self, chooser: FileChooser) -> None:
        """Keep a file chooser that has opened."""
        self._expected.pop("chooser", None)
        self.events.chooser = chooser

    def take_chooser(self) -> FileChooser | None:
        """Return the file chooser that has opened, if any, and forget it."""
        chooser = self.events.chooser
        self.events.chooser = None
        return chooser

    def expect(self, what: Expected) -> None:
        """Stay `busy` for a while, until Playwright reports what the page has asked for."""
        self._expected[what] = time.monotonic() + EXPECT_SECONDS

    def refused(self, reason: str) -> None:
        """Note that the request blocker stopped a navigation, so that no tab or download will come of it."""
        self.events.refusals.append(reason)
        self._expected = {}

    def receive(self, tab: Tab, download: Download) -> None:
        """Start saving a download."""
        self._expected = {}
        self.events.arrivals += 1
        self._saving.append(tab.runner.start(partial(self._save, download)))

    def save_file(self, name: str, content: bytes) -> None:
        """Save `content` as if it had been downloaded."""
        path = reserve_path(self._folder, self._rename(name))
        path.write_bytes(content)
        self.downloads.append(path)
        self.events.downloads.append(path)

    def finish_downloads(self, seconds: float) -> None:
        """Wait at most `seconds` for the downloads that are being saved."""
        self._current.runner.wait(lambda: not self.saving, seconds)

    def release(self, seconds: float) -> None:
        """Give downloads `seconds` to finish, and then leave the pages as we found them."""
        check_driver()
        self.finish_downloads(seconds)
        self._context.remove_listener("page", self._on_page)
        self.requests.release()
        for tab in self.open:
            tab.release()

    def _save(self, download: Download) -> None:
        name = self._rename(download.suggested_filename)
        try:
            path = save_download(download, self._folder, name)
        except (Error, OSError) as failure:
            self.events.failed_downloads.append(FailedDownload(name, first_line(failure)))
        else:
            self.downloads.append(path)
            self.events.downloads.append(path)

    def _has_page(self, page: Page) -> bool:
        return any(tab.page is page for tab in self._all)

    def _on_page(self, page: Page) -> None:
        opener_page = page.opener()
        opener = next((tab for tab in self._all if tab.page is opener_page), None)
        if opener_page and not opener:
            return  # the popup of someone else's tab
        was_expected = time.monotonic() < self._expected.pop("tab", 0)
        if opener or was_expected:  # a tab opened by Control+click has no opener
            self._current = Tab(self, page, opener or self._current)
            self._all.append(self._current)

    def _open_blank_tab(self) -> Tab:
        self._expected = {}
        try:
            page = call_with_timeout(self._context, self._context.new_page, OPEN_SECONDS)
            if self.blocker:
                self.blocker.add_page(page)
        except Error:
            cause = "the tab crashed" if self._current.crashed else "the browser was closed or crashed"
            raise SetupError(f"{cause}, so the run cannot go on: start it again") from None
        tab = Tab(self, page, None)
        self._all.append(tab)
        return tab
