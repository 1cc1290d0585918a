"""Do the time of a step, the memory and the prompt stay level over a run of 200 steps?"""

from statistics import mean

import psutil

from benchmarks.batch import TOLERANCE, megabytes
from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, Row, Sample, across
from benchmarks.speed.model import Mock, Move, fixed_tokens, prompt_tokens
from benchmarks.speed.website import serve
from browseruse.core.settings import Settings

PAGES = 100  # two steps each
WINDOWS = {"late": slice(160, 200), "early": slice(10, 50)}


def measure(runs: int) -> list[Row]:
    taken = [_long_run() for _ in range(runs)]
    samples = {when: [each[when] for each in taken] for when in WINDOWS}
    budget = across(samples, "fixed")["late"] + Settings().history_tokens + Settings().snapshot_tokens
    return [
        Row("Time for a step", "s", across(samples, "step")).within("early", TOLERANCE),
        Row("Memory, the command", "MB", across(samples, "own")).within("early", TOLERANCE),
        Row("Memory, with its browser", "MB", across(samples, "all")).within("early", TOLERANCE),
        Row("Largest prompt so far, tokens", "tokens", across(samples, "prompt")).under(budget),
    ]


def _page(number: int) -> str:
    if number >= PAGES:
        return "<title>Stock</title><h1>All counted</h1>"
    shelf = "".join(f"<li><a href=/part/{number}-{n}>Part {number}-{n}</a> lies in bin {n}" for n in range(20))
    form = "<form method=post><label>Amount <input name=amount></label><button>Next</button></form>"
    return f"<title>Stock</title><h1>Shelf {number}</h1>{form}<ul>{shelf}</ul>"


def _long_run() -> dict[str, Sample]:
    memory: dict[int, Sample] = {}

    def weigh(step: int) -> None:
        if step in [window.stop for window in WINDOWS.values()]:
            (command,) = (each for each in psutil.Process().children() if "--max-steps" in each.cmdline())
            memory[step] = {"own": megabytes([command]), "all": megabytes([command, *command.children(recursive=True)])}

    amounts = [str(1000 + number) for number in range(PAGES)]
    moves = [move for n in amounts for move in (Move("type_text", "Amount", "", n), Move("click", "Next", ""))]
    with serve(_page) as site, Mock(moves, "All counted", weigh) as model:
        task = "Enter the amount for each shelf"
        rig.run(rig.BROWSERUSE, "run", task, "--url", site.url, "--max-steps", len(moves) + 20, env=model.env)
        site.verify(OURS, [{"amount": amount} for amount in amounts])
    seconds, prompts = model.step_seconds(), [prompt_tokens(request) for request in model.requests]
    return {
        when: {
            "step": mean(seconds[window]),
            "prompt": max(prompts[: window.stop + 1]),
            "fixed": fixed_tokens(model.requests[0]),
            **memory[window.stop],
        }
        for when, window in WINDOWS.items()
    }
