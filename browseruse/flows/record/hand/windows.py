"""The tabs in which a person works, and what they do with the browser's own buttons and address bar."""

from __future__ import annotations

import time
from functools import partial

from browseruse.actions.session import Session
from browseruse.browser.chromium import ChromiumDocument
from browseruse.browser.documents import Gone
from browseruse.browser.tab import Tab
from browseruse.core.errors import SetupError
from browseruse.core.messages import Json
from browseruse.flows.record.hand.channel import Channel, Input, attempt

PAGES_OWN_BACK_SECONDS = 1.0  # a move in the history so soon after a press is the page's answer to it


class Windows:
    """Listens in each tab of the session, and reports a typed address as "address" and Back as "history"."""

    def __init__(self, session: Session, channel: Channel) -> None:
        self.followed: list[Tab] = []
        self.in_replay: list[Tab] = []  # no step closes a tab, so those that the person has closed stay here
        self.pressed_at = 0.0
        self._tabs = session.tabs
        self._channel = channel
        self._requested: set[Tab] = set()  # those whose page has asked for the navigation that starts next
        self._frame_ids: dict[Tab, str] = {}  # of each tab's main frame
        self._histories: dict[Tab, list[str]] = {}  # the URLs before the present one

    @property
    def are_all_closed(self) -> bool:
        """Whether the person has closed every tab."""
        return all(tab.gone for tab in self.followed)

    @property
    def new_tabs(self) -> list[Tab]:
        """The tabs that a page has opened, and that are not followed yet."""
        return [tab for tab in self._tabs.open if tab not in self.followed and (tab.opener or not self.followed)]

    def follow_new_tabs(self) -> None:
        """Start listening in each new tab."""
        for tab in self.new_tabs:
            try:
                top = attempt(tab, lambda tab=tab: tab.connection.documents.top())  # type: ignore[misc]
            except Gone:  # it is loading, so it is tried again next time
                continue
            if top is None:
                continue
            if not isinstance(top, ChromiumDocument):
                raise SetupError("recording by hand needs Chromium")
            self.followed.append(tab)
            self.in_replay.append(tab)
            tab.show_file_choosers()
            self._channel.listen_to(tab, [top])
            target = attempt(tab, partial(top.session.send, "Target.getTargetInfo")) or {}
            frame_id = target.get("targetInfo", {}).get("targetId")
            self._frame_ids[tab] = frame_id
            top.session.on("Page.frameRequestedNavigation", partial(self._on_requested, tab, frame_id))
            top.session.on("Page.frameStartedNavigating", partial(self._on_started, tab, frame_id))

    def note_history(self, tab: Tab) -> None:
        """Remember the tab's history, to tell later how far Back has led."""
        self._histories[tab] = self._earlier_urls(tab)

    def steps_back(self, tab: Tab) -> int:
        """Return how many pages the tab has gone back since `note_history`. It is negative for Forward."""
        return len(self._histories.get(tab, [])) - len(self._earlier_urls(tab))

    def _earlier_urls(self, tab: Tab) -> list[str]:
        source = next(
            (each for each in self._channel.sources if each.tab is tab and each.frame_id == self._frame_ids.get(tab)),
            None,
        )
        history = source.send("Page.getNavigationHistory", {}) if source else {}
        return [entry["url"] for entry in history.get("entries", [])[: history.get("currentIndex", 0)]]

    def _on_requested(self, tab: Tab, frame_id: str, event: Json) -> None:
        if event["frameId"] == frame_id and event["disposition"] == "currentTab":
            self._requested.add(tab)

    def _on_started(self, tab: Tab, frame_id: str, event: Json) -> None:
        if event["frameId"] != frame_id:
            return
        is_the_pages_own = tab in self._requested
        self._requested.discard(tab)
        if event["navigationType"].startswith(("history", "restore")):
            if time.monotonic() - self.pressed_at > PAGES_OWN_BACK_SECONDS:
                self._channel.add(Input("history", tab))
        elif not is_the_pages_own and event["url"].startswith("http"):
            self._channel.add(Input("address", tab, data={"url": event["url"]}))
