"""Run the workers on threads, and watch over them from the caller's, which is the one that gets Ctrl-C."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress

from browseruse.batch.row_queue import RowQueue
from browseruse.core.errors import SetupError

REFRESH = 5.0  # the least seconds between two writes of the results


def supervise(
    crew: list[Callable[[], None]], queue: RowQueue, publish: Callable[[], None], note: Callable[[str], None]
) -> None:
    """Wait for the crew. Others take over from a worker that cannot go on; if none can, its SetupError is raised."""
    running: set[Future[None]] = set()
    trouble: BaseException | None = None
    refresh_at = time.monotonic() + REFRESH
    try:
        running.update(map(_start, crew))
        while running:
            ended, running = wait(running, 0.5, FIRST_COMPLETED)
            for failure in filter(None, (each.exception() for each in ended)):
                if not isinstance(failure, SetupError):
                    raise failure
                if running and str(failure) != str(trouble):
                    note(f"A worker has stopped: {failure}")
                trouble = failure
            if (began := time.monotonic()) > refresh_at:
                with suppress(SetupError):  # on Windows, someone is looking at the file
                    publish()
                refresh_at = began + max(REFRESH, 50 * (time.monotonic() - began))  # a fixed share of the time
        if trouble and queue.waiting:
            raise trouble
    except KeyboardInterrupt:
        queue.close("interrupted")
        note("Finishing the rows under way. Ctrl-C again stops at once, and leaves them uncertain.")
        raise
    finally:
        if running:
            queue.close("a worker broke down")
            wait(running)


def _start(work: Callable[[], None]) -> Future[None]:
    """Unlike an executor's threads, this one does not keep the process from ending."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
        except BaseException as failure:  # noqa: BLE001 - raised again on the overseer's thread
            future.set_exception(failure)
        else:
            future.set_result(None)

    threading.Thread(target=run, name="batch-worker", daemon=True).start()
    return future
