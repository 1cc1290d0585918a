"""An agent logs in and fills a form of six fields, in 10 actions and 11 model calls."""

import json
import sys
from functools import partial

from benchmarks.speed import job, rig
from benchmarks.speed.billing import billed_tokens
from benchmarks.speed.figures import ALLOW, API, OURS, PEER, SCRIPT, TUNED, Row, Sample, medians
from benchmarks.speed.model import MockModel, fixed_tokens, prompt_tokens

LOOP = "The loop"
WHOLE = "The whole process"
PROMPTS = "Prompt tokens, 11 calls"


def measure(runs: int) -> list[Row]:
    """Let each agent, and the plain script, do the job `runs` times."""
    agents = {name: partial(_by_agent, name) for name in (OURS, ALLOW, API, PEER, TUNED)}
    samples = rig.in_turns({**agents, SCRIPT: job.by_script}, runs)
    return [
        Row(LOOP, "s", medians(samples, "loop")),
        Row(WHOLE, "s", medians(samples, "whole")),
        Row(PROMPTS, "tokens", medians(samples, "prompts")),
        Row("Billed input tokens, simulated", "tokens", medians(samples, "billed")),
        Row("System prompt and schemas, one call", "tokens", medians(samples, "fixed")),
    ]


def _by_agent(name: str) -> Sample:
    with job.checked_site(name) as url, MockModel(job.MOVES, job.PROOF) as model:
        if name == OURS:
            command = [rig.BROWSERUSE, "run", job.TASK, "--url", url]
        elif name == ALLOW:
            command = [rig.BROWSERUSE, "run", job.TASK, "--url", url, "--allow", "127.0.0.1"]
        elif name == API:
            command = [sys.executable, rig.CONTENDERS / "api.py", job.TASK, url]
        else:
            order = json.dumps({"text": job.TASK, "url": url, "tuned": name == TUNED})
            command = [rig.require_path(rig.PEER_PYTHON), rig.CONTENDERS / "peer.py", "task", order]
        whole, _ = rig.run(*command, env=model.env)
    return {
        "loop": sum(model.step_seconds()),
        "whole": whole,
        "prompts": sum(map(prompt_tokens, model.requests)),
        "billed": billed_tokens(model.requests),
        "fixed": fixed_tokens(model.requests[0]),
    }
