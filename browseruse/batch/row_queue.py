"""The one place where rows are handed out. Workers, on threads or on a cluster, run only what it gives them."""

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
RATE = re.compile(r"(?P<count>\d*\.?\d+) */ *(?P<unit>[a-z]+)")
UNIT_SECONDS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
MAX_WAIT = 1.0  # seconds; a worker asks again this often, so that it soon learns that the queue has closed


@dataclass
class Claim:
    """Permission to run one row, once."""

    number: int
    values: dict[str, str]


def interval_of(rate: str | None) -> float:
    """Return the seconds between the starts of two rows, for a rate such as `30/min`."""
    if rate is None:
        return 0.0
    match = RATE.fullmatch(str(rate).strip().lower())
    if not match or match["unit"] not in UNIT_SECONDS or float(match["count"]) == 0:
        raise SetupError(f"the rate {rate} is unclear: write it like 2/s, 30/min or 500/h")
    return UNIT_SECONDS[match["unit"]] / float(match["count"])


class RowQueue:
    """Hands out the rows in `numbers`, each once, and keeps the journal up to date. It is thread-safe."""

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
        self._journal = journal
        self._values = values
        self._waiting = deque(numbers)
        self._interval = interval
        self._max_failures = max_failures
        self._on_row = on_row
        self._clock = clock
        self._next_start = clock()
        self._under_way: dict[int, Entry] = {}  # each with the entry that it had before
        self._consecutive_failures = 0
        self.lock = threading.RLock()  # hold it to use the journal while workers run
        self.closed = ""  # why no more rows are handed out

    @property
    def waiting(self) -> int:
        """How many rows are still to be handed out."""
        return 0 if self.closed else len(self._waiting)

    @property
    def finished(self) -> bool:
        """Whether no row is waiting or under way."""
        with self.lock:
            return not self.waiting and not self._under_way

    def close(self, why: str) -> None:
        """Hand out no more rows. The first reason is kept."""
        with self.lock:
            if not self.closed:
                self.closed = why

    def take(self) -> Claim | float | None:
        """Return the next row; or the seconds after which to ask again; or None when there are no more."""
        with self.lock:
            if not self.waiting:
                return None
            seconds_early = self._next_start - self._clock()
            if seconds_early > 0:
                return min(seconds_early, MAX_WAIT)
            number = self._waiting.popleft()
            before = self._journal.read(number)
            self._journal.write(number, Entry("uncertain", IN_FLIGHT))
            self._under_way[number] = before
            self._next_start = self._clock() + self._interval
            return Claim(number, self._values[number])

    def report(self, number: int, entry: Entry) -> None:
        """Store what became of a row."""
        with self.lock:
            self._journal.write(number, entry)
            del self._under_way[number]
            if entry.status == "done":
                self._consecutive_failures = 0
            else:
                self._consecutive_failures += 1
            if self._consecutive_failures == self._max_failures:
                rows = "a row" if self._max_failures == 1 else f"{self._max_failures} rows in a row"
                self.close(f"{rows} did not succeed")
            self._on_row(number, entry)

    def give_back(self, number: int) -> None:
        """Put a row back as it was. Only for a worker that is sure that nothing of it reached the site."""
        with self.lock:
            self._journal.write(number, self._under_way.pop(number))
            self._waiting.appendleft(number)
