"""Rows of figures, and the tables that show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

# The contenders, as the tables name them.
OURS = "browseruse"
ALLOW = "with --allow"
API = "Python API, allow"
PEER = "browser-use"
TUNED = "browser-use, tuned"
PLAYWRIGHT = "Playwright AI"
FLOOR = "bare walk"
SCRIPT = "plain script"

Sample = dict[str, float]  # the figures of one run, by name
Unit = Literal["s", "tokens", "count", "MB"]


@dataclass
class Row:
    """One kind of work, with a figure for each contender."""

    work: str
    unit: Unit
    values: dict[str, float]


def medians(samples: Mapping[str, Sequence[Sample]], key: str) -> dict[str, float]:
    """Return the median of one figure, for each contender that has it."""
    values = {}
    for name, runs in samples.items():
        if key in runs[0]:
            values[name] = median(run[key] for run in runs)
    return values


def format_value(value: float, unit: Unit) -> str:
    """Return a figure as the tables and the chart show it."""
    if unit in ("tokens", "count"):
        return f"{value:,.0f}"
    if unit == "MB":
        return f"{value:,.0f} MB"
    if value == 0:
        return ""
    if value >= 1:
        return f"{value:.2f} s"
    if value >= 0.1:
        return f"{value * 1000:.0f} ms"
    return f"{value * 1000:.1f} ms"


def table(rows: Sequence[Row]) -> str:
    """Return a Markdown table, padded so that it can be read in a terminal too."""
    names: list[str] = []
    for row in rows:
        names.extend(name for name in row.values if name not in names)
    header = ["Work", *names]
    body = [_cells(row, names) for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * widths[0]]
    rule.extend(":".rjust(width, "-") for width in widths[1:])
    return "\n".join(_line(cells, widths) for cells in [header, rule, *body])


def _cells(row: Row, names: list[str]) -> list[str]:
    cells = [row.work]
    for name in names:
        cells.append(format_value(row.values[name], row.unit) if name in row.values else "")
    return cells


def _line(cells: list[str], widths: list[int]) -> str:
    padded = [cells[0].ljust(widths[0])]
    for cell, width in zip(cells[1:], widths[1:], strict=True):
        padded.append(cell.rjust(width))
    return f"| {' | '.join(padded)} |"
