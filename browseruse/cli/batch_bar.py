"""A batch's progress: a bar on a terminal, and a line now and then in a log."""

from __future__ import annotations

import time
from collections import Counter
from typing import Self

from rich import progress
from rich.console import Console

from browseruse.batch.journal import Entry
from browseruse.batch.run import Progress, Summary
from browseruse.cli.console import LINE_LENGTH, harmless

LOG_SECONDS = 10  # between two lines of a log
ESTIMATE_SECONDS = 300  # the time left is estimated from the rows of this period
STYLES = {"failed": "red", "uncertain": "yellow"}


class ProgressBar(Progress):
    """Shows a batch's progress on stderr. Use it as a context manager."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}"),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=ESTIMATE_SECONDS,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("")
        self._total = 0
        self._counts: Counter[str] = Counter()
        self._last_logged = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_interactive:
            self._bar.stop()

    def started(self, due: list[int], before: Summary) -> None:
        """Say what earlier runs have done, and show the bar."""
        self._total = len(due)
        self._bar.reset(self._task, total=self._total)
        if before.done or before.failed or before.uncertain:
            outlook = f"Running {len(due):,}." if due else "Nothing is left to run."
            self.noted(f"So far: {before}. {outlook}")
        if due and self._console.is_interactive:
            self._bar.start()

    def ran(self, number: int, entry: Entry) -> None:
        """Move the bar on, and print the error of a row that is not done."""
        self._counts[entry.status] += 1
        tally = ", ".join(f"{count:,} {status}" for status, count in sorted(self._counts.items()))
        self._bar.update(self._task, advance=1, description=tally)
        if entry.status != "done":
            error = " ".join(entry.error.split())[:LINE_LENGTH]
            self._console.print(harmless(f"row {number} {entry.status}: {error}"), style=STYLES[entry.status])
        if not self._console.is_interactive:
            self._log(tally)

    def noted(self, text: str) -> None:
        """Print a message above the bar."""
        self._console.print(harmless(text))

    def _log(self, tally: str) -> None:
        finished = self._counts.total()
        now = time.monotonic()
        if finished == self._total or now - self._last_logged > LOG_SECONDS:
            self._last_logged = now
            self.noted(f"{finished:,}/{self._total:,}: {tally}")
