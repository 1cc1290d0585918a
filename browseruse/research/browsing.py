"""The browser as a source: what it shows can be cited, as if it had been fetched."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from browseruse.actions.session import Session
from browseruse.core.errors import ActionError
from browseruse.core.result import Result
from browseruse.research.citations import Sources
from browseruse.snapshots.extract import page_text

T = TypeVar("T")


class BrowserSource:
    """The loop's Environment for research with a browser. It keeps the text of each page that the model is shown."""

    def __init__(self, session: Session, sources: Sources) -> None:
        self._session = session
        self._sources = sources

    def look(self) -> str:
        """Return the snapshot of the current page, and keep its text as a source."""
        if self._session.started:
            with suppress(ActionError):  # the snapshot says what is wrong
                self._keep_page()
        return self._session.look()

    def shrink(self) -> bool:
        """Show less of the page from now on. Return False if that cannot be."""
        return self._session.shrink()

    def meanwhile(self, ask: Callable[[], T]) -> T:
        """Call `ask`, and keep the page alive while it takes its time."""
        return self._session.meanwhile(ask)

    def finalize(self, result: Result) -> None:
        """Add the browser's last URL and its downloads to the result."""
        self._session.finalize(result)

    def _keep_page(self) -> None:
        redact = self._session.secrets.redact
        page = self._session.read(whole=True)
        text = page_text(page, typed=False)  # what is in a field may be the model's own words
        self._sources.add(redact(f"{page.title}\n{text}"), page.url, redact(page.url))
