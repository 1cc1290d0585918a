"""Holds every request of a run's tabs to the host policy, before it is sent."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import ExitStack, suppress

from playwright.sync_api import CDPSession, Error, Page, Route

from browseruse.browser.connection import is_chromium
from browseruse.core.messages import Json
from browseruse.guards.hosts import HostPolicy


class RequestBlocker:
    """Playwright's routes miss redirects, so in Chromium the browser itself pauses each request.

    `refused` is told of each page that a tab was kept from opening. In a browser that is not `ours`, other people's
    tabs may open any page, though the frames within them are held: a request does not tell which tab a frame is in.
    """

    def __init__(self, page: Page, policy: HostPolicy, refused: Callable[[str], None], ours: bool) -> None:
        self._policy, self._refused, self._ours = policy, refused, ours
        self._undo = ExitStack()
        context = page.context
        if context.browser and is_chromium(page):
            own = context.new_cdp_session(page)
            self._tabs = {own.send("Target.getTargetInfo")["targetInfo"]["targetId"]}
            own.detach()
            session = context.browser.new_browser_cdp_session()
            self._undo.callback(session.detach)
            session.on("Fetch.requestPaused", lambda event: self._paused(session, event))
            answers = {"resourceType": "Document", "requestStage": "Response"}
            session.send("Fetch.enable", {"patterns": [{"requestStage": "Request"}, answers]})
        else:
            context.route("**/*", self._routed)
            self._undo.callback(context.unroute, "**/*", self._routed)
        if ours:  # this route cannot be taken off again
            context.route_web_socket(lambda url: bool(policy.refusal(url)), lambda socket: socket.close())

    def lift(self) -> None:
        with suppress(Error):
            self._undo.close()

    def _refusal(self, url: str, is_page: bool) -> str | None:
        return self._policy.refusal(url) if is_page or url.startswith("http") else None

    def _paused(self, session: CDPSession, event: Json) -> None:
        request, is_page = {"requestId": event["requestId"]}, event["resourceType"] == "Document"
        with suppress(Error):  # the request or its tab may have gone meanwhile
            why = self._refusal(_destination(event), is_page)
            target = self._target(session, event.get("frameId", "")) if why else {}
            is_tab = target.get("type") == "page"
            if not why or (is_tab and not self._is_of_the_run(session, target)):
                session.send("Fetch.continueRequest", request)
                return
            if is_page and is_tab:
                self._refused(why)
            # An aborted navigation leaves the page as it was; any other failure shows an error page.
            session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
            if is_page and is_tab and target.get("openerId") and target["url"] in ("", "about:blank"):
                session.send("Target.closeTarget", {"targetId": target["targetId"]})

    def _is_of_the_run(self, session: CDPSession, tab: Json) -> bool:
        if self._ours or tab.get("targetId") in self._tabs:
            return True
        if "openerId" in tab and self._is_of_the_run(session, self._target(session, tab["openerId"])):
            self._tabs.add(tab["targetId"])
            return True
        return tab.get("url") == ""  # a new tab that a modified click opened has no opener

    @staticmethod
    def _target(session: CDPSession, frame_id: str) -> Json:
        try:
            return dict(session.send("Target.getTargetInfo", {"targetId": frame_id})["targetInfo"])
        except Error:  # a frame within a page
            return {}

    def _routed(self, route: Route) -> None:
        is_page = route.request.is_navigation_request()
        if not (why := self._refusal(route.request.url, is_page)):
            return route.fallback()
        if is_page:
            self._refused(why)
        route.abort("aborted")


def _destination(event: Json) -> str:
    """A redirect to file: and the like makes no request to pause, and would leave an error page."""
    if 300 <= event.get("responseStatusCode", 0) < 400:
        for header in event.get("responseHeaders", []):
            if header["name"].lower() == "location" and re.match(r"(?i)(?!https?:)[a-z][\w+.-]*:", header["value"]):
                return str(header["value"])
    return str(event["request"]["url"])
