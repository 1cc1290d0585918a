"""Find the table in a file, match its columns to a flow's variables, and refuse what is unclear."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from browseruse.batch.sheets import Row, Sheet, read_sheets
from browseruse.batch.values import Unclear, speller, strays
from browseruse.core.errors import SetupError

MAX_ROWS = 50_000
MAX_COLUMNS = 500
HEADER_WITHIN = 30  # rows that are not empty
TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|合\s*计|总\s*计|小\s*计|合計|總計)\s*[:：]?")
AMOUNT = re.compile(r"\W*\d[\d\W]*")


@dataclass
class Table:
    header: list[str]
    rows: list[Row]
    columns: dict[str, int]  # variable -> its column
    separator: str = ","
    values: dict[int, dict[str, str]] = field(default_factory=dict)  # by row number; a row with none is left out
    notes: list[str] = field(default_factory=list)


def column_key(name: str) -> str:
    """`First Name`, `first_name` and `FirstName *` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def listed(numbers: Collection[int]) -> str:
    """`row 2`, or `rows 2, 3, 4, 5, 6 and 7 more`."""
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, sorted(numbers)[:5]))}{more}"


def read_table(
    path: Path,
    variables: Mapping[str, str | None],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
) -> Table:
    """`variables` are those that need a column, each with its recorded value."""
    chosen, header = _find_header(path, read_sheets(path, encoding), variables, sheet)
    below = (row for row in chosen.rows if row.number > header.number)
    columns, rows = _match(path, header, variables), list(islice(below, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise SetupError(f"{path} is over the limit of {MAX_ROWS:,} rows: split it into several batches")
    table = Table(header.cells, [row for row in rows if row.cells != header.cells], columns, chosen.separator or ",")
    if not table.rows:
        raise SetupError(f"{path} has no rows below its header")
    if repeats := [row.number for row in rows if row.cells == header.cells]:
        table.notes.append(f"Leaving out {listed(repeats)}, where the header comes again.")
    _square(path, table)
    _refuse_strays(path, table)
    _spell(path, table, variables, date_format)
    return table


def _find_header(path: Path, sheets: list[Sheet], variables: Collection[str], name: str | None) -> tuple[Sheet, Row]:
    """The header is the row that names most variables, whichever sheet or separator that takes."""
    if name:
        names = ", ".join(sheet.name for sheet in sheets if sheet.name) or "no sheets"
        sheets = [sheet for sheet in sheets if sheet.name.casefold().strip() == name.casefold().strip()]
        if not sheets:
            raise SetupError(f"{path} has no sheet called {name}: it has {names}")
    wanted = set(map(column_key, variables))
    found: list[tuple[tuple[int, int], Sheet, Row]] = []
    broken: list[SetupError] = []
    for sheet in sheets:
        top: list[Row] = []
        try:
            top.extend(islice(sheet.rows, HEADER_WITHIN))
        except SetupError as failure:  # quotes seem misplaced under the wrong separator, so this may mean nothing
            broken.append(failure)
            sheet.rows = _then_raise(failure)
        sheet.rows = chain(top, sheet.rows)
        scored = [(len(wanted & set(map(column_key, row.cells))), sum(map(bool, row.cells))) for row in top]
        if scored:
            found.append((max(scored), sheet, top[scored.index(max(scored))]))
    if not found:
        raise broken[0] if broken else SetupError(f"{path} is empty")
    (matches, _), sheet, header = max(found, key=lambda each: each[0])
    rivals = [other.name for (count, _), other, _ in found if other.name and count == matches == len(wanted)]
    if len(rivals) > 1:
        raise SetupError(f"{path} has the flow's columns on the sheets {', '.join(rivals)}: choose one with --sheet")
    if len(header.cells) > MAX_COLUMNS:
        raise SetupError(f"{path} is over the limit of {MAX_COLUMNS} columns: delete those that are not needed")
    return sheet, header


def _then_raise(failure: SetupError) -> Iterator[Row]:
    yield from ()
    raise failure


def _match(path: Path, header: Row, variables: Collection[str]) -> dict[str, int]:
    columns, missing = {}, []
    for name in variables:
        alike = [at for at, cell in enumerate(header.cells) if cell and column_key(cell) == column_key(name)]
        if sum(column_key(other) == column_key(name) for other in variables) > 1:
            alike = [at for at in alike if header.cells[at] == name]
        if len(alike) > 1:
            both = " and ".join(f'"{header.cells[at]}"' for at in alike)
            raise SetupError(f"{path} has more than one column for the variable {name}, {both}: rename or delete one")
        if alike:
            columns[name] = alike[0]
        else:
            missing.append(name)
    if not missing:
        return columns
    spare = {column_key(cell): cell for at, cell in enumerate(header.cells) if cell and at not in columns.values()}
    named = []
    for name in missing:
        near = difflib.get_close_matches(column_key(name), spare, n=1)
        named.append(f'{name} (is it "{spare[near[0]]}"?)' if near else name)
    raise SetupError(
        f"{path} has no column for {', '.join(named)}; row {header.number} has {_short(', '.join(header.cells), 200)}: "
        f"add or rename a column, or give all rows one value with --var {missing[0]}=VALUE"
    )


def _square(path: Path, table: Table) -> None:
    """Make every row as wide as the header, and drop the columns that have neither name nor cells at its end."""
    width = len(table.header)
    named = max(at for at, name in enumerate(table.header) if name) + 1
    for row in table.rows:
        count = f"{path}, row {row.number} has {len(row.cells)} cell{'s' * (len(row.cells) > 1)} and the header {width}"
        if len(row.cells) > width and any(row.cells[named:]):
            raise SetupError(f'{count}: put "quotes" round a value that has {table.separator!r} in it')
        if len(row.cells) <= max(table.columns.values()):
            raise SetupError(f"{count}: complete the row, or delete it if it is a note")
        row.cells = (row.cells + [""] * width)[:width]
    while width > named and not any(row.cells[width - 1] for row in table.rows):
        width -= 1
    for cells in (table.header, *(row.cells for row in table.rows)):
        del cells[width:]


def _refuse_strays(path: Path, table: Table) -> None:
    """Rows that would be submitted like any other, and are probably not meant to be."""
    if hidden := [row.number for row in table.rows if row.hidden]:
        raise SetupError(f"{path} hides {listed(hidden)}: show them to have them run, or delete them")
    first, *rest = table.rows
    if not rest:
        return
    label, *sums = filter(None, rest[-1].cells)
    if TOTAL.fullmatch(label) and sums and all(map(AMOUNT.fullmatch, sums)):
        raise SetupError(f'{path}, row {rest[-1].number} ("{label}") looks like a row of totals: delete it')
    filled = {at: cell for at, cell in enumerate(first.cells) if cell}
    if len(filled) < len(first.cells) and all(
        not re.search(r"\d", cell) and all(AMOUNT.fullmatch(row.cells[at]) for row in rest)
        for at, cell in filled.items()
    ):
        raise SetupError(
            f'{path}, row {first.number} ("{" ".join(filled.values())}") looks like a row of units: delete it'
        )


def _spell(path: Path, table: Table, variables: Mapping[str, str | None], date_format: str | None) -> None:
    rows = [row for row in table.rows if any(row.cells[at] for at in table.columns.values())]
    if not rows:
        raise SetupError(f"{path} has no values for {', '.join(variables)}")
    table.values = {row.number: {} for row in rows}
    if idle := [row.number for row in table.rows if row.number not in table.values]:
        table.notes.append(f"Skipping {listed(idle)}, with no value for any variable.")
    for name, at in table.columns.items():
        spell = speller([row.cells[at] for row in rows], variables[name], date_format)
        for row in rows:
            try:
                table.values[row.number][name] = str(spell(row.cells[at]))
            except Unclear as why:
                where = f'{path}, row {row.number}, column "{table.header[at]}"'
                raise SetupError(f"{where}: {_short(row.cells[at], 60)} {why}") from None
        if sample := next((row for row in rows if table.values[row.number][name] != row.cells[at]), None):
            typed = table.values[sample.number][name]
            table.notes.append(f'In the column "{table.header[at]}", {sample.cells[at]} is typed as {typed}.')
        if odd := strays({number: values[name] for number, values in table.values.items()}, variables[name]):
            table.notes.append(
                f'The column "{table.header[at]}" is not a number like the flow\'s {variables[name]} in {listed(odd)}. '
                f'"{_short(table.values[odd[0]][name], 60)}" is typed as it stands.'
            )
        if empty := [row.number for row in rows if not row.cells[at]]:
            table.notes.append(f'The column "{table.header[at]}" is empty in {listed(empty)}.')
    first: dict[tuple[str, ...], int] = {}
    if again := [n for n, values in table.values.items() if first.setdefault(tuple(values.values()), n) != n]:
        table.notes.append(f"The values of an earlier row come again in {listed(again)}. Each row is run.")


def _short(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[:length] + "…"
