"""The chart: panels of bars, each on a linear scale of its own from zero."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

from benchmarks.speed import form, snapshot
from benchmarks.speed.figures import FLOOR, OURS, SCRIPT, Row, shown

PANELS = {  # the row of each, in reading order
    f"{snapshot.DJANGO}, first": "First snapshot: Django admin, 100 rows",
    form.LOOP: "Log in and fill a form: the loop",
    f"{snapshot.STDTYPES}, first": "First snapshot: Python's stdtypes.html",
    form.WHOLE: "Log in and fill a form: the whole process",
    f"{snapshot.DJANGO}, tokens": "Tokens in the Django snapshot",
    form.PROMPTS: "Log in and fill a form: prompt tokens",
}
PARTS = ("snapshot", "form")
MARGIN, WIDTH, HEIGHT, NAMES, BAR, LINE = 24, 420, 140, 138, 192, 23
# It brings its own background, since a page's theme may differ from the system's.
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
    rows = {row.work: row for part in PARTS for row in results[part]}
    width, height = 2 * WIDTH + 2 * MARGIN, len(PANELS) // 2 * HEIGHT + 2 * MARGIN + 6
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        "<title>Time and tokens of browseruse beside its peers</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="card" x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="8"/>',
    ]
    for number, (work, title) in enumerate(PANELS.items()):
        x, y = MARGIN + number % 2 * WIDTH, MARGIN + number // 2 * HEIGHT
        lines += [f'<g transform="translate({x} {y})">', *_panel(title, rows[work]), "</g>"]
    note = "Shorter is better. Each panel has its own scale. The faint bars are floors: the least that the work takes."
    return "\n".join([*lines, f'<text x="{MARGIN}" y="{height - MARGIN + 4}">{note}</text>', "</svg>\n"])


def _panel(title: str, row: Row) -> Iterator[str]:
    yield f'<text class="strong" y="14" font-size="14">{escape(title)}</text>'
    for number, (name, value) in enumerate(row.values.items()):
        y, length = 28 + number * LINE, max(1.5, BAR * value / max(row.values.values()))
        kind = "ours" if name == OURS else "floor" if name in (FLOOR, SCRIPT) else "peer"
        strong = ' class="strong"' * (name == OURS)
        yield f'<text{strong} y="{y + 12}">{escape(name)}</text>'
        yield f'<rect class="{kind}" x="{NAMES}" y="{y}" width="{length:.1f}" height="15" rx="2"/>'
        yield f'<text{strong} x="{NAMES + length + 6:.1f}" y="{y + 12}">{shown(value, row.unit)}</text>'
