"""Running a function on another thread."""

from __future__ import annotations

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def start_thread(function: Callable[[], T]) -> Future[T]:
    """Start `function` on a daemon thread, with the present context variables.

    A pool would limit the number of runs at once, and delay the program's exit.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except BaseException as failure:  # noqa: BLE001 - raised again in whoever waits for the future
            future.set_exception(failure)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future
