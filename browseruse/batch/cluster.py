"""Workers as tasks on Dask distributed.

Dask runs a dead worker's task again, so no task carries a row. Each is a worker that asks the desk for rows through a
queue on the scheduler, and the desk gives no row twice. A task that is run again simply asks for the next.
"""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import asdict
from typing import Any

from browseruse.batch.job import Job
from browseruse.batch.journal import Entry
from browseruse.batch.row_queue import Claim, RowQueue
from browseruse.batch.worker import work
from browseruse.core.errors import SetupError, require
from browseruse.core.settings import Settings

CONNECT = 10  # seconds
PATIENCE = 30  # seconds for which either side waits for the other
SHARED = {"allow", "action_timeout", "login"}  # the settings that follow the batch; the rest are each worker's own


def run_on_cluster(
    address: str, job: Job, settings: Settings, queue: RowQueue, count: int | None, note: Callable[[str], None]
) -> None:
    """Return when the desk has nothing more to hand out. Raises SetupError if no worker is left before then."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT, set_as_default=False)
    except (OSError, ValueError):
        raise SetupError(f"no Dask scheduler answers at {address}: start one with `dask scheduler`") from None
    shared = settings.model_dump(include=SHARED, exclude_defaults=True)
    try:
        with client, closing(distributed.Queue(client=client)) as calls:
            _await_a_worker(client, address)
            count = min(count or sum(client.nthreads().values()), queue.waiting)
            tasks = [client.submit(batch_worker, job, shared, calls.name, pure=False) for _ in range(count)]
            operator = threading.Thread(target=_answer_calls, args=(client, calls, queue), daemon=True)
            operator.start()
            try:
                _supervise(client, address, tasks, queue, note, operator)
            finally:
                calls.put(None)
                operator.join()
    except (OSError, CancelledError):
        raise SetupError(f"lost the Dask scheduler at {address}: start it, then run the same command again") from None


def _await_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise SetupError(f"the scheduler has no workers: start one with `dask worker {address}`") from None


def _supervise(
    client: Any,
    address: str,
    tasks: list[Any],
    queue: RowQueue,
    note: Callable[[str], None],
    operator: threading.Thread,
) -> None:
    trouble, last_busy = "", time.monotonic()
    # A task may wait for ever for a thread that other work holds; once the rows are done it is not needed.
    while tasks and operator.is_alive() and time.monotonic() - last_busy < PATIENCE:
        time.sleep(0.2)
        for task in [task for task in tasks if task.done()]:
            tasks.remove(task)
            if failure := task.exception():
                trouble = str(failure) if isinstance(failure, SetupError) else f"a Dask worker failed: {failure!r}"
                if tasks:
                    note(trouble)
        if not queue.finished:
            _await_a_worker(client, address)
            last_busy = time.monotonic()
    if queue.waiting:
        raise SetupError(trouble or "the workers lost touch with this command: run it again")


def _answer_calls(client: Any, calls: Any, queue: RowQueue) -> None:
    distributed = require("distributed", "cluster")
    lines: dict[str, Any] = {}
    with suppress(OSError, CancelledError):  # the supervisor meets a lost scheduler too, and reports it
        while message := calls.get():
            caller, verb, number, entry = json.loads(message)
            answer: Any = None
            if verb == "take":
                answer = queue.take()
            elif verb == "report":
                queue.report(number, Entry(**entry))
            else:
                queue.give_back(number)
            if caller not in lines:
                lines[caller] = distributed.Queue(caller, client)
            lines[caller].put(json.dumps(asdict(answer) if isinstance(answer, Claim) else answer))
        for line in lines.values():
            line.close()


def batch_worker(job: Job, shared: dict[str, Any], calls: str) -> None:
    """The task. It reads secrets, and its browser's settings, where the Dask worker was started."""
    distributed = require("distributed", "cluster")
    client = distributed.get_client()
    with closing(distributed.Queue(calls, client)) as there, closing(distributed.Queue(client=client)) as back:
        try:
            work(job, Settings.load(**shared), _Line(there, back))
        except TimeoutError:
            return  # the command is gone; so is the browser, by now
        except SetupError as failure:
            raise SetupError(f"on the Dask worker {distributed.get_worker().name}: {failure}") from None


class _Line:
    """The desk, as seen from a task."""

    def __init__(self, there: Any, back: Any) -> None:
        self._there, self._back = there, back

    def take(self) -> Claim | float | None:
        answer = self._call("take")
        return Claim(**answer) if isinstance(answer, dict) else answer

    def report(self, number: int, entry: Entry) -> None:
        self._call("report", number, asdict(entry))

    def give_back(self, number: int) -> None:
        self._call("give_back", number)

    def _call(self, verb: str, number: int | None = None, entry: object = None) -> Any:
        self._there.put(json.dumps([self._back.name, verb, number, entry]))
        return json.loads(self._back.get(timeout=PATIENCE))
