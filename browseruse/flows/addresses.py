"""A flow's URLs, which follow it to another origin."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from browseruse.core.text import normalize
from browseruse.guards.hosts import complete_url, origin_of

ID_IN_SEGMENT = re.compile(r"\d|\{\{|\*|(?:[a-z][A-Z]+){3}|^[A-Z]{6,}$")


def path_of(url: str, query: bool = False) -> str:
    """Return the URL without its origin. Without `query`, only the path and a route such as #/orders."""
    parts = urlsplit(url)
    if query:
        return parts._replace(scheme="", netloc="", path=parts.path or "/").geturl()
    path = parts.path.partition(";")[0] or "/"
    if re.match(r"!?/", parts.fragment):
        path += "#" + parts.fragment.partition("?")[0]
    return unquote(path)


def start_url(recorded: str | None, given: str | None) -> str | None:
    """Return where a replay starts. A bare origin that is `given` takes the flow's own path."""
    if not given:
        return complete_url(recorded) if recorded else None
    given = complete_url(given)
    is_bare_origin = origin_of(given) and not urlsplit(given).path and not urlsplit(given).query
    if recorded and is_bare_origin:
        return given + path_of(complete_url(recorded), query=True)
    return given


def rebased(url: str, recorded_origin: str | None, origin: str | None) -> str:
    """Move a path, or a URL of the origin where the flow was recorded, to the origin where it is played."""
    if origin and url.startswith("/"):
        return origin + url
    if origin and recorded_origin and origin_of(url) == recorded_origin:
        return origin + path_of(url, query=True)
    return url


def path_pattern(url: str, values: Iterable[str]) -> str:
    """Return the path with a star for each segment that is an id, or is made from one of the values."""
    value_words = set(re.findall(r"\w{2,}", normalize(" ".join(values))))
    segments = []
    for segment in path_of(url).split("/"):
        words = re.findall(r"\w+", normalize(segment))
        varies = ID_IN_SEGMENT.search(segment) or value_words.intersection(words)
        segments.append("*" if varies else segment)
    return "/".join(segments)


def with_owners_starred(pattern: str, url_before: str) -> str:
    """Return the pattern with a star for each inner segment that the address before a submission did not have.

    A site may show a new record under what it belongs to, as in /projects/shop/entries, and that depends on the values.
    """
    known = path_of(url_before).split("/")
    segments = pattern.split("/")
    last = len(pattern.removesuffix("/").split("/")) - 1
    for position in range(2, last):
        if segments[position] not in known and not segments[position].endswith("#"):
            segments[position] = "*"
    return "/".join(segments)


def path_fits(pattern: str, url: str) -> bool:
    """Whether the URL's path fits. A pattern that is written with a query or an origin is held to those too."""
    actual = unquote(path_of(url, query=True)) if "?" in pattern else path_of(url)
    if "://" in pattern:
        actual = (origin_of(url) or "") + actual
    return bool(re.fullmatch(glob(pattern.removesuffix("/")) + "/?", actual))


def has_numbers_at_stars(pattern: str, url: str) -> bool:
    """Whether each segment for which the pattern has a star is a number, as in /orders/17 and not /orders/new."""
    segments = zip(pattern.split("/"), path_of(url).split("/"), strict=False)
    return all(segment.isdecimal() for wanted, segment in segments if wanted == "*")


def glob(pattern: str) -> str:
    """Return a regular expression for a path or a file name with stars in it."""
    return "[^/]*".join(re.escape(part) for part in pattern.split("*"))
