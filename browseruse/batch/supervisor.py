"""Running the workers on threads, and watching them from the caller's thread, which is the one that gets Ctrl-C."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress

from browseruse.batch.row_queue import RowQueue
from browseruse.core.errors import SetupError

POLL_SECONDS = 0.5
MIN_SAVE_INTERVAL = 5.0  # seconds between two writes of the results
MAX_SAVE_SHARE = 0.02  # of the time; large results are written less often


def supervise(
    workers: list[Callable[[], None]], queue: RowQueue, save_results: Callable[[], None], note: Callable[[str], None]
) -> None:
    """Run the workers until they end, and save the results now and then.

    The others take over from a worker that cannot go on. If none can, its SetupError is raised.
    """
    running: set[Future[None]] = set()
    last_failure: SetupError | None = None
    next_save = time.monotonic() + MIN_SAVE_INTERVAL
    try:
        for worker in workers:
            running.add(_start(worker))
        while running:
            ended, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
            for future in ended:
                try:
                    future.result()
                except SetupError as failure:
                    if running and str(failure) != str(last_failure):
                        note(f"A worker has stopped: {failure}")
                    last_failure = failure
            if time.monotonic() > next_save:
                next_save = _save(save_results)
        if last_failure and queue.waiting:
            raise last_failure
    except KeyboardInterrupt:
        queue.close("interrupted")
        note("Finishing the rows under way. Ctrl-C again stops at once, and leaves them uncertain.")
        raise
    finally:
        if running:
            queue.close("a worker broke down")
            wait(running)


def _save(save_results: Callable[[], None]) -> float:
    """Save the results, and return the time at which to save them next."""
    began = time.monotonic()
    with suppress(SetupError):  # on Windows, a file that someone is looking at cannot be replaced
        save_results()
    seconds = time.monotonic() - began
    return began + max(MIN_SAVE_INTERVAL, seconds / MAX_SAVE_SHARE)


def _start(worker: Callable[[], None]) -> Future[None]:
    """Run a worker on a daemon thread. An executor's threads would keep the process from ending."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            worker()
        except BaseException as failure:  # noqa: BLE001 - raised again on the supervisor's thread
            future.set_exception(failure)
        else:
            future.set_result(None)

    threading.Thread(target=run, name="batch-worker", daemon=True).start()
    return future
