"""PDFs in the browser: saving what a page prints, and reading one that an action has opened."""

from __future__ import annotations

import base64
from functools import partial

from playwright.sync_api import Error

from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.documents import Gone
from browseruse.browser.tabs import Tabs
from browseruse.core.effect import FailedDownload
from browseruse.core.errors import ActionError, BrowserUseError
from browseruse.core.pdf import read_pdf
from browseruse.snapshots.lines import Line, Text

MAX_PDF_BYTES = 50_000_000
PRINT_PROBLEMS = {
    "frame": "only a whole page can be printed, and this was a frame",
    "gone": "the page took away what it printed before that could be saved",
}


def save_printout(tabs: Tabs, printed: str, title: str, seconds: float) -> None:
    """Save the current tab as a PDF download. `printed` is "page", or a key of PRINT_PROBLEMS."""
    name = f"{title.replace('/', '-') or 'page'}.pdf"
    problem = PRINT_PROBLEMS.get(printed)
    if not problem:
        tab = tabs.current
        try:
            tabs.save_file(name, tab.runner.call(partial(tab.page.pdf, prefer_css_page_size=True), seconds))
        except (Error, OSError, Interrupted, Unanswered) as failure:
            problem = str(failure).partition("\n")[0] or "the browser did not print it"
    if problem:
        tabs.events.failed_downloads.append(FailedDownload(name, problem))


def pdf_lines(tabs: Tabs, seconds: float) -> list[Line]:
    """Return the text of the PDF that the tab shows, or that the last action downloaded. Most often there is none."""
    try:
        data = _pdf_bytes(tabs, seconds)
        if data is None:
            return []
        _, text = read_pdf(data)
    except (BrowserUseError, OSError) as failure:
        return [Text(text=f"(The PDF was not read: {failure})")]
    lines: list[Line] = [Text(text="The text of the PDF:", heading=True)]
    lines += [Text(text=line.strip()) for line in text.splitlines() if line.strip()]
    return lines


def _pdf_bytes(tabs: Tabs, seconds: float) -> bytes | None:
    too_large = ActionError(f"it is larger than {MAX_PDF_BYTES // 1_000_000} MB")
    if tabs.last_pdf:
        if tabs.last_pdf.stat().st_size > MAX_PDF_BYTES:
            raise too_large
        return tabs.last_pdf.read_bytes()
    tab = tabs.current
    script = "(api, limit) => api.shownPdf(limit)"
    try:
        answer = tab.runner.call(lambda: tab.connection.documents.top().run(script, MAX_PDF_BYTES), seconds)
    except (Gone, Interrupted):
        return None
    except (Error, Unanswered):
        raise ActionError("it could not be loaded again") from None
    if answer == "":
        raise too_large
    return None if answer is None else base64.b64decode(answer)
