"""A worker: one browser, and a clean context for each row that the desk gives it."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Protocol

from playwright.sync_api import Browser
from playwright.sync_api import Error as PlaywrightError

from browseruse.actions.session import Session
from browseruse.batch.job import Job
from browseruse.batch.journal import Entry
from browseruse.batch.outbox import Outbox
from browseruse.batch.row_queue import Claim
from browseruse.browser.launch import first_line, new_context, start_browser
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.flows.replay import Replayed, replay
from browseruse.flows.steps import ExtractText, Read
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
            while browser.is_connected():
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
        page = new_context(browser, settings).new_page()
    except (PlaywrightError, SetupError) as failure:
        raise NotStarted(f"a row could not be started: {first_line(failure)}") from None
    session = Session(page, settings=settings, secrets=job.secrets, files=files)
    session.owns_browser = not settings.cdp
    session.onlookers.append(outbox := Outbox(page))
    values, url_varies = job.variables | claim.values, bool(claim.values.keys() & names_in(job.flow.url or ""))
    try:
        with session:
            result = replay(
                job.flow, session=session, variables=values, url=job.url, tools=job.tools, folder=job.folder
            )
    except (PlaywrightError, SetupError) as failure:
        why = session.secrets.redact(first_line(failure))
        if isinstance(failure, PlaywrightError) or not browser.is_connected() or page.url != "about:blank":
            return Entry("uncertain", why)
        if url_varies:
            return Entry("failed", why)
        raise NotStarted(why) from None  # every row would be refused alike
    finally:
        with suppress(PlaywrightError):
            page.context.close()
    entry = _verdict(result, not browser.is_connected(), url_varies)
    if entry.status == "failed" and (doubt := _doubt(job, result, outbox)):
        return Entry("uncertain", f"{session.secrets.redact(doubt)}; {entry.error}", entry.output)
    return entry


def _verdict(result: Replayed, lost: bool, url_varies: bool) -> Entry:
    """Opening a start address that holds the row's values may be the very thing that the row does."""
    output = dict(result.output or {})
    if result.downloads:
        output.setdefault("downloads", "\n".join(map(str, result.downloads)))
    if result.status == "done":
        return Entry("done", output=output)
    broke_down = lost or result.status == "error"
    if broke_down and not (result.steps or url_varies):
        raise NotStarted(result.reason)
    return Entry("uncertain" if lost or (broke_down and result.steps) else "failed", result.reason, output)


def _doubt(job: Job, result: Replayed, outbox: Outbox) -> str:
    """Why a row whose step failed may have arrived all the same, so that `--retry failed` must leave it alone."""
    if outbox.unanswered:
        return f"the site did not answer {outbox.unanswered}"
    left = job.flow.steps[result.failed_step - 1 :] if result.failed_step else []
    if outbox.accepted and left and all(isinstance(step, Read | ExtractText) for step in left):
        return "the row was sent, and only reading failed"
    return ""
