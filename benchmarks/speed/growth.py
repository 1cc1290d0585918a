"""Do the time of a step, the memory and the prompt stay level over a run of 200 steps?"""

from statistics import mean

import psutil

from benchmarks.batch import megabytes
from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, Row, Sample, medians
from benchmarks.speed.model import MockModel, Move, prompt_tokens
from benchmarks.speed.website import serve

PAGES = 100  # two steps each
WINDOWS = {"late": slice(160, 200), "early": slice(10, 50)}


def measure(runs: int) -> list[Row]:
    """Compare late steps with early ones, in `runs` long runs."""
    samples: dict[str, list[Sample]] = {name: [] for name in WINDOWS}
    for _ in range(runs):
        for name, sample in _long_run().items():
            samples[name].append(sample)
    return [
        Row("Time for a step", "s", medians(samples, "step")),
        Row("Memory, the command", "MB", medians(samples, "own")),
        Row("Memory, with its browser", "MB", medians(samples, "all")),
        Row("Largest prompt so far, tokens", "tokens", medians(samples, "prompt")),
    ]


def _page(number: int) -> str:
    if number >= PAGES:
        return "<title>Stock</title><h1>All counted</h1>"
    shelf = "".join(f"<li><a href=/part/{number}-{n}>Part {number}-{n}</a> lies in bin {n}" for n in range(20))
    form = "<form method=post><label>Amount <input name=amount></label><button>Next</button></form>"
    return f"<title>Stock</title><h1>Shelf {number}</h1>{form}<ul>{shelf}</ul>"


def _long_run() -> dict[str, Sample]:
    """Do one run, and return the figures of each window of steps."""
    last_steps = [window.stop for window in WINDOWS.values()]
    memory: dict[int, Sample] = {}

    def measure_memory(step: int) -> None:
        if step in last_steps:
            memory[step] = _memory_of_command()

    amounts = [str(1000 + number) for number in range(PAGES)]
    moves = []
    for amount in amounts:
        moves.append(Move("type_text", "Amount", "", amount))
        moves.append(Move("click", "Next", ""))
    with serve(_page) as site, MockModel(moves, "All counted", measure_memory) as model:
        task = "Enter the amount for each shelf"
        rig.run(rig.BROWSERUSE, "run", task, "--url", site.url, "--max-steps", len(moves) + 20, env=model.env)
        site.verify(OURS, [{"amount": amount} for amount in amounts])
    seconds = model.step_seconds()
    prompts = [prompt_tokens(request) for request in model.requests]
    samples = {}
    for name, window in WINDOWS.items():
        samples[name] = {
            "step": mean(seconds[window]),
            "prompt": max(prompts[: window.stop + 1]),
            **memory[window.stop],
        }
    return samples


def _memory_of_command() -> Sample:
    [command] = [child for child in psutil.Process().children() if "--max-steps" in child.cmdline()]
    with_browser = [command, *command.children(recursive=True)]
    return {"own": megabytes([command]), "all": megabytes(with_browser)}
