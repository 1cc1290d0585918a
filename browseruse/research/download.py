"""Polite, guarded HTTP: the host policy and robots.txt on every hop, a pace for each host, caps on size and time."""

from __future__ import annotations

import functools
import socket
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2

from browseruse.core.errors import ActionError, SetupError, require
from browseruse.core.settings import Settings
from browseruse.guards.hosts import HostPolicy, Resolver, address_of, origin_of, resolve

AGENT = "browseruse"
HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; {AGENT})", "Accept": "text/html,application/pdf,*/*;q=0.8"}
MOST_BYTES = 20_000_000
MOST_SECONDS = 30.0
MOST_REDIRECTS = 10
PACE = 0.5  # seconds between two pages of one host
ROBOTS_BYTES = 512_000
ROBOTS_LIFE = 3600


@dataclass
class Download:
    url: str  # where the redirects ended
    response: httpx2.Response  # closed; for its status and headers
    body: bytes  # at most one byte more than was asked for


def open_client(settings: Settings, transport: httpx2.BaseTransport | None = None) -> httpx2.Client:
    """A client that goes through the user's proxy if there is one, and else through `transport`."""
    proxied = settings.proxy or {"http", "https", "all"} & set(urllib.request.getproxies())
    try:
        return httpx2.Client(headers=HEADERS, proxy=settings.proxy, transport=None if proxied else transport)
    except (ValueError, ImportError, httpx2.InvalidURL):
        raise SetupError("research needs an HTTP proxy, given like http://host:8080") from None


class Downloader:
    def __init__(self, settings: Settings, resolver: Resolver | None = None) -> None:
        self._protego = require("protego", "research").Protego
        self._allow, self._resolve = settings.allow, resolver or resolve
        HostPolicy(self._allow)  # refuses a malformed pattern now, not at the first fetch
        self.seconds = min(MOST_SECONDS, settings.max_seconds or MOST_SECONDS)
        self._client = open_client(settings, _Pinned(limits=httpx2.Limits(max_keepalive_connections=0)))
        self._robots: dict[str, tuple[float, Any]] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._last_turn: dict[str, float] = {}

    def close(self) -> None:
        self._client.close()

    def check(self, url: str) -> list[str]:
        """Apply the host policy, and give the addresses that it judged: the only ones to connect to."""
        lookup = functools.cache(self._resolve)
        if why := HostPolicy(self._allow, resolver=lookup).refusal(url):
            raise ActionError(why)
        return lookup(_host(url))

    def is_private(self, url: str) -> bool:
        return HostPolicy(resolver=self._resolve).is_private(_host(url))

    def admit(self, url: str) -> None:
        """Refuse what the policy or robots.txt forbids, then wait for the host's turn."""
        self.check(url)
        host = _host(url)
        with self._locks.setdefault(host, threading.Lock()):
            rules = self._rules(origin_of(url) or "")
            if not rules.can_fetch(url, AGENT):
                raise ActionError(f"the robots.txt of {host} disallows this page")
            now = time.monotonic()
            pace = max(PACE, rules.crawl_delay(AGENT) or 0)
            wait = max(0.0, self._last_turn.get(host, now - pace) + pace - now)
            if wait > self.seconds:
                raise ActionError(f"the robots.txt of {host} asks for {pace:g} seconds between pages: try later")
            self._last_turn[host] = now + wait
        time.sleep(wait)

    def get(self, url: str) -> Download:
        got = self._follow(url, MOST_BYTES, self.admit)
        if got.response.has_redirect_location:
            raise ActionError(f"more than {MOST_REDIRECTS} redirects")
        if not got.response.is_success:
            status = got.response.status_code
            raise ActionError(f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip())
        if len(got.body) > MOST_BYTES:
            raise ActionError(f"it is larger than the limit of {MOST_BYTES // 1_000_000} MB")
        return got

    def _rules(self, origin: str) -> Any:
        """By RFC 9309, a robots.txt that is missing allows everything, and one that is unreachable nothing."""
        expires, rules = self._robots.get(origin, (0.0, None))
        if rules is None or time.monotonic() > expires:
            try:
                got = self._follow(f"{origin}/robots.txt", ROBOTS_BYTES, lambda url: None)
                if got.response.is_server_error:
                    raise ActionError(f"HTTP {got.response.status_code}")
            except ActionError as failure:
                raise ActionError(f"{failure} (asking for robots.txt, without which nothing is fetched)") from None
            rules = self._protego.parse(got.body.decode("utf-8-sig", "replace") if got.response.is_success else "")
            self._robots[origin] = (time.monotonic() + ROBOTS_LIFE, rules)
        return rules

    def _follow(self, url: str, most: int, admit: Callable[[str], None]) -> Download:
        left = self.seconds
        for hop in range(MOST_REDIRECTS + 1):
            try:
                admit(url)
                began = time.monotonic()
                got = self._request(url, most, left)
            except ActionError as failure:
                raise ActionError(f"after a redirect: {failure}" if hop else str(failure)) from None
            if not got.response.next_request:
                break
            url, left = str(got.response.next_request.url), max(0.01, left - (time.monotonic() - began))
        return got

    def _request(self, url: str, most: int, seconds: float) -> Download:
        addresses, body, deadline = self.check(url), bytearray(), time.monotonic() + seconds
        try:
            with _cut_off(seconds) as trace:
                extensions = {"addresses": addresses, "trace": trace}
                with self._client.stream("GET", url, timeout=seconds, extensions=extensions) as response:
                    for chunk in response.iter_bytes() if response.is_success else ():
                        body += chunk
                        if len(body) > most:
                            break
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as failure:
            if time.monotonic() < deadline:
                raise ActionError(f"no reply from {_host(url)}: {str(failure)[:200]}") from None
        if time.monotonic() >= deadline:
            raise ActionError(f"{_host(url)} took more than the limit of {self.seconds:g} seconds")
        return Download(url, response, bytes(body[: most + 1]))


def _host(url: str) -> str:
    address = address_of(url)
    return address[1] if address else ""


class _Pinned(httpx2.HTTPTransport):
    """Connects to the addresses that were checked, so a second look-up cannot lead elsewhere."""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        failure = httpx2.ConnectError("the host is unknown")
        extensions = {**request.extensions, "sni_hostname": request.url.raw_host.decode()}
        for address in request.extensions["addresses"]:
            url = request.url.copy_with(host=address)
            try:
                return super().handle_request(
                    httpx2.Request("GET", url, headers=request.headers, extensions=extensions)
                )
            except httpx2.ConnectError as refused:
                failure = refused
        raise failure


@contextmanager
def _cut_off(seconds: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """A trace hook that hangs up after `seconds`. Timeouts are for one read, so a server that drips outlasts them."""
    lines: list[socket.socket] = []

    def trace(event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            lines.append(stack.enter_context(info["return_value"].get_extra_info("socket").dup()))

    def hang_up() -> None:
        for line in lines:
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

    with ExitStack() as stack:
        timer = threading.Timer(seconds, hang_up)
        timer.daemon = True
        stack.callback(timer.cancel)
        timer.start()
        yield trace
