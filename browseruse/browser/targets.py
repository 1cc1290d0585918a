"""Attach to one tab of a shared Chromium, and to its frames and popups, before each of them sends a request.

Playwright's own `new_cdp_session` comes too late for that: it reports a popup only when the popup has loaded. And
Playwright cannot address a session that it did not open. So we open a second connection to the browser, whose
messages travel inside those of Playwright's browser session.
"""

from __future__ import annotations

import json
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import urldefrag

from playwright.sync_api import CDPSession, Error

from browseruse.core.messages import Json

Send = Callable[[str, Json], object]

HOLD_NEW_TARGETS = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
WITHIN_A_TAB = [{"type": "iframe"}, {"type": "service_worker"}]  # a web worker sends its requests through its frame
OUTSIDE_TABS = [{"type": "page"}, {"type": "shared_worker"}]
NEW_TAB_SECONDS = 2  # from a Control+click to the tab that it opens
MAX_NEW_TAB_URLS = 20


class Connection:
    """A connection to the browser, tunnelled through a Playwright session. It ends when that session is detached."""

    def __init__(self, carrier: CDPSession) -> None:
        self._carrier = carrier
        self._ids = count(1)
        self._replies: dict[int, Future[Json]] = {}
        self.root = TargetSession(self, None)
        self.sessions: dict[str | None, TargetSession] = {None: self.root}
        browser_id = carrier.send("Target.getTargetInfo")["targetInfo"]["targetId"]
        self._tunnel_id = carrier.send("Target.attachToTarget", {"targetId": browser_id})["sessionId"]
        carrier.on("Target.receivedMessageFromTarget", self._receive)

    def send(self, session_id: str | None, method: str, params: Json) -> Future[Json]:
        """Send a command, and return a future for its reply. Commands are delivered in order."""
        message: Json = {"id": next(self._ids), "method": method, "params": params}
        if session_id:
            message["sessionId"] = session_id
        reply: Future[Json] = Future()
        self._replies[message["id"]] = reply
        self._carrier.send("Target.sendMessageToTarget", {"sessionId": self._tunnel_id, "message": json.dumps(message)})
        return reply

    def _receive(self, event: Json) -> None:
        message = json.loads(event["message"])
        if "id" in message:
            self._replies.pop(message["id"]).set_result(message)
            return
        if message["method"] == "Target.detachedFromTarget":
            self.sessions.pop(message["params"]["sessionId"], None)
        session = self.sessions.get(message.get("sessionId"))
        if session and message["method"] in session.handlers:
            with suppress(Error):  # the browser may have closed while a handler answered it
                session.handlers[message["method"]](message["params"])


@dataclass
class TargetSession:
    """A protocol session with one tab, frame or worker."""

    connection: Connection
    session_id: str | None
    type: str = "browser"
    handlers: dict[str, Callable[[Json], object]] = field(default_factory=dict)

    def send(self, method: str, params: Json) -> Future[Json]:
        """Send a command, and return a future for its reply."""
        return self.connection.send(self.session_id, method, params)


class TabTargets:
    """Calls `prepare` with a session for `tab`, and for each frame, worker and popup that belongs to it.

    New ones wait until they have been prepared. Detaching `carrier`, a browser session, undoes it all.
    """

    def __init__(self, carrier: CDPSession, tab: Json, prepare: Callable[[TargetSession], None]) -> None:
        self._connection = Connection(carrier)
        self._tab = tab
        self._prepare = prepare
        self._tab_ids = {tab["targetId"]}
        self._awaited: dict[str, Future[TargetSession]] = {}
        self._expected_tabs: list[float] = []  # until when each may still open
        self.new_tab_urls: deque[str] = deque(maxlen=MAX_NEW_TAB_URLS)  # of the latest Control+clicks and the like

    @property
    def sessions(self) -> list[TargetSession]:
        """The sessions of all that is followed now."""
        return [session for session in self._connection.sessions.values() if session.session_id]

    def start(self) -> Future[TargetSession]:
        """Start following the tab. The future is done when it has been prepared."""
        attached: Future[TargetSession] = Future()
        self._awaited[self._tab["targetId"]] = attached
        root = self._connection.root
        root.handlers["Target.attachedToTarget"] = self._on_top_target
        # Chromium can hold a popup only by holding every new tab. Other people's are let go at once.
        root.send("Target.setAutoAttach", {**HOLD_NEW_TARGETS, "filter": OUTSIDE_TABS})
        return attached

    def add(self, tab: Json) -> Future[TargetSession]:
        """Follow one more tab, which is open already. The future is done when it has been prepared."""
        attached: Future[TargetSession] = Future()
        self._awaited[tab["targetId"]] = attached
        self._tab_ids.add(tab["targetId"])
        self._connection.root.send("Target.attachToTarget", {"targetId": tab["targetId"], "flatten": True})
        return attached

    def _on_top_target(self, event: Json) -> None:
        target = event["targetInfo"]
        attached = self._awaited.pop(target["targetId"], None)
        if attached:
            attached.set_result(self._follow(event))
        elif event["waitingForDebugger"] and self._was_opened_by_us(target):
            self._tab_ids.add(target["targetId"])
            self._follow(event)
        else:
            if event["waitingForDebugger"]:
                self._connection.send(event["sessionId"], "Runtime.runIfWaitingForDebugger", {})
            self._connection.root.send("Target.detachFromTarget", {"sessionId": event["sessionId"]})

    def _was_opened_by_us(self, target: Json) -> bool:
        if target.get("browserContextId") != self._tab.get("browserContextId"):
            return False
        if "openerId" in target:
            return target["openerId"] in self._tab_ids
        if target["type"] == "shared_worker":  # it does not tell who started it
            return True
        now = time.monotonic()
        expected = [deadline for deadline in self._expected_tabs if now < deadline]
        self._expected_tabs = expected[1:]
        return bool(expected)

    def _on_navigation_requested(self, event: Json) -> None:
        """Note a Control+click or the like, since the tab that it opens has no opener."""
        if event["disposition"] in ("newTab", "newWindow"):
            self._expected_tabs.append(time.monotonic() + NEW_TAB_SECONDS)
            self.new_tab_urls.append(urldefrag(event["url"]).url)

    def _follow(self, event: Json) -> TargetSession:
        session = TargetSession(self._connection, event["sessionId"], event["targetInfo"]["type"])
        self._connection.sessions[session.session_id] = session
        session.handlers["Target.attachedToTarget"] = self._follow
        session.handlers["Page.frameRequestedNavigation"] = self._on_navigation_requested
        if session.type in ("page", "iframe"):
            session.send("Page.enable", {})
            session.send("Target.setAutoAttach", {**HOLD_NEW_TARGETS, "filter": WITHIN_A_TAB})
        self._prepare(session)
        session.send("Runtime.runIfWaitingForDebugger", {})
        return session
