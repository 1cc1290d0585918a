"""The loop: look, ask the model, act, and look again. Browser tasks and research differ only in their tools."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from browseruse.core.errors import BrowserUseError, ContextOverflow, ModelError
from browseruse.core.events import (
    CallFinished,
    EventStream,
    ModelAsked,
    ModelReplied,
    RunFinished,
    RunStarted,
    StepFinished,
    Watcher,
    watching,
)
from browseruse.core.messages import Json, Reply
from browseruse.core.result import Result, Step
from browseruse.core.tool import Ending
from browseruse.core.toolbox import Toolbox
from browseruse.guards.limits import Limits
from browseruse.guards.loops import LoopGuard
from browseruse.guards.redact import Redactor
from browseruse.loop import prompts
from browseruse.loop.history import History
from browseruse.models.base import HasFallback, Model


class Environment(Protocol):
    """What the model has in front of it. A browser Session is one."""

    def look(self) -> str:
        """The current page, as the model sees it."""

    def shrink(self) -> bool:
        """Show less from now on. False if that cannot be."""

    def meanwhile(self, ask: Callable[[], Reply]) -> Reply:
        """Call `ask`, and keep the page alive while it takes its time."""

    def finalize(self, result: Result) -> None:
        """Add to the result where things stand."""


@dataclass
class Loop:
    """One run. For a chat, make another Loop with the same History."""

    model: Model
    toolbox: Toolbox
    history: History
    limits: Limits
    environment: Environment | None = None
    watchers: Sequence[Watcher] = ()
    events: EventStream = field(default_factory=EventStream)
    steps: list[Step] = field(default_factory=list, init=False)

    def run(self, task: str, message: str | None = None) -> Result:
        """Carry out `task`, which is put to the model as `message` if there is one."""
        with watching(self.events, self.watchers):
            return self._run(task, message)

    def _run(self, task: str, message: str | None) -> Result:
        redact = self.toolbox.redact
        self.history.add_task(redact(message or task))
        self.events.emit(RunStarted(redact(task), self.model.name))
        try:
            ending = self._until_the_end()
        except BrowserUseError as failure:
            late = self.limits.seconds_left == 0 and isinstance(failure, ModelError)
            ending = self._stopped(self.limits.reached() or "") if late else Ending("error", reason=str(failure))
        except KeyboardInterrupt:
            self._finish(self._stopped("interrupted"))
            raise
        return self._finish(ending)

    def _until_the_end(self) -> Ending:
        guard, warning = LoopGuard(), None
        while not (limit := self.limits.reached()):
            step = self._step([text for text in (warning, self.limits.warning()) if text])
            for act in step.acts:
                if act.outcome.ending:
                    return act.outcome.ending
            verdict = guard.judge(step)
            warning = prompts.LOOPING if verdict == "warn" else None
            if verdict == "stop":
                if not (isinstance(self.model, HasFallback) and self.model.hand_over()):
                    return self._stopped("the model kept repeating itself without progress")
                guard, warning = LoopGuard(), prompts.LOOPING
        return self._stopped(limit)

    def _step(self, warnings: list[str]) -> Step:
        step, began = Step(len(self.steps) + 1), time.monotonic()
        reply = self._ask(step.number, warnings)
        self.steps.append(step)
        self.limits.steps_taken += 1
        step.usage = reply.usage
        self.events.emit(ModelReplied(step.number, self.toolbox.redact(reply)))
        self.limits.spend(reply.usage)
        for act in self.toolbox.run(reply.calls, late=lambda: self.limits.seconds_left == 0):
            step.acts.append(act)
            if spent := act.outcome.usage:
                step.usage += spent
                self.limits.spend(spent)
            self.events.emit(CallFinished(step.number, step.acts[-1]))
        self.history.add_turn(self._echo(reply), step.acts)
        step.seconds = time.monotonic() - began
        self.events.emit(StepFinished(step))
        return step

    def _ask(self, number: int, warnings: list[str]) -> Reply:
        page = [prompts.untrusted(self.toolbox.redact(self.environment.look()))] if self.environment else []
        messages, tools = self.history.messages("\n".join(page + warnings)), self.toolbox.schemas()
        self.events.emit(ModelAsked(number, messages, tools))

        def ask() -> Reply:
            return self.model.complete(messages, tools, seconds=self.limits.seconds_left)

        try:
            return self.environment.meanwhile(ask) if self.environment else ask()
        except ContextOverflow:
            if not any([self.history.shrink(), self.environment and self.environment.shrink()]):
                raise
            return self._ask(number, warnings)

    def _echo(self, reply: Reply) -> Json:
        """The model's message for the history. Ids, signatures and reasoning must go back untouched."""
        redact, message = self.toolbox.redact, dict(reply.message)
        if isinstance(redact, Redactor):
            redact = redact.keep_as_written  # the model must not find a placeholder that it did not write
        if message.get("content"):
            message["content"] = redact(message["content"])
        if message.get("tool_calls"):
            message["tool_calls"] = [
                call | {"function": call["function"] | {"arguments": redact(call["function"]["arguments"])}}
                for call in message["tool_calls"]
            ]
        return message

    def _stopped(self, why: str) -> Ending:
        """A stopped run gives what it has: the model's notes."""
        notes = [act.call.arguments.get("note") for step in self.steps for act in step.acts]
        return Ending("stopped", "\n".join(dict.fromkeys(str(note) for note in notes if note)), reason=why)

    def _finish(self, ending: Ending) -> Result:
        result = Result(ending.status, ending.answer, ending.output, ending.reason)
        if self.environment:
            self.environment.finalize(result)
        result = self.toolbox.redact(result)
        result.steps, result.usage, result.seconds = self.steps, self.limits.usage, self.limits.elapsed
        self.events.emit(RunFinished(result))
        return result
