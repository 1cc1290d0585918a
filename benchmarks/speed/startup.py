"""How long `--help` takes, beside a Python that does nothing."""

import sys
from functools import partial

from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, Row, Sample, medians


def measure(runs: int) -> list[Row]:
    """Start each command `runs` times."""
    commands = {
        OURS: partial(_timed, rig.BROWSERUSE, "--help"),
        "bare Python": partial(_timed, sys.executable, "-c", "pass"),
    }
    samples = rig.in_turns(commands, runs)
    return [Row("`--help`", "s", medians(samples, "seconds"))]


def _timed(*command: object) -> Sample:
    seconds, _ = rig.run(*command)
    return {"seconds": seconds}
