"""A flow's addresses, which follow it to another origin."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from browseruse.flows.wording import fold, glob
from browseruse.guards.hosts import complete_url, origin_of


def path_of(url: str, query: bool = False) -> str:
    """The address less its origin. Without `query`, only the path and a route such as #/orders."""
    parts = urlsplit(url)
    if query:
        return (parts.path or "/") + f"?{parts.query}" * bool(parts.query) + f"#{parts.fragment}" * bool(parts.fragment)
    route = "#" + parts.fragment.partition("?")[0] if re.match(r"!?/", parts.fragment) else ""
    return unquote((parts.path.partition(";")[0] or "/") + route)


def start_url(recorded: str | None, given: str | None) -> str | None:
    """A bare origin takes the flow's own path."""
    if not given:
        return recorded and complete_url(recorded)
    given = complete_url(given)
    if recorded and origin_of(given) and not urlsplit(given).path and not urlsplit(given).query:
        return given + path_of(complete_url(recorded), query=True)
    return given


def rebased(url: str, recorded: str | None, now: str | None) -> str:
    """`recorded` and `now` are the origins at which the flow started then and this time."""
    if now and url.startswith("/"):
        return now + url
    return now + path_of(url, query=True) if now and recorded and origin_of(url) == recorded else url


def path_pattern(url: str, values: Iterable[str]) -> str:
    """The path with a star for each segment that is an id, or is made from one of the values."""
    words = {word for value in values for word in re.findall(r"\w{2,}", fold(value))}

    def varies(segment: str) -> bool:
        code = re.search(r"\d|\{\{|\*", segment) or re.search(r"(?:[a-z][A-Z]+){3}|^[A-Z]{6,}$", segment)
        return bool(code or words & set(re.findall(r"\w+", fold(segment))))

    return "/".join("*" if varies(segment) else segment for segment in path_of(url).split("/"))


def path_fits(pattern: str, url: str) -> bool:
    """A pattern that is written with a query or an origin is held to those too."""
    have = unquote(path_of(url, query=True)) if "?" in pattern else path_of(url)
    have = (origin_of(url) or "") + have if "://" in pattern else have
    return bool(re.fullmatch(glob(pattern.removesuffix("/")) + "/?", have))
