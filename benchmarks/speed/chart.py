"""The chart: panels of bars, each on a linear scale of its own from zero."""

from collections.abc import Mapping, Sequence
from html import escape

from benchmarks.speed import form, snapshot
from benchmarks.speed.figures import ALLOW, API, FLOOR, OURS, SCRIPT, Row, format_value

PANELS = {  # from a row's name to its panel's title, in reading order
    f"{snapshot.DJANGO}, first": "First snapshot: Django admin, 100 rows",
    form.LOOP: "Log in and fill a form: the loop",
    f"{snapshot.STDTYPES}, first": "First snapshot: Python's stdtypes.html",
    form.WHOLE: "Log in and fill a form: the whole process",
    f"{snapshot.DJANGO}, tokens": "Tokens in the Django snapshot",
    form.PROMPTS: "Log in and fill a form: prompt tokens",
}
PARTS = ("snapshot", "form")
COLUMNS = 2

# In pixels.
MARGIN = 24
PANEL_WIDTH = 420
PANEL_HEIGHT = 140
TITLE_HEIGHT = 28
LINE_HEIGHT = 23
NAME_WIDTH = 138
MAX_BAR_LENGTH = 192
MIN_BAR_LENGTH = 1.5

# The chart has its own background, since a page's theme may differ from the system's.
STYLE = """
svg { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif }
.card { fill: #fff; stroke: #d1d9e0 } text { fill: #59636e } .strong { fill: #1f2328; font-weight: 600 }
.ours { fill: #0969da } .peer { fill: #8c959f } .floor { fill: #d1d9e0 }
@media (prefers-color-scheme: dark) {
  .card { fill: #0d1117; stroke: #3d444d } text { fill: #9198a1 } .strong { fill: #f0f6fc }
  .ours { fill: #4493f8 } .peer { fill: #7d8590 } .floor { fill: #3d444d }
}
"""


def draw(results: Mapping[str, Sequence[Row]]) -> str:
    """Return the chart as SVG."""
    rows = {}
    for part in PARTS:
        for row in results[part]:
            rows[row.work] = row
    width = COLUMNS * PANEL_WIDTH + 2 * MARGIN
    height = len(PANELS) // COLUMNS * PANEL_HEIGHT + 2 * MARGIN + 6
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        "<title>Time and tokens of browseruse beside its peers</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="card" x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="8"/>',
    ]
    for number, (work, title) in enumerate(PANELS.items()):
        x = MARGIN + number % COLUMNS * PANEL_WIDTH
        y = MARGIN + number // COLUMNS * PANEL_HEIGHT
        lines += [f'<g transform="translate({x} {y})">', *_panel(title, rows[work]), "</g>"]
    note = "Shorter is better. Each panel has its own scale. The faint bars are floors: the least that the work takes."
    return "\n".join([*lines, f'<text x="{MARGIN}" y="{height - MARGIN + 4}">{note}</text>', "</svg>\n"])


def _panel(title: str, row: Row) -> list[str]:
    lines = [f'<text class="strong" y="14" font-size="14">{escape(title)}</text>']
    values = {name: value for name, value in row.values.items() if name not in (ALLOW, API)}
    largest = max(values.values())
    for number, (name, value) in enumerate(values.items()):
        y = TITLE_HEIGHT + number * LINE_HEIGHT
        length = max(MIN_BAR_LENGTH, MAX_BAR_LENGTH * value / largest)
        emphasis = ' class="strong"' if name == OURS else ""
        figure = format_value(value, row.unit)
        lines += [
            f'<text{emphasis} y="{y + 12}">{escape(name)}</text>',
            f'<rect class="{_bar_class(name)}" x="{NAME_WIDTH}" y="{y}" width="{length:.1f}" height="15" rx="2"/>',
            f'<text{emphasis} x="{NAME_WIDTH + length + 6:.1f}" y="{y + 12}">{figure}</text>',
        ]
    return lines


def _bar_class(name: str) -> str:
    if name == OURS:
        return "ours"
    return "floor" if name in (FLOOR, SCRIPT) else "peer"
