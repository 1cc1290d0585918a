"""Reading the table in a file, with the values that each row types. What is unclear is refused."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from browseruse.batch.spreadsheet.cells import Row, UnclearCell
from browseruse.batch.spreadsheet.header import columns_called, find_header, match_columns
from browseruse.batch.spreadsheet.non_data_rows import proven_non_data, suspected_non_data
from browseruse.batch.spreadsheet.numbers import PLAIN_NUMBER
from browseruse.batch.spreadsheet.sheets import read_sheets
from browseruse.batch.spreadsheet.values import ColumnConverter
from browseruse.batch.spreadsheet.wording import name_rows, shorten
from browseruse.core.errors import SetupError

MAX_ROWS = 50_000
NO_VALUES = "no values"


@dataclass
class Table:
    """The rows below a header. Each row's number is in either `values` or `skipped`."""

    header: list[str]
    rows: list[Row]
    columns: dict[str, int]  # the index of each variable's column
    separator: str = ","
    values: dict[int, dict[str, str]] = field(default_factory=dict)  # what each row types
    skipped: dict[int, str] = field(default_factory=dict)  # why a row is not run
    key_column: int | None = None
    keys: dict[int, str] = field(default_factory=dict)  # each row's cell in the key column
    notes: list[str] = field(default_factory=list)  # for the user, before the batch runs

    @property
    def data_rows(self) -> list[Row]:
        """The rows that are not skipped."""
        return [row for row in self.rows if row.number not in self.skipped]


def read_table(
    path: Path,
    variables: Mapping[str, str | None],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    key: str | None = None,
    keep_rows: Collection[int] = (),
) -> Table:
    """Read a CSV or xlsx file. `variables` are those that need a column, each with its recorded value.

    `key` names the column that identifies a row. `keep_rows` are data, even if they look like totals or notes.
    Raises SetupError, with the row and the column, for whatever could make a row type a wrong value.
    """
    chosen, header = find_header(path, read_sheets(path, encoding), variables, sheet)
    table = Table(header.cells, [], match_columns(path, header, variables), chosen.separator or ",")
    below = (row for row in chosen.rows if row.number > header.number)
    rows = list(islice(below, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise SetupError(f"{path} is over the limit of {MAX_ROWS:,} rows: split it into several batches")
    table.rows = [row for row in rows if row.cells != header.cells]
    if not table.rows and not key:  # with a key, a day may bring no new rows
        raise SetupError(f"{path} has no rows below its header")
    repeats = [row.number for row in rows if row.cells == header.cells]
    if repeats:
        table.notes.append(f"Leaving out {name_rows(repeats)}, where the header comes again.")

    _even_out_rows(path, table)
    hidden = [row.number for row in table.rows if row.hidden]
    if hidden:
        raise SetupError(f"{path} hides {name_rows(hidden)}: show them to have them run, or delete them")
    _skip_non_data(path, table, header, keep_rows)
    if table.rows and not table.data_rows:
        raise SetupError(f"{path} has no values for {', '.join(variables)}")

    table.values = {row.number: {} for row in table.data_rows}
    for name, index in table.columns.items():
        typed = convert_column(path, table, index, variables[name], date_format)
        for number, text in typed.items():
            table.values[number][name] = text
        _add_column_notes(table, index, typed, variables[name])
    if key:
        _read_keys(path, table, key)
    else:
        _note_repeated_rows(table)
    return table


def convert_column(
    path: Path, table: Table, index: int, recorded: str | None, date_format: str | None = None
) -> dict[int, str]:
    """Return the text to type for each data row's cell in a column. Raises SetupError for a cell that is unclear."""
    cells = {row.number: row.cell(index) for row in table.data_rows}
    converter = ColumnConverter(list(cells.values()), recorded, date_format, table.separator)
    typed = {}
    for number, cell in cells.items():
        try:
            typed[number] = converter.convert(cell)
        except UnclearCell as unclear:
            where = f'{path}, row {number}, column "{table.header[index]}"'
            raise SetupError(f"{where}: {shorten(cell.text)} {unclear}") from None
    return typed


def _even_out_rows(path: Path, table: Table) -> None:
    """Make every row as wide as the header, and drop the last columns if they have neither a name nor cells."""
    width = len(table.header)
    named_width = max(index for index, name in enumerate(table.header) if name) + 1
    needed_width = max(table.columns.values()) + 1
    for row in table.rows:
        count = len(row.cells)
        noun = "cell" if count == 1 else "cells"
        mismatch = f"{path}, row {row.number} has {count} {noun} and the header {width}"
        if count > width and any(row.cells[named_width:]):
            raise SetupError(f'{mismatch}: put "quotes" round a value that has {table.separator!r} in it')
        if count < needed_width:
            raise SetupError(f"{mismatch}: complete the row, or delete it if it is a note")
        row.cells += [""] * (width - count)
    while width > named_width and not any(row.cells[width - 1] for row in table.rows):
        width -= 1
    del table.header[width:]
    for row in table.rows:
        del row.cells[width:]


def _skip_non_data(path: Path, table: Table, header: Row, keep_rows: Collection[int]) -> None:
    """Fill in `table.skipped`. Raises SetupError if a row that would run is probably not data."""
    used_columns = list(table.columns.values())
    for number, what in proven_non_data(header, table.rows, used_columns).items():
        if number not in keep_rows:
            table.skipped[number] = what
    others = [row for row in table.data_rows if row.filled]
    suspects = suspected_non_data(header, others, used_columns, table.skipped)
    for row in table.data_rows:
        if not any(row.cells[index] for index in used_columns):
            table.skipped[row.number] = NO_VALUES

    refused = [row for row in table.data_rows if row.number in suspects and row.number not in keep_rows]
    if refused:
        first = refused[0]
        quoted = shorten(" ".join(first.cells))
        message = f'{path}, row {first.number} ("{quoted}") looks like {suspects[first.number]}'
        if len(refused) > 1:
            message += f", and the same or the like holds for {name_rows([row.number for row in refused[1:]])}"
        raise SetupError(f"{message}: delete what is not data; to run such a row, give --keep-rows {first.number}")

    for what in dict.fromkeys(table.skipped.values()):
        rows = name_rows([number for number in table.skipped if table.skipped[number] == what])
        if what == NO_VALUES:
            table.notes.append(f"Skipping {rows}, with no value for any variable.")
        else:
            table.notes.append(f"Skipping {rows}: {what}.")


def _add_column_notes(table: Table, index: int, typed: dict[int, str], recorded: str | None) -> None:
    name = table.header[index]
    for row in table.data_rows:
        if typed[row.number] != row.cells[index]:
            table.notes.append(f'In the column "{name}", {row.cells[index]} is typed as {typed[row.number]}.')
            break
    if PLAIN_NUMBER.fullmatch(recorded or ""):
        odd = [number for number, text in typed.items() if text and not PLAIN_NUMBER.fullmatch(text)]
        if odd:
            table.notes.append(
                f'The column "{name}" is not a number like the flow\'s {recorded} in {name_rows(odd)}. '
                f'"{shorten(typed[odd[0]])}" is typed as it stands.'
            )
    empty = [number for number, text in typed.items() if not text]
    if empty:
        table.notes.append(f'The column "{name}" is empty in {name_rows(empty)}.')


def _note_repeated_rows(table: Table) -> None:
    seen = set()
    repeated = []
    for number, values in table.values.items():
        texts = tuple(values.values())
        if texts in seen:
            repeated.append(number)
        seen.add(texts)
    if repeated:
        table.notes.append(f"The values of an earlier row come again in {name_rows(repeated)}. Each row is run.")


def _read_keys(path: Path, table: Table, key: str) -> None:
    """Fill in `table.keys`. Raises SetupError unless every data row has a key of its own."""
    indexes = columns_called(table.header, key)
    if len(indexes) != 1:
        how_many = "more than one column" if indexes else "no column"
        raise SetupError(
            f"{path} has {how_many} called {key} for --key; it has {shorten(', '.join(table.header), 200)}"
        )
    table.key_column = indexes[0]
    table.keys = convert_column(path, table, table.key_column, recorded=None)
    column = f'column "{table.header[table.key_column]}"'
    empty = [number for number, text in table.keys.items() if not text]
    if empty:
        raise SetupError(f"{path}, {column}, is empty in {name_rows(empty)}: with --key, every row needs a key")
    first_row_with: dict[str, int] = {}
    for number, text in table.keys.items():
        if text in first_row_with:
            raise SetupError(
                f'{path}, {column}, has "{shorten(text)}" in rows {first_row_with[text]} and {number}: '
                "with --key, every row needs a key of its own"
            )
        first_row_with[text] = number
