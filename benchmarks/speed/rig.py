"""What all the parts share: the browser, the tokenizer, and contenders run as processes."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

import psutil
import tiktoken
from playwright.sync_api import Browser, sync_playwright
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext import openai_public

from benchmarks.speed.figures import Sample
from browseruse.browser.launch import find_browser
from browseruse.core.settings import Settings

ROOT = Path(__file__).parents[2]
CONTENDERS = Path(__file__).with_name("contenders")
PEER_PYTHON = ROOT / ".venv/bench/peer/bin/python"
O200K = ROOT / ".venv/bench/o200k_base.tiktoken"
BROWSERUSE = Path(sys.executable).with_name("browseruse")
TIMEOUT_SECONDS = 900  # for one process
MAX_ERROR_LENGTH = 2000
MAX_COMMAND_LENGTH = 200
# Only these are passed on, so that no key, proxy or setting of the user's affects a figure.
KEPT_VARIABLES = ("PATH", "LANG", "LD_LIBRARY_PATH", "BROWSERUSE_SANDBOX")
PEER_SWITCHES = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_DISABLE_EXTENSIONS": "true",
}


class BenchmarkError(Exception):
    """There is no figure: something is missing, or a contender did not do the job."""


def require_path(path: Path) -> Path:
    """Return the path, or raise BenchmarkError if it does not exist."""
    if not path.exists():
        raise BenchmarkError(f"{path} is missing: `make bench` sets it up")
    return path


@cache
def chromium() -> str:
    """Return the one executable that every contender starts."""
    with sync_playwright() as playwright:
        path = find_browser(Settings.load(), playwright.chromium)
        if not path:
            raise BenchmarkError("there is no browser: `make bench` sets it up")
        return path


@contextmanager
def open_browser() -> Iterator[Browser]:
    """Yield that browser, started by plain Playwright."""
    path = chromium()
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


@cache
def _o200k() -> tiktoken.Encoding:
    """Return the tokenizer. tiktoken would download its table, so it is given the copy from gpt-tokenizer."""
    ranks = load_tiktoken_bpe(str(require_path(O200K)))
    with patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
        return tiktoken.Encoding(**openai_public.o200k_base())


def tokens(text: str) -> int:
    """Return the number of o200k tokens in the text."""
    return len(_o200k().encode_ordinary(text))


def run(*command: object, env: Mapping[str, str] | None = None) -> tuple[float, str]:
    """Run a command in an empty folder. Return the seconds from its start to its exit, and its output."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        variables = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        variables.update(PEER_SWITCHES, BROWSERUSE_BROWSER=chromium(), HOME=_home().name, TMPDIR=folder)
        variables["PYTHONPATH"] = str(ROOT)  # this checkout is measured, whichever one is installed
        variables.update(env or {})
        # Files, because reading a pipe would wait for a browser that outlives the command.
        out = Path(folder, "out")
        err = Path(folder, "err")
        with out.open("w") as stdout, err.open("w") as stderr:
            began = time.perf_counter()
            process = psutil.Popen(
                words, cwd=folder, env=variables, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
            with _killed_at_timeout(process, folder):
                status = process.wait()
            seconds = time.perf_counter() - began
        if status != 0:
            shown_command = " ".join(words)[:MAX_COMMAND_LENGTH]
            output = err.read_text() + out.read_text()
            raise BenchmarkError(f"{shown_command} ended with status {status}:\n{output[-MAX_ERROR_LENGTH:]}")
        return seconds, out.read_text()


def in_turns(
    contenders: Mapping[str, Callable[[], Sample]], runs: int, warm_up: bool = True
) -> dict[str, list[Sample]]:
    """Measure each contender `runs` times. They take turns, so that a busy moment does not fall on one of them."""
    if warm_up:
        for measure in contenders.values():
            measure()
    samples: dict[str, list[Sample]] = {name: [] for name in contenders}
    for _ in range(runs):
        for name, measure in contenders.items():
            samples[name].append(measure())
    return samples


def processor_seconds() -> dict[int, float]:
    """Return the processor time so far of Python, Playwright's driver and each of the browser's processes."""
    this_process = psutil.Process()
    seconds = {}
    for process in [this_process, *this_process.children(recursive=True)]:
        with suppress(psutil.Error):
            times = process.cpu_times()
            seconds[process.pid] = times.user + times.system
    return seconds


def processor_seconds_since(before: dict[int, float]) -> float:
    """Return what those processes have used since `processor_seconds` gave this. One that has ended is left out."""
    return sum(seconds - before.get(pid, 0) for pid, seconds in processor_seconds().items())


@cache
def _home() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="bench-home-", ignore_cleanup_errors=True)


@contextmanager
def _killed_at_timeout(process: psutil.Popen, folder: str) -> Iterator[None]:
    """Kill the process and all that it started, at the timeout or the end. `wait(timeout)` polls, which blurs a figure.

    A process whose parent has ended is known by its working folder. browser-use leaves its browser behind like that.
    """
    real_folder = os.path.realpath(folder)

    def kill_all() -> None:
        started = [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == real_folder]
        with suppress(psutil.Error):
            started += [process, *process.children(recursive=True)]
        for each in started:
            with suppress(psutil.Error):
                each.kill()

    timer = threading.Timer(TIMEOUT_SECONDS, kill_all)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        kill_all()
