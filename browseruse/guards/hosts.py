"""Where a run may go: URLs as a browser reads them, the allowed hosts, and the URLs that were seen."""

from __future__ import annotations

import ipaddress
import re
import socket
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urlsplit

from browseruse.core.errors import SetupError

Resolver = Callable[[str], list[str]]

DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
VALID_HOST = re.compile(r"[^\0- #%/<>?@\\^|\x7f]+")
STARTS_WITH_HOST = re.compile(r"(?:\w[\w.-]*|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)", re.IGNORECASE)
STARTS_WITH_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+|\[.*\])(?:[:/?#]|$)")
URL_IN_TEXT = re.compile(r"https?://[^\s<>\"'，。；）]+", re.IGNORECASE)
BARE_URL_IN_TEXT = re.compile(
    r"(?<![\w@/.-])(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?(?:/[^\s<>\"']*)?", re.IGNORECASE | re.ASCII
)


class Address(NamedTuple):
    """The parts of a URL that make its origin."""

    scheme: str
    host: str
    port: int


def resolve(host: str) -> list[str]:
    """Return the IP addresses of a host, or none if it is unknown."""
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(socket_address[0]) for *_, socket_address in answers]


def address_of(url: str) -> Address | None:
    """Return the scheme, host and port of a web URL as a browser reads them, or None for any other URL."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))
        host = unquote(parts.hostname or "").encode("idna").decode().lower().rstrip(".")
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not VALID_HOST.fullmatch(host):
        return None
    return Address(parts.scheme, host, port or DEFAULT_PORTS[parts.scheme])


def origin_of(url: str) -> str | None:
    """Return the origin of a web URL, such as `https://example.com:8443`, or None for any other URL."""
    address = address_of(url)
    if address is None:
        return None
    host = f"[{address.host}]" if ":" in address.host else address.host
    if address.port == DEFAULT_PORTS[address.scheme]:
        return f"{address.scheme}://{host}"
    return f"{address.scheme}://{host}:{address.port}"


def complete_url(text: str) -> str:
    """Add the scheme to a URL that lacks one: https to `example.com/a`, and http to `localhost:8000`."""
    text = text.strip()
    if not STARTS_WITH_HOST.match(text):
        return text
    scheme = "http" if STARTS_WITH_LOCAL_HOST.match(text) else "https"
    return f"{scheme}://{text}"


def urls_in(text: str) -> list[str]:
    """Return the URLs in a text, each both without and with the punctuation that follows it."""
    urls = []
    for url in URL_IN_TEXT.findall(text):
        urls += [url.rstrip(".,;:!?)]"), url]
    return list(dict.fromkeys(urls))


@dataclass
class _HostPattern:
    """One entry of `allow`."""

    host: str
    port: int | None

    @classmethod
    def parse(cls, text: str) -> _HostPattern:
        host_and_port = text.strip().split("://")[-1].rstrip("/")
        if host_and_port.count(":") > 1 and "[" not in host_and_port:  # an IPv6 address
            host_and_port = f"[{host_and_port}]"
        address = address_of(f"http://{host_and_port}")
        if address is None or not re.fullmatch(r"[\w*.:\[\]-]+", host_and_port):
            raise SetupError(f"{text!r} is no host to allow: write example.com, *.example.com or localhost:8000")
        has_port = re.search(r":\d+$", host_and_port)
        return cls(address.host, address.port if has_port else None)

    def matches(self, address: Address) -> bool:
        """`*.example.com` matches example.com too. `10.0.*` matches only IP addresses, never 10.0.evil.com."""
        if self.port is not None and self.port != address.port:
            return False
        if re.fullmatch(r"\d[\d.*]*", self.host) and not re.fullmatch(r"[\d.]+", address.host):
            return False
        return fnmatchcase(address.host, self.host) or address.host == self.host.removeprefix("*.")


class HostPolicy:
    """Decides which URLs a run may reach.

    With `allow`, only those hosts and the start URL's may be reached. Unless `private` is on, a private address is
    refused if its host is not named in `allow`. `resolver` looks up the IP addresses of a host.
    """

    def __init__(self, allow: Iterable[str] = (), *, private: bool = False, resolver: Resolver | None = None) -> None:
        patterns = [allow] if isinstance(allow, str) else allow
        self.private = private
        self._allowed = [_HostPattern.parse(text) for text in patterns]
        self._start_hosts: set[tuple[str, int]] = set()
        self._resolver = resolver or resolve
        self._is_private: dict[str, bool] = {}

    @property
    def restricts(self) -> bool:
        """Whether there is any web URL that this policy refuses."""
        return bool(self._allowed) or not self.private

    def start_at(self, url: str) -> None:
        """Allow the start URL, which is the user's own choice. If it is private, so may other addresses be."""
        address = address_of(url)
        if address is None:
            return
        self._start_hosts.add((address.host, address.port))
        if address.port == DEFAULT_PORTS["http"]:  # sites move their visitors to https
            self._start_hosts.add((address.host, DEFAULT_PORTS["https"]))
        self.private = self.private or self.is_private(address.host)

    def refusal(self, url: str) -> str | None:
        """Return why `url` may not be reached, or None if it may."""
        address = address_of(url)
        if address is None:
            return "only http and https addresses can be opened"
        if (address.host, address.port) in self._start_hosts:
            return None
        matching = [pattern for pattern in self._allowed if pattern.matches(address)]
        if self._allowed and not matching:
            return f"{address.host} is not among the allowed hosts (--allow)"
        is_named = any(pattern.host != "*" for pattern in matching)
        if not self.private and not is_named and self.is_private(address.host):
            return f"{address.host} is a private address, which needs --allow {address.host}"
        return None

    def is_private(self, host: str) -> bool:
        """Return whether `host` is, or resolves to, a private, loopback or link-local address."""
        if host == "localhost" or host.endswith(".localhost"):
            return True
        if host not in self._is_private:
            literal = _as_ip_address(host)
            addresses = [literal] if literal else self._resolver(host)
            self._is_private[host] = not all(_is_global(address) for address in addresses)
        return self._is_private[host]


class SeenUrls:
    """The URLs that the user or a page supplied, as opposed to those that a model made up."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def add(self, *urls: str) -> None:
        """Note these URLs."""
        self._seen.update(_comparable(url) for url in urls)

    def add_from(self, text: str) -> None:
        """Note the URLs in a text, including those written without a scheme, such as `example.com/page`."""
        self.add(*urls_in(text))
        for bare_url in BARE_URL_IN_TEXT.findall(text):
            self.add(complete_url(bare_url.rstrip(".,;:!?)")))

    def __contains__(self, url: str) -> bool:
        return _comparable(url) in self._seen


def _comparable(url: str) -> str:
    """Return `url` without its fragment, its trailing slash and its escapes."""
    origin = origin_of(url)
    if origin is None:
        return url
    parts = urlsplit(urldefrag(url).url)
    return unquote(f"{origin}{parts.path.rstrip('/')}?{parts.query}")


def _as_ip_address(host: str) -> str | None:
    """Return the IP address that `host` spells in any way that browsers accept, such as 2130706433 or 0x7f.1."""
    try:
        if ":" in host:
            return str(ipaddress.ip_address(host))
        return socket.inet_ntoa(socket.inet_aton(host))
    except (OSError, ValueError):
        return None


def _is_global(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_global
    return address.is_global
