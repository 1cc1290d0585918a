"""The figures of benchmarks/batch.py, which takes long and so runs once."""

import json
import subprocess
import sys

from benchmarks.speed import rig
from benchmarks.speed.figures import Row, Unit

SIZES = ["100", "1000"]


def measure(runs: int) -> list[Row]:
    """Run a batch of each size once, whatever `runs` is."""
    command = [sys.executable, "-m", "benchmarks.batch", "--json", "--rows", *SIZES]
    process = subprocess.run(command, cwd=rig.ROOT, capture_output=True, text=True)
    if not process.stdout:  # its exit code is 1 also when it has figures that grow with the size
        raise rig.BenchmarkError(process.stderr[-rig.MAX_ERROR_LENGTH :])
    largest_first = json.loads(process.stdout)["runs"][::-1]

    def row(work: str, unit: Unit, key: str) -> Row:
        return Row(work, unit, {f"{batch['rows']:,} rows": batch[key] for batch in largest_first})

    return [
        row("The whole batch", "s", "seconds"),
        row("Time for a row", "s", "seconds_a_row"),
        row("Peak memory, the command", "MB", "command_mb"),
        row("Peak memory, with its browsers", "MB", "all_mb"),
    ]
