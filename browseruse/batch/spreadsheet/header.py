"""Finding the header among a file's sheets and titles, and the column of each variable in it."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from browseruse.batch.spreadsheet.cells import Row, Sheet, column_key
from browseruse.batch.spreadsheet.wording import shorten
from browseruse.core.errors import SetupError

MAX_COLUMNS = 500
HEADER_WITHIN = 30  # rows that are not empty
HEADER_QUOTE_LENGTH = 200


@dataclass
class _Candidate:
    sheet: Sheet
    row: Row
    matches: int  # how many of the variables it names

    def rank(self) -> tuple[int, int]:
        return self.matches, len(self.row.filled)


def find_header(path: Path, sheets: list[Sheet], names: Collection[str], sheet_name: str | None) -> tuple[Sheet, Row]:
    """Return the row that has most of `names`, with its sheet, whichever sheet or separator that takes."""
    if sheet_name:
        sheets = _sheets_called(path, sheets, sheet_name)
    wanted = {column_key(name) for name in names}
    best_of_each: list[_Candidate] = []
    failures: list[SetupError] = []
    for sheet in sheets:
        candidates = []
        for row in _peek(sheet, failures):
            found = {column_key(text) for text in row.cells if text}
            candidates.append(_Candidate(sheet, row, len(wanted & found)))
        if candidates:
            best_of_each.append(max(candidates, key=_Candidate.rank))
    if failures and not best_of_each:
        raise failures[0]
    if not best_of_each:
        raise SetupError(f"{path} is empty")

    complete = [each.sheet.name for each in best_of_each if each.sheet.name and each.matches == len(wanted)]
    if len(complete) > 1:
        raise SetupError(f"{path} has the flow's columns on the sheets {', '.join(complete)}: choose one with --sheet")
    best = max(best_of_each, key=_Candidate.rank)
    if len(best.row.cells) > MAX_COLUMNS:
        raise SetupError(f"{path} is over the limit of {MAX_COLUMNS} columns: delete those that are not needed")
    return best.sheet, best.row


def match_columns(path: Path, header: Row, variables: Collection[str]) -> dict[str, int]:
    """Return the index of each variable's column. Raises SetupError if one has none, or several."""
    columns = {}
    missing = []
    for name in variables:
        indexes = columns_called(header.cells, name)
        if sum(column_key(other) == column_key(name) for other in variables) > 1:  # as with user_name and username
            indexes = [index for index in indexes if header.cells[index] == name]
        if len(indexes) > 1:
            both = " and ".join(f'"{header.cells[index]}"' for index in indexes)
            raise SetupError(f"{path} has more than one column for the variable {name}, {both}: rename or delete one")
        if indexes:
            columns[name] = indexes[0]
        else:
            missing.append(name)
    if missing:
        spare = [header.cells[index] for index in header.filled if index not in columns.values()]
        named = ", ".join(_with_suggestion(name, spare) for name in missing)
        quoted = shorten(", ".join(header.cells), HEADER_QUOTE_LENGTH)
        raise SetupError(
            f"{path} has no column for {named}; row {header.number} has {quoted}: "
            f"add or rename a column, or give all rows one value with --var {missing[0]}=VALUE"
        )
    return columns


def columns_called(header: list[str], name: str) -> list[int]:
    """Return the indexes of the columns with a name, whatever its case, spacing or punctuation."""
    return [index for index, text in enumerate(header) if text and column_key(text) == column_key(name)]


def _sheets_called(path: Path, sheets: list[Sheet], name: str) -> list[Sheet]:
    called = [sheet for sheet in sheets if sheet.name.casefold().strip() == name.casefold().strip()]
    if not called:
        names = ", ".join(sheet.name for sheet in sheets if sheet.name) or "no sheets"
        raise SetupError(f"{path} has no sheet called {name}: it has {names}")
    return called


def _peek(sheet: Sheet, failures: list[SetupError]) -> list[Row]:
    """Return a sheet's first rows, and leave them to be read again.

    Quotes seem misplaced under the wrong separator, so an error is only raised when the sheet is read in earnest.
    """
    top: list[Row] = []
    try:
        for row in islice(sheet.rows, HEADER_WITHIN):
            top.append(row)
    except SetupError as failure:
        failures.append(failure)
        sheet.rows = _rows_then_failure(top, failure)
    else:
        sheet.rows = chain(top, sheet.rows)
    return top


def _rows_then_failure(rows: list[Row], failure: SetupError) -> Iterator[Row]:
    yield from rows
    raise failure


def _with_suggestion(name: str, spare_columns: list[str]) -> str:
    by_key = {column_key(text): text for text in spare_columns}
    near = difflib.get_close_matches(column_key(name), by_key, n=1)
    if near:
        return f'{name} (is it "{by_key[near[0]]}"?)'
    return name
