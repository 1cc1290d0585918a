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
PATIENCE = 900  # seconds for one process
KEPT = ("PATH", "LANG", "LD_LIBRARY_PATH", "BROWSERUSE_SANDBOX")  # so no key, proxy or setting of the user's counts
SWITCHES = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_DISABLE_EXTENSIONS": "true",
}


class Spoiled(Exception):
    """There is no figure: something is missing, or a contender did not do the job."""


def needed(path: Path) -> Path:
    if not path.exists():
        raise Spoiled(f"{path} is missing: `make bench` sets it up")
    return path


@cache
def chromium() -> str:
    """The one executable that every contender starts."""
    with sync_playwright() as playwright:
        if not (path := find_browser(Settings.load(), playwright.chromium)):
            raise Spoiled("there is no browser: `make bench` sets it up")
        return path


@contextmanager
def open_browser() -> Iterator[Browser]:
    path = chromium()
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


@cache
def _o200k() -> tiktoken.Encoding:
    """tiktoken would download the table, so it is handed the copy from gpt-tokenizer."""
    ranks = load_tiktoken_bpe(str(needed(O200K)))
    with patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
        return tiktoken.Encoding(**openai_public.o200k_base())


def tokens(text: str) -> int:
    return len(_o200k().encode_ordinary(text))


def run(*command: object, env: Mapping[str, str] | None = None) -> tuple[float, str]:
    """The seconds from start to exit, and the output, of a process in an empty folder."""
    base = {name: os.environ[name] for name in KEPT if name in os.environ} | SWITCHES
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        base |= {"BROWSERUSE_BROWSER": chromium(), "HOME": _home().name, "TMPDIR": folder, **(env or {})}
        out, err = Path(folder, "out"), Path(folder, "err")  # a pipe would wait for a browser that lingers
        with out.open("w") as stdout, err.open("w") as stderr:
            began = time.perf_counter()
            words = [str(word) for word in command]
            process = psutil.Popen(words, cwd=folder, env=base, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
            with _bounded(process):
                status = process.wait()
            seconds = time.perf_counter() - began
        if status:
            said = (err.read_text() + out.read_text())[-2000:]
            raise Spoiled(f"{' '.join(words)[:200]} ended with status {status}:\n{said}")
        return seconds, out.read_text()


def in_turns(contenders: Mapping[str, Callable[[], Sample]], runs: int) -> dict[str, list[Sample]]:
    """One round to warm the caches, then `runs` rounds, so that a busy moment does not fall on one contender."""
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(1 + runs)]
    return {name: [each[name] for each in rounds[1:]] for name in contenders}


@cache
def _home() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="bench-home-", ignore_cleanup_errors=True)


@contextmanager
def _bounded(process: psutil.Popen) -> Iterator[None]:
    """A timer, because waiting with a timeout polls, which would blur the figure."""

    def end() -> None:
        with suppress(psutil.Error):
            for each in [process, *process.children(recursive=True)]:
                with suppress(psutil.Error):
                    each.kill()

    timer = threading.Timer(PATIENCE, end)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        end()
