"""Whether a page has the data that it asked for. One whose search or filter has failed goes on showing the old."""

from __future__ import annotations

from collections import deque
from urllib.parse import urlsplit

from browseruse.browser.sites import same_site
from browseruse.core.requests import RequestKind, SentRequest

MAX_DATA_REQUESTS = 500
UNAVAILABLE_STATUSES = (401, 429)
NOT_FOUND_STATUSES = (404, 410)  # these answer the question whether something exists


class DataRequests:
    """The reads that the page's scripts have made since the last input."""

    def __init__(self) -> None:
        self._url_at_input = ""
        self._requests: deque[SentRequest] = deque(maxlen=MAX_DATA_REQUESTS)

    def note_input(self, page_url: str) -> None:
        """Start afresh, as an input is about to be made."""
        self._url_at_input = page_url
        self._requests.clear()

    def note(self, request: SentRequest) -> None:
        """Note any request of the page."""
        if request.kind == RequestKind.PAGE:
            self._url_at_input = ""  # a new page has nothing old to show
        elif request.kind == RequestKind.SCRIPT and request.method == "GET":
            self._requests.append(request)

    def failed(self, page_url: str) -> list[SentRequest]:
        """Return the reads that failed and have not been made again, if the page is still the one of the input."""
        if page_url.partition("?")[0] != self._url_at_input.partition("?")[0]:
            return []
        latest = {(request.address, request.is_search): request for request in self._requests}
        return [request for request in latest.values() if _has_left_a_gap(request, page_url)]


def server_errors(requests: list[SentRequest], page_url: str) -> list[SentRequest]:
    """Return the reads from the page's own site that got a 5xx status."""
    reads = [each for each in requests if each.kind == RequestKind.SCRIPT and each.method == "GET"]
    return [each for each in reads if (each.status or 0) >= 500 and same_site(each.url, page_url)]


def is_unavailable(status: int) -> bool:
    """Whether an HTTP status says that data which exists cannot be had now."""
    return status >= 500 or status in UNAVAILABLE_STATUSES


def _has_left_a_gap(request: SentRequest, page_url: str) -> bool:
    """Pages often ask for extras that are missing or forbidden, so a 403 or a 404 counts only for a search."""
    status = request.status or 0
    is_broken = is_unavailable(status) or bool(request.network_error) or request.reports_error or request.leads_to_login
    if request.is_search:
        return is_broken or status >= 400 or _was_led_away(request, page_url)
    return is_broken and same_site(request.url, page_url)


def _was_led_away(search: SentRequest, page_url: str) -> bool:
    """Whether a search was redirected to an address that has no query, and that the tab does not show."""
    target = urlsplit(search.redirect)
    own_paths = [urlsplit(url).path.rstrip("/") for url in (search.url, page_url)]
    return bool(search.redirect) and not target.query and target.path.rstrip("/") not in own_paths
