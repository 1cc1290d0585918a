"""Check each request of a run's tabs against the host policy, before it is sent."""

from __future__ import annotations

import json
import re
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from playwright.sync_api import CDPSession, Error, Page, Request, Route

from browseruse.browser.call_runner import CallRunner, call_with_timeout
from browseruse.browser.connection import is_chromium
from browseruse.browser.documents import script
from browseruse.browser.errors import first_line
from browseruse.browser.request_rules import RequestRules
from browseruse.browser.targets import Send, TabTargets, TargetSession
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.messages import Json
from browseruse.guards.hosts import HostPolicy

START_SECONDS = 15
PAGE_SECONDS = 5  # for the page to take up the blocker, to drop it, or to close
CLOSE_POLL_SECONDS = 0.01
DOCUMENT_RESPONSES = {"resourceType": "Document", "requestStage": "Response"}
PAUSE_AT = {"patterns": [{"requestStage": "Request"}, DOCUMENT_RESPONSES]}
PAUSE_DOCUMENTS = {"patterns": [{"resourceType": "Document", "requestStage": "Request"}, DOCUMENT_RESPONSES]}
OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][\w+.-]*:", re.IGNORECASE)


class RequestBlocker:
    """Aborts the requests that `policy` refuses. Raises SetupError if it cannot be put in place.

    Playwright's routes miss redirects, so in Chromium the browser itself pauses each request. With `whole_browser`,
    which is for a browser that the run started, every request of the browser is checked. Otherwise only those of
    `page`, its frames and its popups are. `on_refusal` gets the reason whenever a tab is kept from opening a page.
    `rules` are for a page that the run has opened itself.
    """

    def __init__(
        self,
        page: Page,
        policy: HostPolicy,
        on_refusal: Callable[[str], None],
        *,
        whole_browser: bool = False,
        rules: RequestRules | None = None,
    ) -> None:
        self._page = page
        self._context = page.context
        self._pages = [page]
        self._uses_protocol = bool(page.context.browser) and is_chromium(page)
        self._targets: TabTargets | None = None
        self._policy = policy
        self._rules = rules
        self._on_refusal = on_refusal
        self._undo = ExitStack()
        self._loaded_frames: set[str] = set()  # by id; a tab has the id of its main frame
        self._closing_tabs: set[str] = set()
        self._caught_tabs: set[str] = set()  # by `catching_new_tabs`
        self._enabling: list[Future[Json]] = []
        self._stop_event = f"bread:{secrets.token_hex(8)}"
        self._no_preloading = f"{script('no_preloading')}({json.dumps(self._stop_event)})"
        try:
            call_with_timeout(page, partial(self._start, whole_browser), START_SECONDS)
        except Error as failure:
            self.lift()
            raise _unusable(failure) from None

    @property
    def busy(self) -> bool:
        """Whether a new tab whose page was refused is still being closed."""
        return bool(self._closing_tabs)

    def add_page(self, page: Page) -> None:
        """Check the requests of a page that the run has opened in the same context. Raises Playwright's Error."""
        call_with_timeout(page, partial(self._add_page, page), START_SECONDS)

    @contextmanager
    def catching_new_tabs(self) -> Iterator[None]:
        """Use this around a Control+click, a middle click or the like. Raises ActionError if it cannot be done.

        A full Chromium starts loading the tab that those open before anything can attach to it. So for the length of
        the block, every navigation in a shared browser is paused, and those of other tabs are let go at once.
        """
        targets = self._targets
        if targets is None:
            yield
            return
        targets.new_tab_urls.clear()
        try:
            call_with_timeout(self._context, partial(self._browser.send, "Fetch.enable", PAUSE_DOCUMENTS), PAGE_SECONDS)
        except Error as failure:
            raise ActionError(first_line(failure)) from None
        try:
            yield
        finally:
            with suppress(Error):
                call_with_timeout(self._context, partial(self._browser.send, "Fetch.disable"), PAGE_SECONDS)

    def block_web_sockets(self) -> None:
        """Check the WebSockets of the page's whole context too. This cannot be undone, so the context must be ours."""

        def add_route() -> None:
            self._context.route_web_socket(lambda url: bool(self._policy.refusal(url)), lambda socket: socket.close())

        try:
            call_with_timeout(self._context, add_route, START_SECONDS)
        except Error as failure:
            raise _unusable(failure) from None

    def lift(self) -> None:
        """Stop checking requests."""
        with suppress(Error):  # the browser may be gone
            call_with_timeout(self._context.browser or self._context, self._undo.close, PAGE_SECONDS)

    def lift_when_closed(self) -> None:
        """Go on checking until the page's context is closed, since a page sends requests up to its last moment."""

        def on_close(_: object) -> None:
            # Do not wait for it: Playwright may be stopped next, and would print a traceback for a waiting handler.
            CallRunner(self._context).start(self._undo.close)

        self._context.once("close", on_close)

    def _start(self, whole_browser: bool) -> None:
        context = self._context
        if not (context.browser and self._uses_protocol):
            context.route("**/*", self._on_route)
            self._undo.callback(context.unroute, "**/*", self._on_route)
            return
        tab = _target_of(self._page)
        self._loaded_frames.add(tab["targetId"])
        self._browser = context.browser.new_browser_cdp_session()
        self._undo.callback(self._browser.detach)
        if whole_browser:
            self._browser.on("Fetch.requestPaused", partial(self._on_paused, self._browser.send))
            self._browser.send("Fetch.enable", PAUSE_AT)
            context.add_init_script(self._no_preloading)
            return
        self._targets = TabTargets(self._browser, tab, self._prepare_target)
        self._browser.on("Fetch.requestPaused", partial(self._on_any_document, self._targets))
        self._undo.callback(self._allow_preloading, self._targets)
        self._wait_until_enabled(self._page, self._targets.start())

    def _add_page(self, page: Page) -> None:
        self._pages.append(page)
        if not self._uses_protocol:
            return
        tab = _target_of(page)
        self._loaded_frames.add(tab["targetId"])
        if self._targets:
            self._wait_until_enabled(page, self._targets.add(tab))

    def _wait_until_enabled(self, page: Page, attached: Future[TargetSession]) -> None:
        runner = CallRunner(page)
        runner.finish(attached, START_SECONDS)
        # A document that has loaded is checked only once its process has answered. A hung one does so when it wakes.
        runner.wait(lambda: all(reply.done() for reply in self._enabling), PAGE_SECONDS)

    def _prepare_target(self, session: TargetSession) -> None:
        session.handlers["Fetch.requestPaused"] = partial(self._on_paused, session.send)
        self._enabling = [reply for reply in self._enabling if not reply.done()]
        enabled = session.send("Fetch.enable", PAUSE_AT)
        self._enabling.append(enabled)
        if session.type == "page":  # only a top document may preload
            source = {"source": self._no_preloading, "worldName": "browseruse", "runImmediately": True}
            session.send("Page.addScriptToEvaluateOnNewDocument", source)

    def _allow_preloading(self, targets: TabTargets) -> None:
        stop = f"performance.dispatchEvent(new Event({json.dumps(self._stop_event)}))"
        for session in targets.sessions:
            session.send("Runtime.evaluate", {"expression": stop})

    def _refusal(self, url: str, is_document: bool) -> str | None:
        if not (is_document or url.startswith("http")):
            return None
        reason = self._policy.refusal(url)
        if reason or not self._rules:
            return reason
        return self._rules.refusal(url, CallRunner(self._context))

    def _on_paused(self, send: Send, event: Json) -> None:
        is_document = event["resourceType"] == "Document"
        reason = self._refusal(_destination(event), is_document)
        with suppress(Error):  # the request or its tab may have gone meanwhile
            if not reason:
                self._let_through(send, event)
            elif is_document and self._is_tab(event.get("frameId", "")):
                self._refuse_page(send, event, reason)
            else:
                _abort(send, event)

    def _on_any_document(self, targets: TabTargets, event: Json) -> None:
        frame_id = event["frameId"]
        if event["request"]["url"] in targets.new_tab_urls:
            targets.new_tab_urls.remove(event["request"]["url"])
            self._caught_tabs.add(frame_id)
        if frame_id in self._caught_tabs:
            self._on_paused(self._browser.send, event)
            return
        with suppress(Error):
            self._browser.send("Fetch.continueRequest", {"requestId": event["requestId"]})

    def _let_through(self, send: Send, event: Json) -> None:
        request = {"requestId": event["requestId"]}
        if "responseStatusCode" in event and not _redirect_of(event):
            self._loaded_frames.add(event["frameId"])
        is_unsent = "responseStatusCode" not in event and "responseErrorReason" not in event
        added = self._rules.headers_for(event["request"]["url"]) if self._rules and is_unsent else {}
        if added:  # they do not follow a redirect, which is paused as a request of its own
            request["headers"] = _merged_headers(event["request"]["headers"], added)
        headers = event.get("responseHeaders", [])
        kept = [header for header in headers if header["name"].lower() != "speculation-rules"]
        if kept == headers:
            send("Fetch.continueRequest", request)
        else:
            response = {"responseCode": event["responseStatusCode"], "responseHeaders": kept}
            send("Fetch.continueResponse", request | response)

    def _refuse_page(self, send: Send, event: Json, reason: str) -> None:
        """Abort a tab's navigation, and close the tab if it was opened just for that page."""
        tab_id = event["frameId"]
        if tab_id in self._loaded_frames:
            self._on_refusal(reason)
            _abort(send, event)
            return
        self._closing_tabs.add(tab_id)
        try:
            self._on_refusal(reason)
            _abort(send, event)
            self._close_tab(tab_id)
        finally:
            self._closing_tabs.discard(tab_id)

    def _close_tab(self, tab_id: str) -> None:
        """Return when the tab is gone, so that its events are not taken for those of the next action."""
        deadline = time.monotonic() + PAGE_SECONDS
        while self._is_tab(tab_id) and time.monotonic() < deadline:
            # The reply does not say that the tab has closed, so the command is sent until the tab is gone.
            self._browser.send("Target.closeTarget", {"targetId": tab_id})
            CallRunner(self._context).sleep(CLOSE_POLL_SECONDS)

    def _is_tab(self, frame_id: str) -> bool:
        try:
            target = self._browser.send("Target.getTargetInfo", {"targetId": frame_id})["targetInfo"]
        except Error:  # a frame within a page, or a tab that has closed
            return False
        return bool(target["type"] == "page")

    def _on_route(self, route: Route) -> None:
        """Check a request in Firefox or WebKit."""
        is_document = route.request.is_navigation_request()
        reason = self._refusal(route.request.url, is_document)
        if not reason or not self._is_from_our_tabs(route.request):
            route.fallback()
            return
        if is_document:
            self._on_refusal(reason)
        route.abort("aborted")

    def _is_from_our_tabs(self, request: Request) -> bool:
        try:
            page: Page | None = request.frame.page
        except Error:  # the first request of a popup has no frame
            return True
        while page and page not in self._pages:
            page = page.opener()
        return page is not None


def _unusable(failure: Error) -> SetupError:
    return SetupError(f"the tab cannot be used ({first_line(failure)}): start the run again")


def _target_of(page: Page) -> Json:
    session: CDPSession = page.context.new_cdp_session(page)
    target = dict(session.send("Target.getTargetInfo")["targetInfo"])
    CallRunner(page).start(session.detach)  # this waits for the page, which may hang
    return target


def _abort(send: Send, event: Json) -> None:
    # An aborted navigation leaves the page as it was. Any other failure shows an error page.
    send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})


def _merged_headers(own: dict[str, str], added: dict[str, str]) -> list[Json]:
    by_name = {name.lower(): {"name": name, "value": value} for name, value in [*own.items(), *added.items()]}
    return list(by_name.values())


def _redirect_of(event: Json) -> str | None:
    if 300 <= event.get("responseStatusCode", 0) < 400:
        for header in event.get("responseHeaders", []):
            if header["name"].lower() == "location":
                return str(header["value"])
    return None


def _destination(event: Json) -> str:
    """Return the URL to check. A redirect to file: and the like makes no new request, so it is checked here."""
    location = _redirect_of(event)
    if location and OTHER_SCHEME.match(location):
        return location
    return str(event["request"]["url"])
