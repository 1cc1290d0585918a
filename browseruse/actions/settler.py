"""Waiting for what an action started, and no longer."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from playwright.sync_api import Error

from browseruse.actions.answers import PageAnswers
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.documents import Document, Gone
from browseruse.browser.tabs import Tab, Tabs
from browseruse.core.messages import Json

PAGE_SECONDS = 5.0  # for a page's requests and timers; a navigation or a download may take the whole action's time
START_SECONDS = 10.0  # for a blank page that its scripts have yet to draw
FRAME_SECONDS = 1.5
FRAME_MS = 1000
RESERVE_SECONDS = 0.5  # of the action's time, kept for reading the page afterwards
DELAY_POLL_SECONDS = 0.05
MAX_WATCHED_DOCUMENTS = 5
SETTLE = "(api, ms) => api.settle(ms)"


class Settler:
    """Follows one action, from before its input until the page has come to rest."""

    def __init__(self, tabs: Tabs, seconds: float) -> None:
        self._tabs = tabs
        self._tab = tabs.current
        self._documents: list[Document] = []
        self.deadline = time.monotonic() + seconds
        self.answers = PageAnswers()
        self.restyled = ""  # the attributes that changed
        self.unfinished = False

    @property
    def left(self) -> float:
        """The seconds that the action has left."""
        return max(0.0, self.deadline - time.monotonic())

    @property
    def glimpses(self) -> dict[str, Json]:
        return self.answers.glimpses

    def begin(self, documents: Iterable[Document]) -> None:
        """Start to watch these documents. The first is the one that is acted in."""
        self._tab.network.clear()
        self._documents = list(dict.fromkeys(documents))[:MAX_WATCHED_DOCUMENTS]
        for texts in self._run_in_each(self._tab, self._documents, "(api) => api.begin()"):
            self.answers.earlier_texts.update(texts)

    def end(self) -> None:
        if self._tab.gone:
            return
        for document in self._documents:
            self._tab.runner.start(partial(document.run, "(api) => api.end()"))

    def settle(self) -> None:
        """Wait for the page to rest. Raise Unanswered if it hangs, or if a navigation outlasts the action's time."""
        give_up_at = time.monotonic() + PAGE_SECONDS
        while not self._tabs.current.dialog:
            tab = self._tabs.current
            loads_before = tab.network.loads
            try:
                if not tab.runner.wait(partial(self._has_arrived, tab), self.left):
                    raise Unanswered
                if tab.network.loads != loads_before:
                    give_up_at = time.monotonic() + PAGE_SECONDS
                self._wait_in_page(tab, min(give_up_at - time.monotonic(), self.left - RESERVE_SECONDS))
            except Interrupted:
                continue
            except Gone:
                if not self.left:
                    raise Unanswered from None
                tab.runner.sleep(0.002)
                continue
            if tab is self._tabs.current and not self._tabs.busy:
                return
            if self._tabs.requests.awaits_answer:  # what has no answer cannot be confirmed, so it gets all the time
                tab.runner.wait(partial(self._has_answer, tab), self.left - 2 * RESERVE_SECONDS)
                give_up_at = max(give_up_at, time.monotonic() + RESERVE_SECONDS)
            self._wait_for_network(tab, give_up_at)
            is_late = time.monotonic() > give_up_at or self.left < RESERVE_SECONDS
            if is_late and not tab.network.navigating:
                self.unfinished |= self._tabs.busy
                return

    def pause(self) -> None:
        """Settle between two inputs of one action."""
        self.settle()
        self._run_in_each(self._tab, self._documents, "(api) => api.resume()")

    def wait_for_delays(self, until: Callable[[], object]) -> bool:
        """Wait for the long timers that inputs have set, or `until` holds. Return False if the time ran out first."""
        while not until() and "running" in self._run_in_each(self._tab, self._documents, "(api) => api.delayState()"):
            if self.left < 4 * RESERVE_SECONDS:
                return False
            self._tab.runner.sleep(DELAY_POLL_SECONDS)
        self.settle()
        return True

    def wait_for_frames(self, documents: list[Document]) -> None:
        """Let frames that have just appeared finish loading."""
        self._run_in_each(self._tabs.current, documents, SETTLE, FRAME_MS)

    def wait_for_first_paint(self, document: Document) -> None:
        """Let a new document that shows nothing draw itself."""
        ms = int(1000 * min(START_SECONDS, self.left - 3))
        with suppress(Gone, Interrupted):
            start_up = partial(document.run, "(api, ms) => api.startUp(ms)", ms)
            has_waited = self._tabs.current.runner.call(start_up, self.left)
            if not has_waited:
                return
        self.settle()

    def _has_arrived(self, tab: Tab) -> bool:
        return not tab.network.navigating or tab.runner.interrupted() or tab is not self._tabs.current

    def _has_answer(self, tab: Tab) -> bool:
        return not self._tabs.requests.awaits_answer or tab.runner.interrupted() or tab is not self._tabs.current

    def _wait_for_network(self, tab: Tab, give_up_at: float) -> None:
        def may_go_on() -> bool:
            if tab is not self._tabs.current or tab.network.navigating or tab.runner.interrupted():
                return True
            is_late = time.monotonic() > give_up_at and not self._tabs.saving
            return is_late or not self._tabs.busy

        tab.runner.wait(may_go_on, self.left - 0.8 * RESERVE_SECONDS)

    def _wait_in_page(self, tab: Tab, seconds: float) -> None:
        """Let each watched document wait for its own timers, requests and animations."""
        ms = max(0, int(seconds * 1000))
        top = tab.runner.call(lambda: tab.connection.documents.top(), self.left)
        frames = [document for document in self._documents if document is not top] if top in self._documents else []
        self.answers.forget_state()
        if frames and frames[0] is self._documents[0]:
            acted_in = frames.pop(0)
            with suppress(Gone):
                self._note(tab.runner.call(partial(acted_in.run, SETTLE, ms), self.left))
        report = tab.runner.call(partial(top.run, SETTLE, ms), self.left)
        self.unfinished = False
        self._note(report)
        tab.network.waits_for_scripts = report["late"]
        for report in self._run_in_each(tab, frames, SETTLE, min(ms, FRAME_MS)):
            self._note(report)
        if not tab.connection.documents.knows_intents:
            tab.runner.sleep(0.05)
        if tab.network.turned_to_download and not self._tabs.events.arrivals:
            self._tabs.expect("download")
        tab.network.turned_to_download = False

    def _note(self, report: Json) -> None:
        self.answers.add(report)
        self.restyled += report["looks"]
        self.unfinished |= report["unfinished"]
        self._tabs.requests.note_posts(report["unprompted"], report["prompted"])
        if report["downloads"] > self._tabs.events.arrivals and not self._tabs.events.refusals:
            self._tabs.expect("download")

    def _run_in_each(self, tab: Tab, documents: list[Document], script: str, *arguments: object) -> list[Any]:
        """Run a script in several documents at once. One that is gone, or does not answer, holds nothing up."""
        calls = [tab.runner.start(partial(document.run, script, *arguments)) for document in documents]
        deadline = time.monotonic() + min(self.left, FRAME_SECONDS)
        results = []
        for call in calls:
            with suppress(Gone, Error, Interrupted, Unanswered):
                results.append(tab.runner.finish(call, deadline - time.monotonic()))
        return results
