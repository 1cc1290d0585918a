"""A CSV or xlsx file as rows of cells, before anything is known of its header."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from browseruse.batch.spreadsheet import cells
from browseruse.batch.spreadsheet.cells import Row, Sheet, check_size, clean_text
from browseruse.core.errors import SetupError

SEPARATORS = ",;\t|"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
ZIP_SIGNATURE = b"PK\x03\x04"
MARKDOWN_FENCE = "```"  # left over when a table is pasted from a chat


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """Return the visible sheets of a workbook, or a CSV file once for each separator that it might have."""
    try:
        with path.open("rb") as file:
            data = file.read(cells.MAX_MEGABYTES * 10**6 + 1)
    except OSError as failure:
        raise SetupError(f"cannot read {path}: {failure.strerror}") from None
    check_size(path, len(data))
    if data.startswith(XLS_SIGNATURE):
        raise SetupError(f"{path} is an old .xls workbook or has a password: save it as .xlsx, with no password")
    if data.startswith(ZIP_SIGNATURE):
        from browseruse.batch.spreadsheet.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(path, data)
    text = _decode(path, data, encoding)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return [Sheet(_csv_rows(path, text, separator), separator=separator) for separator in SEPARATORS]


def _decode(path: Path, data: bytes, encoding: str | None) -> str:
    try:
        text = data.decode(encoding or json.detect_encoding(data))  # UTF-8, UTF-16 or UTF-32, by the first bytes
    except LookupError:
        raise SetupError(f"there is no encoding called {encoding}: try gbk, cp1252 or utf-16") from None
    except UnicodeError:
        raise SetupError(
            f'{path} is not {encoding or "UTF-8"} text: save it as "CSV UTF-8" or xlsx, or give --encoding '
            "(gbk for Chinese Excel, cp1252 for Western)"
        ) from None
    return text.removeprefix("\ufeff")


def _csv_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, record in enumerate(reader, 1):
            texts = [clean_text(cell) for cell in record]
            if any(texts) and texts != [MARKDOWN_FENCE]:
                yield Row(number, texts)
    except csv.Error as failure:
        raise SetupError(
            f"{path}, row {number + 1}: a quoted cell does not end where it should ({failure}): "
            'close its quote, and write a quote inside it as ""'
        ) from None
