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

LOG_SECONDS = 10
STYLES = {"failed": "red", "uncertain": "yellow"}


class Bar(Progress):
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
            speed_estimate_period=300,
            redirect_stdout=False,
        )
        self._counts: Counter[str] = Counter()
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_interactive:
            self._bar.stop()

    def started(self, due: list[int], before: Summary) -> None:
        self._total = len(due)
        self._task = self._bar.add_task("", total=self._total)
        if before.done or before.failed or before.uncertain:
            self.noted(f"So far: {before}. " + (f"Running {len(due):,}." if due else "Nothing is left to run."))
        if due and self._console.is_interactive:
            self._bar.start()

    def ran(self, number: int, entry: Entry) -> None:
        self._counts[entry.status] += 1
        tally = ", ".join(f"{count:,} {status}" for status, count in sorted(self._counts.items()))
        self._bar.update(self._task, advance=1, description=tally)
        if entry.status != "done":
            line = f"row {number} {entry.status}: {' '.join(entry.error.split())[:LINE_LENGTH]}"
            self._console.print(harmless(line), style=STYLES[entry.status])
        ran, now = self._counts.total(), time.monotonic()
        if not self._console.is_interactive and (ran == self._total or now - self._logged > LOG_SECONDS):
            self._logged = now
            self.noted(f"{ran:,}/{self._total:,}: {tally}")

    def noted(self, text: str) -> None:
        self._console.print(harmless(text))
