"""The browser as a source: what it shows can be cited, as if it had been fetched."""

from __future__ import annotations

from contextlib import suppress

from browseruse.actions.session import Session
from browseruse.core.errors import ActionError
from browseruse.research.citations import Sources
from browseruse.snapshots.extract import page_text


class Browsing:
    """The Session as a Scene that keeps the text of each page that the model is shown."""

    def __init__(self, session: Session, sources: Sources) -> None:
        self._session, self._sources = session, sources
        self.shrink, self.meanwhile, self.finalize = session.shrink, session.meanwhile, session.finalize

    def look(self) -> str:
        session, redact = self._session, self._session.secrets.redact
        if session.started:
            with suppress(ActionError):  # the snapshot says what is wrong
                page = session.read(whole=True)
                # What is in a field may be the model's own words.
                self._sources.add(redact(f"{page.title}\n{page_text(page, typed=False)}"), page.url, redact(page.url))
        return session.look()
