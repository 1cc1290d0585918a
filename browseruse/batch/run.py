"""A batch from start to end: check everything, run the rows that are due, write the results."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from browseruse.batch.cluster import run_on_cluster
from browseruse.batch.job import Job
from browseruse.batch.journal import Entry, Journal, digest, open_journal
from browseruse.batch.results import write_results
from browseruse.batch.row_queue import RowQueue, interval_of
from browseruse.batch.supervisor import supervise
from browseruse.batch.table import Table, read_table
from browseruse.batch.unused_variables import check_unused_variables
from browseruse.batch.worker import work
from browseruse.core.errors import SetupError, require
from browseruse.core.settings import Settings
from browseruse.flows.format import Flow
from browseruse.flows.variables import as_text
from browseruse.guards.policy import given_files
from browseruse.guards.secrets import SecretsLike, wanted_secrets

STATUSES = ("done", "failed", "uncertain", "pending", "skipped")
MAX_LOCAL_WORKERS = 64


@dataclass
class Summary:
    """The rows of each status, by the numbers that they have in the input file."""

    done: list[int] = field(default_factory=list)
    failed: list[int] = field(default_factory=list)
    uncertain: list[int] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    reason: str = ""  # why rows are still pending

    @property
    def status(self) -> str:
        return "stopped" if self.pending else "failed" if self.failed or self.uncertain else "done"

    def __str__(self) -> str:
        return ", ".join(f"{len(rows):,} {status}" for status in STATUSES if (rows := getattr(self, status)))

    def to_json(self) -> dict[str, Any]:
        counts = {status: len(getattr(self, status)) for status in STATUSES}
        attention = {"failed_rows": self.failed, "uncertain_rows": self.uncertain}
        return {"status": self.status, **counts, **attention, "reason": self.reason}


class Progress:
    """Follows a batch: override what you need. `ran` and `noted` are called on other threads."""

    def started(self, due: list[int], before: Summary) -> None: ...

    def ran(self, number: int, entry: Entry) -> None: ...

    def noted(self, text: str) -> None: ...


@dataclass
class Batch:
    """A flow and a table of values for it. Making one reads and checks both, and runs nothing.

    The arguments are those of `browseruse batch`. `retry` holds `"failed"`, `"uncertain"` or row numbers.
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
    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    workers: int | None = None
    rate: str | None = None
    scheduler: str | None = None
    max_failures: int | None = None
    retry: Collection[str | int] = ()
    accept_changes: bool = False
    restart: bool = False

    def __post_init__(self) -> None:
        flow = self.flow if isinstance(self.flow, Flow) else Flow.load(self.flow)
        folders = [Path(path).parent for path in (self.flow, self.rows) if not isinstance(path, Flow)]
        variables, secrets, files = as_text(self.variables), wanted_secrets(self.secrets), given_files(self.files)
        self._job = Job(flow, variables, self.url, secrets, files, folders, list(self.tools), self.folder)
        self._settings = self.settings or Settings.load()
        self._out = Path(self.out)
        self._interval = interval_of(self.rate)
        self._check_options()
        self._table = self._read_table()
        self._check_setup()
        self.notes = self._table.notes + [f"No step of the flow uses {name}." for name in flow.unused]
        self.summary = Summary()  # kept true even when `run` raises

    def plan(self) -> dict[int, dict[str, str]]:
        """The rows that `run` would run, by number, each with the values that it would type. Nothing is written."""
        with self._journal(rehearsal=True) as journal:
            return {number: self._table.values[number] for number in self._due(journal)}

    def run(self, progress: Progress | None = None) -> Summary:
        """Run the pending rows and those to retry.

        On Ctrl-C the rows under way are finished and the results written before KeyboardInterrupt goes on.
        """
        progress = progress or Progress()
        with self._journal() as journal:
            due = self._due(journal)
            journal.commit()
            queue = RowQueue(
                journal, self._table.values, due, self._interval, max_failures=self.max_failures, on_row=progress.ran
            )
            self._publish(journal, queue)
            progress.started(due, self.summary)
            if due:
                try:
                    supervise(self._crew(queue, progress), queue, lambda: self._publish(journal, queue), progress.noted)
                finally:
                    self._publish(journal, queue)
        return self.summary

    def _check_options(self) -> None:
        for name, count in (("--workers", self.workers), ("--max-failures", self.max_failures)):
            if count is not None and count < 1:
                raise SetupError(f"{name} must be 1 or more")
        if self.date_format and "%" not in self.date_format:
            raise SetupError(f"the date format {self.date_format} is unclear: write it like %d/%m/%Y")
        if self._out.suffix.lower() not in (".csv", ".tsv", ".xlsx") or self._out.is_dir():
            raise SetupError(f"the results cannot go to {self.out}: give --out a file that ends in .csv or .xlsx")
        if self._out.exists() and Path(self.rows).exists() and self._out.samefile(self.rows):
            raise SetupError(f"the results would overwrite the input {self.rows}: give another --out")

    def _read_table(self) -> Table:
        flow, fixed = self._job.flow, self._job.variables
        wanted = {name: value for name, value in flow.variables.items() if name not in {*fixed, *flow.unused}}
        flow.values(dict.fromkeys(wanted, "") | fixed)
        if not wanted and flow.unused:
            name = flow.unused[0]
            raise SetupError(f"no step uses {name}, so every row would do the same: put {{{{{name}}}}} in a step")
        if not wanted:
            raise SetupError("the flow has no variable left to take from a column, so every row would do the same")
        path = Path(self.rows)
        table = read_table(path, wanted, sheet=self.sheet, encoding=self.encoding, date_format=self.date_format)
        check_unused_variables(flow, fixed, table, path)
        return table

    def _check_setup(self) -> None:
        job = self._job
        if not (self.url or job.flow.url or any(step.tool == "goto" for step in job.flow.steps[:1])):
            raise SetupError("the flow does not say where to start: give --url")
        if any(step.tool == "hand_over" for step in job.flow.steps):
            raise SetupError("the flow hands over to a person, which a batch cannot: save a login and give --login")
        if not job.tools and any(step.tool == "call" for step in job.flow.steps):
            raise SetupError("the flow calls a tool that is not the browser's: give its set or file with --tools")
        if self._settings.profile:
            raise SetupError("each row of a batch has a clean browser, so it cannot use a profile: give --login FILE")
        if self.scheduler:
            require("distributed", "cluster")
            if any(secret.value for secret in job.secrets):
                raise SetupError("no secret is sent to a cluster: give its name, and set it on the workers")
            return  # which check their own secrets, login and files
        if (self.workers or 1) > MAX_LOCAL_WORKERS:
            raise SetupError(f"each worker is a browser, and the limit is {MAX_LOCAL_WORKERS}: use --scheduler")
        job.check(self._settings)

    @contextmanager
    def _journal(self, rehearsal: bool = False) -> Iterator[Journal]:
        out, job = self._out, self._job
        if not rehearsal:
            with suppress(OSError):  # opening the journal reports it
                out.parent.mkdir(parents=True, exist_ok=True)
        with open_journal(out.with_name(f"{out.name}.journal"), rehearsal=rehearsal) as journal:
            if journal.new and not self.restart and out.exists() and out.stat().st_size:
                raise SetupError(
                    f"{out} is there without its journal, so its rows may have run: give another --out; "
                    "or, to overwrite it and run every row, give --restart"
                )
            flow = digest([job.flow.to_yaml(), job.variables, job.url])
            journal.adopt(self._table, flow, accept_changes=self.accept_changes, restart=self.restart)
            self._summarise(journal)
            yield journal

    def _due(self, journal: Journal) -> list[int]:
        statuses = journal.statuses()
        asked = {str(each) for each in ([self.retry] if isinstance(self.retry, str) else self.retry)}
        for each in sorted(asked - {"failed", "uncertain"}):
            if not each.isdecimal() or int(each) not in statuses:
                raise SetupError(f"cannot retry {each}: give failed, uncertain, or a row's number in the input")
        due = [n for n, status in statuses.items() if status != "done" and {status, str(n)} & {"pending", *asked}]
        for number in [] if self.scheduler else due:
            try:
                self._job.uploads(self._table.values[number])
            except SetupError as missing:
                raise SetupError(f"{self.rows}, row {number}: {missing}") from None
        return due

    def _crew(self, queue: RowQueue, progress: Progress) -> list[Callable[[], None]]:
        job, settings = self._job, self._settings
        if self.scheduler:
            return [partial(run_on_cluster, self.scheduler, job, settings, queue, self.workers, progress.noted)]
        return [partial(work, job, settings, queue)] * min(self.workers or 1, queue.waiting)

    def _publish(self, journal: Journal, queue: RowQueue) -> None:
        with queue.lock:
            self._summarise(journal)
            self.summary.reason = queue.closed if self.summary.pending else ""
            write_results(self._out, self._table, journal.read)

    def _summarise(self, journal: Journal) -> None:
        statuses, self.summary = journal.statuses(), Summary()
        for row in self._table.rows:
            getattr(self.summary, statuses.get(row.number, "skipped")).append(row.number)
