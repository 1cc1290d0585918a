"""A batch from start to end: check everything, run the rows that are due, write the results."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from browseruse.batch.cluster import run_on_cluster
from browseruse.batch.days import day_to_go_on_with, uses_relative_dates
from browseruse.batch.job import Job
from browseruse.batch.journal import Entry, Journal, open_journal
from browseruse.batch.matching import digest, load_table
from browseruse.batch.results import write_results
from browseruse.batch.row_queue import RowQueue, interval_of
from browseruse.batch.spreadsheet.header import columns_called
from browseruse.batch.spreadsheet.table import Table, read_table
from browseruse.batch.summary import Summary as Summary
from browseruse.batch.supervisor import supervise
from browseruse.batch.unused_variables import check_unused_variables
from browseruse.batch.worker import work
from browseruse.core.errors import SetupError, require
from browseruse.core.settings import Settings
from browseruse.core.tables import check_table_name
from browseruse.flows.format import Flow
from browseruse.flows.login import LoginFlow
from browseruse.flows.value_checks import ValueChecker, examples_for_columns
from browseruse.flows.variables import TODAY, as_text, has_relative_date, relative_days, with_days_filled
from browseruse.guards.policy import given_files
from browseruse.guards.secrets import CREDENTIAL_HEADER, SecretsLike, wanted_secrets

MAX_LOCAL_WORKERS = 64
RETRYABLE_STATUSES = ("failed", "uncertain")


class Progress:
    """Follows a batch. Override the methods that you need; `ran` and `noted` may be called on other threads."""

    def started(self, due: list[int], before: Summary) -> None:
        """Called once, with the numbers of the rows that will run and the statuses so far."""

    def ran(self, number: int, entry: Entry) -> None:
        """Called when a row has ended, with its `status`, `error` and `output`."""

    def noted(self, text: str) -> None:
        """Called with a message for the user, such as that a worker has stopped."""


@dataclass
class Batch:
    """A flow and a table of values for it. Creating one reads and checks both, and runs nothing.

    The arguments are the options of `browseruse batch`, with `variables` for `--var`. `retry` holds `"failed"`,
    `"uncertain"` or row numbers. Raises SetupError if the flow, the table or an option is wrong.
    """

    flow: Flow | Path | str
    rows: Path | str
    out: Path | str
    _: KW_ONLY
    variables: Mapping[str, object] | None = None
    secrets: SecretsLike = ()
    files: Iterable[Path | str] = ()
    tools: Iterable[str | Callable[..., Any]] = ()
    folder: Path | str | None = None
    url: str | None = None
    settings: Settings | None = None
    login_flow: Flow | Path | str | None = None
    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    keep_rows: Collection[int] = ()
    key: str | None = None
    report: Path | str | None = None
    workers: int | None = None
    rate: str | None = None
    scheduler: str | None = None
    max_failures: int | None = None
    retry: Collection[str | int] = ()
    accept_changes: bool = False
    restart: bool = False

    def __post_init__(self) -> None:
        self._job = self._create_job()
        self._today = relative_days(self._job.variables)[TODAY]
        self._set_day(self._today)
        self._settings = self.settings or Settings.load()
        self._out = Path(self.out)
        self._interval = interval_of(self.rate)
        self._check_options()
        self._table = self._read_table()
        self._check_values()
        self._check_flow()
        self._check_workers()
        self.notes = self._table.notes + self._variable_notes()
        self.summary = Summary()  # kept true even when `run` raises

    def plan(self) -> dict[int, dict[str, str]]:
        """Return the rows that `run` would run, by number, each with the values that it would type.

        Nothing is written. What the journal has to say about the rows is added to `notes`.
        """
        with self._open_journal(dry_run=True) as journal:
            self._load_table(journal)
            return {number: self._table.values[number] for number in self._due_rows(journal)}

    def run(self, progress: Progress | None = None) -> Summary:
        """Run the pending rows and those to retry, and return the summary of all rows.

        On Ctrl-C the rows under way are finished and the results written before KeyboardInterrupt goes on.
        """
        progress = progress or Progress()
        with self._open_journal() as journal:
            for note in self._load_table(journal):
                progress.noted(note)
            due = self._due_rows(journal)
            journal.commit()
            queue = RowQueue(
                journal, self._table.values, due, self._interval, max_failures=self.max_failures, on_row=progress.ran
            )
            save_results = partial(self._save_results, journal, queue)
            save_results()  # so that a file that cannot be written is found before any row runs
            self._save_report(journal, queue)
            progress.started(due, self.summary)
            if not due:
                return self.summary
            try:
                supervise(self._workers(queue, progress), queue, save_results, progress.noted)
            except SetupError as failure:
                queue.close(str(failure))
                raise
            finally:
                save_results()
                self._save_report(journal, queue)
        return self.summary

    def _create_job(self) -> Job:
        folders = [Path(self.rows).parent]
        if isinstance(self.flow, Flow):
            flow = self.flow
        else:
            flow = Flow.load(self.flow)
            folders.insert(0, Path(self.flow).parent)
        login = LoginFlow(self.login_flow, self.variables) if self.login_flow else None
        variables = login.variables_for(flow, self.variables) if login else self.variables
        return Job(
            flow=flow,
            variables=as_text(variables),
            url=self.url,
            secrets=wanted_secrets(self.secrets),
            files=given_files(self.files),
            folders=folders,
            tools=list(self.tools),
            folder=self.folder,
            path=None if isinstance(self.flow, Flow) else Path(self.flow),
            login=login,
        )

    def _set_day(self, day: str) -> None:
        """Give every row this day for `{{@today}}`. The cells of the table are never searched for it."""
        variables = as_text(self.variables)
        if uses_relative_dates(self._job.flow, variables):
            self._job.variables = with_days_filled(variables | {TODAY: day})

    def _check_options(self) -> None:
        for name, count in (("--workers", self.workers), ("--max-failures", self.max_failures)):
            if count is not None and count < 1:
                raise SetupError(f"{name} must be 1 or more")
        if self.date_format and "%" not in self.date_format:
            raise SetupError(f"the date format {self.date_format} is unclear: write it like %d/%m/%Y")
        if self.key is not None and not self.key.strip():
            raise SetupError("--key needs the name of a column")
        check_table_name(self._out)
        if _is_same_file(self._out, Path(self.rows)):
            raise SetupError(f"the results would overwrite the input {self.rows}: give another --out")
        if self.report is not None:
            report = Path(self.report)
            if report.suffix.lower() not in (".html", ".htm") or _is_same_file(report, Path(self.rows)):
                raise SetupError(f"the report cannot go to {report}: give --report a file that ends in .html")

    def _read_table(self) -> Table:
        flow = self._job.flow
        given = self._job.variables
        unused = flow.unused
        examples = examples_for_columns(flow, given)
        wanted = {name: value for name, value in examples.items() if name not in given and name not in unused}
        flow.values(dict.fromkeys(wanted, "") | given)  # raises if a --var does not suit the flow
        if not wanted and unused:
            raise SetupError(
                f"no step uses {unused[0]}, so every row would do the same: put {{{{{unused[0]}}}}} in a step"
            )
        if not wanted:
            raise SetupError("the flow has no variable left to take from a column, so every row would do the same")
        path = Path(self.rows)
        read = partial(
            read_table,
            path,
            sheet=self.sheet,
            encoding=self.encoding,
            date_format=self.date_format,
            key=self.key,
            keep_rows=self.keep_rows,
        )
        optional = [name for name in wanted if has_relative_date(flow.variables[name] or "")]  # these need no column
        required = {name: value for name, value in wanted.items() if name not in optional} or wanted
        table = read(required)
        present = {name: wanted[name] for name in optional if columns_called(table.header, name)}
        if present:
            table = read(required | present)
        check_unused_variables(flow, given, table, path)
        return table

    def _check_values(self) -> None:
        """Raise SetupError if a row has a value that its step cannot take, such as "maybe" for a checkbox."""
        given = self._job.variables
        days = relative_days(given)
        shared = days | as_text(self._job.flow.defaults(days)) | given
        checker = ValueChecker(self._job.flow, given)
        for number, values in self._table.values.items():
            try:
                checker.check(shared | values)
            except SetupError as unsuitable:
                raise SetupError(f"{self.rows}, row {number}: {unsuitable}") from None

    def _variable_notes(self) -> list[str]:
        notes = [f"No step of the flow uses {name}." for name in self._job.flow.unused]
        for name in self._job.variables:
            if name != TODAY and columns_called(self._table.header, name):
                notes.append(f"The column for {name} is not used, since --var gives all rows one value.")
        return notes

    def _check_flow(self) -> None:
        flow = self._job.flow
        tools = [step.tool for step in flow.walk()]
        if not self.url and not flow.url and tools[:1] != ["goto"]:
            raise SetupError("the flow does not say where to start: give --url")
        if "hand_over" in tools:
            raise SetupError("the flow hands over to a person, which a batch cannot: save a login and give --login")
        if "call" in tools and not self._job.tools:
            raise SetupError("the flow calls a tool that is not the browser's: give its set or file with --tools")

    def _check_workers(self) -> None:
        if self._settings.profile:
            raise SetupError("each row of a batch has a clean browser, so it cannot use a profile: give --login FILE")
        if self.scheduler:
            require("distributed", "cluster")
            if self._job.login:
                raise SetupError("a cluster's workers could lock an account with --login-flow: give --login FILE")
            if any(secret.value for secret in self._job.secrets):
                raise SetupError("no secret is sent to a cluster: give its name, and set it on the workers")
            if any(CREDENTIAL_HEADER.search(name) for name in self._settings.headers):
                raise SetupError("no secret is sent to a cluster: set that header in the workers' browseruse.toml")
            totp_flags = [use.totp for use in self._job.flow.secrets.values()]
            if any(totp_flags) or any(secret.totp for secret in self._job.secrets):
                raise SetupError("the workers of a cluster would send the same one-time code: give --login FILE")
            return  # they check their own secrets, login and files
        if self.workers and self.workers > MAX_LOCAL_WORKERS:
            raise SetupError(f"each worker is a browser, and the limit is {MAX_LOCAL_WORKERS}: use --scheduler")
        self._job.check(self._settings)

    @contextmanager
    def _open_journal(self, dry_run: bool = False) -> Iterator[Journal]:
        out = self._out
        if not dry_run:
            with suppress(OSError):  # opening the journal reports it
                out.parent.mkdir(parents=True, exist_ok=True)
        with open_journal(out.with_name(f"{out.name}.journal"), dry_run=dry_run) as journal:
            has_results = out.exists() and out.stat().st_size > 0
            if has_results and journal.stored_batch() is None and not self.restart:
                raise SetupError(
                    f"{out} is there without its journal, so its rows may have run: give another --out; "
                    "or, to overwrite it and run every row, give --restart"
                )
            yield journal

    def _load_table(self, journal: Journal) -> list[str]:
        """Put the table's rows into the journal, and return the notes that this gave."""
        job = self._job
        variables = as_text(self.variables)
        is_day_given = variables.pop(TODAY, None) is not None
        flow = digest([job.flow.with_included(), variables, job.url])
        day = ""
        if uses_relative_dates(job.flow, variables):
            day = day_to_go_on_with(
                journal,
                self._table,
                self._today,
                is_given=is_day_given,
                retries=bool(self.retry),
                accept_changes=self.accept_changes or self.restart,
            )
            self._set_day(day)
        notes = load_table(
            journal, self._table, flow, accept_changes=self.accept_changes, restart=self.restart, day=day
        )
        if day not in ("", self._today):
            notes.append(f"Going on with the dates of {day}, the day on which this batch began.")
        self.notes += [note for note in notes if note not in self.notes]
        self._update_summary(journal)
        return notes

    def _due_rows(self, journal: Journal) -> list[int]:
        """Return the numbers of the rows to run. Raises SetupError if one lacks a file to upload."""
        statuses = journal.statuses()
        due_statuses = {"pending"}
        due_numbers = set()
        for each in [self.retry] if isinstance(self.retry, str) else self.retry:
            word = str(each)
            if word in RETRYABLE_STATUSES:
                due_statuses.add(word)
            elif word.isdecimal() and int(word) in statuses:
                due_numbers.add(int(word))
            else:
                raise SetupError(f"cannot retry {word}: give failed, uncertain, or a row's number in the input")
        due = []
        for number, status in statuses.items():
            if status in due_statuses or (number in due_numbers and status != "done"):
                due.append(number)
        if not self.scheduler:
            self._check_uploads(due)
        return due

    def _check_uploads(self, numbers: list[int]) -> None:
        for number in numbers:
            try:
                self._job.uploads(self._table.values[number])
            except SetupError as missing:
                raise SetupError(f"{self.rows}, row {number}: {missing}") from None

    def _workers(self, queue: RowQueue, progress: Progress) -> list[Callable[[], None]]:
        """Return a function for each thread to run. For a cluster, one thread looks after all its tasks."""
        job = self._job
        if self.scheduler:
            return [partial(run_on_cluster, self.scheduler, job, self._settings, queue, self.workers, progress.noted)]
        count = min(self.workers or 1, queue.waiting)
        return [partial(work, job, self._settings, queue) for _ in range(count)]

    def _save_results(self, journal: Journal, queue: RowQueue) -> None:
        with queue.lock:
            self._update_summary(journal)
            if self.summary.pending:
                self.summary.reason = queue.closed
            write_results(self._out, self._table, journal.read)

    def _save_report(self, journal: Journal, queue: RowQueue) -> None:
        if self.report is None:
            return
        from browseruse.batch.report import write_report  # Jinja is slow to import

        with queue.lock:
            write_report(Path(self.report), Path(self.rows), self._table, self.summary, journal.read, self.notes)

    def _update_summary(self, journal: Journal) -> None:
        statuses = journal.statuses()
        summary = Summary()
        for row in self._table.rows:
            status = statuses.get(row.number, "skipped")
            getattr(summary, status).append(row.number)
        self.summary = summary


def _is_same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
