"""An agent logs in and fills a form of six fields, in 10 actions and 11 model calls."""

import json
from functools import partial

from benchmarks.speed import job, rig
from benchmarks.speed.figures import OURS, PEER, SCRIPT, TUNED, Row, Sample, across
from benchmarks.speed.model import Mock, fixed_tokens, prompt_tokens

LOOP, WHOLE, PROMPTS = "The loop", "The whole process", "Prompt tokens, 11 calls"


def measure(runs: int) -> list[Row]:
    agents = {name: partial(_by_agent, name) for name in (OURS, PEER, TUNED)}
    samples = rig.in_turns({**agents, SCRIPT: job.by_script}, runs)
    return [
        Row(LOOP, "s", across(samples, "loop")).faster(PEER, 5).within(SCRIPT, 2),
        Row(WHOLE, "s", across(samples, "whole")).faster(PEER, 3),
        Row(PROMPTS, "tokens", across(samples, "prompts")).under(17_000),
        Row("System prompt and schemas, one call", "tokens", across(samples, "fixed")).near(1100),
    ]


def _by_agent(name: str) -> Sample:
    with job.given_to(name) as url, Mock(job.MOVES, job.PROOF) as model:
        if name == OURS:
            command = [rig.BROWSERUSE, "run", job.TASK, "--url", url]
        else:
            order = json.dumps({"text": job.TASK, "url": url, "tuned": name == TUNED})
            command = [rig.needed(rig.PEER_PYTHON), rig.CONTENDERS / "peer.py", "task", order]
        whole, _ = rig.run(*command, env=model.env)
    return {
        "loop": sum(model.step_seconds()),
        "whole": whole,
        "prompts": sum(map(prompt_tokens, model.requests)),
        "fixed": fixed_tokens(model.requests[0]),
    }
