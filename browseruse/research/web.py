"""The web as two tools, `search` and `fetch_url`."""

from __future__ import annotations

from dataclasses import replace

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
from browseruse.research.documents import MOST_CHARACTERS, Document, from_download
from browseruse.research.download import Downloader
from browseruse.research.render import Renderer
from browseruse.research.services import Hit, Services


class Search(Arguments):
    query: str


class FetchUrl(Arguments):
    url: str
    query: str = Field(default="", description="What to look for, in the page's language; * reads from the top")
    part: int = Field(default=1, description="To read on")


class Web:
    """Searches and reads, from any thread. Close it, or use it in a `with`.

    With `seen`, fetch_url takes only the URLs in it, and adds those that it meets. Without, it takes any.
    """

    def __init__(
        self, settings: Settings | None = None, *, seen: SeenUrls | None = None, resolver: Resolver | None = None
    ) -> None:
        self.settings = settings = settings or Settings.load()
        self.question = ""  # what fetch_url looks for when it is given no query
        self.sources = Sources()  # what fetch_url has read; kept only with `seen`, since a server would never let go
        self.search_failure = ""  # why the last search failed, if it did
        self._seen = seen
        self._downloader = Downloader(settings, resolver)
        self._services = Services(settings)
        self._cache = Cache(settings)
        self._renderer = Renderer(settings)
        require("trafilatura", "research")

    def __enter__(self) -> Web:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._renderer.close()
        self._downloader.close()
        self._services.close()

    def tools(self) -> list[Tool]:
        fetching = "Read a web page or a PDF. Of a long one, you get the passages that best match the query."
        search = Tool("search", "Search the web. Gives titles, URLs and snippets.", Search, self._search)
        fetch_url = Tool("fetch_url", fetching, FetchUrl, self._fetch_url)
        return [replace(tool, concurrent=True, recorded=False) for tool in (search, fetch_url)]

    def search(self, query: str) -> list[Hit]:
        """Raises ActionError when the search fails."""
        key = ["search", self._services.backend, self._services.endpoint, query]
        if not (hits := self._cache.get(key, list[Hit])) and (hits := self._services.search(query)):
            self._cache.put(key, list[Hit], hits)
        return hits or []

    def fetch(self, url: str) -> Document:
        """The whole page. Raises ActionError when it may not or cannot be read."""
        url = complete_url(url).replace("\\", "/")
        if not url.partition("#")[2].startswith(("/", "!")):  # those name a page of a single-page app
            url = url.partition("#")[0]
        try:
            self._downloader.check(url)
            # What was read under one list of allowed hosts is not served under another.
            key = ["page", self.settings.reader, url, *sorted(self.settings.allow)]
            if document := self._cache.get(key, Document):
                self._downloader.check(document.url)
                return document
            document = self._read(url)
            if not document.plain.strip():
                raise ActionError("it has no text")
            if len(document.text) > MOST_CHARACTERS:
                raise ActionError(f"its text is longer than the limit of {MOST_CHARACTERS:,} characters")
        except ActionError as failure:
            raise ActionError(f"cannot fetch {url[:300]}: {failure}") from None
        if not document.unrendered:
            self._cache.put(key, Document, document)
        return document

    def _read(self, url: str) -> Document:
        downloader = self._downloader
        if self.settings.reader == "jina" and (self._services.own_jina or not downloader.is_private(url)):
            downloader.admit(url)
            document = self._services.read_with_jina(url)
        elif (document := from_download(downloader.get(url))).unrendered:
            url = document.url
            downloader.admit(url)
            try:
                document = replace(self._renderer.render(url, downloader.seconds), unrendered=False)
            except ActionError:
                if not document.plain.strip():
                    raise
        else:
            return document
        if document.url != url:
            downloader.admit(document.url)
        return document

    def _search(self, call: Search) -> str:
        if not (query := " ".join(call.query.split())):
            raise ActionError("the query is empty")
        try:
            hits = self.search(query)
        except ActionError as failure:
            self.search_failure = str(failure)
            raise ActionError(f"the search failed: {failure}") from None
        self.search_failure = ""
        if self._seen:
            self._seen.add(*(hit.url for hit in hits))
        listing = "\n".join(f"- {hit.title[:150]}\n  {hit.url}\n  {split_tokens(hit.snippet, 160)[0]}" for hit in hits)
        return prompts.untrusted(listing) if hits else "No results. Try other words."

    def _fetch_url(self, call: FetchUrl) -> str:
        url = complete_url(call.url)
        if self._seen and url not in self._seen:
            raise ActionError(f"{url[:300]} came from no search, page or user, so it is not fetched. Search for it")
        document = self.fetch(url)
        if self._seen:
            self._seen.add(document.url, *(target for _, target in document.links), *urls_in(document.plain))
            self.sources.add(f"{document.title}\n{document.plain}", url, document.url)
        shown = passages.show(document, call.query or self.question, call.part, self.settings.result_tokens * 3 // 4)
        return shown + ("\n(scripts may add to this page, but the browser failed)" if document.unrendered else "")
