"""Where a run takes place when its caller has an event loop, and where the caller's async functions are awaited."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextvars
import functools
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from browseruse.browser.bridge import as_async, as_sync, in_bridge, is_async_object, spawn, wait_for
from browseruse.browser.cancellation import Cancelled, cancellable, interrupt_wait_if_cancelled, raise_if_cancelled
from browseruse.core.errors import SetupError
from browseruse.core.threads import start_thread

T = TypeVar("T")

CANCEL_POLL_SECONDS = 0.1
IN_USE_ATTRIBUTE = "_browseruse_in_use"


class _AwaitingCaller:
    """The code that awaits a run: its event loop, its context variables, and its coroutines that are under way."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._context = contextvars.copy_context()
        self._pending: set[Future[Any]] = set()

    def wait(self, awaitable: Awaitable[T]) -> T:
        """Await something on the caller's loop, from the bridge or from any other thread."""
        future = self._context.copy().run(asyncio.run_coroutine_threadsafe, _await(awaitable), self._loop)
        self._pending.add(future)
        try:
            return wait_for(asyncio.wrap_future(future)) if in_bridge() else future.result()
        except (asyncio.CancelledError, concurrent.futures.CancelledError):
            raise_if_cancelled()
            raise Cancelled from None
        finally:
            self._pending.discard(future)

    def cancel_pending(self) -> None:
        for future in list(self._pending):
            future.cancel()


_awaiting_caller: contextvars.ContextVar[_AwaitingCaller | None] = contextvars.ContextVar("caller", default=None)


async def run_async(work: Callable[[], T], *, bridged: bool = True) -> T:
    """Return the result of synchronous `work`, which runs through the bridge, or else on a thread of its own.

    If this is cancelled, `work` stops before its next input. CancelledError is raised once it has cleaned up.
    """
    caller = _AwaitingCaller()
    # Cancelling a task cancels the future that it awaits at once, while the task itself hears of it only later.
    ended = asyncio.get_running_loop().create_future()

    def run() -> T:
        _awaiting_caller.set(caller)
        try:
            with cancellable(ended.cancelled):
                return work()
        except Cancelled:
            raise asyncio.CancelledError from None

    def note_end(_: object) -> None:
        if not ended.done():
            ended.set_result(None)

    running = spawn(run) if bridged else asyncio.wrap_future(start_thread(run))
    running.add_done_callback(note_end)
    try:
        await ended
    except asyncio.CancelledError:
        caller.cancel_pending()
        while not running.done():
            with suppress(asyncio.CancelledError):  # a second cancel must not leave the page half released
                await asyncio.wait([running])
        if not running.cancelled():
            running.exception()  # or asyncio would report that nobody retrieved it
        raise
    return running.result()


def run_outside_event_loop(work: Callable[[], T], thread: ThreadPoolExecutor | None = None) -> T:
    """Return the result of `work`, which starts a browser with Playwright's sync API.

    That API refuses to start where an event loop is running, as in a notebook. There, `work` runs on another thread,
    and Ctrl-C is passed on to it. With `thread`, it always runs on that one.
    """
    if thread is None and not in_event_loop():
        return work()
    interrupted = threading.Event()

    def run() -> T:
        _awaiting_caller.set(None)  # this thread's loop is blocked, so nothing can be awaited on it
        with cancellable(interrupted.is_set):
            return work()

    running = thread.submit(run) if thread else start_thread(run)
    try:
        while not running.done():  # on Windows, Ctrl-C does not end a wait that has no timeout
            concurrent.futures.wait([running], CANCEL_POLL_SECONDS)
    except KeyboardInterrupt:
        interrupted.set()
        concurrent.futures.wait([running])
        raise
    return running.result()


def without_blocking(function: Callable[[], T]) -> T:
    """Return the result of a slow function that does not use the browser. In the bridge, it runs on another thread."""
    if not in_bridge():
        return function()
    running = start_thread(function)
    woken = asyncio.Event()
    loop = asyncio.get_running_loop()

    def wake(_: object) -> None:
        with suppress(RuntimeError):  # the run was cancelled, and its loop has closed since
            loop.call_soon_threadsafe(woken.set)

    running.add_done_callback(wake)
    while not running.done():
        interrupt_wait_if_cancelled()
        with suppress(TimeoutError):
            wait_for(asyncio.wait_for(woken.wait(), CANCEL_POLL_SECONDS))
    interrupt_wait_if_cancelled()
    return running.result()


def awaiting(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a user's function, sync or async, as a plain one that may be called from any thread.

    What it returns is awaited on the loop of whoever awaits the present run. A sync run has no such loop, and uses
    one in the background. An async function is given the async Page in place of its proxy.
    """
    caller = _awaiting_caller.get()

    def call(*arguments: Any, **keywords: Any) -> Any:
        if is_async_function(function):
            arguments = tuple(as_async(list(arguments)))
            keywords = as_async(keywords)
        result = function(*arguments, **keywords)
        if not inspect.isawaitable(result):
            return result
        if caller:
            return caller.wait(result)
        return asyncio.run_coroutine_threadsafe(_await(result), _background_loop()).result()

    return call


def awaiting_approval(approve: Callable[[str], Any] | None) -> Callable[[str], bool] | None:
    """Return the user's `approve` for the guards. It may be async only if the run itself is awaited."""
    if approve and _awaiting_caller.get():
        return awaiting(approve)
    return approve


def is_async_function(function: object) -> bool:
    """Return whether `function` is written with `async def`, or is an object whose `__call__` is."""
    if inspect.iscoroutinefunction(function):
        return True
    return callable(function) and inspect.iscoroutinefunction(type(function).__call__)


@contextmanager
def borrow(page: Any) -> Iterator[Any]:
    """Yield the sync proxy of the caller's async Page, or None for None. Raise SetupError if another run has it."""
    if page is None:
        yield None
        return
    page = as_async(page)
    if not is_async_object(page):
        raise SetupError(
            "async code needs a Page of playwright.async_api, or none. A sync Page belongs to its thread: "
            "use run or replay with it"
        )
    if vars(page).get(IN_USE_ATTRIBUTE):
        raise SetupError("another run is using this Page: await it first, or give each run a Page of its own")
    vars(page)[IN_USE_ATTRIBUTE] = True
    try:
        yield as_sync(page)
    finally:
        del vars(page)[IN_USE_ATTRIBUTE]


def in_event_loop() -> bool:
    """Return whether an asyncio event loop is running in this thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


async def _await(awaitable: Awaitable[T]) -> T:
    return await awaitable


@functools.cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """Playwright holds a sync run's own loop. One other serves all such runs, so that clients last between calls."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="browseruse-tools", daemon=True).start()
    return loop
