"""An xlsx workbook as rows of cells.

openpyxl's ordinary loader makes an object for every cell of a merged range or a link's range, which takes minutes for a
range of whole columns, and it gives a formula or its value but never both. Its read-only loader drops merged ranges and
hidden rows. So each sheet is read with the parser that both loaders use, and only cells that hold something are kept.
"""

from __future__ import annotations

import io
import re
import warnings
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from openpyxl import load_workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from browseruse.batch.spreadsheet.cells import Cell, Row, Sheet, UnclearCell, check_size, clean_text
from browseruse.batch.spreadsheet.date_formats import date_cell, duration_cell
from browseruse.batch.spreadsheet.format_codes import MAX_CODE_LENGTH
from browseruse.batch.spreadsheet.number_formats import number_cell, text_cell
from browseruse.batch.spreadsheet.version1 import version1_text
from browseruse.core.errors import SetupError

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    SyntaxError,
    TypeError,
    ValueError,
    RuntimeError,  # a part that is encrypted, or packed in an unknown way
)
ELEMENT_BYTES = 15  # what an XML element counts for; a real workbook takes more than this for each
CELL_BYTES = 10  # what a cell counts for besides its text; it takes more than this in the file
ACCOUNTING_FORMAT_ID = 44  # openpyxl's copy of this format lacks its semicolons
# Built-in formats that a workbook names only by number, and that openpyxl takes for General.
EAST_ASIAN_DATES = {30: "yyyy-mm-dd", 31: "yyyy-mm-dd", 32: "h:mm", 33: "h:mm:ss"}
FORMATS_THAT_VARY_BY_LANGUAGE = {*range(27, 37), *range(50, 82)}
ADDS_UP = re.compile(r"(?i)\+?(ROUND\()?(SUM|SUBTOTAL|AVERAGE|AGGREGATE)\([^()]*\)(,\d+\))?|[$A-Z\d]+(\+[$A-Z\d]+)+")
REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})(?::\$?[A-Z]{1,3}\$?(\d{1,7}))?")


@dataclass(slots=True)
class _StoredCell:
    """A cell that is not empty."""

    cell: Cell
    version1_text: str
    is_total: bool = False


_Cells = dict[int, dict[int, _StoredCell]]  # by row number, then by column number


def read_workbook(path: Path, data: bytes) -> list[Sheet]:
    """Return the visible sheets of a workbook. Raises SetupError if it is damaged or too large."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_unpacked_size(path, archive)
            has_placeholders = _awaits_calculation(archive)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are of no use here
            book = load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
            reader = _SheetReader(path, book, has_placeholders)
            return [reader.read(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except DAMAGE:
        raise SetupError(f"{path} is damaged or is not an xlsx workbook: save it again as .xlsx or CSV") from None


def _check_unpacked_size(path: Path, archive: zipfile.ZipFile) -> None:
    """Raise SetupError if a workbook is too large, or has so many empty elements that parsing it would take as long."""
    check_size(path, sum(part.file_size for part in archive.infolist()), " when unpacked")
    elements = 0
    for part in archive.infolist():
        data = archive.read(part)
        elements += data.count(b"<") - data.count(b"</")
    check_size(path, elements * ELEMENT_BYTES, " when unpacked")


def _awaits_calculation(archive: zipfile.ZipFile) -> bool:
    """Return whether the program that wrote a workbook left its formulas for a spreadsheet to calculate.

    This reads the XML, because openpyxl reports `fullCalcOnLoad` even where the file does not have it.
    """
    for name in archive.namelist():
        if not name.endswith("workbook.xml"):
            continue
        settings = ElementTree.fromstring(archive.read(name)).find("{*}calcPr")
        if settings is not None:
            return settings.get("fullCalcOnLoad") in ("1", "true") or settings.get("calcOnSave") in ("0", "false")
    return False


class _Parser(WorkSheetParser):
    """Gives each cell's formula as well as its stored value."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._shared_totals: dict[str, bool] = {}

    def parse_cell(self, element: Any) -> Any:
        parsed: Any = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        if formula is None:
            return parsed
        parsed["formula"] = f"={formula.text or ''}"
        shared_id = formula.get("si")  # a formula that was filled across is written out only in its first cell
        if formula.text:
            self._shared_totals[shared_id] = _is_total(formula.text, parsed["row"], parsed["column"])
        parsed["is_total"] = self._shared_totals.get(shared_id, False)
        return parsed


def _is_total(formula: str, row: int, column: int) -> bool:
    """Return whether a formula does nothing but add up other rows of its own column."""
    formula = formula.replace(" ", "")
    if not ADDS_UP.fullmatch(formula) or "!" in formula:
        return False
    if "[" in formula:  # a column of an Excel table
        return formula.upper().startswith("SUBTOTAL") and "#ThisRow" not in formula
    references = REFERENCE.findall(formula)
    for letters, first_row, last_row in references:
        if letters != get_column_letter(column) or int(first_row) <= row <= int(last_row or first_row):
            return False
    return len(references) > 1 or ":" in formula  # =A2+1 numbers the rows


class _SheetReader:
    """Reads the sheets of one workbook, and keeps count of how much text they come to."""

    def __init__(self, path: Path, book: Any, has_placeholders: bool) -> None:
        self._path = path
        self._book = book
        self._has_placeholders = has_placeholders
        self._size = 0

    def read(self, sheet: Any) -> Sheet:
        cells: _Cells = {}
        with sheet._get_source() as source:
            parser = _Parser(
                source,
                sheet._shared_strings,
                data_only=True,
                epoch=self._book.epoch,
                date_formats=self._book._date_formats,
                timedelta_formats=self._book._timedelta_formats,
            )
            for _, parsed_cells in parser.parse():
                for parsed in parsed_cells:
                    self._store(parsed, cells)
        hidden = set()
        for number, dimensions in parser.row_dimensions.items():
            if dimensions.get("hidden") in ("1", "true"):
                hidden.add(int(number))
        merged = list(parser.merged_cells.mergeCell) if parser.merged_cells else []
        return Sheet(self._rows(cells, merged, hidden), sheet.title)

    def _count(self, text: str) -> None:
        """Raise SetupError once the cells are too large together. One long text may be shared by a million cells."""
        self._size += CELL_BYTES + len(text)
        check_size(self._path, self._size, " when unpacked")

    def _store(self, parsed: dict[str, Any], cells: _Cells) -> None:
        value = parsed["value"]
        self._count(value if isinstance(value, str) else "")
        if value is None and "formula" not in parsed:
            return
        stored = self._read_cell(parsed)
        stored.is_total = parsed.get("is_total", False)
        if stored.cell.text:
            cells.setdefault(parsed["row"], {})[parsed["column"]] = stored

    def _read_cell(self, parsed: dict[str, Any]) -> _StoredCell:
        value = parsed["value"]
        formula = parsed.get("formula", "")
        has_no_value = value is None and parsed["data_type"] == "n"
        if formula and (has_no_value or (self._has_placeholders and not value)):
            problem = "is a formula that was never calculated: open the workbook in a spreadsheet and save it"
            return _StoredCell(Cell(formula, problem=problem), formula if value is None else str(value))
        format_id, code = self._format_of(parsed["style_id"])
        if isinstance(value, bool):
            text = str(value).upper()
            return _StoredCell(Cell(text), text)
        if value is None or isinstance(value, str):
            text = clean_text(re.sub("_x000D_\n?", "\n", value or ""))
            return _StoredCell(text_cell(text, code), text)
        earlier_text = version1_text(value, code[:MAX_CODE_LENGTH])
        try:
            cell = self._formatted(value, format_id, code, bool(formula))
        except UnclearCell as unclear:
            cell = Cell(earlier_text, problem=str(unclear))
        return _StoredCell(cell, earlier_text)

    def _format_of(self, style_id: int) -> tuple[int, str]:
        """Return the number and the code of a style's number format."""
        format_id = self._book._cell_styles[style_id or 0].numFmtId
        if format_id == ACCOUNTING_FORMAT_ID:
            return format_id, '"$"#,##0.00'
        if format_id < BUILTIN_FORMATS_MAX_SIZE:
            return format_id, BUILTIN_FORMATS.get(format_id, "General")
        return format_id, self._book._number_formats[format_id - BUILTIN_FORMATS_MAX_SIZE]

    def _formatted(self, value: Any, format_id: int, code: str, is_formula: bool) -> Cell:
        if format_id in EAST_ASIAN_DATES:
            code = EAST_ASIAN_DATES[format_id]
            try:
                value = from_excel(value, self._book.epoch)
            except (OverflowError, ValueError):
                raise UnclearCell("has the format of a date, but is no date") from None
        elif format_id in FORMATS_THAT_VARY_BY_LANGUAGE:
            raise UnclearCell("has a format that depends on the language of Excel: choose another, such as yyyy-mm-dd")
        if isinstance(value, timedelta):
            return duration_cell(value, code)
        if isinstance(value, date | time):
            return date_cell(value, code)
        return number_cell(value, code, is_formula=is_formula)

    def _rows(self, cells: _Cells, merged: list[Any], hidden: set[int]) -> Iterator[Row]:
        """Yield the rows that hold something of their own, without the columns that are empty throughout."""
        numbers = sorted(cells)
        columns = sorted({column for row in cells.values() for column in row})
        merged_across: dict[int, list[range]] = {}
        merged_from: dict[int, int] = {}
        for area in merged:
            first = cells.get(area.min_row, {}).get(area.min_col)
            indexes = range(bisect_left(columns, area.min_col), bisect_right(columns, area.max_col))
            if first is None:
                continue
            for number in numbers[bisect_left(numbers, area.min_row) : bisect_right(numbers, area.max_row)]:
                self._count(first.cell.text)
                if area.max_col > area.min_col:
                    merged_across.setdefault(number, []).append(indexes)
                if number > area.min_row:
                    cells[number][area.min_col] = first
                    merged_from[number] = min(area.min_row, merged_from.get(number, number))

        index_of = {column: index for index, column in enumerate(columns)}
        for number in numbers:
            row = Row(number, [""] * len(columns), hidden=number in hidden, merged_from=merged_from.get(number))
            row.merged_across = tuple(merged_across.get(number, ()))
            for column, stored in cells[number].items():
                _put(row, index_of[column], stored)
            yield row


def _put(row: Row, index: int, stored: _StoredCell) -> None:
    cell = stored.cell
    row.cells[index] = cell.text
    if cell.number or cell.moment or cell.problem:
        row.details[index] = cell
    if stored.version1_text != cell.text:
        row.version1_texts[index] = stored.version1_text
    if stored.is_total:
        row.total_formulas += (index,)
