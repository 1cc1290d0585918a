"""Whether two URLs belong to one site, by the public suffix list."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


def same_site(url: str, other_url: str) -> bool:
    """`app.example.co.uk` and `api.example.co.uk` are one site, and `other.co.uk` is another."""
    host = urlsplit(url).hostname or ""
    other_host = urlsplit(other_url).hostname or ""
    if host == other_host:
        return True
    labels = host.split(".")
    if labels[-2:] != other_host.split(".")[-2:] or labels[-1].isdecimal():
        return False
    site = _suffix_list().privatesuffix(host)
    return site is not None and site == _suffix_list().privatesuffix(other_host)


@cache
def _suffix_list() -> PublicSuffixList:
    from publicsuffixlist import PublicSuffixList  # slow to load, and most runs never need it

    return PublicSuffixList()
