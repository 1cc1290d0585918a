"""Where a run may go."""

from __future__ import annotations

import ipaddress
import re
import socket
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from urllib.parse import unquote, urldefrag, urlsplit

from browseruse.core.errors import SetupError

Resolver = Callable[[str], list[str]]
PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
URL_IN_TEXT = re.compile(r"https?://[^\s<>\"'，。；）]+", re.IGNORECASE)


def resolve(host: str) -> list[str]:
    """The addresses of a host; none if it is unknown."""
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []


def address_of(url: str) -> tuple[str, str, int] | None:
    """The scheme, host and port of a web URL as a browser reads them, or None for any other."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))
        host = unquote(parts.hostname or "").encode("idna").decode().lower().rstrip(".")
        sound = parts.scheme in PORTS and re.fullmatch(r"[^\0- #%/<>?@\\^|\x7f]+", host)
        return (parts.scheme, host, parts.port or PORTS[parts.scheme]) if sound else None
    except ValueError:
        return None


def origin_of(url: str) -> str | None:
    if not (address := address_of(url)):
        return None
    scheme, host, port = address
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{'' if port == PORTS[scheme] else f':{port}'}"


def complete_url(text: str) -> str:
    """Give `example.com/a` or `localhost:8000` its scheme."""
    text = text.strip()
    if not re.match(r"(?:\w[\w.-]*|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)", text, re.IGNORECASE):
        return text
    local = re.match(r"(?:localhost|[\d.]+|\[.*\])(?:[:/?#]|$)", text)
    return f"{'http' if local else 'https'}://{text}"


def urls_in(text: str) -> list[str]:
    """The URLs that a text mentions, each with and without the punctuation that follows it."""
    return list(dict.fromkeys(u for url in URL_IN_TEXT.findall(text) for u in (url.rstrip(".,;:!?)]"), url)))


class HostPolicy:
    """With `allow`, only those hosts. With `private` off, no private address whose host is not named."""

    def __init__(self, allow: Iterable[str] = (), *, private: bool = False, resolver: Resolver | None = None) -> None:
        self._allowed = [_pattern(text) for text in ([allow] if isinstance(allow, str) else allow)]
        self._trusted: set[tuple[str, int]] = set()
        self._resolver = resolver or resolve
        self._is_private: dict[str, bool] = {}
        self.private = private

    @property
    def restricts(self) -> bool:
        return bool(self._allowed) or not self.private

    def start_at(self, url: str) -> None:
        """The start URL is the user's own choice. If it is private, other private addresses are open too."""
        if address := address_of(url):
            _, host, port = address
            self._trusted |= {(host, port), (host, 443 if port == 80 else port)}  # sites move their visitors to https
            self.private = self.private or self.is_private(host)

    def refusal(self, url: str) -> str | None:
        """Why this URL is off limits, or None."""
        if not (address := address_of(url)):
            return "only http and https addresses can be opened"
        _, host, port = address
        if (host, port) in self._trusted:
            return None
        matches = [name for name, only in self._allowed if only in (None, port) and _matches(host, name)]
        if self._allowed and not matches:
            return f"{host} is not among the allowed hosts (--allow)"
        if not self.private and set(matches) <= {"*"} and self.is_private(host):
            return f"{host} is a private address, which needs --allow {host}"
        return None

    def is_private(self, host: str) -> bool:
        if host not in self._is_private:
            local = host == "localhost" or host.endswith(".localhost")
            self._is_private[host] = local or any(map(_is_private, _literal(host) or self._resolver(host)))
        return self._is_private[host]


class SeenUrls:
    """The URLs that the user or a page supplied, as against those that a model made up."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def add(self, *urls: str) -> None:
        self._seen.update(map(self._key, urls))

    def add_from(self, text: str) -> None:
        """Also takes the bare `example.com/page` that people write."""
        bare = re.findall(r"(?<![\w@/.-])(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?(?:/[^\s<>\"']*)?", text, re.I | re.A)
        self.add(*urls_in(text), *(complete_url(each.rstrip(".,;:!?)")) for each in bare))

    def __contains__(self, url: str) -> bool:
        return self._key(url) in self._seen

    @staticmethod
    def _key(url: str) -> str:
        if not (origin := origin_of(url)):
            return url
        parts = urlsplit(urldefrag(url).url)
        return unquote(f"{origin}{parts.path.rstrip('/')}?{parts.query}")


def _pattern(text: str) -> tuple[str, int | None]:
    bare = text.strip().split("://")[-1].rstrip("/")
    bare = f"[{bare}]" if bare.count(":") > 1 and "[" not in bare else bare
    address = address_of(f"http://{bare}") if re.fullmatch(r"[\w*.:\[\]-]+", bare) else None
    if not address:
        raise SetupError(f"{text!r} is no host to allow: write example.com, *.example.com or localhost:8000")
    return address[1], address[2] if re.search(r":\d+$", bare) else None


def _matches(host: str, pattern: str) -> bool:
    """`*.example.com` takes in example.com itself. `10.0.*` is about addresses, never about 10.0.evil.com."""
    if re.fullmatch(r"\d[\d.*]*", pattern) and not re.fullmatch(r"[\d.]+", host):
        return False
    return fnmatchcase(host, pattern) or host == pattern.removeprefix("*.")


def _literal(host: str) -> list[str]:
    """The host as an address, in any of the spellings that browsers take, such as 2130706433 and 0x7f.1."""
    try:
        return [str(ipaddress.ip_address(host)) if ":" in host else socket.inet_ntoa(socket.inet_aton(host))]
    except (OSError, ValueError):
        return []


def _is_private(text: str) -> bool:
    address = ipaddress.ip_address(text)
    return not (getattr(address, "ipv4_mapped", None) or address).is_global
