"""Which proxy, if any, the requests to a model go through."""

from __future__ import annotations

import ipaddress
import os
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

from browseruse.core.errors import SetupError

PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")  # in either case


def http_client(sdk: Any, url: str) -> Any:
    """Return an HTTP client for the `openai` or `anthropic` package. It uses no proxy if `url` is on this machine.

    Raise SetupError if a proxy of the environment cannot be used.
    """
    import httpx2

    if is_loopback(url):
        return sdk.DefaultHttpxClient(transport=httpx2.HTTPTransport())  # given a transport, it looks for no proxy
    try:
        return sdk.DefaultHttpxClient()
    except (ValueError, httpx2.InvalidURL):  # the message would quote the address, which may hold a password
        unusable = [name for name, value in _proxy_variables().items() if not _is_usable(value)]
        where = " and ".join(unusable) or "the system's settings"
        raise SetupError(
            f"the proxy in {where} cannot be used: write it as http://host:port or socks5://host:port, or unset it"
        ) from None


def proxy_variable_for(url: str) -> str | None:
    """Return the name of the environment variable whose proxy gets the requests to `url`, if there is one."""
    parts = urlsplit(url)
    if is_loopback(url):
        return None
    for wanted in (f"{parts.scheme}_proxy", "all_proxy"):
        for name in _proxy_variables():
            if name.lower() == wanted and not proxy_bypass(parts.hostname or ""):
                return name
    return None


def is_loopback(url: str) -> bool:
    """Return whether `url` names this machine."""
    host = urlsplit(url).hostname or ""
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address


def _proxy_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if value and name.lower() in PROXY_VARIABLES}


def _is_usable(proxy: str) -> bool:
    import httpx2

    try:
        httpx2.Proxy(proxy if "://" in proxy else f"http://{proxy}")
    except (ValueError, httpx2.InvalidURL):
        return False
    return True
