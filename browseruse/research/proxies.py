"""The HTTP client of research: through the user's proxy, except to the hosts that NO_PROXY names."""

from __future__ import annotations

import ipaddress
import urllib.request

import httpx2

from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings

AGENT = "browseruse"
HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; {AGENT})", "Accept": "text/html,application/pdf,*/*;q=0.8"}


def open_client(settings: Settings, direct: httpx2.BaseTransport | None = None) -> httpx2.Client:
    """Return a client that uses `--proxy`, or else the environment's proxy. Other requests go through `direct`.

    Raise SetupError if a proxy cannot be used.
    """
    router = _ProxyRouter(settings.proxy, direct or httpx2.HTTPTransport())
    return httpx2.Client(headers=HEADERS, transport=router)


class _ProxyRouter(httpx2.BaseTransport):
    """Chooses for each request. Given a proxy or a transport of ours, httpx2 itself ignores the environment."""

    def __init__(self, chosen_proxy: str | None, direct: httpx2.BaseTransport) -> None:
        environment = urllib.request.getproxies()
        self._direct = direct
        self._no_proxy = [entry.strip() for entry in environment.get("no", "").split(",")]
        self._proxies: dict[str, httpx2.BaseTransport] = {}
        for scheme in ("http", "https"):
            key = scheme if environment.get(scheme) else "all"
            if chosen_proxy:
                self._proxies[scheme] = _proxy_transport(chosen_proxy, "--proxy")
            elif environment.get(key):
                self._proxies[scheme] = _proxy_transport(environment[key], f"{key.upper()}_PROXY")

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy = self._proxies.get(request.url.scheme)
        if proxy is None or any(_names(entry, request.url) for entry in self._no_proxy):
            return self._direct.handle_request(request)
        return proxy.handle_request(request)

    def close(self) -> None:
        for transport in [self._direct, *self._proxies.values()]:
            transport.close()


def _proxy_transport(proxy: str, source: str) -> httpx2.BaseTransport:
    try:
        return httpx2.HTTPTransport(proxy=proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx2.InvalidURL):  # its message could quote the password
        raise SetupError(
            f"research cannot use the proxy in {source}: write http://host:port or socks5://host:port"
        ) from None


def _names(entry: str, url: httpx2.URL) -> bool:
    """Whether one entry of NO_PROXY covers a URL. It may be a domain, with a port or not, or a range of addresses."""
    try:
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        rules = {"no": entry.removeprefix("*.")}
        return bool(urllib.request.proxy_bypass_environment(url.netloc.decode(), rules))  # type: ignore[attr-defined]
