"""Twenty agents at once in one browser, beside one agent, with a model that takes two seconds a turn."""

import asyncio
import time
from contextlib import ExitStack, suppress
from functools import partial

import psutil
from playwright.async_api import Browser, async_playwright

from benchmarks.speed import job, rig
from benchmarks.speed.figures import Row, Sample, medians
from browseruse import Agent, ScriptedModel
from browseruse.core.messages import Json

MANY = 20
TURN_SECONDS = 2
BYTES_IN_MB = 2**20


def measure(runs: int) -> list[Row]:
    """Let one agent, and then twenty at once, log in and fill the form, `runs` times."""
    counts = {"1 agent": 1, f"{MANY} agents": MANY}
    samples: dict[str, list[Sample]] = {name: [] for name in counts}
    executable = rig.chromium()
    asyncio.run(_measure_once(executable, 1, turn_seconds=0))  # this pays for the imports
    for _ in range(runs):
        for name, count in counts.items():
            samples[name].append(asyncio.run(_measure_once(executable, count, TURN_SECONDS)))
    return [
        Row("Time until all are done", "s", medians(samples, "seconds")),
        Row("Processor time for each", "s", medians(samples, "processor")),
        Row("Of that, in Python", "s", medians(samples, "python")),
        Row("Memory for each", "MB", medians(samples, "memory")),
    ]


async def _measure_once(executable: str, count: int, turn_seconds: float) -> Sample:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=executable)
        with ExitStack() as sites:
            urls = [sites.enter_context(job.checked_site(f"agent {number}")) for number in range(count)]
            idle_memory = _memory()
            all_before = rig.processor_seconds()
            began = time.perf_counter()
            python_before = time.process_time()
            await asyncio.gather(*(_run_agent(browser, url, turn_seconds) for url in urls))
            seconds = time.perf_counter() - began
            python_seconds = time.process_time() - python_before
            processor_seconds = rig.processor_seconds_since(all_before)
            added_memory = _memory() - idle_memory
            await browser.close()  # its open connections would keep the sites from stopping
    return {
        "seconds": seconds,
        "processor": processor_seconds / count,
        "python": python_seconds / count,
        "memory": added_memory / count,
    }


async def _run_agent(browser: Browser, url: str, turn_seconds: float) -> None:
    """Do the job in a new context, which stays open so that its memory can be measured."""

    def think(call: Json, _view: str) -> Json:
        time.sleep(turn_seconds)
        return call

    model = ScriptedModel([partial(think, call) for call in calls_of_job()])
    agent = Agent(await browser.new_page(), model=model, allow=["127.0.0.1"])
    result = await agent.arun(job.TASK, url, expect=job.PROOF)
    if result.status != "done":
        raise rig.BenchmarkError(f"an agent ended as {result.status}: {result.reason}")


def calls_of_job() -> list[Json]:
    """Return one call for each turn."""
    calls: list[Json] = []
    for move in job.MOVES:
        call: Json = {"tool": move.tool, "on": f"> {move.label}"}
        if move.tool == "type_text":
            call["text"] = move.text
        elif move.tool == "select_option":
            call["options"] = [move.text]
        calls.append(call)
    return [*calls, {"tool": "done", "answer": "Sent."}]


def _memory() -> float:
    """Return the megabytes of Python, Playwright's driver and the browser. On Linux, shared pages count once."""
    this_process = psutil.Process()
    total = 0
    for process in [this_process, *this_process.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / BYTES_IN_MB
