"""One tab of a run, with its dialogs, its network activity and its crash."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from playwright.sync_api import Dialog, Download, Error, FileChooser, Page

from browseruse.browser.activity import NetworkActivity
from browseruse.browser.call_runner import Interrupted, Unanswered, call_with_timeout
from browseruse.browser.connection import connection_to
from browseruse.browser.documents import PageEvent
from browseruse.core.effect import Message, MessageSource

if TYPE_CHECKING:
    from browseruse.browser.tabs import Tabs

MAX_DIALOGS = 10  # reported for one action
RESCUE_SECONDS = 0.5
RELEASE_SECONDS = 2


class Tab:
    """A Page that a run follows. Alerts are accepted at once; a confirm or a prompt waits in `dialog`."""

    def __init__(self, tabs: Tabs, page: Page, opener: Tab | None) -> None:
        self.page = page
        self.opener = opener
        self.connection = connection_to(page)
        self.runner = self.connection.runner
        self.network = NetworkActivity(page, self.runner.wake)
        self.dialog: Dialog | None = None
        self.crashed = False
        self._tabs = tabs
        self._handlers: dict[str, Any] = {
            **self.network.handlers,
            "dialog": self._on_dialog,
            "download": self._on_download,
            "filechooser": self._on_file_chooser,
            "crash": self._on_crash,
            "websocket": tabs.requests.on_websocket,
        }
        for event, handler in self._handlers.items():
            page.on(event, handler)  # type: ignore[call-overload]
        self.runner.interrupted = lambda: self.dialog is not None or self.gone
        self.connection.on_event = self._on_page_event
        self.ready = self.runner.start(lambda: self.connection.documents.follow_loads(True))

    @property
    def gone(self) -> bool:
        """Whether the tab has crashed or been closed."""
        return self.crashed or self.page.is_closed()

    @property
    def dialog_message(self) -> Message | None:
        """The dialog that waits for an answer, if there is one."""
        return _as_message(self.dialog) if self.dialog else None

    def show_file_choosers(self) -> None:
        """Let the browser open its own file chooser, for a person to use."""
        self.page.remove_listener("filechooser", self._handlers.pop("filechooser"))

    def rescue(self) -> str:
        """Stop the load or the script that keeps the page from answering, and return a sentence that says which."""
        navigating = self.network.navigating
        self.network.give_up()
        with suppress(Error, Interrupted, Unanswered):
            self.runner.call(lambda: self.connection.documents.rescue(navigating), RESCUE_SECONDS)
        if navigating:
            return "the server did not answer in time, so loading was stopped"
        return "the page hung, so its script was stopped"

    def release(self) -> None:
        """Leave the page as we found it: with no open dialog, no listener of ours, and its own fetch and timers."""
        for event, handler in self._handlers.items():
            self.page.remove_listener(event, handler)
        if self.dialog:
            with suppress(Error):
                call_with_timeout(self.page, self.dialog.dismiss, RELEASE_SECONDS)
            self.dialog = None
        with suppress(Error, Interrupted, Unanswered):
            self.runner.call(lambda: self.connection.documents.follow_loads(False), RELEASE_SECONDS)
        self.runner.interrupted = self.page.is_closed
        self.connection.on_event = None

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type in ("confirm", "prompt"):
            self.dialog = dialog
            return
        if len(self._tabs.events.dialogs) < MAX_DIALOGS:
            self._tabs.events.dialogs.append(_as_message(dialog))
        with suppress(Error):  # the caller's own handler was quicker
            dialog.accept()

    def _on_download(self, download: Download) -> None:
        self._tabs.receive(self, download)

    def _on_file_chooser(self, chooser: FileChooser) -> None:
        self._tabs.receive_chooser(chooser)

    def _on_crash(self, _: Page) -> None:
        self.crashed = True
        self._tabs.events.crashed = True

    def _on_page_event(self, event: PageEvent) -> None:
        match event:
            case PageEvent.NAVIGATION_REQUESTED:
                self.network.announce()
            case PageEvent.TAB_REQUESTED:
                self._tabs.expect("tab")
            case PageEvent.DIALOG_CLOSED:
                self.dialog = None
            case PageEvent.FILE_CHOOSER_OPENED if "filechooser" in self._handlers:
                self._tabs.expect("chooser")  # Playwright first asks the page about the field, which takes a while


def _as_message(dialog: Dialog) -> Message:
    return Message(dialog.message, MessageSource.DIALOG, dialog_type=dialog.type)
