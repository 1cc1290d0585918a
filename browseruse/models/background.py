"""Running a function on another thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start `work` on a daemon thread. Unlike an executor's thread, it does not delay the program's exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in whoever waits for the result
            future.set_exception(error)

    threading.Thread(target=run, daemon=True, name="browseruse-model").start()
    return future
