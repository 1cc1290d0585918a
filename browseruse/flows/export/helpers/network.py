"""Follow the requests that a step causes, and judge the answers to its writes."""

from __future__ import annotations

from contextlib import suppress
from time import monotonic
from urllib.parse import unquote_plus, urlsplit

from playwright.sync_api import BrowserContext, Error, Request, Response

from browseruse.core.text import contains_words

READ_METHODS = ("GET", "HEAD", "OPTIONS")
WAITED_TYPES = ("document", "script", "fetch", "xhr")
MAX_READ_SECONDS = 5  # a request that only reads may be a long poll


class Traffic:
    """The requests of all tabs since the previous step was judged."""

    def __init__(self, context: BrowserContext) -> None:
        self.typed: list[str] = []  # the values that the test has entered
        self.writes: list[Request] = []
        self._context = context
        self._pending: dict[Request, float] = {}  # with the time at which each began
        self._statuses: dict[Request, int] = {}
        self._pages: list[Request] = []
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)

    def clear(self) -> None:
        """Forget the requests so far."""
        self.writes = []
        self._pages = []
        self._pending = {}

    def is_busy(self) -> bool:
        """Return whether a request that is worth waiting for is under way."""
        for request, began in self._pending.items():
            is_unanswered_write = request in self.writes and request not in self._statuses
            if is_unanswered_write or monotonic() < began + MAX_READ_SECONDS:
                return True
        return False

    def assert_accepted(self, expected_status: int | None = None) -> None:
        """Fail if a write has no answer, or if a write or a page got an HTTP error other than the expected one."""
        for request in [*self.writes, *self._pages]:
            status = self._statuses.get(request)
            what = f"{request.method} {request.url.partition('?')[0]}"
            if status is None:
                assert request not in self.writes, f"{what} got no answer ({request.failure or 'timeout'})"
            else:
                assert status < 400 or status == expected_status, f"{what} was answered with HTTP {status}"

    def _on_request(self, request: Request) -> None:
        if request.resource_type not in WAITED_TYPES:
            return
        self._pending[request] = monotonic()
        if request.method not in READ_METHODS and (self._is_own_site(request) or self._has_typed_value(request)):
            self.writes.append(request)
        elif request.is_navigation_request() and not _is_in_frame(request):
            self._pages.append(request)

    def _on_response(self, response: Response) -> None:
        self._statuses[response.request] = response.status

    def _on_end(self, request: Request) -> None:
        self._pending.pop(request, None)

    def _is_own_site(self, request: Request) -> bool:
        own_sites = [_site_of(page.url) for page in self._context.pages]
        with suppress(Error):  # the first request of a new tab has no frame
            own_sites.append(_site_of(request.frame.url))
        return request.is_navigation_request() or _site_of(request.url) in own_sites

    def _has_typed_value(self, request: Request) -> bool:
        return any(request_carries(request, value) for value in self.typed)


def request_carries(request: Request, value: str) -> bool:
    """Return whether a request has the value in its address or its body."""
    body = (request.post_data_buffer or b"").decode("utf-8", "replace")
    return contains_words(f"{body}\n{unquote_plus(body)}\n{unquote_plus(request.url)}", value)


def _is_in_frame(request: Request) -> bool:
    with suppress(Error):  # the first request of a new tab has no frame
        return request.frame.parent_frame is not None
    return False


def _site_of(url: str) -> list[str]:
    """Return the last two labels of the host. That takes all of co.uk for one site, and so only checks more."""
    return (urlsplit(url).hostname or "").split(".")[-2:]
