"""Runs a program of the course as a reader with no key would, and brings back its output and the site's state.

Each has a process of its own, forked from one that has done the slow imports already.
"""

import multiprocessing
import os
import re
import runpy
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from browseruse_practice import PracticeSite

ROOT = Path(__file__).parents[2]
CHAPTERS = ROOT / "chapters"
PROGRAMS = sorted(
    file.relative_to(CHAPTERS).as_posix() for name in ("main", "solution_*") for file in CHAPTERS.glob(f"ch*/{name}.py")
)
MAINS = {program[:4]: program for program in PROGRAMS if program.endswith("main.py")}
KEPT = ("BROWSERUSE_BROWSER", "BROWSERUSE_SANDBOX")  # they describe the machine
SLOW_IMPORTS = [
    __name__,
    "openai.resources.chat",
    "playwright.sync_api",
    "browseruse.models.choose",
    "browseruse.agent",
    "mcp",
]
# What differs from run to run, and what the lessons show for the first such value. Others count up from there.
VARYING = {r"(?<=127\.0\.0\.1:)\d+": 8000, r"(?<=SAY-)\d{6}": 123456}


@dataclass
class Ran:
    code: int
    output: str
    errors: str
    state: dict  # of the practice site, without what is empty


def run(program, *arguments, env=None, files=None):
    """It runs in a copy of the course, so that no .env applies but one among `files`, and nothing is left behind."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload(SLOW_IMPORTS)
    inherited = {k: v for k, v in os.environ.items() if k in KEPT or not re.match("OPENAI_|BROWSERUSE_", k)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(CHAPTERS, folder / "chapters", ignore=shutil.ignore_patterns(".*", "__pycache__", "*.md"))
        for path, text in (files or {}).items():
            (folder / path).write_bytes(text.encode())
        states = context.SimpleQueue()
        child = context.Process(target=_play, args=(folder, program, arguments, inherited | (env or {}), states))
        child.start()
        try:
            child.join()
        finally:
            child.kill()
        output, errors = ((folder / stream).read_text(encoding="utf-8") for stream in ("stdout", "stderr"))
        for pattern, first in VARYING.items():
            output = _renumbered(output, pattern, first)
        output = re.sub(r"(?<=failures/)[\w-]+", "20310314-093000-a1b2c3", output)  # named after the time
        return Ran(child.exitcode, output, errors, {} if states.empty() else states.get())


def _renumbered(text, pattern, first):
    values = list(dict.fromkeys(re.findall(pattern, text)))
    return re.sub(pattern, lambda found: str(first + values.index(found[0])), text)


def _play(folder, program, arguments, env, states):
    file = folder / "chapters" / program
    os.environ.clear()
    os.environ.update(env)
    os.chdir(file.parent)
    sys.argv = [file.name, *arguments]
    sys.path.insert(0, str(file.parent))
    for stream in ("stdout", "stderr"):
        with open(folder / stream, "wb") as capture:
            os.dup2(capture.fileno(), getattr(sys, stream).fileno())
        getattr(sys, stream).reconfigure(encoding="utf-8")
    sites, enter = [], PracticeSite.__enter__
    PracticeSite.__enter__ = lambda site: sites.append(site) or enter(site)
    try:
        runpy.run_path(str(file), run_name="__main__")
    finally:
        state = {}
        for site in sites:
            for key in ("logged_in", "searches", "likes", "downloads", "submissions", "shipped"):
                if values := getattr(site, key):
                    state.setdefault(key, []).extend(sorted(values) if key == "logged_in" else values)
        for submission in state.get("submissions", []):
            del submission["reference"], submission["date"]
        states.put(state)
