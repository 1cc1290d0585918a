"""The results file: the input's rows and columns, then what became of each row."""

from __future__ import annotations

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from browseruse.batch.journal import Entry
from browseruse.batch.table import Table, column_key
from browseruse.core.errors import SetupError

FORMULA = re.compile(r"(?!-\d+([.,]\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")  # a negative number is none
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_results(path: Path, table: Table, entry_of: Callable[[int], Entry]) -> None:
    """Replace the file in one move, so that a kill leaves the old one whole."""
    lines = ([UNWRITABLE.sub("\ufffd", cell) for cell in line] for line in _lines(table, entry_of))
    suffix = path.suffix.lower()
    data = _xlsx(lines) if suffix == ".xlsx" else _csv(lines, "\t" if suffix == ".tsv" else table.separator)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(data)
        os.replace(draft, path)
    except OSError as failure:
        raise SetupError(
            f"cannot write {path} ({failure.strerror}): close it if it is open, then run the same command again"
        ) from None


def _lines(table: Table, entry_of: Callable[[int], Entry]) -> Iterator[list[str]]:
    read = list(dict.fromkeys(name for row in table.rows for name in entry_of(row.number).output))
    header = list(table.header)
    for name in ["status", "error", *read]:
        while column_key(name) in map(column_key, header):
            name = f"result_{name}"
        header.append(name)
    yield header
    for row in table.rows:
        entry = entry_of(row.number)
        yield [*row.cells, entry.status, entry.error, *(_text(entry.output.get(name)) for name in read)]


def _text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _csv(lines: Iterator[list[str]], separator: str) -> bytes:
    buffer = io.StringIO()
    guarded = (["'" + cell if FORMULA.match(cell) else cell for cell in line] for line in lines)
    csv.writer(buffer, delimiter=separator).writerows(guarded)
    text = buffer.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark to read UTF-8


def _xlsx(lines: Iterator[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import Cell, WriteOnlyCell

    def text_cell(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type, cell.number_format = "s", "@"  # text now, and still text after someone edits it
        return cell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"
    for line in lines:
        sheet.append([text_cell(text) if text else None for text in line])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
