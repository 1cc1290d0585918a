"""The one interpreter of flows. Steps form a tree, and `run` calls itself for the steps within a block."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from browseruse.core.errors import ActionError
from browseruse.core.events import CallFinished, EventStream, StepFinished
from browseruse.core.messages import ToolCall
from browseruse.core.result import Act
from browseruse.core.result import Step as StepRecord
from browseruse.core.tool import Outcome
from browseruse.flows import steps
from browseruse.flows.play.conditions import holds
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.loops import ItemLoop, count_items, describe_item, describe_items, play_read_list
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.steps import Step
from browseruse.flows.variables import fill, filled


@dataclass
class Position:
    """Where a step stands in its flow."""

    siblings: list[Step]
    path: tuple[int, ...]  # its number among its siblings, after those of the blocks around it; counted from 1

    @property
    def step(self) -> Step:
        return self.siblings[self.path[-1] - 1]

    @property
    def earlier(self) -> list[Step]:
        return self.siblings[: self.path[-1] - 1]

    @property
    def following(self) -> list[Step]:
        return self.siblings[self.path[-1] :]

    def __str__(self) -> str:
        return ".".join(str(number) for number in self.path)


# Is called when a step fails. It leaves the page as the step should have left it, or raises StepFailed.
Heal = Callable[[Position, StepFailed, StepRecord], None]


@dataclass
class StepLog:
    """A record for each step that was played, sent to the event stream as it grows."""

    events: EventStream
    redact: Callable[[Act], Act]
    records: list[StepRecord] = field(default_factory=list)

    def report(self, act: Act) -> None:
        """Add a call to the step that is being played."""
        act = self.redact(act)
        record = self.records[-1]
        record.acts.append(act)
        self.events.emit(CallFinished(record.number, act))


@dataclass
class Interpreter:
    player: StepPlayer
    log: StepLog
    heal: Heal | None = None
    repairs: dict[int, list[Step]] = field(default_factory=dict)  # by the id() of the step that they replace
    position: Position | None = None  # of the step that is being played, or that failed

    def run(self, body: list[Step], path: tuple[int, ...] = ()) -> None:
        """Play these steps in order. Raises StepFailed or ActionError."""
        for number in range(1, len(body) + 1):
            position = Position(body, (*path, number))
            step = position.step
            if isinstance(step, steps.If):
                self._run_if(step, position)
            elif isinstance(step, steps.ForEach):
                self._run_for_each(step, position)
            elif isinstance(step, steps.RunFlow):
                self._run_flow(step, position)
            else:
                self._logged(position, self._play_or_heal)

    def item_loop(self, step: steps.ForEach, path: tuple[int, ...]) -> ItemLoop:
        """Return the loop that plays a `for_each`. The reason for an item's failure names the step."""

        def play_body() -> None:
            try:
                self.run(step.steps, path)
            except (StepFailed, ActionError) as failure:
                assert self.position
                failed_step = fill(str(self.position.step), self.player.scope.values)
                at_login_page = isinstance(failure, StepFailed) and failure.at_login_page
                raise StepFailed(f"{failed_step}: {failure}", at_login_page=at_login_page) from None

        return ItemLoop(step, self.player, play_body)

    def _run_for_each(self, step: steps.ForEach, position: Position) -> None:
        loop = self.item_loop(step, position.path)
        positions = loop.positions()
        self._say(position, f"{step}: {count_items(len(positions))}")
        results = []
        for result in loop.run(positions):
            results.append(result)
            self.player.scope.item_results.append(result)
            self._say(position, describe_item(result), ok=result.status == "done")
        if any(each.status != "done" for each in results):
            raise StepFailed(describe_items(results), final=True, at_login_page=loop.stopped_at_login_page)
        self._check_then(position)

    def _run_flow(self, step: steps.RunFlow, position: Position) -> None:
        opening, body = step.bodies
        self._say(position, str(step))
        if opening:
            self._logged(position, lambda _position, _record: self.player.play(opening[0], body))
        self.run(body, position.path)
        self._check_then(position)

    def _say(self, position: Position, text: str, ok: bool = True) -> None:
        act = Act(ToolCall(position.step.tool), Outcome(text) if ok else Outcome.error(text))
        self._logged(position, lambda _position, _record: self.log.report(act))

    def _check_then(self, position: Position) -> None:
        """Wait for the `then` of a step whose own steps have been played."""
        self.position = position
        step = position.step
        then = filled(step.then, self.player.scope.values)
        self.player.check(then.model_copy(update={"login_page": False}), step)

    def _run_if(self, step: steps.If, position: Position) -> None:
        chosen: list[Step] = []

        def choose(position: Position, record: StepRecord) -> None:
            is_true, sentence = holds(step, self.player)
            self.player.actor.say(step, sentence)
            chosen.extend(step.steps if is_true else step.otherwise)

        self._logged(position, choose)
        self.run(chosen, position.path)
        self._check_then(position)

    def _play_or_heal(self, position: Position, record: StepRecord) -> None:
        repair = self.repairs.get(id(position.step))
        if repair:  # in a loop, the model is asked for the first item only
            for number, step in enumerate(repair, 1):
                self._play(step, [*repair[number:], *position.following])
            return
        try:
            self._play(position.step, position.following)
        except StepFailed as failure:
            if failure.final or not self.heal:
                raise
            self.heal(position, failure, record)

    def _play(self, step: Step, following: list[Step]) -> None:
        if isinstance(step, steps.ReadList):
            play_read_list(step, self.player)
        else:
            self.player.play(step, following)

    def _logged(self, position: Position, work: Callable[[Position, StepRecord], None]) -> None:
        """Do the work of one step, with a record of its own."""
        self.position = position
        record = StepRecord(len(self.log.records) + 1)
        self.log.records.append(record)
        began = time.monotonic()
        try:
            work(position, record)
        except (StepFailed, ActionError) as failure:
            if all(act.outcome.ok for act in record.acts):
                self.log.report(Act(ToolCall(position.step.tool), Outcome.error(str(failure))))
            raise
        finally:
            record.seconds = time.monotonic() - began
            self.log.events.emit(StepFinished(record))
