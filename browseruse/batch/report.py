"""The report of a batch: one HTML page, with the counts and each row that went wrong. It loads nothing else."""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from browseruse.batch.journal import Entry
from browseruse.batch.spreadsheet.table import Table
from browseruse.batch.spreadsheet.wording import shorten
from browseruse.batch.summary import Summary
from browseruse.core.files import writing

MAX_ROWS_SHOWN = 1_000
MAX_EVIDENCE_BYTES = 15_000_000  # of all screenshots and texts together, so that the page can be sent by e-mail
MAX_TEXT_BYTES = 50_000  # of one page's text
MAX_VALUE_LENGTH = 200
IMAGE_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp"}


@dataclass
class _ReportRow:
    number: int
    entry: Entry
    values: dict[str, str]  # by the name of the column
    screenshot: str = ""  # as a data: URL
    page_text: str = ""
    left_out: list[Path] = field(default_factory=list)  # evidence that is not in the page


def write_report(
    path: Path, source: Path, table: Table, summary: Summary, entry_of: Callable[[int], Entry], notes: Sequence[str]
) -> None:
    """Write the report atomically. `source` is the input file, and `entry_of` returns the entry for a row number."""
    numbers = summary.uncertain + summary.failed  # an uncertain row needs a person most
    evidence = _EvidenceLoader()
    rows = []
    for number in numbers[:MAX_ROWS_SHOWN]:
        row = _ReportRow(number, entry_of(number), _values_of(table, number))
        evidence.load(row)
        rows.append(row)
    templates = Environment(
        loader=PackageLoader("browseruse.batch"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = templates.get_template("report.html").render(
        source=source.name,
        written=datetime.now().astimezone(),
        summary=summary,
        notes=notes,
        rows=rows,
        rows_left_out=len(numbers) - len(rows),
    )
    with writing(path) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")


def _values_of(table: Table, number: int) -> dict[str, str]:
    """Return a row's key and what it typed. Its other cells stay out of a page that may be passed around."""
    values = {}
    if table.key_column is not None:
        values[table.header[table.key_column]] = table.keys[number]
    for name, text in table.values[number].items():
        values[table.header[table.columns[name]]] = text
    return {column: shorten(text, MAX_VALUE_LENGTH) for column, text in values.items()}


class _EvidenceLoader:
    """Puts the rows' screenshots and texts into the page, until it is full."""

    def __init__(self) -> None:
        self._bytes_left = MAX_EVIDENCE_BYTES

    def load(self, row: _ReportRow) -> None:
        evidence = row.entry.evidence
        if evidence and evidence.screenshot:
            image_type = IMAGE_TYPES.get(evidence.screenshot.suffix.lower())
            data = self._read(evidence.screenshot, MAX_EVIDENCE_BYTES + 1) if image_type else None
            if data is None:
                row.left_out.append(evidence.screenshot)
            else:
                row.screenshot = f"data:{image_type};base64,{base64.b64encode(data).decode()}"
        if evidence and evidence.text:
            data = self._read(evidence.text, MAX_TEXT_BYTES)
            if data is not None:
                row.page_text = data.decode(errors="replace")
            if data is None or len(data) == MAX_TEXT_BYTES:
                row.left_out.append(evidence.text)

    def _read(self, path: Path, max_bytes: int) -> bytes | None:
        """Return the start of a file, or None if the page is full or the file is gone, as on another machine."""
        try:
            with path.open("rb") as file:
                data = file.read(max_bytes)
        except OSError:
            return None
        if len(data) > self._bytes_left:
            return None
        self._bytes_left -= len(data)
        return data
