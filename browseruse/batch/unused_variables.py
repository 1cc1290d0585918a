"""Refuse a batch whose table holds values that no step would enter.

If a recording could not tell where a variable's value went, its steps hold the recorded value as fixed text. Such a
flow submits that value for every row, whatever the table says.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from browseruse.batch.spreadsheet.cells import UnclearCell
from browseruse.batch.spreadsheet.header import columns_called
from browseruse.batch.spreadsheet.table import Table
from browseruse.batch.spreadsheet.values import ColumnConverter
from browseruse.core.errors import SetupError
from browseruse.flows.format import Flow
from browseruse.flows.parts import Part
from browseruse.flows.variables import names_in

CHECK_KEYS = ("then", "expect")


def check_unused_variables(flow: Flow, given: Mapping[str, str], table: Table, path: Path) -> None:
    """Raise SetupError if a row could be submitted with a recorded value in place of its own.

    `given` holds the values of `--var`, which replace columns.
    """
    for name in flow.unused:
        if name not in given:
            _check_unused(name, flow.variables[name], table, path)
    for name in _only_checked(flow):
        recorded = flow.variables[name]
        if recorded is None:
            continue  # its author wrote it to be checked: no recording put its value into a step
        for number, values in table.values.items():
            value = values.get(name, given.get(name))
            if value != recorded:
                raise SetupError(
                    f'{path}, row {number} has "{value}" for {name}, but the flow only looks for {name} on the page '
                    f'and no step enters it, so the recorded "{recorded}" would be submitted: put {{{{{name}}}}} in '
                    "the step that enters it; or, if it is only to be checked, delete its value under `variables`"
                )


def _check_unused(name: str, recorded: str | None, table: Table, path: Path) -> None:
    """Raise SetupError unless the table clearly has no other value for a variable that no step uses."""
    advice = f"put {{{{{name}}}}} in a step"
    if recorded is not None:
        advice += f'; or, if every row is to have the recorded value, give --var "{name}={recorded}"'
    spare = [index for index in range(len(table.header)) if index not in table.columns.values()]
    named = [index for index in columns_called(table.header, name) if index in spare]
    rows = table.data_rows
    for index in named:
        converter = ColumnConverter([row.cell(index) for row in rows], recorded, separator=table.separator)
        for row in rows:
            cell = row.cells[index]
            try:
                is_same = cell == (recorded or "") or converter.convert(row.cell(index)) == recorded
            except UnclearCell:
                is_same = False
            if not is_same:
                raise SetupError(
                    f'{path}, row {row.number}, column "{table.header[index]}": no step uses {name}, '
                    f'so "{cell}" would be ignored: {advice}'
                )
    if named or recorded is None:
        return
    for index in spare:  # any of them may be the variable's column under another name
        if any(row.cells[index] for row in rows):
            raise SetupError(
                f'no step uses {name}, so every row would be submitted with the recorded "{recorded}", whatever the '
                f'column "{table.header[index]}" of {path} holds: {advice}'
            )


def _only_checked(flow: Flow) -> list[str]:
    """Return the variables that occur in `then` or `expect` and nowhere else."""
    in_actions = _names_outside_checks([flow.url, flow.steps])
    in_checks = {name for step in flow.steps for text in step.texts() for name in names_in(text)}
    return [name for name in flow.variables if name in in_checks - in_actions]


def _names_outside_checks(value: object) -> set[str]:
    """Return the names of the placeholders in a step or a part of one, leaving out `then` and `expect`."""
    if isinstance(value, str):
        return set(names_in(value))
    children: list[object] = []
    if isinstance(value, Part):
        children = [child for key, child in value if key not in CHECK_KEYS]
    elif isinstance(value, dict):
        children = list(value.values())
    elif isinstance(value, list):
        children = value
    names: set[str] = set()
    for child in children:
        names |= _names_outside_checks(child)
    return names
