"""Real applications: replays each one's flow with other values, runs its exported test, and checks what they stored."""

from __future__ import annotations

import argparse
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from playwright.sync_api import sync_playwright

from benchmarks.apps import dokuwiki, jupyterlab, swagger
from browseruse.browser.launch import launch_options
from browseruse.core.errors import BrowserUseError
from browseruse.core.settings import Settings

# Each has serve(folder, password), two sets of OTHER_VALUES, state(folder) and wanted(values).
APPS = {"dokuwiki": dokuwiki, "jupyterlab": jupyterlab, "swagger": swagger}
FLOWS = Path(__file__).with_name("flows")
PASSWORD = secrets.token_urlsafe(12)
CONFTEST = "import pytest\n\n@pytest.fixture(scope='session')\ndef browser_type_launch_args():\n    return {!r}\n"


def commands(way: str, flow: Path, origin: str, values: dict[str, str], folder: Path) -> list[list[str]]:
    given = [str(flow), *(f"--var={name}={value}" for name, value in values.items())]
    if way == "replay":
        return [["browseruse", "replay", *given, "--url", origin]]
    with sync_playwright() as playwright:  # the test gets the browser that browseruse would take
        (folder / "conftest.py").write_text(CONFTEST.format(launch_options(playwright.chromium, Settings.load())))
    return [["browseruse", "export", *given, "-o", "test_job.py"], ["pytest", "test_job.py", "--base-url", origin]]


def fault_of(app: ModuleType, flow: Path, way: str, values: dict[str, str]) -> str:
    """Do the job in a fresh copy of the application. Gives what went wrong, if anything did."""
    with tempfile.TemporaryDirectory() as name, app.serve(folder := Path(name), PASSWORD) as origin:
        for command in commands(way, flow, origin, values, folder):
            env = os.environ | {"PASSWORD": PASSWORD}
            run = subprocess.run([sys.executable, "-m", *command], cwd=folder, env=env, capture_output=True, text=True)
            if run.returncode:
                return run.stdout + run.stderr
        state, wanted = app.state(folder), app.wanted(values)
        return "" if state == wanted else f"it holds {state}\n     not {wanted}"


def serve(app: ModuleType) -> None:
    with tempfile.TemporaryDirectory() as folder, app.serve(Path(folder), PASSWORD) as origin:
        print(f"{origin} keeps its data in {folder} until Ctrl+C\nexport PASSWORD={PASSWORD}", flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.apps", description=__doc__)
    parser.add_argument("apps", nargs="*", help=f"of {', '.join(APPS)}; all if none is named")
    parser.add_argument("--serve", choices=APPS, help="only start this one, to try it yourself")
    args, faults = parser.parse_args(), []
    if unknown := set(args.apps) - set(APPS):
        parser.error(f"there is no application {', '.join(sorted(unknown))}")
    try:
        if args.serve:
            serve(APPS[args.serve])
            return 0
        for name in args.apps or APPS:
            for way, values in zip(("replay", "exported test"), APPS[name].OTHER_VALUES, strict=True):
                faults.append(fault := fault_of(APPS[name], FLOWS / f"{name}.yaml", way, values))
                print(f"{'--' if fault else 'ok'} {name:<11} {way}\n{fault}".rstrip(), flush=True)
    except BrowserUseError as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 2
    print(f"{faults.count('')} of {len(faults)} runs left the right state")
    return int(any(faults))


if __name__ == "__main__":
    sys.exit(main())
