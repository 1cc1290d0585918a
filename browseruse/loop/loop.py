"""The agent loop: read the page, ask the model, run its tool calls, and tell it what they changed.

Browser tasks, research and extraction all use this loop. They differ in their tools and their environment.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

from browseruse.core.errors import BrowserUseError, ContextOverflow, ModelError
from browseruse.core.events import (
    CallFinished,
    EventStream,
    ModelAsked,
    ModelReplied,
    RunFinished,
    RunStarted,
    StepFinished,
    Subscriber,
    Watcher,
    watching,
)
from browseruse.core.messages import Reply, Usage
from browseruse.core.result import Result, Step
from browseruse.core.tool import Ending
from browseruse.core.toolbox import Toolbox
from browseruse.guards.limits import Limits
from browseruse.guards.loops import LoopGuard
from browseruse.loop import prompts
from browseruse.loop.history import History, notes_in, redact_reply
from browseruse.models.base import HasFallback, Model

T = TypeVar("T")


class Environment(Protocol):
    """What the model works on, such as a browser Session or a document to extract from."""

    def look(self) -> str:
        """Return the current page as text for the model."""

    def shrink(self) -> bool:
        """Make the text of later pages shorter. Return False if it cannot be any shorter."""

    def meanwhile(self, ask: Callable[[], T]) -> T:
        """Return `ask()`, and keep handling the page's events while it runs."""

    def finalize(self, result: Result) -> None:
        """Add the final state, such as the URL and the downloads, to the result."""


@dataclass
class Loop:
    """One run of a task. To continue a conversation, make another Loop with the same History."""

    model: Model
    toolbox: Toolbox
    history: History
    limits: Limits
    environment: Environment | None = None
    watchers: Sequence[Watcher | Subscriber] = ()
    events: EventStream = field(default_factory=EventStream)
    steps: list[Step] = field(default_factory=list, init=False)

    def run(self, task: str, message: str | None = None) -> Result:
        """Carry out `task` and return the result. The model is sent `message` in place of `task`, if it is given."""
        with watching(self.events, self.watchers):
            self.history.add_task(self.toolbox.redact(message or task))
            self.events.emit(RunStarted(self.toolbox.redact(task), self.model.name))
            try:
                ending = self._take_steps()
            except BrowserUseError as error:
                ending = self._ending_after(error)
            except KeyboardInterrupt:
                self._finish(self._stopped("interrupted"))
                raise
            return self._finish(ending)

    def _take_steps(self) -> Ending:
        """Take steps until a tool ends the run, a limit is reached, or the model only repeats itself."""
        loop_guard = LoopGuard()
        is_repeating = False
        while True:
            limit = self.limits.reached()
            if limit:
                return self._stopped(limit)

            step = self._take_step(prompts.warnings(is_repeating, self.limits.warning()))
            for act in step.acts:
                if act.outcome.ending:
                    return act.outcome.ending

            verdict = loop_guard.judge(step)
            is_repeating = verdict is not None
            if verdict == "stop":
                switched_model = isinstance(self.model, HasFallback) and self.model.hand_over()
                if not switched_model:
                    return self._stopped("the model kept repeating itself without progress")
                loop_guard = LoopGuard()

    def _take_step(self, warnings: list[str]) -> Step:
        """Ask the model once, run its calls, and add both to the history."""
        started = time.monotonic()
        step = Step(len(self.steps) + 1)

        reply = self._ask_model(step.number, warnings)
        self.steps.append(step)
        self.limits.steps_taken += 1
        self.events.emit(ModelReplied(step.number, self.toolbox.redact(reply)))
        self._spend(step, reply.usage)

        for act in self.toolbox.run(reply.calls, self._is_out_of_time, self._meanwhile):
            step.acts.append(act)
            if act.outcome.usage:
                self._spend(step, act.outcome.usage)
            self.events.emit(CallFinished(step.number, act))

        self.history.add_turn(redact_reply(reply.message, self.toolbox.redact), step.acts)
        step.seconds = time.monotonic() - started
        self.events.emit(StepFinished(step))
        return step

    def _ask_model(self, step_number: int, warnings: list[str]) -> Reply:
        """Send the history and the current page. If they are too long for the model, shorten them and retry."""
        while True:
            messages = self.history.messages("\n".join([*self._read_page(), *warnings]))
            tools = self.toolbox.schemas()
            self.events.emit(ModelAsked(step_number, messages, tools))
            ask = partial(self.model.complete, messages, tools, seconds=self.limits.seconds_left)
            try:
                return self._meanwhile(ask)
            except ContextOverflow:
                history_shrank = self.history.shrink()
                page_shrank = self.environment is not None and self.environment.shrink()
                if not history_shrank and not page_shrank:
                    raise

    def _meanwhile(self, work: Callable[[], T]) -> T:
        return self.environment.meanwhile(work) if self.environment else work()

    def _read_page(self) -> list[str]:
        if self.environment is None:
            return []
        page = self.toolbox.redact(self.environment.look())
        return [prompts.untrusted(page)]

    def _spend(self, step: Step, usage: Usage) -> None:
        step.usage += usage
        self.limits.spend(usage)

    def _is_out_of_time(self) -> bool:
        return self.limits.seconds_left == 0

    def _ending_after(self, error: BrowserUseError) -> Ending:
        # A request that the run's time limit cut off is no fault of the provider's.
        if isinstance(error, ModelError) and self._is_out_of_time():
            return self._stopped(self.limits.reached() or "")
        return Ending("error", reason=str(error))

    def _stopped(self, reason: str) -> Ending:
        """Return the ending of a run that was cut short. Its answer is the notes that the model has taken."""
        notes = []
        for step in self.steps:
            notes += notes_in(step.acts)
        return Ending("stopped", "\n".join(dict.fromkeys(notes)), reason=reason)

    def _finish(self, ending: Ending) -> Result:
        result = Result(ending.status, ending.answer, ending.output, ending.reason)
        if self.environment:
            self.environment.finalize(result)
        result = self.toolbox.redact(result)
        result.steps = self.steps
        result.usage = self.limits.usage
        result.seconds = self.limits.elapsed
        self.events.emit(RunFinished(result))
        return result
