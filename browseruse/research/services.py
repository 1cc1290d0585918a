"""The outside services: search back ends, and Jina Reader."""

from __future__ import annotations

import html
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2

from browseruse.core.errors import ActionError, SetupError, require
from browseruse.core.messages import Json
from browseruse.core.settings import Settings
from browseruse.guards.hosts import address_of, complete_url
from browseruse.guards.redact import Redactor
from browseruse.research.documents import Document, from_markdown
from browseruse.research.download import MOST_SECONDS, open_client

HITS = 8
PAUSE = 1.1  # before the one retry when throttled; free plans allow a request a second
JINA_URL = "https://r.jina.ai"
NO_CREDIT = re.compile(r"credits|quota|usage limit|run out of searches|balance", re.IGNORECASE)


@dataclass
class Hit:
    title: str
    url: str
    snippet: str


@dataclass(frozen=True)
class Backend:
    """A search service that answers in JSON."""

    variable: str  # holds its key; for SearXNG, its address
    url: str
    path: str
    request: Callable[[str, str], Json]  # from the query and the key, to arguments for httpx2
    results: tuple[str, ...]  # the way to the list in its reply
    fields: tuple[str, str, str]  # what it calls the title, the URL and the snippet


BACKENDS = {
    "searxng": Backend(
        "SEARXNG_URL",
        "",
        "/search",
        lambda query, key: {"params": {"q": query, "format": "json"}},
        ("results",),
        ("title", "url", "content"),
    ),
    "tavily": Backend(
        "TAVILY_API_KEY",
        "https://api.tavily.com",
        "/search",
        lambda query, key: {"json": {"query": query, "max_results": HITS}, "headers": _bearer(key)},
        ("results",),
        ("title", "url", "content"),
    ),
    "brave": Backend(
        "BRAVE_API_KEY",
        "https://api.search.brave.com",
        "/res/v1/web/search",
        lambda query, key: {
            "params": {"q": " ".join(query.split()[:50])[:400], "count": HITS, "text_decorations": "false"},
            "headers": {"X-Subscription-Token": key},
        },
        ("web", "results"),
        ("title", "url", "description"),
    ),
    "serper": Backend(
        "SERPER_API_KEY",
        "https://google.serper.dev",
        "/search",
        lambda query, key: {"json": {"q": query}, "headers": {"X-API-KEY": key}},
        ("organic",),
        ("title", "link", "snippet"),
    ),
    "serpapi": Backend(
        "SERPAPI_API_KEY",
        "https://serpapi.com",
        "/search.json",
        lambda query, key: {"params": {"engine": "google", "q": query, "api_key": key}},
        ("organic_results",),
        ("title", "link", "snippet"),
    ),
}


class Services:
    """Their addresses are the user's own choice, so the host policy does not apply to them."""

    def __init__(self, settings: Settings) -> None:
        self._env = env = {name: value.strip() for name, value in settings.env.items() if value.strip()}
        self._proxy = settings.proxy
        first_set = next((name for name, backend in BACKENDS.items() if backend.variable in env), "ddgs")
        self.backend: str = settings.search or first_set
        self.endpoint = ""
        if backend := BACKENDS.get(self.backend):
            if backend.variable not in env:
                raise SetupError(f"searching with {self.backend} needs {backend.variable}: set it, or put it in .env")
            self.endpoint = self._base(self.backend, backend.url).removesuffix(backend.path) + backend.path
        self._redact = Redactor()
        for name in ("JINA_API_KEY", *(each.variable for each in BACKENDS.values())):
            self._redact.hide(env.get(name, ""), name, used=True)
        self._client = open_client(settings)
        self._one_at_a_time = threading.Lock()

    def close(self) -> None:
        self._client.close()

    @property
    def own_jina(self) -> bool:
        return "JINA_URL" in self._env

    def search(self, query: str) -> list[Hit]:
        """No hits is an empty list. A failure is an ActionError that says which kind."""
        with self._one_at_a_time:
            if backend := BACKENDS.get(self.backend):
                rows, fields = self._rows(backend, query), backend.fields
            else:
                rows, fields = self._ddgs(query), ("title", "href", "body")
        found = [[" ".join(str(row.get(name) or "").split()) for name in fields] for row in rows]
        hits = {url: Hit(html.unescape(title), url, html.unescape(snippet)) for title, url, snippet in found}
        return [hit for hit in hits.values() if address_of(hit.url)][:HITS]

    def read_with_jina(self, url: str) -> Document:
        key = self._env.get("JINA_API_KEY")
        request = {"headers": _bearer(key) if key else {}}
        reply = self._call("jina", "JINA_API_KEY", f"{self._base('jina', JINA_URL)}/{url}", request)
        page = reply["data"] if isinstance(reply.get("data"), dict) else reply
        if failed := re.search(r"Target URL returned error (\d+)", str(page.get("warning"))):
            raise ActionError(f"HTTP {failed[1]}")
        return from_markdown(str(page.get("url") or url), str(page.get("title") or ""), str(page.get("content") or ""))

    def _base(self, name: str, default: str) -> str:
        variable = f"{name.upper()}_URL"
        url = complete_url(self._env.get(variable, default)).rstrip("/")
        if not address_of(url):
            raise SetupError(f"{variable} must look like https://host or http://localhost:8080")
        return url

    def _rows(self, backend: Backend, query: str) -> list[Json]:
        request = backend.request(query, self._env[backend.variable])
        reply = self._call(self.backend, backend.variable, self.endpoint, request)
        rows: Any = reply
        for name in backend.results:
            rows = rows.get(name) if isinstance(rows, dict) else None
        if rows and isinstance(rows, list):
            return [row for row in rows if isinstance(row, dict)]
        if engines := reply.get("unresponsive_engines"):
            raise ActionError(f"{self.backend} got no answer from its engines: {self._quoted(engines)}")
        if reply.get("error") and (reply.get("search_metadata") or {}).get("status") != "Success":
            raise ActionError(f"{self.backend} failed: {self._quoted(reply['error'])}")
        return []

    def _ddgs(self, query: str) -> list[Json]:
        ddgs, errors = require("ddgs", "research"), require("ddgs.exceptions", "research")
        try:
            return list(ddgs.DDGS(proxy=self._proxy).text(query, max_results=HITS))
        except errors.DDGSException as failure:
            if "No results" in str(failure):
                raise ActionError("ddgs found nothing or is being throttled; it cannot tell which") from None
            raise ActionError(f"ddgs could not reach its search engines: {self._quoted(failure)}") from None

    def _call(self, name: str, variable: str, url: str, request: Json, retry: bool = True) -> Json:
        request = request | {"headers": {"Accept": "application/json", **request.get("headers", {})}}
        try:
            response = self._client.request(
                "POST" if "json" in request else "GET", url, timeout=MOST_SECONDS, **request
            )
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as failure:
            raise ActionError(f"{name} cannot be reached: {self._quoted(failure)}") from None
        status, text = response.status_code, response.text
        if response.is_success:
            try:
                return {**response.json()}
            except (ValueError, TypeError):
                raise ActionError(f"{name} did not answer in JSON: check {name.upper()}_URL") from None
        if name == "searxng" and status == 403:
            raise ActionError("searxng has JSON output off: add json to search.formats in its settings.yml")
        if status in (401, 403) or "SUBSCRIPTION_TOKEN_INVALID" in text:
            raise ActionError(f"{name} refused the key: check {variable}")
        if status in (402, 432, 433) or (status in (400, 429) and _out_of_credit(text)):
            raise ActionError(f"{name} has no credit left: top it up, or choose another service")
        if status != 429:
            raise ActionError(f"{name} failed with HTTP {status}: {self._quoted(text)}")
        if not retry:
            raise ActionError(f"{name} is throttling requests: try again later")
        time.sleep(PAUSE)
        return self._call(name, variable, url, request, retry=False)

    def _quoted(self, said: object) -> str:
        """A service's own words, which may echo its key."""
        return self._redact(" ".join(str(said)[:2000].split()))[:200]


def _bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"}


def _out_of_credit(text: str) -> bool:
    return bool(NO_CREDIT.search(text)) and "RATE_LIMITED" not in text  # Brave lists its quota when it throttles, too
