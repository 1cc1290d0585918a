"""The tabs of a run, and what happens in them beside the page itself: dialogs, popups, downloads and crashes."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.sync_api import Dialog, Download, Error, FileChooser, Page

from browseruse.browser.activity import NetworkActivity
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.connection import connection_to
from browseruse.browser.downloads import save_download
from browseruse.browser.launch import first_line
from browseruse.browser.network import RequestTracker
from browseruse.core.effect import FailedDownload, Message, MessageSource
from browseruse.core.errors import SetupError

EXPECT_SECONDS = 5.0  # for a tab or a download that the page has asked for
MOST_DIALOGS = 10


@dataclass
class TabEvents:
    """What has happened since the last report."""

    dialogs: list[Message] = field(default_factory=list)
    downloads: list[Path] = field(default_factory=list)
    failed_downloads: list[FailedDownload] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # navigations that the fence stopped
    arrivals: int = 0  # downloads that began
    chooser: FileChooser | None = None
    crashed: bool = False


def _as_message(dialog: Dialog) -> Message:
    return Message(dialog.message, MessageSource.DIALOG, dialog_type=dialog.type)


class Tab:
    def __init__(self, tabs: Tabs, page: Page, opener: Tab | None) -> None:
        self.page, self.opener, self._tabs = page, opener, tabs
        self.connection, self.network = connection_to(page), NetworkActivity(page)
        self.runner = self.connection.runner
        self.dialog: Dialog | None = None  # one that waits for an answer
        self.crashed = False
        self._handlers: dict[str, Any] = {
            **self.network.handlers,
            "dialog": self._asked,
            "download": lambda download: tabs.receive(self, download),
            "filechooser": lambda chooser: setattr(tabs.events, "chooser", chooser),
            "crash": self._crash,
            "websocket": tabs.requests.on_websocket,
        }
        for event, handler in self._handlers.items():
            page.on(event, handler)  # type: ignore[call-overload]
        self.runner.interrupted = lambda: self.dialog is not None or self.gone
        self.connection.on_event = self._heard
        self.ready = self.runner.start(lambda: self.connection.documents.follow_loads(True))

    @property
    def gone(self) -> bool:
        return self.crashed or self.page.is_closed()

    @property
    def dialog_message(self) -> Message | None:
        """The dialog that waits for an answer, if there is one."""
        return _as_message(self.dialog) if self.dialog else None

    def rescue(self) -> str:
        """Stop what keeps the page from answering, and say what that was."""
        navigating = self.network.navigating
        self.network.give_up()
        with suppress(Error, Interrupted, Unanswered):
            self.runner.call(lambda: self.connection.documents.rescue(navigating), 0.5)
        if navigating:
            return "the server did not answer in time, so loading was stopped"
        return "the page hung, so its script was stopped"

    def release(self) -> None:
        """Leave the page as we found it."""
        for event, handler in self._handlers.items():
            self.page.remove_listener(event, handler)
        with suppress(Error, Interrupted, Unanswered):
            if self.dialog:
                self.dialog.dismiss()
            self.dialog = None
            self.runner.call(lambda: self.connection.documents.follow_loads(False), 1)
        self.runner.interrupted, self.connection.on_event = self.page.is_closed, lambda _: None

    def _asked(self, dialog: Dialog) -> None:
        if dialog.type in ("confirm", "prompt"):
            self.dialog = dialog
            return
        if len(self._tabs.events.dialogs) < MOST_DIALOGS:
            self._tabs.events.dialogs.append(_as_message(dialog))
        with suppress(Error):  # the caller's own handler was quicker
            dialog.accept()

    def _heard(self, event: str) -> None:
        if event == "navigation":
            self.network.announce()
        elif event == "tab":
            self._tabs.expect("tab")
        elif event == "dialog closed":
            self.dialog = None

    def _crash(self, _: Page) -> None:
        self.crashed = self._tabs.events.crashed = True


class Tabs:
    """A new tab is followed, and on closing gives way to its opener."""

    def __init__(self, page: Page, folder: Path, rename: Callable[[str], str]) -> None:
        self.events = TabEvents()
        self.downloads: list[Path] = []
        self._context, self._folder, self._rename = page.context, folder, rename
        self._expected: dict[str, float] = {}
        self._saving: list[Future[None]] = []
        self.requests = RequestTracker(page.context, self._has_page)
        self._current = Tab(self, page, None)
        self._all = [self._current]
        self._context.on("page", self._opened)

    @property
    def open(self) -> list[Tab]:
        self._all = [tab for tab in self._all if not tab.gone]
        return self._all

    @property
    def current(self) -> Tab:
        while self._current.gone:
            lost = self._current
            with suppress(Error):
                lost.page.close()
            self._current = lost.opener or (self.open[-1] if self.open else self._replace())
        return self._current

    @property
    def url(self) -> str:
        return self._current.page.url

    @property
    def busy(self) -> bool:
        now = time.monotonic()
        if self.requests.awaits_answer:
            return True
        return self.saving or any(now < until for until in self._expected.values()) or self._current.network.busy

    @property
    def saving(self) -> bool:
        self._saving = [future for future in self._saving if not future.done()]
        return bool(self._saving)

    def switch(self, tab: Tab) -> None:
        self._current = tab
        tab.runner.start(tab.page.bring_to_front)

    def take_events(self) -> TabEvents:
        events, self.events, self._expected = self.events, TabEvents(), {}
        return events

    def take_chooser(self) -> FileChooser | None:
        chooser, self.events.chooser = self.events.chooser, None
        return chooser

    def expect(self, what: str) -> None:
        self._expected[what] = time.monotonic() + EXPECT_SECONDS

    def refused(self, why: str) -> None:
        self.events.refusals.append(why)
        self._expected = {}

    def receive(self, tab: Tab, download: Download) -> None:
        def save() -> None:
            name = self._rename(download.suggested_filename)
            try:
                path = save_download(download, self._folder, name)
            except (Error, OSError) as failure:
                self.events.failed_downloads.append(FailedDownload(name, first_line(failure)))
            else:
                self.downloads.append(path)
                self.events.downloads.append(path)

        self._expected = {}
        self.events.arrivals += 1
        self._saving.append(tab.runner.start(save))

    def finish_downloads(self, seconds: float) -> None:
        self._current.runner.wait(lambda: not self.saving, seconds)

    def release(self, seconds: float) -> None:
        """Let downloads finish, then stop listening."""
        self.finish_downloads(seconds)
        self._context.remove_listener("page", self._opened)
        self.requests.release()
        for tab in self.open:
            tab.release()

    def _has_page(self, page: Page) -> bool:
        return any(tab.page is page for tab in self._all)

    def _opened(self, page: Page) -> None:
        source = page.opener()
        opener = next((tab for tab in self._all if tab.page is source), None)
        if self._expected.pop("tab", 0) > time.monotonic() or opener:
            self._current = Tab(self, page, opener or self._current)
            self._all.append(self._current)

    def _replace(self) -> Tab:
        self._expected = {}
        try:
            self._all.append(Tab(self, self._context.new_page(), None))
        except Error:
            cause = "the tab crashed" if self._current.crashed else "the browser was closed or crashed"
            raise SetupError(f"{cause}, so the run cannot go on: start it again") from None
        return self._all[-1]
