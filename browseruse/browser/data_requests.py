"""Whether a page has the data that it asked for. One whose search or filter has failed goes on showing the old."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from browseruse.browser.sites import same_site
from browseruse.core.json_answers import lacks_data
from browseruse.core.requests import RequestKind, SentRequest

MAX_DATA_REQUESTS = 500
UNAVAILABLE_STATUSES = (401, 429)
NOT_FOUND_STATUSES = (404, 410)  # these answer the question whether something exists


class DataRequests:
    """The reads that the page's scripts have made since the last input."""

    def __init__(self) -> None:
        self._url_at_input = ""
        self._requests: deque[SentRequest] = deque(maxlen=MAX_DATA_REQUESTS)
        self._answers: WeakKeyDictionary[SentRequest, Callable[[], str]] = WeakKeyDictionary()

    @property
    def searches(self) -> list[SentRequest]:
        """Those of the reads that carry a typed value."""
        return [request for request in self._requests if request.is_search]

    def note_input(self, page_url: str) -> None:
        """Start afresh, as an input is about to be made."""
        self._url_at_input = page_url
        self._requests.clear()

    def note(self, request: SentRequest) -> None:
        """Note any request of the page."""
        if request.kind == RequestKind.PAGE:
            self._url_at_input = ""  # a new page has nothing old to show
        elif _is_read(request):
            self._requests.append(request)

    def note_answer(self, request: SentRequest, read_answer: Callable[[], str]) -> None:
        """Note how to get the JSON that a read was answered with. That takes time, so it is done only on demand."""
        if _is_read(request):
            self._answers[request] = read_answer

    def has_unread_answer(self, request: SentRequest) -> bool:
        return request in self._answers

    def read_answers(self, requests: list[SentRequest]) -> None:
        """Set `reports_error` on those of these reads whose answer is an error in the place of data."""
        for request in requests:
            read_answer = self._answers.pop(request, None)
            if read_answer and lacks_data(read_answer()):
                request.reports_error = True

    def failed(self, page_url: str) -> list[SentRequest]:
        """Return the reads that failed and have not been made again, if the page is still the one of the input."""
        if page_url.partition("?")[0] != self._url_at_input.partition("?")[0]:
            return []
        latest = {(request.address, request.is_search): request for request in self._requests}
        gaps = [request for request in latest.values() if _has_left_a_gap(request, page_url)]
        has_other_data = any(200 <= (each.status or 0) < 300 and each not in gaps for each in latest.values())
        return [request for request in gaps if request.is_search or not has_other_data]


def server_errors(requests: list[SentRequest], page_url: str) -> list[SentRequest]:
    """Return the reads from the page's own site that got a 5xx status, and have not been made again."""
    latest = {each.url: each for each in requests if _is_read(each)}
    return [each for each in latest.values() if (each.status or 0) >= 500 and same_site(each.url, page_url)]


def is_unavailable(status: int) -> bool:
    """Whether an HTTP status says that data which exists cannot be had now."""
    return status >= 500 or status in UNAVAILABLE_STATUSES


def _is_read(request: SentRequest) -> bool:
    is_query = request.method == "GET" or bool(request.payload and request.payload.is_graphql_query)
    return request.kind == RequestKind.SCRIPT and is_query


def _has_left_a_gap(request: SentRequest, page_url: str) -> bool:
    """Pages often ask for extras that are missing or forbidden, so some errors count only for a search."""
    status = request.status or 0
    is_broken = is_unavailable(status) or bool(request.network_error) or request.leads_to_login
    if request.is_search:
        return is_broken or request.reports_error or status >= 400 or _was_led_away(request, page_url)
    return is_broken and same_site(request.url, page_url)


def _was_led_away(search: SentRequest, page_url: str) -> bool:
    """Whether a search was redirected to an address that has no query, and that the tab does not show."""
    target = urlsplit(search.redirect)
    own_paths = [urlsplit(url).path.rstrip("/") for url in (search.url, page_url)]
    return bool(search.redirect) and not target.query and target.path.rstrip("/") not in own_paths
