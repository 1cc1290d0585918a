"""Run synchronous code on an asyncio event loop, against objects of Playwright's async API.

The code runs in a greenlet, and sees each Playwright object through a `SyncProxy`. When a call returns an awaitable,
the proxy schedules it and switches back to the event loop, which resumes the greenlet when the result is there. So the
package is written once, and the loop is free whenever a run waits.
"""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import logging
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from greenlet import getcurrent, greenlet
from playwright import sync_api

T = TypeVar("T")

# The first holds Page, Locator and the like. The second holds what `expect_download` and the like return.
ASYNC_MODULES = ("playwright.async_api", "playwright._impl._async_base")
PROXY_ATTRIBUTE = "_browseruse_proxy"

log = logging.getLogger(__name__)


class _BridgeGreenlet(greenlet):
    """A greenlet that may call `wait_for`."""


def in_bridge() -> bool:
    """Return whether the calling code runs on an event loop through the bridge, and so must not block."""
    return isinstance(getcurrent(), _BridgeGreenlet)


def spawn(function: Callable[[], T]) -> asyncio.Future[T]:
    """Run `function` in a greenlet until it first waits, and return a future for its result."""
    future: asyncio.Future[T] = asyncio.get_running_loop().create_future()

    def run() -> None:
        try:
            future.set_result(function())
        except asyncio.CancelledError:
            future.cancel()
        except (Exception, KeyboardInterrupt, SystemExit) as failure:  # noqa: BLE001 - raised in whoever awaits it
            future.set_exception(failure)

    child = _BridgeGreenlet(run)
    child.gr_context = contextvars.copy_context()
    child.switch()
    return future


def wait_for(awaitable: Awaitable[T]) -> T:
    """Return the result of an awaitable, and let the event loop run meanwhile. Use it only within `spawn`."""
    waiting = getcurrent()
    future = asyncio.ensure_future(awaitable)

    def resume(_: object) -> None:
        waiting.parent = getcurrent()  # so that it comes back here when it next waits, or ends
        waiting.switch()

    future.add_done_callback(resume)
    assert waiting.parent is not None
    waiting.parent.switch()
    return future.result()


def is_async_object(value: object) -> bool:
    """Return whether `value` is a Page, or another object, of Playwright's async API."""
    return type(value).__module__.startswith(ASYNC_MODULES)


def as_sync(value: Any) -> Any:
    """Return the proxy of an async Playwright object, which is the same each time. Other values stay as they are."""
    if type(value) is list:
        return [as_sync(item) for item in value]
    if not is_async_object(value):
        return value
    attributes = vars(value)  # a table of our own would keep the object alive
    if PROXY_ATTRIBUTE not in attributes:
        attributes[PROXY_ATTRIBUTE] = SyncProxy(value)
    return attributes[PROXY_ATTRIBUTE]


def as_async(value: Any) -> Any:
    """Return the async Playwright object behind a proxy, also within lists and dicts."""
    if type(value) is SyncProxy:
        return value._target
    if type(value) is list:
        return [as_async(item) for item in value]
    if type(value) is dict:
        return {key: as_async(item) for key, item in value.items()}
    return value


class SyncProxy:
    """Makes an object of Playwright's async API look like its counterpart in the sync API.

    Outside the bridge, as in a coroutine that it was passed on to, it behaves as the async object itself.
    """

    def __init__(self, target: Any) -> None:
        self._target = target

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The class that `isinstance` sees."""
        async_class = type(self._target)
        if not in_bridge():
            return async_class
        return getattr(sync_api, async_class.__name__, SyncProxy)

    def __repr__(self) -> str:
        return repr(self._target)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._target, name)
        if name.startswith("_") or not in_bridge():
            return value
        if inspect.ismethod(value):
            return partial(self._call, value)
        return _result_of(value)

    def __enter__(self) -> Any:
        return _result_of(self._target.__aenter__())

    def __exit__(self, *exception: object) -> None:
        wait_for(self._target.__aexit__(*exception))

    def _call(self, method: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        async_arguments = [self._as_argument(value) for value in arguments]
        async_keywords = {name: self._as_argument(value) for name, value in keywords.items()}
        return _result_of(method(*async_arguments, **async_keywords))

    def _as_argument(self, value: Any) -> Any:
        if not callable(value):
            return as_async(value)
        handler = self._handlers.get(value)
        if handler is None:
            handler = _in_own_greenlet(value)
            self._handlers[value] = handler
        return handler

    @cached_property
    def _handlers(self) -> WeakValueDictionary[Any, Callable[..., Any]]:
        """What Playwright was given for each of our handlers, since `remove_listener` must be given the same."""
        return WeakValueDictionary()


def _result_of(value: Any) -> Any:
    if inspect.isawaitable(value):
        value = wait_for(value)
    return as_sync(value)


def _in_own_greenlet(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Return an event handler or a predicate in a form that Playwright's async API can call."""

    def call(*arguments: Any) -> Any:
        future = spawn(partial(handler, *as_sync(list(arguments))))
        future.add_done_callback(_log_failure)
        if future.done() and not future.cancelled() and not future.exception():
            return future.result()
        return None

    # Playwright passes a handler only as many arguments as it takes.
    call.__signature__ = inspect.signature(handler)  # type: ignore[attr-defined]
    return call


def _log_failure(future: asyncio.Future[Any]) -> None:
    """Log a handler's failure. Playwright would raise it in the next call, which may be someone else's."""
    failure = None if future.cancelled() else future.exception()
    if isinstance(failure, sync_api.Error):  # its page was closed meanwhile
        log.debug("an event handler failed: %s", failure)
    elif failure:
        log.error("an event handler failed", exc_info=failure)
