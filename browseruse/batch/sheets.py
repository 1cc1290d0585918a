"""A CSV or xlsx file as rows of text, before anything is known of its header."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from browseruse.core.errors import SetupError

MAX_MEGABYTES = 30  # of a workbook, unpacked
SEPARATORS = ",;\t|"
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff]")


class Day(str):
    """A date cell of a workbook, as 2024-01-31."""


class Number(str):
    """A number cell of a workbook, with a decimal point and no grouping."""


class Unusable(str):
    """A cell of a workbook whose value is lost."""

    why: str


@dataclass(slots=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: list[str]
    hidden: bool = False


@dataclass
class Sheet:
    """One way to read a file: a sheet of a workbook, or a CSV file split at one separator."""

    rows: Iterator[Row]  # none is empty
    name: str = ""
    separator: str = ""


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as failure:
        raise SetupError(f"cannot read {path}: {failure.strerror}") from None
    _limit(path, len(data))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SetupError(f"{path} is an old .xls workbook or has a password: save it as .xlsx, with no password")
    if data.startswith(b"PK\x03\x04"):
        return _workbook(path, data)
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise SetupError(f"there is no encoding called {encoding}: try gbk, cp1252 or utf-16") from None
    except UnicodeError:
        raise SetupError(
            f'{path} is not {encoding or "UTF-8"} text: save it as "CSV UTF-8" or xlsx, or give --encoding '
            '(gbk for Chinese Excel, cp1252 for Western, utf-16 for "Unicode Text")'
        ) from None
    text = text.removeprefix("\ufeff")
    return [Sheet(_records(path, text, separator), separator=separator) for separator in SEPARATORS]


def _limit(path: Path, size: int, how: str = "") -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise SetupError(f"{path} is over the limit of {MAX_MEGABYTES} MB{how}: split it into several batches")


def _tidy(text: str) -> str:
    """Leave out what nobody sees in a cell and nobody means to type."""
    text = INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", text).strip()


def _records(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, record in enumerate(reader, 1):
            cells = [_tidy(cell) for cell in record]
            if any(cells) and cells != ["```"]:
                yield Row(number, cells)
    except csv.Error as broken:
        raise SetupError(
            f"{path}, row {number + 1}: a quoted cell does not end where it should ({broken}): "
            'close its quote, and write a quote inside it as ""'
        ) from None


def _workbook(path: Path, data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _limit(path, sum(part.file_size for part in archive.infolist()), " when unpacked")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we have no use for
            book = load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    except (zipfile.BadZipFile, zlib.error, OSError, LookupError, SyntaxError, TypeError, ValueError):
        raise SetupError(f"{path} is damaged or is not an xlsx workbook: save it again as .xlsx or CSV") from None
    return [Sheet(_sheet_rows(sheet, data), sheet.title) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _sheet_rows(sheet: Any, data: bytes) -> Iterator[Row]:
    cells = sheet._cells  # iter_rows() would make every cell up to the farthest one that was ever formatted
    texts = {place: text for place, cell in cells.items() if (text := _text(cell))}
    if blank := {place for place, cell in cells.items() if cell.value is None and cell.data_type == "n"}:
        texts |= dict(_uncalculated(sheet.title, data, blank))
    for merged in sheet.merged_cells.ranges:
        if first := texts.get((merged.min_row, merged.min_col)):
            texts |= dict.fromkeys(merged.left, first)
    columns = sorted({column for _, column in texts})
    for number in sorted({number for number, _ in texts}):
        hidden = number in sheet.row_dimensions and sheet.row_dimensions[number].hidden
        yield Row(number, [texts.get((number, column), "") for column in columns], hidden)


def _uncalculated(title: str, data: bytes, blank: set[tuple[int, int]]) -> Iterator[tuple[tuple[int, int], str]]:
    """Programs that write workbooks store formulas without their values, and those cells look empty."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        sheet: Any = load_workbook(io.BytesIO(data), read_only=True, keep_links=False)[title]
        sheet.reset_dimensions()
        formulas = [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    for cell in formulas:
        if (cell.row, cell.column) in blank:
            why = "is a formula that was never calculated: open the workbook in a spreadsheet and save it"
            yield (cell.row, cell.column), _unusable(str(getattr(cell.value, "text", cell.value)), why)


def _unusable(text: str, why: str) -> Unusable:
    cell = Unusable(text)
    cell.why = why
    return cell


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime) and (value.time() != time() or "h:m" in cell.number_format.lower()):
        return value.isoformat(" ", "seconds" if value.second else "minutes")
    if isinstance(value, date):
        return Day(value.isoformat()[:10])
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return _tidy(re.sub("_x000D_\n?", "\n", str(value)))


def _number(value: float, style: str) -> str:
    """The number with the zeros that its format shows. It is never rounded, and has no currency or grouping."""
    number = Decimal(f"{value:.15g}")  # a spreadsheet keeps 15 digits; the rest is binary noise
    if not number.is_finite() or abs(number) >= 10**15:
        why = "has more digits than a spreadsheet keeps: format the column as Text and enter it again"
        return _unusable(str(value), why)
    style = re.sub(r"\[.*?\]|\\", "", style.split(";")[0])
    bare = re.sub('".*?"', "", style)
    if "%" in bare:
        return f"{(number * 100).normalize():f}%"
    mask = style.replace('"', "")
    if re.fullmatch(r"[0() -]*0", mask) and number >= 0 and number == int(number):  # 00000, 000-00-0000
        digits = str(int(number)).zfill(mask.count("0"))
        spare = len(digits) - mask.count("0")
        return mask.replace("0", "{}").format(digits[: spare + 1], *digits[spare + 1 :])
    whole, _, fraction = f"{number:f}".partition(".")
    if shown := re.search(r"0\.(0+)(?![0E])", bare):
        fraction = fraction.ljust(len(shown[1]), "0")
    return Number(f"{whole}.{fraction}" if fraction else whole)
