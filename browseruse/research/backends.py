"""The search services that answer in JSON: how to ask each, and where its reply keeps the results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from browseruse.core.messages import Json

MAX_HITS = 8
BRAVE_MAX_WORDS = 50
BRAVE_MAX_CHARACTERS = 400


@dataclass(frozen=True)
class Backend:
    """A search service."""

    variable: str  # holds its key; for SearXNG, its address
    url: str
    path: str
    request: Callable[[str, str], Json]  # from the query and the key, to arguments for httpx2
    results: tuple[str, ...]  # the keys that lead to the list in its reply
    fields: tuple[str, str, str]  # what it calls the title, the URL and the snippet


def bearer(key: str) -> dict[str, str]:
    """Return the header that carries a key as a bearer token."""
    return {"Authorization": f"Bearer {key}"}


def _searxng_request(query: str, key: str) -> Json:
    return {"params": {"q": query, "format": "json"}}


def _tavily_request(query: str, key: str) -> Json:
    return {"json": {"query": query, "max_results": MAX_HITS}, "headers": bearer(key)}


def _brave_request(query: str, key: str) -> Json:
    words = query.split()[:BRAVE_MAX_WORDS]
    short_query = " ".join(words)[:BRAVE_MAX_CHARACTERS]
    return {
        "params": {"q": short_query, "count": MAX_HITS, "text_decorations": "false"},
        "headers": {"X-Subscription-Token": key},
    }


def _serper_request(query: str, key: str) -> Json:
    return {"json": {"q": query}, "headers": {"X-API-KEY": key}}


def _serpapi_request(query: str, key: str) -> Json:
    return {"params": {"engine": "google", "q": query, "api_key": key}}


# In the order in which they are chosen when several variables are set.
BACKENDS = {
    "searxng": Backend(
        variable="SEARXNG_URL",
        url="",
        path="/search",
        request=_searxng_request,
        results=("results",),
        fields=("title", "url", "content"),
    ),
    "tavily": Backend(
        variable="TAVILY_API_KEY",
        url="https://api.tavily.com",
        path="/search",
        request=_tavily_request,
        results=("results",),
        fields=("title", "url", "content"),
    ),
    "brave": Backend(
        variable="BRAVE_API_KEY",
        url="https://api.search.brave.com",
        path="/res/v1/web/search",
        request=_brave_request,
        results=("web", "results"),
        fields=("title", "url", "description"),
    ),
    "serper": Backend(
        variable="SERPER_API_KEY",
        url="https://google.serper.dev",
        path="/search",
        request=_serper_request,
        results=("organic",),
        fields=("title", "link", "snippet"),
    ),
    "serpapi": Backend(
        variable="SERPAPI_API_KEY",
        url="https://serpapi.com",
        path="/search.json",
        request=_serpapi_request,
        results=("organic_results",),
        fields=("title", "link", "snippet"),
    ),
}
