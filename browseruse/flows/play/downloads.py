"""Noticing that a download is an error page or a login page under the name of the file that was asked for."""

from __future__ import annotations

import re
from pathlib import Path

from browseruse.core.json_answers import reports_error

NEVER_HTML = (".csv", ".tsv", ".pdf", ".xlsx", ".docx", ".zip", ".json", ".png", ".jpg")  # an .xls may well be HTML
PAGE_START = re.compile(r"(?i)\s*<(?:!doctype html|html|head|body|title|h1|form)\b")
MAX_ERROR_BYTES = 4096


def fault_of(file: Path) -> str:
    """Return what a downloaded file is in place of what its name says, or nothing."""
    if file.suffix.lower() not in NEVER_HTML:
        return ""
    with file.open("rb") as stream:
        start = stream.read(MAX_ERROR_BYTES).decode("utf-8-sig", errors="replace")
    if PAGE_START.match(start):
        return f"{file.name} is a web page, as a site sends for an error or a login that has run out"
    if start.lstrip().startswith("{") and file.suffix.lower() != ".json" and reports_error(start):
        return f"{file.name} holds only an error"
    return ""
