"""The results file: the input's rows and columns, then what became of each row."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

from browseruse.batch.journal import Entry
from browseruse.batch.spreadsheet.cells import column_key
from browseruse.batch.spreadsheet.table import Table
from browseruse.core.errors import SetupError
from browseruse.core.tables import MAX_XLSX_CELL_LENGTH, write_rows

CUT_SHORT = " [cut short]"


def write_results(path: Path, table: Table, entry_of: Callable[[int], Entry]) -> None:
    """Replace the results file atomically. `entry_of` returns the journal's entry for a row number."""
    entries = [entry_of(row.number) for row in table.rows]
    output_names: dict[str, None] = {}
    for entry in entries:
        output_names.update(dict.fromkeys(entry.output))
    header = _header(table.header, ["status", "error", *output_names])

    lines = []
    for row, entry in zip(table.rows, entries, strict=True):
        outputs = [_as_text(entry.output.get(name)) for name in output_names]
        line = [*row.cells, entry.status, entry.error, *outputs]
        if path.suffix.lower() == ".xlsx":
            line = [_fit_to_workbook(cell) for cell in line]
        lines.append(line)
    try:
        write_rows(path, header, lines, separator=table.separator)
    except SetupError as failure:
        raise SetupError(f"{failure}: close it if it is open, then run the same command again") from None


def _header(input_names: list[str], added_names: list[str]) -> list[str]:
    """Return the input's header, then the added names, each with `result_` before it if its name is taken."""
    header = list(input_names)
    for name in added_names:
        taken = {column_key(other) for other in header}
        while column_key(name) in taken:
            name = f"result_{name}"
        header.append(name)
    return header


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def _fit_to_workbook(cell: str) -> str:
    """Shorten a cell that a workbook cannot hold, since refusing it would hide the status of every row."""
    if len(cell) <= MAX_XLSX_CELL_LENGTH:
        return cell
    return cell[: MAX_XLSX_CELL_LENGTH - len(CUT_SHORT)] + CUT_SHORT
