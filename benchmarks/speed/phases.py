"""A stopwatch that divides the time of some work among the phases of an action."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from benchmarks.speed.figures import Sample
from browseruse.actions.executor import Executor
from browseruse.actions.page_reader import PageReader
from browseruse.actions.settler import Settler
from browseruse.browser.chromium import ChromiumDocument, ChromiumDocuments
from browseruse.flows.locate.fields import SetFields
from browseruse.flows.record import export_hints
from browseruse.flows.record.step_recorder import StepRecorder

WHOLE = "Whole"
REST = "Rest"
# The methods that make up each phase. Time counts for the innermost one that is under way.
PHASES: dict[str, list[tuple[object, str]]] = {
    "Start": [(ChromiumDocuments, "_document")],
    "Walk": [(ChromiumDocument, "read")],
    "Search": [(PageReader, "search")],
    "Checks": [(Executor, "_prepare"), (SetFields, "note"), (SetFields, "changed")],
    "Input": [(Executor, "_make_input")],
    "Load": [(Settler, "settle")],
    "Settle": [(Settler, "_wait_in_page")],
    "Record": [(StepRecorder, "_on_started"), (StepRecorder, "_on_finished")],
    "Locators": [(export_hints._Trial, "best_hints")],
}


class Stopwatch:
    def __init__(self) -> None:
        self._under_way = [REST]
        self._seconds: Sample = {}
        self._counted_until = time.perf_counter()

    def restart(self) -> None:
        """Forget the time so far."""
        self._count()
        self._seconds = {}

    def read(self) -> Sample:
        """Return the seconds since the restart: in all, and for each phase that took place."""
        self._count()
        return {WHOLE: sum(self._seconds.values()), **self._seconds}

    def timing(self, phase: str, method: Callable[..., Any]) -> Callable[..., Any]:
        """Return the method, with its time put down to this phase."""

        def timed(*arguments: Any, **keywords: Any) -> Any:
            self._count()
            self._under_way.append(phase)
            try:
                return method(*arguments, **keywords)
            finally:
                self._count()
                self._under_way.remove(phase)

        return timed

    def _count(self) -> None:
        now = time.perf_counter()
        phase = self._under_way[-1]
        self._seconds[phase] = self._seconds.get(phase, 0) + now - self._counted_until
        self._counted_until = now


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    """Time the phases until the block ends."""
    watch = Stopwatch()
    with ExitStack() as stack:
        for phase, methods in PHASES.items():
            for owner, name in methods:
                stack.enter_context(patch.object(owner, name, watch.timing(phase, getattr(owner, name))))
        yield watch
