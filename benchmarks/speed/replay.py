"""The form job as a flow, beside the plain script."""

import sys

from benchmarks.speed import job, rig
from benchmarks.speed.figures import OURS, SCRIPT, Row, Sample, medians

FLOW = rig.CONTENDERS / "flow.yaml"


def measure(runs: int) -> list[Row]:
    """Let the flow and the plain script each do the job `runs` times."""
    samples = rig.in_turns({OURS: _by_flow, SCRIPT: job.by_script}, runs)
    return [
        Row("The ten steps", "s", medians(samples, "loop")),
        Row("The whole process", "s", medians(samples, "whole")),
    ]


def _by_flow() -> Sample:
    with job.checked_site("replay()") as url:
        _, out = rig.run(sys.executable, rig.CONTENDERS / "replayed.py", FLOW, url)
    with job.checked_site("browseruse replay") as url:
        whole, _ = rig.run(rig.BROWSERUSE, "replay", FLOW, "--url", url)
    return {"loop": float(out), "whole": whole}
