"""Waiting for what an action set going, and no longer."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from playwright.sync_api import Error

from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.documents import Document, Gone
from browseruse.browser.tabs import Tab, Tabs
from browseruse.core.messages import Json

PAGE_SECONDS = 5.0  # for a page's requests and timers; a navigation or a download may take the whole action's time
START_SECONDS = 10.0  # for a blank page that its scripts have yet to draw
FRAME_SECONDS = 1.5
MOST_WATCHED = 5


class Settler:
    """One action, from before its input until the page has come to rest."""

    def __init__(self, tabs: Tabs, seconds: float) -> None:
        self._tabs, self._tab = tabs, tabs.current
        self.deadline = time.monotonic() + seconds
        self._documents: list[Document] = []
        self.glimpses: list[str] = []
        self.complaints: list[str] = []
        self.looks = ""  # the attributes that changed
        self.unfinished = False

    @property
    def left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def begin(self, documents: Iterable[Document]) -> None:
        """Watch these documents; the first is the one acted in."""
        self._tab.network.clear()
        self._documents = list(dict.fromkeys(documents))[:MOST_WATCHED]
        self._all(self._tab, self._documents, "(api) => api.begin()")

    def end(self) -> None:
        for document in [] if self._tab.gone else self._documents:
            self._tab.runner.start(partial(document.run, "(api) => api.end()"))

    def settle(self) -> None:
        """Raises Unanswered if the page hangs, or if a navigation outlasts the action's time."""
        patience = time.monotonic() + PAGE_SECONDS
        while not (tab := self._tabs.current).dialog:
            loads = tab.network.loads
            try:
                if not tab.runner.wait(partial(self._has_arrived, tab), self.left):
                    raise Unanswered
                if tab.network.loads != loads:
                    patience = time.monotonic() + PAGE_SECONDS
                self._rest(tab, min(patience - time.monotonic(), self.left - 0.5))
            except Interrupted:
                continue
            except Gone:
                if not self.left:
                    raise Unanswered from None
                tab.runner.sleep(0.002)
                continue
            if tab is self._tabs.current and not self._tabs.busy:
                return
            self._await_traffic(tab, patience)
            if (time.monotonic() > patience or self.left < 0.5) and not tab.network.navigating:
                self.unfinished |= self._tabs.busy
                return

    def pause(self) -> None:
        """Settle between two inputs of one action."""
        self.settle()
        self._all(self._tab, self._documents, "(api) => api.resume()")

    def frames(self, documents: list[Document]) -> None:
        """Let frames that have just appeared finish loading."""
        self._all(self._tabs.current, documents, "(api, ms) => api.settle(ms)", 1000)

    def start_up(self, document: Document) -> None:
        """Let a new document that shows nothing draw itself."""
        ms = int(1000 * min(START_SECONDS, self.left - 3))
        with suppress(Gone, Interrupted):
            waited = partial(document.run, "(api, ms) => api.startUp(ms)", ms)
            if not self._tabs.current.runner.call(waited, self.left):
                return
        self.settle()

    def _has_arrived(self, tab: Tab) -> bool:
        return not tab.network.navigating or tab.runner.interrupted() or tab is not self._tabs.current

    def _await_traffic(self, tab: Tab, patience: float) -> None:
        def calm() -> bool:
            impatient = time.monotonic() > patience and not self._tabs.saving
            return impatient or not self._tabs.busy or tab.network.navigating or tab.runner.interrupted()

        tab.runner.wait(lambda: calm() or tab is not self._tabs.current, self.left - 0.4)

    def _rest(self, tab: Tab, seconds: float) -> None:
        script, ms = "(api, ms) => api.settle(ms)", max(0, int(seconds * 1000))
        top = tab.runner.call(lambda: tab.connection.documents.top(), self.left)
        frames = [document for document in self._documents if document is not top] if top in self._documents else []
        if frames and frames[0] is self._documents[0]:
            with suppress(Gone):
                self._note(tab.runner.call(partial(frames.pop(0).run, script, ms), self.left))
        report = tab.runner.call(partial(top.run, script, ms), self.left)
        self.unfinished = False
        self._note(report)
        tab.network.calls_count = report["late"]
        for report in self._all(tab, frames, script, min(ms, 1000)):
            self._note(report)
        if not tab.connection.documents.knows_intents:
            tab.runner.sleep(0.05)
        if tab.network.turned_to_download and not self._tabs.events.arrivals:
            self._tabs.expect("download")
        tab.network.turned_to_download = False

    def _note(self, report: Json) -> None:
        self.glimpses = list(dict.fromkeys([*self.glimpses, *report["glimpses"]]))
        self.complaints += [f"{label}: {message}" if label else message for label, message in report["complaints"]]
        self.looks += report["looks"]
        self.unfinished |= report["unfinished"]
        if report["downloads"] > self._tabs.events.arrivals and not self._tabs.events.refusals:
            self._tabs.expect("download")

    def _all(self, tab: Tab, documents: list[Document], script: str, *arguments: object) -> list[Json]:
        """Run in several documents at once. One that is gone, or does not answer, holds nothing up."""
        calls = [tab.runner.start(partial(document.run, script, *arguments)) for document in documents]
        until, answers = time.monotonic() + min(self.left, FRAME_SECONDS), []
        for call in calls:
            with suppress(Gone, Error, Interrupted, Unanswered):
                answers.append(tab.runner.finish(call, until - time.monotonic()))
        return answers
