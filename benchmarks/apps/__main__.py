"""Real applications: runs saved flows with other values, and checks what the applications stored."""

from __future__ import annotations

import argparse
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from playwright.sync_api import sync_playwright

from benchmarks.apps import dokuwiki, jupyterlab, kinto, prefect, redmine, swagger
from benchmarks.apps.jobs import round1, round2, round3, round4, round5
from benchmarks.apps.jobs.judging import DONE_WHILE_WRONG, FAILED_OPENLY, RIGHT, Outcome, flow_of, run_job
from benchmarks.apps.serving import Site
from browseruse.browser.launch import launch_options
from browseruse.core.errors import BrowserUseError
from browseruse.core.settings import Settings

# Each has serve(folder, password), two sets of OTHER_VALUES, state(folder) and wanted(values).
APPS = {"dokuwiki": dokuwiki, "jupyterlab": jupyterlab, "swagger": swagger}
# Each has serve(folder, password), reset(site) and state(site).
JOB_APPS = {"redmine": redmine, "kinto": kinto, "prefect": prefect}
JOBS = [*round1.JOBS, *round2.JOBS, *round3.JOBS, *round4.JOBS, *round5.JOBS]
WAYS = ("replay", "exported test")
FLOWS = Path(__file__).with_name("flows")
PASSWORD = secrets.token_urlsafe(12)
CONFTEST = "import pytest\n\n@pytest.fixture(scope='session')\ndef browser_type_launch_args():\n    return {!r}\n"


def commands(way: str, flow: Path, origin: str, values: dict[str, str], folder: Path) -> list[list[str]]:
    """Return the commands that do the job in one of the WAYS."""
    variable_flags = [f"--var={name}={value}" for name, value in values.items()]
    if way == "replay":
        return [["browseruse", "replay", str(flow), *variable_flags, "--url", origin]]
    with sync_playwright() as playwright:  # the test gets the browser that browseruse would take
        options = launch_options(playwright.chromium, Settings.load())
    (folder / "conftest.py").write_text(CONFTEST.format(options))
    return [
        ["browseruse", "export", str(flow), *variable_flags, "-o", "test_job.py"],
        ["pytest", "test_job.py", "--base-url", origin],
    ]


def try_job(app: ModuleType, flow: Path, way: str, values: dict[str, str]) -> str | None:
    """Do the job in a fresh copy of the application. Return what went wrong, or None."""
    env = {**os.environ, "PASSWORD": PASSWORD}
    with tempfile.TemporaryDirectory() as folder_name:
        folder = Path(folder_name)
        with app.serve(folder, PASSWORD) as origin:
            for command in commands(way, flow, origin, values, folder):
                words = [sys.executable, "-m", *command]
                process = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
                if process.returncode != 0:
                    return f"{process.stdout}{process.stderr}exit code {process.returncode}"
            state = app.state(folder)
    wanted = app.wanted(values)
    return None if state == wanted else f"it holds {state}\n     not {wanted}"


def try_apps(names: list[str]) -> int:
    """Do each application's job in each way, print how it went, and return the exit code."""
    passed = 0
    for name in names:
        app = APPS[name]
        for way, values in zip(WAYS, app.OTHER_VALUES, strict=True):
            problem = try_job(app, FLOWS / f"{name}.yaml", way, values)
            if problem is None:
                passed += 1
                print(f"ok {name:<11} {way}", flush=True)
            else:
                print(f"-- {name:<11} {way}\n{problem}", flush=True)
    total = len(names) * len(WAYS)
    print(f"{passed} of {total} runs left the right state")
    return 0 if passed == total else 1


def try_whole_jobs(names: list[str]) -> int:
    """Run the jobs that are named, or whose application is. Print each verdict, and return the exit code."""
    verdicts: Counter[str] = Counter()
    for app_name, app in JOB_APPS.items():
        jobs = [job for job in JOBS if job.app == app_name and (job.app in names or job.name in names)]
        if not jobs:
            continue
        with tempfile.TemporaryDirectory() as app_folder, app.serve(Path(app_folder), PASSWORD) as origin:
            site = Site(origin, Path(app_folder), PASSWORD)
            for job in jobs:
                outcome = Outcome(FAILED_OPENLY, "It has no saved flow.")
                if flow_of(job).exists():
                    with tempfile.TemporaryDirectory() as folder:
                        outcome = run_job(job, app, site, Path(folder))
                verdicts[outcome.verdict] += 1
                mark = "ok" if outcome.verdict == RIGHT else "--"
                print(f"{mark} {job.app:<11} {job.name}: {outcome.verdict}\n{outcome.details}".rstrip(), flush=True)
    print(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in (RIGHT, FAILED_OPENLY, DONE_WHILE_WRONG)))
    return 0 if verdicts[RIGHT] == verdicts.total() else 1


def serve(app: ModuleType) -> None:
    """Serve an application until Ctrl+C."""
    with tempfile.TemporaryDirectory() as folder, app.serve(Path(folder), PASSWORD) as origin:
        print(f"{origin} keeps its data in {folder} until Ctrl+C\nexport PASSWORD={PASSWORD}", flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()


def main() -> int:
    """Run the command, and return its exit code."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.apps", description=__doc__)
    apps = APPS | JOB_APPS
    parser.add_argument("names", nargs="*", help=f"a job, or one of {', '.join(apps)}; all if none is named")
    parser.add_argument("--serve", choices=apps, help="only start this one, to try it yourself")
    args = parser.parse_args()
    names = args.names or list(apps)
    for name in names:
        if name not in apps and not any(job.name == name for job in JOBS):
            parser.error(f"there is no application or job {name}")
    try:
        if args.serve:
            serve(apps[args.serve])
            return 0
        exit_codes = []
        if any(name in APPS for name in names):
            exit_codes.append(try_apps([name for name in names if name in APPS]))
        if any(name not in APPS for name in names):
            exit_codes.append(try_whole_jobs(names))
        return max(exit_codes)
    except BrowserUseError as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
