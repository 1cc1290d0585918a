"""Pages that scripts build. Sync Playwright is tied to one thread, so this browser has a thread of its own."""

from __future__ import annotations

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.errors import ActionError, SetupError
from browseruse.research.documents import Document, from_html
from browseruse.research.download import MOST_BYTES
from browseruse.settings import Settings

if TYPE_CHECKING:
    from browseruse.session import Session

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
        from playwright.sync_api import Error, TimeoutError

        from browseruse.session import Session

        try:
            if self._session is None:
                self._settings.downloads = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
                self._session = self._stack.enter_context(Session(settings=self._settings))
            page = self._session.page
            page.goto(url, timeout=seconds * 1000)
            deadline = time.monotonic() + PATIENCE
            with suppress(TimeoutError):
                page.wait_for_load_state("networkidle", timeout=PATIENCE * 1000)
            while True:
                document = from_html(page.url, page.content()[:MOST_BYTES])
                if not document.unrendered or time.monotonic() > deadline:
                    page.goto("about:blank")
                    return document
                page.wait_for_timeout(250)
        except (Error, SetupError) as failure:
            raise ActionError(
                f"scripts build this page, and the browser failed: {str(failure).splitlines()[0]}"
            ) from None
