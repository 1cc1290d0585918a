"""The user's `on_step` and watchers, which may be async and may raise."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from browseruse.actions.session import Session
from browseruse.browser.event_loops import awaiting
from browseruse.core.errors import BrowserUseError
from browseruse.core.events import (
    ActionStarted,
    Event,
    ModelAsked,
    StepFinished,
    Subscriber,
    Watcher,
    watching,
)
from browseruse.core.result import Step

WATCHER_METHODS = ("started", "asked", "replied", "acted", "stepped", "ended")
BEFORE_THE_CALLS = ("asked", "replied")  # of a step, so that stopping there loses nothing

log = logging.getLogger(__name__)


@contextmanager
def calling_hooks(
    session: Session, watchers: Iterable[Watcher | Subscriber], on_step: Callable[[Step], object] | None = None
) -> Iterator[None]:
    """Tell the hooks of the session's run, until the block ends.

    A hook that raises may have meant to stop the run. So the run ends with an `error` before it does any more, unless
    it was over anyway. Either way, its result is returned.
    """
    with ExitStack() as stack:
        hooks = _Hooks(session, stack)
        stack.enter_context(session.events.on(StepFinished, hooks.add_url))
        stack.enter_context(watching(session.events, [hooks.guard_watcher(watcher) for watcher in watchers]))
        if on_step:
            guarded = hooks.guard(on_step, "on_step")
            stack.enter_context(session.events.on(StepFinished, lambda event: guarded(event.step)))
        yield


class _Hooks:
    def __init__(self, session: Session, stack: ExitStack) -> None:
        self._session = session
        self._stack = stack

    def add_url(self, event: StepFinished) -> None:
        event.step.url = self._session.secrets.redact(self._session.url)

    def guard_watcher(self, watcher: Watcher | Subscriber) -> Watcher | Subscriber:
        if isinstance(watcher, Subscriber):
            return watcher
        guarded = Watcher()
        for name in WATCHER_METHODS:
            if hasattr(watcher, name):
                label = f"{type(watcher).__name__}.{name}"
                setattr(guarded, name, self.guard(getattr(watcher, name), label, name in BEFORE_THE_CALLS))
        return guarded

    def guard(self, hook: Callable[..., object], name: str, stops_at_once: bool = False) -> Callable[..., None]:
        plain_hook = awaiting(hook)

        def call(*arguments: Any) -> None:
            try:
                plain_hook(*arguments)
            except BrowserUseError:
                raise
            except Exception as failure:
                log.exception("%s raised an exception", name)
                reason = f"{name} raised {type(failure).__name__}: {failure}"
                if stops_at_once:
                    raise BrowserUseError(reason) from failure
                self._stop_run(reason)

        return call

    def _stop_run(self, reason: str) -> None:
        def stop(_: Event) -> None:
            raise BrowserUseError(reason)

        for event_type in (ModelAsked, ActionStarted):
            self._stack.enter_context(self._session.events.on(event_type, stop, raw=True))
