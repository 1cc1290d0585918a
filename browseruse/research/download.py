"""Polite, guarded HTTP: the host policy and robots.txt on every hop, a pace for each host, caps on size and time."""

from __future__ import annotations

import functools
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2

from browseruse.core.errors import ActionError, require
from browseruse.core.settings import Settings
from browseruse.guards.hosts import HostPolicy, Resolver, address_of, origin_of, resolve
from browseruse.research.login import SavedLogin
from browseruse.research.proxies import AGENT, open_client

MAX_BYTES = 20_000_000
MAX_SECONDS = 30.0
MAX_REDIRECTS = 10
MAX_ROBOTS_BYTES = 512_000
ROBOTS_LIFETIME_SECONDS = 3600
PACE = 0.5  # seconds between two pages of one host


@dataclass
class Download:
    """The reply to a GET request."""

    url: str  # where the redirects ended
    response: httpx2.Response  # closed; for its status and headers
    body: bytes  # at most one byte more than the limit


@dataclass
class _Robots:
    rules: Any  # a Protego
    expires: float


class Downloader:
    """Downloads pages, from any thread. With a `login`, it sends that login's cookies."""

    def __init__(self, settings: Settings, resolver: Resolver | None = None, login: SavedLogin | None = None) -> None:
        self.seconds = min(MAX_SECONDS, settings.max_seconds or MAX_SECONDS)  # for one page
        self._protego = require("protego", "research").Protego
        self._allow = settings.allow
        self._resolve = resolver or resolve
        self._login = login
        HostPolicy(self._allow)  # refuses a malformed pattern now, not at the first fetch
        self._client = open_client(settings, _PinnedTransport(limits=httpx2.Limits(max_keepalive_connections=0)))
        self._robots: dict[str, _Robots] = {}  # by origin
        self._host_locks: dict[str, threading.Lock] = {}
        self._last_turn: dict[str, float] = {}  # by host

    def close(self) -> None:
        """Close the HTTP client."""
        self._client.close()

    def check(self, url: str) -> list[str]:
        """Apply the host policy, and return the addresses that it judged: the only ones to connect to."""
        lookup = functools.cache(self._resolve)
        refusal = HostPolicy(self._allow, resolver=lookup).refusal(url)
        if refusal:
            raise ActionError(refusal)
        return lookup(_host_of(url))

    def is_private(self, url: str) -> bool:
        """Return whether the URL's host is on a private network."""
        return HostPolicy(resolver=self._resolve).is_private(_host_of(url))

    def admit(self, url: str) -> None:
        """Raise ActionError if the policy or robots.txt forbids the URL. Else wait for the host's turn."""
        self.check(url)
        host = _host_of(url)
        with self._host_locks.setdefault(host, threading.Lock()):
            rules = self._robots_rules(origin_of(url) or "")
            if not rules.can_fetch(url, AGENT):
                raise ActionError(f"the robots.txt of {host} disallows this page")
            pace = max(PACE, rules.crawl_delay(AGENT) or 0)
            wait = self._book_turn(host, pace)
        time.sleep(wait)

    def get(self, url: str) -> Download:
        """Download a URL, following redirects. Raise ActionError if it is refused, fails or is too large."""
        download = self._follow_redirects(url, MAX_BYTES, polite=True)
        response = download.response
        if response.has_redirect_location:
            raise ActionError(f"more than {MAX_REDIRECTS} redirects")
        if not response.is_success:
            phrase = httpx2.codes.get_reason_phrase(response.status_code)
            raise ActionError(f"HTTP {response.status_code} {phrase}".strip())
        if len(download.body) > MAX_BYTES:
            raise ActionError(f"it is larger than the limit of {MAX_BYTES // 1_000_000} MB")
        return download

    def _book_turn(self, host: str, pace: float) -> float:
        """Return how long to wait before the next request to a host."""
        now = time.monotonic()
        turn = now
        if host in self._last_turn:
            turn = max(now, self._last_turn[host] + pace)
        if turn - now > self.seconds:
            raise ActionError(f"the robots.txt of {host} asks for {pace:g} seconds between pages: try later")
        self._last_turn[host] = turn
        return turn - now

    def _robots_rules(self, origin: str) -> Any:
        robots = self._robots.get(origin)
        if robots is None or time.monotonic() > robots.expires:
            try:
                text = self._robots_text(origin)
            except ActionError as failure:
                raise ActionError(f"{failure} (asking for robots.txt, without which nothing is fetched)") from None
            robots = _Robots(self._protego.parse(text), time.monotonic() + ROBOTS_LIFETIME_SECONDS)
            self._robots[origin] = robots
        return robots.rules

    def _robots_text(self, origin: str) -> str:
        """By RFC 9309, a robots.txt that is missing allows everything, and one that is unreachable nothing."""
        download = self._follow_redirects(f"{origin}/robots.txt", MAX_ROBOTS_BYTES, polite=False)
        if download.response.is_server_error:
            raise ActionError(f"HTTP {download.response.status_code}")
        return download.body.decode("utf-8-sig", "replace")

    def _follow_redirects(self, url: str, max_bytes: int, polite: bool) -> Download:
        """If `polite`, robots.txt and the pace hold on every hop. The host policy always does."""
        seconds_left = self.seconds
        for hop in range(MAX_REDIRECTS + 1):
            try:
                if polite:
                    self.admit(url)
                began = time.monotonic()
                download = self._request(url, max_bytes, seconds_left)
            except ActionError as failure:
                if hop == 0:
                    raise
                raise ActionError(f"after a redirect: {failure}") from None
            if not download.response.next_request:
                break
            url = str(download.response.next_request.url)
            seconds_left = max(0.01, seconds_left - (time.monotonic() - began))
        return download

    def _request(self, url: str, max_bytes: int, seconds: float) -> Download:
        addresses = self.check(url)
        headers = self._login.headers_for(url) if self._login else {}
        deadline = time.monotonic() + seconds
        try:
            with _hang_up_after(seconds) as trace:
                extensions = {"addresses": addresses, "trace": trace}
                with self._client.stream("GET", url, headers=headers, timeout=seconds, extensions=extensions) as reply:
                    body = _read_body(reply, max_bytes) if reply.is_success else b""
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as failure:
            if time.monotonic() < deadline:
                raise ActionError(f"no reply from {_host_of(url)}: {str(failure)[:200]}") from None
        # Hanging up can also look like the end of a body, so the clock is read even when nothing failed.
        if time.monotonic() >= deadline:
            raise ActionError(f"{_host_of(url)} took more than the limit of {self.seconds:g} seconds")
        return Download(url, reply, body)


def _host_of(url: str) -> str:
    address = address_of(url)
    return address[1] if address else ""


def _read_body(response: httpx2.Response, max_bytes: int) -> bytes:
    """Read up to one byte more than the limit, which shows that the limit was passed."""
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > max_bytes:
            break
    return bytes(body[: max_bytes + 1])


class _PinnedTransport(httpx2.HTTPTransport):
    """Connects to the addresses that were checked, so a second look-up cannot lead elsewhere."""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        failure = httpx2.ConnectError("the host is unknown")
        extensions = {**request.extensions, "sni_hostname": request.url.raw_host.decode()}
        for address in request.extensions["addresses"]:
            url = request.url.copy_with(host=address)
            pinned = httpx2.Request("GET", url, headers=request.headers, extensions=extensions)
            try:
                return super().handle_request(pinned)
            except httpx2.ConnectError as refused:
                failure = refused
        raise failure


@contextmanager
def _hang_up_after(seconds: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Yield a trace hook for httpx2 that shuts the request's sockets after `seconds`.

    A timeout of httpx2 is for one read, so a server that sends a byte now and then would outlast it.
    """
    sockets: list[socket.socket] = []

    def trace(event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            duplicate = info["return_value"].get_extra_info("socket").dup()
            sockets.append(stack.enter_context(duplicate))

    def hang_up() -> None:
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    with ExitStack() as stack:
        timer = threading.Timer(seconds, hang_up)
        timer.daemon = True
        stack.callback(timer.cancel)
        timer.start()
        yield trace
