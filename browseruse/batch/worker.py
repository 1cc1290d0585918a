"""A worker: one browser, which plays the flow for each row that the queue gives it."""

from __future__ import annotations

import time
from contextlib import ExitStack, closing
from typing import Protocol

from playwright.sync_api import Browser
from playwright.sync_api import Error as PlaywrightError

from browseruse.batch.job import Job
from browseruse.batch.journal import Entry
from browseruse.batch.row_queue import Claim
from browseruse.batch.row_sessions import RowSessions
from browseruse.browser.call_runner import is_connected
from browseruse.browser.errors import first_line
from browseruse.browser.launch import start_browser
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.flows.login import LoginRefused
from browseruse.flows.replay import Replayed
from browseruse.flows.variables import names_in

PAUSES = (1.0, 3.0)  # seconds before trying again when a row could not be started


class Dispatcher(Protocol):
    """A RowQueue, or a connection to one."""

    def take(self) -> Claim | float | None: ...

    def report(self, number: int, entry: Entry) -> None: ...

    def give_back(self, number: int) -> None: ...


class NotStarted(SetupError):
    """Nothing of a row reached the site, and the row is not to blame."""


def work(job: Job, settings: Settings, queue: Dispatcher) -> None:
    """Run rows until there are none. Raises SetupError if this worker cannot, and then holds no row."""
    job.check(settings)
    worker = _Worker(job, settings, queue)
    while not worker.is_finished:  # a browser that dies is replaced
        with start_browser(settings) as browser, closing(RowSessions(browser, job, settings)) as sessions:
            worker.run_rows(browser, sessions)


class _Worker:
    def __init__(self, job: Job, settings: Settings, queue: Dispatcher) -> None:
        self._job = job
        self._settings = settings
        self._queue = queue
        self._false_starts = 0  # since the last row that did start
        self.is_finished = False

    def run_rows(self, browser: Browser, sessions: RowSessions) -> None:
        """Return when the queue is empty, or the browser has died."""
        while is_connected(browser):
            if self._job.login:
                self._job.login.raise_if_refused()
            claim = self._queue.take()
            if claim is None:
                self.is_finished = True
                return
            if isinstance(claim, Claim):
                self._run_or_give_back(browser, sessions, claim)
            else:
                time.sleep(claim)

    def _run_or_give_back(self, browser: Browser, sessions: RowSessions, claim: Claim) -> None:
        try:
            entry = self._run_row(browser, sessions, claim)
        except LoginRefused:
            self._queue.give_back(claim.number)
            raise
        except NotStarted:
            self._queue.give_back(claim.number)
            if self._false_starts == len(PAUSES):
                raise
            time.sleep(PAUSES[self._false_starts])
            self._false_starts += 1
        else:
            self._queue.report(claim.number, entry)
            self._false_starts = 0

    def _run_row(self, browser: Browser, sessions: RowSessions, claim: Claim) -> Entry:
        job = self._job
        try:
            files = job.uploads(claim.values)
        except SetupError as missing:
            return Entry("failed", str(missing))
        try:
            session = sessions.start_row(files)
        except (PlaywrightError, SetupError) as failure:
            raise NotStarted(f"a row could not be started: {first_line(failure)}") from None
        url_varies = bool(claim.values.keys() & names_in(job.flow.url or ""))
        replay = None
        result = None
        try:
            with ExitStack() as stack:
                replay = job.prepare(stack, session, claim.values, log_in_first=sessions.has_no_login)
                result = replay.play(job.url, from_the_start=True)
        except (PlaywrightError, SetupError) as failure:
            why = session.secrets.redact(first_line(failure))
            if replay:
                return Entry("uncertain", why)
            raise NotStarted(why) from None  # every row would be refused alike
        finally:
            sessions.end_row(went_well=result is not None and result.status == "done")
        if result.is_untouched and job.login:
            job.login.raise_if_refused()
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
    if broke_down and result.is_untouched and not url_varies:
        raise NotStarted(result.reason)
    if result.doubts:
        return Entry("uncertain", f"{result.doubts[-1]}; {result.reason}", output, result.evidence)
    if browser_lost or (broke_down and not result.is_untouched):
        return Entry("uncertain", result.reason, output, result.evidence)
    return Entry("failed", result.reason, output, result.evidence)
