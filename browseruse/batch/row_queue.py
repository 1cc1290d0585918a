"""The one place where rows are handed out. Workers, on threads or on a cluster, do nothing but what it gives them."""

from __future__ import annotations

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from browseruse.batch.journal import Entry, Journal
from browseruse.core.errors import SetupError

IN_FLIGHT = "the row was under way when its worker or the command stopped: check the site before you retry it"
SECONDS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}


@dataclass
class Claim:
    """Leave to run one row, once."""

    number: int
    values: dict[str, str]


def interval_of(rate: str | None) -> float:
    """The seconds between two rows' starts."""
    if rate is None:
        return 0.0
    match = re.fullmatch(r"(\d*\.?\d+) */ *([a-z]+)", str(rate).strip().lower())
    if not match or match[2] not in SECONDS or not float(match[1]):
        raise SetupError(f"the rate {rate} is unclear: write it like 2/s, 30/min or 500/h")
    return SECONDS[match[2]] / float(match[1])


class RowQueue:
    """Safe to call from any thread."""

    def __init__(
        self,
        journal: Journal,
        values: Mapping[int, dict[str, str]],
        numbers: Iterable[int],
        interval: float = 0.0,
        *,
        max_failures: int | None = None,
        on_row: Callable[[int, Entry], None] = lambda number, entry: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._journal, self._values, self._waiting = journal, values, deque(numbers)
        self._interval, self._max_failures, self._on_row, self._clock = interval, max_failures, on_row, clock
        self._next_start = clock()
        self._out: dict[int, Entry] = {}  # the rows under way, each with what it was before
        self._failures = 0  # in a row
        self.lock = threading.RLock()  # hold it to use the journal while workers run
        self.closed = ""  # why no more rows are handed out

    @property
    def waiting(self) -> int:
        return 0 if self.closed else len(self._waiting)

    @property
    def finished(self) -> bool:
        with self.lock:
            return not self.waiting and not self._out

    def close(self, why: str) -> None:
        with self.lock:
            self.closed = self.closed or why

    def take(self) -> Claim | float | None:
        """A row; or the seconds after which to ask again; or None when there is nothing more."""
        with self.lock:
            if not self.waiting:
                return None
            if (early := self._next_start - self._clock()) > 0:
                return min(early, 1.0)
            number = self._waiting.popleft()
            before = self._journal.read(number)
            self._journal.write(number, Entry("uncertain", IN_FLIGHT))
            self._out[number] = before
            self._next_start = self._clock() + self._interval
            return Claim(number, self._values[number])

    def report(self, number: int, entry: Entry) -> None:
        with self.lock:
            self._journal.write(number, entry)
            del self._out[number]
            self._failures = 0 if entry.status == "done" else self._failures + 1
            if self._failures == self._max_failures:
                self.close(
                    f"{self._failures} rows in a row did not succeed" if self._failures > 1 else "a row did not succeed"
                )
            self._on_row(number, entry)

    def give_back(self, number: int) -> None:
        """For a worker that is sure that nothing of the row reached the site."""
        with self.lock:
            self._journal.write(number, self._out.pop(number))
            self._waiting.appendleft(number)
