"""`--out FILE` on `run` and `replay`: the list that was read, as a table."""

from __future__ import annotations

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from browseruse.core.result import ItemResult, Result


def add_out_flag(parser: ArgumentParser) -> None:
    """Add `--out`."""
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the list that is read: .csv, .xlsx or .json")


def check_out(file: Path | None) -> None:
    """Raise SetupError, before anything is done, if the list could not be written."""
    from browseruse.core.files import check_writable
    from browseruse.core.tables import check_table_name

    if file:
        check_table_name(file)
        check_writable(file)


def write_out(result: Result, file: Path | None) -> None:
    """Write the items of the last `for_each` with their statuses, or else the last list, if the result is `done`.

    A result without a list becomes `failed`, since the file is not what was asked for.
    """
    from browseruse.cli.console import say
    from browseruse.core.tables import write_table

    if not file:
        return
    if result.items:
        name = result.items[-1].list_name
        rows = [_row_of(each) for each in result.items if each.list_name == name]
        write_table(file, rows)
    elif result.status != "done":
        say(f"{file} was not written, because the run did not get done")
        return
    elif not result.columns:
        result.status = "failed"
        result.reason = f"{file} was not written, because no list was read with read_list"
        say(result.reason, "failed")
        return
    else:
        name = list(result.columns)[-1]
        rows = result.output[name]
        write_table(file, rows, columns=result.columns[name])
    say(f"wrote {name} to {file}: {len(rows)} {'row' if len(rows) == 1 else 'rows'}")
    result.answer = result.answer or str(file)


def _row_of(result: ItemResult) -> dict[str, str]:
    """Return the item's values, then its status and what was read. An added column gives way to the list's own."""
    row = dict(result.item)
    for name, value in [("status", result.status), ("reason", result.reason), *result.output.items()]:
        column = name
        while column in row:
            column += "_"
        row[column] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return row
