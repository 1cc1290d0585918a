"""Writing a table of text as CSV, xlsx or JSON, atomically, so that no cell becomes a formula."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from browseruse.core.errors import SetupError
from browseruse.core.files import writing

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")
MAX_XLSX_CELL_LENGTH = 32_767  # Excel's own limit
FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?")
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # XML has no place for these


def check_table_name(file: Path) -> None:
    """Raise SetupError unless `file` names a kind of table that can be written."""
    if file.suffix.lower() not in TABLE_SUFFIXES or file.is_dir():
        raise SetupError(f"the results cannot go to {file}: give --out a file that ends in .csv, .xlsx or .json")


def write_table(file: Path, items: Sequence[Mapping[str, str]], *, columns: Iterable[str] = ()) -> None:
    """Write one row for each item, in the format that the name of `file` ends in.

    The header is `columns`, followed by the items' other keys, so an empty list still gets a header. A key that an
    item lacks is an empty cell. Raises SetupError if the file cannot be written, and then leaves it as it was.
    """
    header = dict.fromkeys(columns)
    for item in items:
        header.update(dict.fromkeys(item))
    rows = ([item.get(name, "") for name in header] for item in items)
    write_rows(file, list(header), rows)


def write_rows(file: Path, header: Sequence[str], rows: Iterable[Sequence[str]], *, separator: str = ",") -> None:
    """Write a table as `write_table` does, from rows of cells. Names in `header` may be empty or repeated."""
    check_table_name(file)
    lines = [_writable(line) for line in (header, *rows)]
    suffix = file.suffix.lower()
    if suffix == ".xlsx":
        _check_cell_lengths(file, lines)
        data = _xlsx(lines)
    elif suffix == ".json":
        data = _json(lines)
    elif suffix == ".tsv":
        data = _csv(lines, "\t")
    else:
        data = _csv(lines, separator)
    with writing(file) as draft:
        draft.write_bytes(data)


def _writable(cells: Sequence[str]) -> list[str]:
    return [UNWRITABLE.sub("\ufffd", cell) for cell in cells]


def _csv(lines: list[list[str]], separator: str) -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator)
    for line in lines:
        writer.writerow([_escape_formula(cell) for cell in line])
    text = buffer.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the byte-order mark to read UTF-8


def _escape_formula(cell: str) -> str:
    if FORMULA_START.match(cell) and not NEGATIVE_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def _json(lines: list[list[str]]) -> bytes:
    keys: list[str] = []
    for name in lines[0]:
        key = name
        while key in keys:
            key += "_"
        keys.append(key)
    items = [dict(zip(keys, line, strict=True)) for line in lines[1:]]
    return (json.dumps(items, ensure_ascii=False, indent=2) + "\n").encode()


def _check_cell_lengths(file: Path, lines: list[list[str]]) -> None:
    """Raise SetupError for a cell that openpyxl would cut short without a word."""
    for number, line in enumerate(lines, 1):
        if any(len(cell) > MAX_XLSX_CELL_LENGTH for cell in line):
            raise SetupError(
                f"cannot write {file}: row {number} has a cell of more than {MAX_XLSX_CELL_LENGTH:,} characters, "
                "which a workbook cannot hold: write a .csv or .json file"
            )


def _xlsx(lines: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import Cell, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        cell.number_format = "@"  # so that it is still text after someone edits it
        return cell

    for line in lines:
        sheet.append([text_cell(text) if text else None for text in line])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
