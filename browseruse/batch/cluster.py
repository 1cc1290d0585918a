"""Workers as tasks on Dask distributed.

Dask runs a dead worker's task again, so no task carries a row. Each task is a worker that asks the command's RowQueue
for rows, by messages through the scheduler, and the RowQueue gives no row twice. A task that is run again simply asks
for the next row.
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

CONNECT_TIMEOUT = 10  # seconds
REPLY_TIMEOUT = 30  # seconds for which either side waits for the other
POLL_SECONDS = 0.2
# These follow the batch. The rest are each worker's own.
SHARED_SETTINGS = {"allow", "action_timeout", "login", "http_auth", "trust_cert", "headers", "permissions"}
SHARED_SETTINGS |= {"device", "viewport", "locale", "timezone", "user_agent"}


def run_on_cluster(
    address: str, job: Job, settings: Settings, queue: RowQueue, count: int | None, note: Callable[[str], None]
) -> None:
    """Run `count` workers, or one for each Dask thread, until the queue has no more rows.

    Raises SetupError if no worker is left before then.
    """
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError):
        raise SetupError(f"no Dask scheduler answers at {address}: start one with `dask scheduler`") from None
    shared = settings.model_dump(include=SHARED_SETTINGS, exclude_defaults=True)
    try:
        with client, closing(distributed.Queue(client=client)) as requests:
            _wait_for_a_worker(client, address)
            if count is None:
                count = sum(client.nthreads().values())
            count = min(count, queue.waiting)
            tasks = [client.submit(batch_worker, job, shared, requests.name, pure=False) for _ in range(count)]
            server = threading.Thread(target=_serve_requests, args=(client, requests, queue), daemon=True)
            server.start()
            try:
                _wait_for_tasks(client, address, tasks, queue, note, server)
            finally:
                requests.put(None)
                server.join()
    except (OSError, CancelledError):
        raise SetupError(f"lost the Dask scheduler at {address}: start it, then run the same command again") from None


def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=REPLY_TIMEOUT)
    except TimeoutError:
        raise SetupError(f"the scheduler has no workers: start one with `dask worker {address}`") from None


def _wait_for_tasks(
    client: Any, address: str, tasks: list[Any], queue: RowQueue, note: Callable[[str], None], server: threading.Thread
) -> None:
    last_failure = ""
    last_busy = time.monotonic()
    # A task may wait for ever for a thread that other work holds. Once the rows are done, it is not needed.
    while tasks and server.is_alive() and time.monotonic() - last_busy < REPLY_TIMEOUT:
        time.sleep(POLL_SECONDS)
        ended = [task for task in tasks if task.done()]
        for task in ended:
            tasks.remove(task)
            failure = task.exception()
            if failure is None:
                continue
            last_failure = str(failure) if isinstance(failure, SetupError) else f"a Dask worker failed: {failure!r}"
            if tasks:
                note(last_failure)
        if not queue.finished:
            _wait_for_a_worker(client, address)
            last_busy = time.monotonic()
    if queue.waiting:
        raise SetupError(last_failure or "the workers lost touch with this command: run it again")


def _serve_requests(client: Any, requests: Any, queue: RowQueue) -> None:
    """Answer the tasks' requests, each on the Dask queue that it names, until None comes."""
    distributed = require("distributed", "cluster")
    reply_queues: dict[str, Any] = {}
    with suppress(OSError, CancelledError):  # _wait_for_tasks meets a lost scheduler too, and reports it
        for message in iter(requests.get, None):
            reply_to, method, number, entry = json.loads(message)
            reply = _call(queue, method, number, entry)
            if reply_to not in reply_queues:
                reply_queues[reply_to] = distributed.Queue(reply_to, client)
            reply_queues[reply_to].put(json.dumps(reply))
        for replies in reply_queues.values():
            replies.close()


def _call(queue: RowQueue, method: str, number: int, entry: dict[str, Any]) -> object:
    if method == "take":
        answer = queue.take()
        return asdict(answer) if isinstance(answer, Claim) else answer
    if method == "report":
        queue.report(number, Entry.from_json(entry))
    else:
        queue.give_back(number)
    return None


def batch_worker(job: Job, shared_settings: dict[str, Any], requests_name: str) -> None:
    """Run rows as a Dask task. Secrets and the browser's settings are read where the Dask worker was started."""
    distributed = require("distributed", "cluster")
    client = distributed.get_client()
    with (
        closing(distributed.Queue(requests_name, client)) as requests,
        closing(distributed.Queue(client=client)) as replies,
    ):
        try:
            work(job, Settings.load(**shared_settings), _RemoteRowQueue(requests, replies))
        except TimeoutError:
            return  # the command is gone, and `work` has closed the browser
        except SetupError as failure:
            raise SetupError(f"on the Dask worker {distributed.get_worker().name}: {failure}") from None


class _RemoteRowQueue:
    """The command's RowQueue, as a task sees it."""

    def __init__(self, requests: Any, replies: Any) -> None:
        self._requests = requests
        self._replies = replies

    def take(self) -> Claim | float | None:
        answer = self._request("take")
        return Claim(**answer) if isinstance(answer, dict) else answer

    def report(self, number: int, entry: Entry) -> None:
        self._request("report", number, entry.to_json())

    def give_back(self, number: int) -> None:
        self._request("give_back", number)

    def _request(self, method: str, number: int | None = None, entry: object = None) -> Any:
        self._requests.put(json.dumps([self._replies.name, method, number, entry]))
        return json.loads(self._replies.get(timeout=REPLY_TIMEOUT))
