"""The figures of benchmarks/batch.py, which takes long and so runs once."""

import json
import subprocess
import sys

from benchmarks.batch import TOLERANCE
from benchmarks.speed import rig
from benchmarks.speed.figures import Row

SIZES = ["100", "1000"]


def measure(_: int) -> list[Row]:
    command = [sys.executable, "-m", "benchmarks.batch", "--json", "--rows", *SIZES]
    done = subprocess.run(command, cwd=rig.ROOT, capture_output=True, text=True)
    if not done.stdout:  # its status is 1 for a missed goal too
        raise rig.Spoiled(done.stderr[-2000:])
    runs = {f"{run['rows']:,} rows": run for run in reversed(json.loads(done.stdout)["runs"])}
    smallest = list(runs)[-1]

    def row(work: str, unit: str, key: str) -> Row:
        return Row(work, unit, {size: run[key] for size, run in runs.items()})

    return [
        row("The whole batch", "s", "seconds"),
        row("Time for a row", "s", "seconds_a_row").within(smallest, TOLERANCE),
        row("Peak memory, the command", "MB", "command_mb").within(smallest, TOLERANCE),
        row("Peak memory, with its browsers", "MB", "all_mb").within(smallest, TOLERANCE),
    ]
