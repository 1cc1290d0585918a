"""The web as two tools, `search` and `fetch_url`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from pydantic import Field

from browseruse.core.errors import ActionError, require
from browseruse.core.settings import Settings
from browseruse.core.tokens import split_tokens
from browseruse.core.tool import Arguments, Tool
from browseruse.guards.hosts import Resolver, SeenUrls, complete_url, urls_in
from browseruse.loop import prompts
from browseruse.research import passages
from browseruse.research.cache import Cache
from browseruse.research.citations import Sources
from browseruse.research.documents import MAX_CHARACTERS, Document, from_download
from browseruse.research.download import Downloader
from browseruse.research.login import SavedLogin
from browseruse.research.render import Renderer
from browseruse.research.services import Hit, Services

MAX_URL_SHOWN = 300  # characters, in an error message
MAX_TITLE_SHOWN = 150
SNIPPET_TOKENS = 160


class Search(Arguments):
    query: str


class FetchUrl(Arguments):
    url: str
    query: str = Field(default="", description="What to look for, in the page's language; * reads from the top")
    part: int = Field(default=1, description="To read on")


class Web:
    """Searches and reads, from any thread. Close it, or use it in a `with`.

    With `seen`, fetch_url takes only the URLs in it, and adds those that it meets. Without, it takes any. With
    `login`, the path of a saved login, pages are read as that user, and are never cached.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        seen: SeenUrls | None = None,
        resolver: Resolver | None = None,
        login: Path | None = None,
    ) -> None:
        require("trafilatura", "research")
        self.settings = settings or Settings.load()
        self.question = ""  # what fetch_url looks for when it is given no query
        self.sources = Sources()  # what fetch_url has read; kept only with `seen`, since a server would never let go
        self.search_failure = ""  # why the last search failed, if it did
        self._seen = seen
        self._login = SavedLogin(login) if login else None
        self._downloader = Downloader(self.settings, resolver, self._login)
        self._services = Services(self.settings)
        self._cache = Cache(self.settings)
        self._renderer = Renderer(self.settings, login)

    def __enter__(self) -> Web:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the HTTP clients, and the browser if one was started."""
        self._renderer.close()
        self._downloader.close()
        self._services.close()

    def tools(self) -> list[Tool]:
        """Return the tools `search` and `fetch_url`."""
        about_search = "Search the web. Gives titles, URLs and snippets."
        about_fetch = "Read a web page or a PDF. Of a long one, you get the passages that best match the query."
        tools = [
            Tool("search", about_search, Search, self._search_tool),
            Tool("fetch_url", about_fetch, FetchUrl, self._fetch_tool),
        ]
        return [replace(tool, concurrent=True, recorded=False, read_only=True, needs_page=False) for tool in tools]

    def search(self, query: str) -> list[Hit]:
        """Return the hits for a query, from the cache if it has them. Raise ActionError when the search fails."""
        key = ["search", self._services.backend, self._services.endpoint, query]
        cached = self._cache.get(key, list[Hit])
        if cached:
            return cached
        hits = self._services.search(query)
        if hits:
            self._cache.put(key, list[Hit], hits)
        return hits

    def fetch(self, url: str) -> Document:
        """Return the whole page. Raise ActionError when it may not or cannot be read."""
        url = _without_anchor(complete_url(url).replace("\\", "/"))
        try:
            self._downloader.check(url)
            if self._login:
                return _checked(self._read_logged_in(url, self._login))
            return self._read_through_cache(url)
        except ActionError as failure:
            raise ActionError(f"cannot fetch {url[:MAX_URL_SHOWN]}: {failure}") from None

    def _read_through_cache(self, url: str) -> Document:
        # What was read under one list of allowed hosts is not served under another.
        key = ["page", self.settings.reader, url, *sorted(self.settings.allow)]
        cached = self._cache.get(key, Document)
        if cached:
            self._downloader.check(cached.url)
            return cached
        document = _checked(self._read(url))
        if not document.unrendered:
            self._cache.put(key, Document, document)
        return document

    def _read(self, url: str) -> Document:
        if self._uses_jina(url):
            self._downloader.admit(url)
            return self._admit_if_redirected(self._services.read_with_jina(url), url)
        document = from_download(self._downloader.get(url))
        if not document.unrendered:
            return document
        self._downloader.admit(document.url)
        try:
            rendered = self._render(document.url)
        except ActionError:
            if document.plain.strip():
                return document
            raise
        return self._admit_if_redirected(rendered, document.url)

    def _read_logged_in(self, url: str, login: SavedLogin) -> Document:
        """Never through Jina, which must not get the login, and never with the logged-out page as a fallback."""
        document = from_download(self._downloader.get(url))
        if document.unrendered or (document.scripted and login.uses_storage):
            self._downloader.admit(url)
            document = self._admit_if_redirected(self._render(url), url)
        login.check_still_valid(url, document.url, document.login_form)
        return document

    def _uses_jina(self, url: str) -> bool:
        if self.settings.reader != "jina":
            return False
        return self._services.own_jina or not self._downloader.is_private(url)

    def _render(self, url: str) -> Document:
        document = self._renderer.render(url, self._downloader.seconds)
        return replace(document, unrendered=False)

    def _admit_if_redirected(self, document: Document, asked_url: str) -> Document:
        """Jina and the browser follow redirects by themselves, so the place where they ended is checked afterwards."""
        if document.url != asked_url:
            self._downloader.admit(document.url)
        return document

    def _search_tool(self, call: Search) -> str:
        query = " ".join(call.query.split())
        if not query:
            raise ActionError("the query is empty")
        try:
            hits = self.search(query)
        except ActionError as failure:
            self.search_failure = str(failure)
            raise ActionError(f"the search failed: {failure}") from None
        self.search_failure = ""
        if not hits:
            return "No results. Try other words."
        if self._seen:
            self._seen.add(*(hit.url for hit in hits))
        return prompts.untrusted("\n".join(map(_describe_hit, hits)))

    def _fetch_tool(self, call: FetchUrl) -> str:
        url = complete_url(call.url)
        if self._seen and url not in self._seen:
            shown_url = url[:MAX_URL_SHOWN]
            raise ActionError(f"{shown_url} came from no search, page or user, so it is not fetched. Search for it")
        document = self.fetch(url)
        if self._seen:
            linked_urls = [target for _, target in document.links]
            self._seen.add(document.url, *linked_urls, *urls_in(document.plain))
            self.sources.add(f"{document.title}\n{document.plain}", url, document.url)

        budget = self.settings.result_tokens * 3 // 4
        shown = passages.show(document, call.query or self.question, call.part, budget)
        if document.unrendered:
            shown += "\n(scripts may add to this page, but the browser failed)"
        return shown


def _without_anchor(url: str) -> str:
    """A fragment that starts with / or ! stays, because it names a page of a single-page app."""
    address, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else address


def _checked(document: Document) -> Document:
    if not document.plain.strip():
        raise ActionError("it has no text")
    if len(document.text) > MAX_CHARACTERS:
        raise ActionError(f"its text is longer than the limit of {MAX_CHARACTERS:,} characters")
    return document


def _describe_hit(hit: Hit) -> str:
    snippet = split_tokens(hit.snippet, SNIPPET_TOKENS)[0]
    return f"- {hit.title[:MAX_TITLE_SHOWN]}\n  {hit.url}\n  {snippet}"
