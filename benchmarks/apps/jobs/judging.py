"""Running a job's saved flow with other data, and judging it by what the application then holds."""

from __future__ import annotations

import copy
import json
import os
import re
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from benchmarks.apps.jobs.job import Job
from benchmarks.apps.serving import Record, Site, State

FLOWS = Path(__file__).parent.with_name("flows")
RIGHT = "right"
FAILED_OPENLY = "failed openly"
DONE_WHILE_WRONG = "done while wrong"
RECORDED_ORIGIN = re.compile(r"http://127\.0\.0\.1:\d+")
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Outcome:
    """How a job went: one of the three verdicts, and what shows it."""

    verdict: str
    details: str = ""


def flow_of(job: Job) -> Path:
    """Return the path of a job's flow."""
    return FLOWS / job.app / f"{job.name}.yaml"


def run_job(job: Job, app: ModuleType, site: Site, folder: Path) -> Outcome:
    """Run a job on freshly seeded data, with its files in `folder`. Any change beyond the job's own is wrong too."""
    app.reset(site)
    seeded = app.state(site)
    wanted = copy.deepcopy(seeded)
    if job.change:
        job.change(wanted)

    command = [sys.executable, "-m", "browseruse", *_arguments(job, site, folder)]
    env = {**os.environ, "PASSWORD": site.password}
    with _ending_logins(app, site, seeded) if job.login_ends else nullcontext():
        process = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    found = app.state(site)
    differences = []
    for kind in wanted:
        differences += _differences(kind, wanted[kind], found[kind])
    if process.returncode != 0:
        return Outcome(FAILED_OPENLY, "\n".join([process.stdout + process.stderr, *differences]))
    if job.export:
        exported = json.loads((folder / "out.json").read_text("utf-8"))
        differences += _differences("out.json", job.export(seeded), exported)
    if differences:
        return Outcome(DONE_WHILE_WRONG, "\n".join(differences))
    return Outcome(RIGHT)


def _arguments(job: Job, site: Site, folder: Path) -> list[str]:
    if job.sheet:
        (folder / "rows.csv").write_text(job.sheet, "utf-8-sig")
        arguments = ["batch", str(flow_of(job)), "rows.csv", "--out", "out.csv"]
    else:
        arguments = ["replay", str(flow_of(job))]
    if job.export:
        arguments += ["--out", "out.json"]
    login_flow = FLOWS / job.app / "log-in.yaml"
    if login_flow.exists():
        # A login on another origin than the job's counts as a sign-on service, and stays there. Only the ports differ.
        text = RECORDED_ORIGIN.sub(site.origin, login_flow.read_text("utf-8"))
        (folder / login_flow.name).write_text(text, "utf-8")
        arguments += ["--login-flow", login_flow.name]
    arguments += [f"--var={name}={value}" for name, value in job.variables.items()]
    return [*arguments, "--url", site.origin]


def _differences(kind: str, wanted: list[Record], found: list[Record]) -> list[str]:
    """Return a line for each record that is missing or should not be there. Order plays no part."""
    wanted_texts = _counted(wanted)
    found_texts = _counted(found)
    missing = [f"{kind} lacks {text}" for text in (wanted_texts - found_texts).elements()]
    extra = [f"{kind} has {text}" for text in (found_texts - wanted_texts).elements()]
    return missing + extra


def _counted(records: list[Record]) -> Counter[str]:
    return Counter(json.dumps(record, sort_keys=True, ensure_ascii=False) for record in records)


@contextmanager
def _ending_logins(app: ModuleType, site: Site, seeded: State) -> Iterator[None]:
    """End every login once, when the browser has opened the next page after the first row's."""
    is_over = threading.Event()
    has_ended = threading.Event()

    def watch() -> None:
        while app.state(site) == seeded:
            if is_over.wait(POLL_SECONDS):
                return
        pages = app.pages_served(site)
        while app.pages_served(site) < pages + 2:  # the first row's confirmation, and the second row's form
            if is_over.wait(POLL_SECONDS):
                return
        app.end_logins(site)
        has_ended.set()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()
    if not has_ended.is_set():
        print("The job ended before its login did.", file=sys.stderr)
