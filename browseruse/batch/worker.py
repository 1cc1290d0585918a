"""A worker: one browser, and a clean context for each row that the desk gives it."""

from __future__ import annotations

import time
from typing import Protocol

from playwright.sync_api import Browser
from playwright.sync_api import Error as PlaywrightError

from browseruse.actions.session import Session
from browseruse.batch.job import Job
from browseruse.batch.journal import Entry
from browseruse.batch.row_queue import Claim
from browseruse.browser.call_runner import is_connected
from browseruse.browser.launch import close_context, first_line, new_page, start_browser
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.flows.replay import Replayed, replay
from browseruse.flows.variables import names_in

PAUSES = (1.0, 3.0)  # seconds before trying again when a row could not be started


class Dispatcher(Protocol):
    """A Desk, or a line to one."""

    def take(self) -> Claim | float | None: ...

    def report(self, number: int, entry: Entry) -> None: ...

    def give_back(self, number: int) -> None: ...


class NotStarted(SetupError):
    """Nothing of a row reached the site, and the row is not to blame."""


def work(job: Job, settings: Settings, queue: Dispatcher) -> None:
    """Run rows until there are none. Raises SetupError if this worker cannot, and then holds no row."""
    job.check(settings)
    pauses = iter(PAUSES)
    while True:
        with start_browser(settings) as browser:
            while is_connected(browser):
                claim = queue.take()
                if claim is None:
                    return
                if not isinstance(claim, Claim):
                    time.sleep(claim)
                    continue
                try:
                    entry = _run_row(browser, job, settings, claim)
                except NotStarted:
                    queue.give_back(claim.number)
                    if (pause := next(pauses, None)) is None:
                        raise
                    time.sleep(pause)
                else:
                    queue.report(claim.number, entry)
                    pauses = iter(PAUSES)


def _run_row(browser: Browser, job: Job, settings: Settings, claim: Claim) -> Entry:
    try:
        files = job.uploads(claim.values)
    except SetupError as missing:
        return Entry("failed", str(missing))
    try:
        page = new_page(browser, settings)
    except (PlaywrightError, SetupError) as failure:
        raise NotStarted(f"a row could not be started: {first_line(failure)}") from None
    session = Session(page, settings=settings, secrets=job.secrets, files=files)
    session.owns_page = True
    values, url_varies = job.variables | claim.values, bool(claim.values.keys() & names_in(job.flow.url or ""))
    try:
        with session:
            result = replay(
                job.flow, session=session, variables=values, url=job.url, tools=job.tools, folder=job.folder
            )
    except (PlaywrightError, SetupError) as failure:
        why = session.secrets.redact(first_line(failure))
        if isinstance(failure, PlaywrightError) or not is_connected(browser) or page.url != "about:blank":
            return Entry("uncertain", why)
        if url_varies:
            return Entry("failed", why)
        raise NotStarted(why) from None  # every row would be refused alike
    finally:
        close_context(page.context, settings)
    return _entry_for(result, not is_connected(browser), url_varies)


def _entry_for(result: Replayed, browser_lost: bool, url_varies: bool) -> Entry:
    """Return what became of a row. It is `failed` only if nothing that it sent can have been accepted."""
    output = dict(result.output or {})
    if result.downloads:
        output.setdefault("downloads", "\n".join(str(path) for path in result.downloads))
    if result.status == "done":
        return Entry("done", output=output)
    broke_down = browser_lost or result.status == "error"
    # Opening a start URL that holds the row's values may be the very thing that the row does.
    if broke_down and not (result.steps or url_varies):
        raise NotStarted(result.reason)
    if result.doubts:
        return Entry("uncertain", f"{result.doubts[-1]}; {result.reason}", output)
    if browser_lost or (broke_down and result.steps):
        return Entry("uncertain", result.reason, output)
    return Entry("failed", result.reason, output)
