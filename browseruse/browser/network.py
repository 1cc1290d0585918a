"""The one request tracker: which requests an action caused, which of them are writes, and how each was answered."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import BrowserContext, Error, Page, Request, Response, WebSocket

from browseruse.browser import connection
from browseruse.browser.data_requests import DataRequests, is_unavailable
from browseruse.browser.resends import ResendDetector
from browseruse.browser.sites import same_site
from browseruse.core.json_answers import reports_error, reports_success
from browseruse.core.payload import TAG, Payload
from browseruse.core.requests import RequestKind, RequestState, SentRequest

READ_METHODS = ("GET", "HEAD", "OPTIONS")
SCRIPT_TYPES = ("xhr", "fetch", "ping")
MAX_TYPED_VALUES = 200
MAX_RECENT_WRITES = 20
MAX_REQUESTS_AN_ACTION = 500  # of those that are no writes
MAX_ANSWER_BYTES = 200_000  # a longer answer is not searched for an error
MAX_LOGIN_PAGE_LENGTH = 3000  # a longer page has content of its own beside a login box
MIN_SOCKET_MESSAGE = 8  # anything shorter is a heartbeat
HEALTH_CHECK = re.compile(r"/_*(?:heartbeat|healthz?|ping)_*/?$")  # its answer is none of the page's data
PASSWORD_FIELD = re.compile(r"""<input[^>]+type=["']?password""", re.IGNORECASE)
# With these errors, no byte of the request can have reached a server.
NEVER_SENT = re.compile(
    r"ERR_(CONNECTION_REFUSED|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE|BLOCKED_BY_CLIENT|CERT_|UNSAFE)"
)


@dataclass
class _Action:
    """The action that requests are put down to. It lasts until the next action begins."""

    page_url: str = ""
    is_input: bool = False  # False for opening an address, waiting and the like
    requests: list[SentRequest] = field(default_factory=list)
    page_loaded: bool = False  # what a page sends while it starts up is not the action's doing
    loaded_url: str = ""
    is_reported: bool = False  # whether the page has said which posts were the action's, and which its timers'
    prompted: set[str] = field(default_factory=set)  # the addresses that the action itself has posted to
    heartbeats: list[SentRequest] = field(default_factory=list)  # the writes that were put down to timers
    long_polls: list[SentRequest] = field(default_factory=list)  # those that were taken for the page's next poll


class RequestTracker:
    """Follows the requests of a run's tabs. `is_ours` tells those tabs from others in the same context."""

    def __init__(self, context: BrowserContext, is_ours: Callable[[Page], bool]) -> None:
        self.data = DataRequests()
        self._context = context
        self._is_ours = is_ours
        self._action = _Action()
        self._open: dict[Request, SentRequest] = {}
        self._typed: deque[str] = deque(maxlen=MAX_TYPED_VALUES)
        self._passwords: set[str] = set()
        self._back_ends: set[str] = set()  # other hosts, from which the page has fetched data
        self._unprompted: Counter[str] = Counter()  # how often the page has posted to each address by itself
        self._timer_addresses: set[str] = set()  # those to which its timers have posted
        self._reading_answers = 0
        self._recent_writes: deque[SentRequest] = deque(maxlen=MAX_RECENT_WRITES)
        self._resend_detectors: dict[Page, ResendDetector] = {}
        self.is_blocked: Callable[[str], object] = lambda url: False  # whether the host policy stops this URL
        self._handlers = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfailed": self._on_failed,
        }
        for event, handler in self._handlers.items():
            context.on(event, handler)  # type: ignore[call-overload]

    def release(self) -> None:
        for event, handler in self._handlers.items():
            self._context.remove_listener(event, handler)
        for page, detector in self._resend_detectors.items():
            if not page.is_closed():
                connection.connection_to(page).runner.start(detector.stop)

    def watch_for_resends(self, page: Page) -> None:
        """Call it before an action that may submit something. It talks to the browser, so give it a timeout."""
        if page not in self._resend_detectors and connection.is_chromium(page):
            self._resend_detectors[page] = ResendDetector(page, self._on_resend)
            self._resend_detectors[page].start()

    def _on_resend(self, url: str) -> None:
        for write in reversed(self._recent_writes):
            if write.url.partition("#")[0] == url:
                write.resent_by_browser = True
                return

    def begin_action(self, page_url: str, is_input: bool) -> list[SentRequest]:
        """Return the list that this action's requests are added to, even after the action has been reported."""
        self._action = _Action(page_url, is_input)
        if is_input:
            self.data.note_input(page_url)
        return self._action.requests

    def note_typed(self, value: str, is_password: bool = False) -> None:
        """Note a value of the user's. A POST that carries one is a write, whatever domain it goes to."""
        if value.strip() and value not in self._typed:
            self._typed.append(value)
        if value and is_password:
            self._passwords.add(value)

    def note_posts(self, unprompted: list[str], prompted: list[str]) -> None:
        """Note the URLs that the page has posted to by its own timers, and those that this action made it post to.

        Some pages send both their heartbeats and their clicks to one address. All of those stay writes.
        """
        action = self._action
        action.is_reported = True
        action.prompted |= _addresses(prompted)
        self._timer_addresses |= _addresses(unprompted)
        for request in action.requests:  # a timer's request may fall just outside the span that the page reports
            self._set_aside_if_heartbeat(request)
        ended_polls = [poll for poll in action.long_polls if poll.state == RequestState.ANSWERED]
        for request in action.heartbeats + ended_polls:
            if request.address in action.prompted:
                request.is_write = True
                request.may_write = True

    def _set_aside_if_heartbeat(self, sent: SentRequest) -> None:
        is_timers_own = sent.address in self._timer_addresses and sent.address not in self._action.prompted
        if is_timers_own and sent.is_write and sent.kind == RequestKind.SCRIPT and not sent.carries_typed_value:
            sent.is_write = False
            sent.may_write = not self._is_routine(sent)
            self._action.heartbeats.append(sent)

    @property
    def awaits_answer(self) -> bool:
        """Whether one of this action's writes has yet to be answered."""
        if self._reading_answers:
            return True
        return any(each.is_write and each.state == RequestState.PENDING for each in self._action.requests)

    def on_websocket(self, socket: WebSocket) -> None:
        """A handler for a Page's "websocket" event."""
        socket.on("framesent", partial(self._on_socket_message, socket.url))

    def _on_socket_message(self, url: str, message: str | bytes) -> None:
        """No answer to a message can be recognised, so it is never judged. It may have changed something, though."""
        already_noted = any(each.url == url for each in self._action.requests)
        if self._action.is_input and len(message) >= MIN_SOCKET_MESSAGE and not already_noted:
            self._action.requests.append(SentRequest("SEND", url, RequestKind.SOCKET, may_write=True))

    def _on_request(self, request: Request) -> None:
        kind = self._kind_of(request)
        if kind is None:
            return
        sent = SentRequest(request.method, request.url, kind)
        sent.is_search = self._is_search(sent)
        page_url = self._action.loaded_url or self._action.page_url
        if request.method not in READ_METHODS:
            self._classify(sent, request)
        elif kind == RequestKind.SCRIPT and not same_site(request.url, page_url):
            self._back_ends.add(urlsplit(request.url).netloc)
            if not sent.is_search or self.is_blocked(sent.url):
                return
        self.data.note(sent)
        if sent.may_write:
            self._recent_writes.append(sent)
        if sent.may_write or len(self._action.requests) < MAX_REQUESTS_AN_ACTION:
            self._action.requests.append(sent)
            self._open[request] = sent

    def _is_search(self, sent: SentRequest) -> bool:
        """Whether a script reads from an address whose query holds a typed value."""
        query = urlsplit(sent.url).query
        if sent.method != "GET" or sent.kind != RequestKind.SCRIPT or not query:
            return False
        payload = Payload(f"?{query}", b"")
        return any(payload.holds(value) for value in self._typed)

    def _kind_of(self, request: Request) -> RequestKind | None:
        """Return None for a request that is of no interest, such as an image's or another tab's."""
        is_navigation = request.is_navigation_request()
        if not is_navigation and request.resource_type not in SCRIPT_TYPES:
            return None
        try:
            frame = request.frame
            if not self._is_ours(frame.page):
                return None
        except Error:  # the first request of a popup has no frame, and neither has a service worker's
            return RequestKind.FRAME if is_navigation else None
        if not is_navigation:
            is_health_check = request.method == "GET" and HEALTH_CHECK.search(urlsplit(request.url).path)
            return None if is_health_check else RequestKind.SCRIPT
        return RequestKind.FRAME if frame.parent_frame else RequestKind.PAGE

    def _classify(self, sent: SentRequest, request: Request) -> None:
        """Decide whether a POST or the like is a write."""
        is_multipart = request.headers.get("content-type", "").startswith("multipart/")
        body = request.post_data_buffer
        if body is None and not is_multipart:
            body = b""
        payload = Payload(request.url, body, request.headers.get("content-type", ""))
        sent.payload = payload
        if payload.is_graphql_query:
            sent.is_search = any(payload.holds(value) for value in self._typed)
            return
        body_only = Payload("", payload.body, payload.content_type)  # analytics put the page's title in their URLs
        sent.carries_typed_value = any(body_only.mentions(value) for value in self._typed)
        sent.carries_password = any(body_only.mentions(value) for value in self._passwords)
        action = self._action
        is_the_pages_own = not action.is_input or (action.page_loaded and sent.kind != RequestKind.PAGE)
        if is_the_pages_own and not sent.carries_typed_value:
            self._unprompted[sent.address] += 1
            return
        is_beacon = request.resource_type == "ping"
        sent.is_write = sent.carries_typed_value or (not is_beacon and self._goes_to_the_site(sent, request))
        if sent.is_write and not sent.carries_typed_value and self._is_long_poll(sent):
            sent.is_write = False
            action.long_polls.append(sent)
        sent.may_write = sent.is_write or (not is_beacon and urlsplit(sent.url).netloc in self._back_ends)
        if action.is_reported:  # the step may be judged before the page is asked again
            self._set_aside_if_heartbeat(sent)

    def _goes_to_the_site(self, sent: SentRequest, request: Request) -> bool:
        """Whether it goes to the application, and not to a third party that counts visits."""
        if sent.kind == RequestKind.PAGE or sent.method != "POST" or "authorization" in request.headers:
            return True
        if sent.payload and sent.payload.body is None:
            return True  # a file, which may go straight to a storage service
        try:
            frame_url = request.frame.url
        except Error:
            return True  # a form that opens a new tab
        return same_site(sent.url, self._action.page_url) or same_site(sent.url, frame_url)

    def _is_long_poll(self, sent: SentRequest) -> bool:
        """Whether the page keeps posting to this address by itself, and so would have without the action."""
        if sent.kind != RequestKind.SCRIPT or self._unprompted[sent.address] <= 2:
            return False
        return any(other.address == sent.address and not other.is_write for other in self._open.values())

    def _is_routine(self, sent: SentRequest) -> bool:
        self._unprompted[sent.address] += 1
        return self._unprompted[sent.address] > 1

    def _on_response(self, response: Response) -> None:
        request = response.request
        sent = self._open.pop(request, None) or self._note_failed_read(response)
        if sent:
            sent.status = response.status
            sent.state = RequestState.ANSWERED
            if 300 <= response.status < 400:
                sent.redirect = urljoin(response.url, response.headers.get("location", ""))
            elif sent.kind == RequestKind.PAGE:
                self._action.page_loaded = True
                self._action.loaded_url = response.url
            if (sent.is_write and sent.kind == RequestKind.SCRIPT) or (sent.is_search and sent.method == "GET"):
                self._read_answer(sent, response)
            elif response.ok and "json" in response.headers.get("content-type", ""):
                self.data.note_answer(sent, partial(self._finished_text_of, response))
        first = request.redirected_from
        if first and request.resource_type in SCRIPT_TYPES:
            self._follow_redirect(first, response)

    def _note_failed_read(self, response: Response) -> SentRequest | None:
        """Reads from other sites are mostly analytics, and are left out. One that fails so may be the page's data."""
        request = response.request
        if (
            not is_unavailable(response.status)
            or request.method != "GET"
            or self._kind_of(request) != RequestKind.SCRIPT
        ):
            return None
        sent = SentRequest(request.method, request.url, RequestKind.SCRIPT)
        if len(self._action.requests) < MAX_REQUESTS_AN_ACTION:
            self._action.requests.append(sent)
        return sent

    def _read_answer(self, sent: SentRequest, response: Response) -> None:
        if not 200 <= response.status < 300:
            return
        content_type = response.headers.get("content-type", "")
        if not any(kind in content_type for kind in ("json", "html", "text/plain", "/xml")):  # PHP calls its JSON HTML
            return
        answer = self._text_of(response)
        is_login_page = not sent.carries_password and self._is_login_in_its_place(sent, answer)
        sent.reports_error = is_login_page or reports_error(answer)
        sent.reports_success = reports_success(answer)

    def _is_login_in_its_place(self, sent: SentRequest, answer: str) -> bool:
        """Whether the answer is a whole login page. One that repeats a value that was sent has taken notice of it."""
        words = " ".join(TAG.sub(" ", answer).split())
        if "<title" not in answer or len(PASSWORD_FIELD.findall(answer)) != 1 or len(words) > MAX_LOGIN_PAGE_LENGTH:
            return False
        payload = sent.payload or Payload(sent.url, b"")
        return not any(value in answer and payload.mentions(value) for value in self._typed)

    def _follow_redirect(self, first: Request, response: Response) -> None:
        """A script follows redirects unseen, so a login that has run out or an error page looks like success to it."""
        is_html = "html" in response.headers.get("content-type", "")
        for sent in self._action.requests:
            if sent.url != first.url or sent.redirect != response.url:
                continue
            if response.status >= 500:
                sent.reports_error = True
            elif is_html:
                is_elsewhere = urlsplit(response.url).path != urlsplit(self._action.page_url).path
                sent.leads_to_login = is_elsewhere and len(PASSWORD_FIELD.findall(self._text_of(response))) == 1

    def _finished_text_of(self, response: Response) -> str:
        """Return the answer if all of it has come. A stream of JSON may never end."""
        return self._text_of(response) if response.request.timing["responseEnd"] >= 0 else ""

    def _text_of(self, response: Response) -> str:
        length = response.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > MAX_ANSWER_BYTES:
            return ""
        self._reading_answers += 1
        try:
            return response.body().decode(errors="replace")
        except Error:  # the page has navigated away, and the browser has let go of the body
            return ""
        finally:
            self._reading_answers -= 1

    def _on_failed(self, request: Request) -> None:
        sent = self._open.pop(request, None)
        if not sent:
            return
        error = request.failure or ""
        never_sent = NEVER_SENT.search(error) or self.is_blocked(sent.url)
        sent.state = RequestState.BLOCKED if never_sent else RequestState.DROPPED
        if sent.may_write or "ABORT" not in error:
            sent.network_error = error


def _addresses(urls: list[str]) -> set[str]:
    return {url.partition("?")[0] for url in urls}
