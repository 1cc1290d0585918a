"""Calling the outside services: a search back end, and Jina Reader."""

from __future__ import annotations

import html
import re
import threading
import time
from dataclasses import dataclass
from typing import Any

import httpx2

from browseruse.core.errors import ActionError, SetupError, require
from browseruse.core.messages import Json
from browseruse.core.settings import Settings
from browseruse.guards.hosts import address_of, complete_url
from browseruse.guards.redact import Redactor
from browseruse.research.backends import BACKENDS, MAX_HITS, Backend, bearer
from browseruse.research.documents import Document, from_markdown
from browseruse.research.download import MAX_SECONDS
from browseruse.research.proxies import open_client

PAUSE = 1.1  # seconds before the one retry when throttled; free plans allow a request a second
JINA_URL = "https://r.jina.ai"
JINA_KEY = "JINA_API_KEY"
DDGS_FIELDS = ("title", "href", "body")
NO_CREDIT_STATUSES = (402, 432, 433)  # the last two are Tavily's own
NO_CREDIT_WORDS = re.compile(r"credits|quota|usage limit|run out of searches|balance", re.IGNORECASE)
MAX_QUOTED = 200  # characters of a service's own words in an error message


@dataclass
class Hit:
    """One result of a search."""

    title: str
    url: str
    snippet: str


class Services:
    """The services that the settings name. Their addresses are the user's own choice, so no host policy applies."""

    def __init__(self, settings: Settings) -> None:
        self._env = {name: value.strip() for name, value in settings.env.items() if value.strip()}
        self._proxy = settings.proxy
        self.backend: str = settings.search or self._first_configured_backend()
        self.endpoint = self._endpoint_of(BACKENDS[self.backend]) if self.backend in BACKENDS else ""

        self._redact = Redactor()
        for name in [JINA_KEY, *(each.variable for each in BACKENDS.values())]:
            self._redact.hide(self._env.get(name, ""), name, used=True)
        self._client = open_client(settings)
        self._search_lock = threading.Lock()

    def close(self) -> None:
        """Close the HTTP client."""
        self._client.close()

    @property
    def own_jina(self) -> bool:
        """Whether the user runs Jina Reader, which may then read private pages too."""
        return "JINA_URL" in self._env

    def search(self, query: str) -> list[Hit]:
        """Return the hits, which may be none. Raise an ActionError that says which kind of failure it was."""
        backend = BACKENDS.get(self.backend)
        with self._search_lock:  # one at a time, or a free plan throttles us
            rows = self._search_backend(backend, query) if backend else self._search_ddgs(query)

        fields = backend.fields if backend else DDGS_FIELDS
        hits = {}
        for row in rows:
            title, url, snippet = (_one_line(row.get(name) or "") for name in fields)
            if address_of(url):
                hits[url] = Hit(html.unescape(title), url, html.unescape(snippet))
        return list(hits.values())[:MAX_HITS]

    def read_with_jina(self, url: str) -> Document:
        """Return a page as Jina Reader reads it. Raise ActionError if Jina or the page fails."""
        headers = bearer(self._env[JINA_KEY]) if JINA_KEY in self._env else {}
        reply = self._call("jina", JINA_KEY, f"{self._base_url('jina', JINA_URL)}/{url}", {"headers": headers})
        page = reply["data"] if isinstance(reply.get("data"), dict) else reply
        page_error = re.search(r"Target URL returned error (\d+)", str(page.get("warning")))
        if page_error:
            raise ActionError(f"HTTP {page_error[1]}")
        return from_markdown(str(page.get("url") or url), str(page.get("title") or ""), str(page.get("content") or ""))

    def _first_configured_backend(self) -> str:
        for name, backend in BACKENDS.items():
            if backend.variable in self._env:
                return name
        return "ddgs"

    def _endpoint_of(self, backend: Backend) -> str:
        if backend.variable not in self._env:
            raise SetupError(f"searching with {self.backend} needs {backend.variable}: set it, or put it in .env")
        return self._base_url(self.backend, backend.url).removesuffix(backend.path) + backend.path

    def _base_url(self, service: str, default: str) -> str:
        variable = f"{service.upper()}_URL"
        url = complete_url(self._env.get(variable, default)).rstrip("/")
        if not address_of(url):
            raise SetupError(f"{variable} must look like https://host or http://localhost:8080")
        return url

    def _search_backend(self, backend: Backend, query: str) -> list[Json]:
        request = backend.request(query, self._env[backend.variable])
        reply = self._call(self.backend, backend.variable, self.endpoint, request)
        rows: Any = reply
        for key in backend.results:
            rows = rows.get(key) if isinstance(rows, dict) else None
        if rows and isinstance(rows, list):
            return [row for row in rows if isinstance(row, dict)]

        failed_engines = reply.get("unresponsive_engines")  # SearXNG's
        if failed_engines:
            raise ActionError(f"{self.backend} got no answer from its engines: {self._quote(failed_engines)}")
        metadata = reply.get("search_metadata") or {}  # SerpAPI gives an `error` for an empty result too
        if reply.get("error") and metadata.get("status") != "Success":
            raise ActionError(f"{self.backend} failed: {self._quote(reply['error'])}")
        return []

    def _search_ddgs(self, query: str) -> list[Json]:
        ddgs = require("ddgs", "research")
        errors = require("ddgs.exceptions", "research")
        try:
            return list(ddgs.DDGS(proxy=self._proxy).text(query, max_results=MAX_HITS))
        except errors.DDGSException as failure:
            if "No results" in str(failure):
                raise ActionError("ddgs found nothing or is being throttled; it cannot tell which") from None
            raise ActionError(f"ddgs could not reach its search engines: {self._quote(failure)}") from None

    def _call(self, service: str, key_variable: str, url: str, request: Json) -> Json:
        """Return a service's JSON reply, trying once more if it throttles."""
        response = self._send(service, url, request)
        if response.status_code == 429 and not _is_out_of_credit(response):
            time.sleep(PAUSE)
            response = self._send(service, url, request)
        if not response.is_success:
            raise ActionError(self._explain(response, service, key_variable))
        try:
            return {**response.json()}
        except (ValueError, TypeError):
            raise ActionError(f"{service} did not answer in JSON: check {service.upper()}_URL") from None

    def _send(self, service: str, url: str, request: Json) -> httpx2.Response:
        method = "POST" if "json" in request else "GET"
        options: Json = request | {"headers": {"Accept": "application/json", **request.get("headers", {})}}
        try:
            return self._client.request(method, url, timeout=MAX_SECONDS, **options)
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as failure:
            raise ActionError(f"{service} cannot be reached: {self._quote(failure)}") from None

    def _explain(self, response: httpx2.Response, service: str, key_variable: str) -> str:
        status = response.status_code
        if service == "searxng" and status == 403:
            return "searxng has JSON output off: add json to search.formats in its settings.yml"
        if status in (401, 403) or "SUBSCRIPTION_TOKEN_INVALID" in response.text:
            return f"{service} refused the key: check {key_variable}"
        if _is_out_of_credit(response):
            return f"{service} has no credit left: top it up, or choose another service"
        if status == 429:
            return f"{service} is throttling requests: try again later"
        return f"{service} failed with HTTP {status}: {self._quote(response.text)}"

    def _quote(self, said: object) -> str:
        """Return the start of a service's own words, without the key that they may echo."""
        start = str(said)[: 10 * MAX_QUOTED]
        return self._redact(_one_line(start))[:MAX_QUOTED]


def _one_line(value: object) -> str:
    return " ".join(str(value).split())


def _is_out_of_credit(response: httpx2.Response) -> bool:
    if response.status_code in NO_CREDIT_STATUSES:
        return True
    if "RATE_LIMITED" in response.text:  # Brave lists its quota when it only throttles, too
        return False
    return response.status_code in (400, 429) and NO_CREDIT_WORDS.search(response.text) is not None
