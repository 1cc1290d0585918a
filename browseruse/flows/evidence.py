"""What a failed replay leaves behind: a screenshot and the page's text, with secrets masked."""

from __future__ import annotations

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from browseruse.actions.session import Session
from browseruse.core.errors import BrowserUseError
from browseruse.core.files import write_text, writing
from browseruse.snapshots.extract import page_text

FOLDER = "failures"  # within the `records` folder
SCREENSHOT_SECONDS = 5


@dataclass(frozen=True)
class Evidence:
    """The files that show the page on which a replay went wrong. Either may be missing."""

    screenshot: Path | None = None
    text: Path | None = None

    def __str__(self) -> str:
        return " and ".join(str(path) for path in (self.screenshot, self.text) if path)

    def to_json(self) -> dict[str, str]:
        """Return the paths in full, so that they hold in any working folder."""
        paths = {"screenshot": self.screenshot, "text": self.text}
        return {name: str(path.absolute()) for name, path in paths.items() if path}

    @classmethod
    def from_json(cls, data: dict[str, str]) -> Evidence:
        """Return the evidence that `to_json` wrote."""
        return cls(**{name: Path(path) for name, path in data.items()})


def save_evidence(session: Session) -> Evidence | None:
    """Save what the current page shows. A page that cannot be read gives None, and no further error."""
    from browseruse.actions.screenshot import capture, encode  # Pillow is slow to import

    stem = session.settings.records / FOLDER / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    text_file = None
    screenshot_file = None
    with suppress(BrowserUseError):
        page = session.peek(whole=True)
        if not page.places:  # a dialog is open
            return None
        text = f"URL: {page.url}\nTitle: {page.title}\n\n{page_text(page)}\n"
        write_text(stem.with_suffix(".txt"), session.secrets.redact(text), private=True)
        text_file = stem.with_suffix(".txt")
        picture = encode(capture(session, seconds=SCREENSHOT_SECONDS))
        with writing(stem.with_suffix(".png"), private=True) as draft:
            draft.write_bytes(picture)
        screenshot_file = stem.with_suffix(".png")
    return Evidence(screenshot_file, text_file) if text_file else None


def discard_evidence(evidence: Evidence | None) -> None:
    """Delete the files of a failure that has been overcome."""
    for path in (evidence.screenshot, evidence.text) if evidence else ():
        if path:
            path.unlink(missing_ok=True)
