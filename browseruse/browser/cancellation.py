"""Stopping a run from outside. Whoever cancels sets a flag, which the run reads before each input and in each wait."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from greenlet import getcurrent, greenlet


class Cancelled(KeyboardInterrupt):
    """The run was cancelled. It unwinds as after Ctrl-C: no `except Exception` stops it, and its record is finished."""


@dataclass
class _Flag:
    is_set: Callable[[], bool]
    was_raised: bool = False


# A flag belongs to the greenlet of the run itself. Event handlers have their own greenlets, and are never interrupted.
_flags: dict[greenlet, _Flag | None] = {}


@contextmanager
def cancellable(is_cancelled: Callable[[], bool] | None) -> Iterator[None]:
    """Raise Cancelled within the block once `is_cancelled()` is true. With None, the block cannot be cancelled."""
    current = getcurrent()
    outer = _flags.get(current)
    _flags[current] = _Flag(is_cancelled) if is_cancelled else None
    try:
        yield
    finally:
        if outer:
            _flags[current] = outer
        else:
            _flags.pop(current, None)


def is_cancelled() -> bool:
    """Return whether the run that calls this has been cancelled."""
    flag = _flags.get(getcurrent())
    return flag is not None and flag.is_set()


def raise_if_cancelled() -> None:
    """Raise Cancelled if the run has been cancelled. Call it before anything that has an effect."""
    flag = _flags.get(getcurrent())
    if flag and flag.is_set():
        flag.was_raised = True
        raise Cancelled


def interrupt_wait_if_cancelled() -> None:
    """Like `raise_if_cancelled`, but only once, since the clean-up that follows has to wait for the browser too."""
    flag = _flags.get(getcurrent())
    if flag and not flag.was_raised:
        raise_if_cancelled()
