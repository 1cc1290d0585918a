"""The form job as a flow, beside the plain script."""

import sys

from benchmarks.speed import job, rig
from benchmarks.speed.figures import OURS, SCRIPT, Row, Sample, across

FLOW = rig.CONTENDERS / "flow.yaml"


def measure(runs: int) -> list[Row]:
    samples = rig.in_turns({OURS: _by_flow, SCRIPT: job.by_script}, runs)
    return [
        Row("The ten steps", "s", across(samples, "loop")).within(SCRIPT, 1.5),
        Row("The whole process", "s", across(samples, "whole")).within(SCRIPT, 1.5),
    ]


def _by_flow() -> Sample:
    with job.given_to("replay()") as url:
        _, out = rig.run(sys.executable, rig.CONTENDERS / "replayed.py", FLOW, url)
    with job.given_to("browseruse replay") as url:
        whole, _ = rig.run(rig.BROWSERUSE, "replay", FLOW, "--url", url)
    return {"loop": float(out), "whole": whole}
