"""Repairing a flow: a model does the one step that failed, and what it did takes that step's place."""

from __future__ import annotations

import difflib
import json
from pathlib import Path

from browseruse.core.errors import ModelError
from browseruse.core.events import EventStream
from browseruse.core.files import write_text
from browseruse.core.result import Result
from browseruse.core.result import Step as StepRecord
from browseruse.flows import files, steps
from browseruse.flows.format import Flow
from browseruse.flows.heal.attempt import RepairAttempt
from browseruse.flows.heal.retarget import STATE_STEPS
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.interpreter import Position
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.steps import Block, Step
from browseruse.flows.variables import fill
from browseruse.guards.limits import Limits
from browseruse.loop import prompts
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.tasks.run import run_task

MAX_TURNS = 6
EARLIER_STEPS_SHOWN = 6


class Healer:
    """Its `repair` is the interpreter's callback for a step that fails."""

    def __init__(self, player: StepPlayer, flow: Flow, path: Path | None, model: Model | str | None) -> None:
        self._player = player
        self._flow = flow
        self._path = path
        self._model = model
        self._source = files.source(path) if path else flow.to_yaml()
        self._replacements: dict[int, list[Step]] = {}  # by the id() of the step that they replace
        self._limits = Limits.of(player.session.settings, MAX_TURNS)

    def repair(self, position: Position, failure: StepFailed, record: StepRecord) -> None:
        """Leave the page as the step should have left it, or raise StepFailed."""
        step = position.step
        if failure.effect and isinstance(step, STATE_STEPS):
            raise failure  # the control was found, and did not take its state
        if isinstance(step, steps.Expect):
            raise failure  # a check is not to be talked away
        attempt = RepairAttempt(self._player, step, position.following, failure.effect)
        result = self._ask_model(position, failure, attempt)
        for turn in result.steps:
            record.usage += turn.usage
        if result.status == "error":
            raise ModelError(result.reason)
        if result.status != "done":
            raise StepFailed(f"{failure}. The model could not mend it: {result.answer or result.reason}")
        replacement = attempt.replacement()
        if not replacement:
            raise StepFailed(f"{failure}. The model could not mend it: what it did is not the step")
        if attempt.has_unblocked or attempt.retargeted or isinstance(step, steps.Read):
            self._player.play(replacement[-1], position.following)
        self._replacements[id(step)] = replacement

    def finish(self) -> tuple[Flow | None, str]:
        """Write the repaired flow, and return it with the difference. The file keeps its comments, where it can."""
        if not self._replacements:
            return None, ""
        healed = self._flow.model_copy(update={"steps": self._repaired(self._flow.steps)})
        text = self._edited_source() or healed.to_yaml()
        if self._path:
            if files.source(self._path) not in (self._source, text):
                return healed, f"{self._path} was changed during the replay, so the repair was not written."
            write_text(self._path, text)
        name = str(self._path or "flow")
        old_lines = self._source.splitlines()
        diff = difflib.unified_diff(old_lines, text.splitlines(), name, f"{name} (healed)", n=1, lineterm="")
        return healed, "\n".join(diff)

    def _repaired(self, body: list[Step]) -> list[Step]:
        repaired: list[Step] = []
        for step in body:
            if isinstance(step, Block):
                bodies = [self._repaired(each) for each in step.bodies]
                repaired.append(step.model_copy(update=dict(zip(step.body_fields, bodies, strict=True))))
            else:
                repaired += self._replacements.get(id(step), [step])
        return repaired

    def _edited_source(self) -> str | None:
        written = {}
        for index, step in enumerate(self._flow.steps):
            repaired = self._repaired([step])
            if repaired != [step]:
                written[index] = [each.written() for each in repaired]
        return files.with_steps(self._source, written)

    def _ask_model(self, position: Position, failure: StepFailed, attempt: RepairAttempt) -> Result:
        session = self._player.session
        if self._model is None or isinstance(self._model, str):
            named = {"model": self._model} if self._model else {}
            self._model = choose_model(session.settings.model_copy(update=named))
        self._limits.steps_taken = 0
        try:
            return run_task(
                session,
                self._model,
                self._task_for(position, failure),
                tools=[attempt.guarded(tool) for tool in session.tools()],
                browser_tools=False,
                watchers=[attempt, attempt.recorder],
                limits=self._limits,
                from_user=False,
                events=EventStream(),  # the replay's subscribers follow the flow's steps, not the model's turns
            )
        finally:
            attempt.recorder.stop()

    def _task_for(self, position: Position, failure: StepFailed) -> str:
        values = self._player.scope.values

        def as_json(step: Step) -> str:
            with_values = step.rewritten(lambda _, text: fill(text, values))
            return json.dumps(with_values.written(), ensure_ascii=False)

        if position.step.gives:
            how = prompts.HEAL_READ
        elif isinstance(position.step, STATE_STEPS):
            how = prompts.HEAL_CONTROL
        elif failure.effect:
            how = prompts.HEAL_OUTCOME
        else:
            how = prompts.HEAL_TARGET
        return prompts.healing_message(
            goal=fill(self._flow.task, values),
            done=[as_json(step) for step in position.earlier[-EARLIER_STEPS_SHOWN:]],
            step=as_json(position.step),
            following=[as_json(step) for step in position.following[:1]],
            why=str(failure),
            how=how,
        )
