"""Pages that scripts build. Sync Playwright is tied to one thread, so this browser has a thread of its own."""

from __future__ import annotations

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Error

from browseruse.actions.session import Session
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.connection import connection_to
from browseruse.browser.launch import close_quietly
from browseruse.core.errors import ActionError, BrowserUseError
from browseruse.core.settings import Settings
from browseruse.research.documents import Document, from_html
from browseruse.research.download import MAX_BYTES

SCRIPT_SECONDS = 3.0  # for scripts to fill the page once it has loaded
POLL_SECONDS = 0.25


class Renderer:
    """A browser that starts on first use. What it reads may be cached, so it has no login but the one given here."""

    def __init__(self, settings: Settings, login: Path | None = None) -> None:
        self._settings = settings.model_copy(
            update={"headed": False, "profile": None, "login": login, "cdp": None, "headers": {}, "http_auth": None}
        )
        self._thread = ThreadPoolExecutor(1, "browseruse-render")
        self._stack = ExitStack()
        self._session: Session | None = None

    def render(self, url: str, seconds: float) -> Document:
        """Return the page as its scripts have built it. Raise ActionError if the browser fails."""
        return self._thread.submit(self._render, url, seconds).result()

    def close(self) -> None:
        """Close the browser, if it was started."""
        if self._session:
            self._thread.submit(self._stack.close).result()
            self._session = None
        self._thread.shutdown()

    def _render(self, url: str, seconds: float) -> Document:
        try:
            session = self._session or self._start(seconds)
            try:
                return _load(session, url)
            finally:
                close_quietly(session.page)  # the Session opens a new tab for the next page
        except (Error, BrowserUseError, Unanswered) as failure:
            cause = str(failure).partition("\n")[0] or "the page hung"
            raise ActionError(f"scripts build this page, and the browser failed: {cause}") from None

    def _start(self, seconds: float) -> Session:
        downloads = self._stack.enter_context(tempfile.TemporaryDirectory())
        self._settings.downloads = Path(downloads)
        self._settings.action_timeout = min(self._settings.action_timeout, seconds)
        self._session = self._stack.enter_context(Session(settings=self._settings))
        return self._session


def _load(session: Session, url: str) -> Document:
    """Open the URL, and read the page until it has its text or the time for scripts is up."""
    outcome = session.perform("goto", url=url)
    if not outcome.ok:
        raise ActionError(outcome.message)
    deadline = time.monotonic() + SCRIPT_SECONDS
    document = Document(url, "", "", unrendered=True)
    while True:
        document = _read(session) or document
        if not document.unrendered or time.monotonic() > deadline:
            return document
        session.sleep(POLL_SECONDS)


def _read(session: Session) -> Document | None:
    page = session.page
    try:
        source = connection_to(page).runner.call(page.content, session.settings.action_timeout)
    except Error:  # it is on its way to another page
        return None
    except Interrupted:  # by a dialog
        session.perform("answer_dialog", accept=False)
        return None
    return from_html(page.url, source[:MAX_BYTES])
