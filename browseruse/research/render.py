"""Pages that scripts build. Sync Playwright is tied to one thread, so this browser has a thread of its own."""

from __future__ import annotations

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from playwright.sync_api import Error

from browseruse.actions.session import Session
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.connection import connection_to
from browseruse.core.errors import ActionError, BrowserUseError
from browseruse.core.settings import Settings
from browseruse.research.documents import Document, from_html
from browseruse.research.download import MOST_BYTES

PATIENCE = 3.0  # seconds for scripts to fill the page once it has loaded


class Renderer:
    """Started on first use. What it reads is cached, so it never has the user's logins."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.model_copy(update={"headed": False, "profile": None, "login": None, "cdp": None})
        self._thread = ThreadPoolExecutor(1, "browseruse-render")
        self._stack = ExitStack()
        self._session: Session | None = None

    def render(self, url: str, seconds: float) -> Document:
        return self._thread.submit(self._render, url, seconds).result()

    def close(self) -> None:
        if self._session:
            self._thread.submit(self._stack.close).result()
            self._session = None
        self._thread.shutdown()

    def _render(self, url: str, seconds: float) -> Document:
        try:
            if self._session is None:
                self._settings.downloads = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
                self._settings.action_timeout = min(self._settings.action_timeout, seconds)
                self._session = self._stack.enter_context(Session(settings=self._settings))
            try:
                return _settled(self._session, url)
            finally:
                self._session.page.close()  # the Session opens a new tab for the next page
        except (Error, BrowserUseError, Unanswered) as failure:
            cause = str(failure).partition("\n")[0] or "the page hung"
            raise ActionError(f"scripts build this page, and the browser failed: {cause}") from None


def _settled(session: Session, url: str) -> Document:
    if not (outcome := session.perform("goto", url=url)).ok:
        raise ActionError(outcome.text.removeprefix("error: "))
    deadline, document = time.monotonic() + PATIENCE, Document(url, "", "", unrendered=True)
    while True:
        page = session.page
        try:
            with suppress(Error):  # it is on its way to another page
                source = connection_to(page).runner.call(page.content, session.settings.action_timeout)
                document = from_html(page.url, source[:MOST_BYTES])
        except Interrupted:
            session.perform("answer_dialog", accept=False)
        if not document.unrendered or time.monotonic() > deadline:
            return document
        session.sleep(0.25)
