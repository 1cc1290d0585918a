"""What an exported test has in place of `browser/sites.py`, which needs the public suffix list."""

from __future__ import annotations

from urllib.parse import urlsplit


def same_site(url: str, other_url: str) -> bool:
    """Compare the last two labels of two hosts. That makes all of co.uk one site, so it can only check more."""
    host = urlsplit(url).hostname or ""
    other_host = urlsplit(other_url).hostname or ""
    is_ip_address = host.rpartition(".")[2].isdecimal()
    return host == other_host or (not is_ip_address and host.split(".")[-2:] == other_host.split(".")[-2:])
