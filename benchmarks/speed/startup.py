"""How long `--help` takes, beside a Python that does nothing."""

import sys
from functools import partial

from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, Row, Sample, across


def measure(runs: int) -> list[Row]:
    commands = {
        OURS: partial(_timed, rig.BROWSERUSE, "--help"),
        "bare Python": partial(_timed, sys.executable, "-c", "pass"),
    }
    return [Row("`--help`", "s", across(rig.in_turns(commands, runs), "seconds")).under(0.3)]


def _timed(*command: object) -> Sample:
    return {"seconds": rig.run(*command)[0]}
