"""Putting figures between the markers of docs/benchmarks.md."""

import os
import platform
import subprocess
from collections.abc import Mapping, Sequence
from importlib.metadata import version

import psutil

from benchmarks.speed import chart, rig
from benchmarks.speed.figures import Row, table

PAGE = rig.ROOT / "docs/benchmarks.md"
CHART = rig.ROOT / "docs/media/speed.svg"


def machine() -> str:
    """Return a description of the hardware and the software versions."""
    process = subprocess.run([rig.chromium(), "--version"], capture_output=True, text=True)
    browser, _, _ = process.stdout.partition(" built")
    return (
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()} "
        f"{platform.machine()}, Python {platform.python_version()}, Playwright {version('playwright')}, "
        f"{browser.strip()}"
    )


def write(results: Mapping[str, Sequence[Row]], captions: Mapping[str, str]) -> None:
    """Rewrite the tables of the parts that ran. The chart is redrawn only if all its parts did."""
    text = PAGE.read_text(encoding="utf-8")
    for part, rows in results.items():
        text = _replace_between_markers(text, part, f"{table(rows)}\n\n{captions[part]}")
    if all(part in results for part in chart.PARTS):
        text = _replace_between_markers(
            text, "chart", "![Time and tokens of browseruse beside its peers](media/speed.svg)"
        )
        CHART.parent.mkdir(exist_ok=True)
        CHART.write_text(chart.draw(results), encoding="utf-8")
    PAGE.write_text(text, encoding="utf-8")


def _replace_between_markers(text: str, name: str, content: str) -> str:
    before, opening, rest = text.partition(f"<!-- {name} -->")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        raise rig.BenchmarkError(f"{PAGE} lacks the markers <!-- {name} --> and <!-- /{name} -->")
    return f"{before}{opening}\n\n{content}\n\n{closing}{after}"
