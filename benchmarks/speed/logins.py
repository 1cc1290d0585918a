"""A batch with --login-flow on the Django admin, beside a hand-written Playwright loop."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, SCRIPT, Row, Sample, medians
from browseruse import Batch, Progress, Settings
from browseruse.batch.journal import Entry
from browseruse.browser.launch import open_page
from tests.support.django_admin import DjangoAdmin

NAMES = [f"user{number}" for number in range(30)]
NEW_PASSWORD = "walnut-Lantern-58"
AddUsers = Callable[[DjangoAdmin], list[float]]  # adds the users, and returns the time at which each was done


def measure(runs: int) -> list[Row]:
    """Let the batch and the loop each add the users `runs` times."""
    with DjangoAdmin() as admin:
        contenders = {OURS: partial(_timed, _by_batch, admin), SCRIPT: partial(_timed, _by_loop, admin)}
        samples = rig.in_turns(contenders, runs)
    return [Row("Time for a row", "s", medians(samples, "row"))]


def _timed(add_users: AddUsers, admin: DjangoAdmin) -> Sample:
    """The first row is left out, since it includes starting the browser and logging in."""
    admin.reset()
    times = add_users(admin)
    if admin.users() != NAMES:
        raise rig.BenchmarkError(f"the database holds {admin.users()}")
    return {"row": (times[-1] - times[0]) / (len(times) - 1)}


class _Clock(Progress):
    def __init__(self) -> None:
        self.times: list[float] = []

    def ran(self, number: int, entry: Entry) -> None:
        self.times.append(time.perf_counter())


def _by_batch(admin: DjangoAdmin) -> list[float]:
    clock = _Clock()
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.csv")
        rows.write_text("\n".join(["username", *NAMES]))
        batch = Batch(
            rig.CONTENDERS / "django-add-user.yaml",
            rows,
            Path(folder, "out.csv"),
            url=admin.url.removesuffix("/admin/"),
            secrets={"PASSWORD": admin.password, "NEW_PASSWORD": NEW_PASSWORD},
            login_flow=rig.CONTENDERS / "django-log-in.yaml",
        )
        summary = batch.run(clock)
    if summary.status != "done":
        raise rig.BenchmarkError(f"the batch ended with {summary}")
    return clock.times


def _by_loop(admin: DjangoAdmin) -> list[float]:
    times = []
    with open_page(Settings.load()) as page:
        page.goto(admin.url)
        page.get_by_label("Username").fill(admin.username)
        page.get_by_label("Password").fill(admin.password)
        page.get_by_role("button", name="Log in").click()
        for name in NAMES:
            page.goto(f"{admin.url}auth/user/add/")
            page.get_by_label("Username").fill(name)
            page.get_by_label("Password:", exact=True).fill(NEW_PASSWORD)
            page.get_by_label("Password confirmation").fill(NEW_PASSWORD)
            page.get_by_role("button", name="Save", exact=True).click()
            expect(page.get_by_text("was added successfully")).to_be_visible()
            times.append(time.perf_counter())
    return times
