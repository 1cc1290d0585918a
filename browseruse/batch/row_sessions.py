"""The browser context and the tab in which a worker plays each row."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Browser, BrowserContext, Error

from browseruse.actions.session import Session
from browseruse.batch.job import Job
from browseruse.browser.launch import close_context, new_page, replace_tabs
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings


class RowSessions:
    """Each row gets a clean context. With a login flow the context is kept, so that its login and caches last."""

    def __init__(self, browser: Browser, job: Job, settings: Settings) -> None:
        self._browser = browser
        self._job = job
        self._settings = settings
        self._context: BrowserContext | None = None
        self._session: Session | None = None
        self.has_no_login = False  # whether the current row is the first in a clean context

    def start_row(self, files: list[Path]) -> Session:
        """Return the session for a row that uploads these files."""
        self.has_no_login = self._context is None and not self._settings.login
        session = self._session or self._new_session()
        self._session = session
        session.files[:] = files
        session.downloads.clear()
        return session

    def end_row(self, went_well: bool) -> None:
        """After a failure, or with more tabs open, what is left on the page must not reach the next row."""
        if not self._job.login:
            self.close()
        elif not went_well or (self._context and len(self._context.pages) != 1):
            self._close_session()

    def close(self) -> None:
        self._close_session()
        if self._context:
            close_context(self._context, self._settings)
            self._context = None

    def _new_session(self) -> Session:
        try:
            page = replace_tabs(self._context) if self._context else new_page(self._browser, self._settings)
        except (Error, SetupError):
            self.close()
            raise
        self._context = page.context
        session = Session(page, settings=self._settings, secrets=self._job.secrets)
        session.owns_page = True
        return session

    def _close_session(self) -> None:
        if self._session:
            with suppress(SetupError):  # the browser has died
                self._session.close()
            self._session = None
