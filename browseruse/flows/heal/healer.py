"""Repairing a flow: a model does the one step that failed, and what it did takes that step's place."""

from __future__ import annotations

import difflib
import json
from pathlib import Path

from browseruse.core.errors import ModelError
from browseruse.core.events import EventStream, Watcher
from browseruse.core.files import write_text
from browseruse.core.result import Step as StepRecord
from browseruse.core.tool import Tool
from browseruse.flows import files, steps
from browseruse.flows.format import Flow
from browseruse.flows.heal.attempt import RepairAttempt
from browseruse.flows.heal.lists import ListRepair
from browseruse.flows.heal.retarget import STATE_STEPS
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.interpreter import Position
from browseruse.flows.play.loops import play_read_list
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
        self.replacements: dict[int, list[Step]] = {}  # by the id() of the step that they replace
        self._included = [step for step in flow.walk() if isinstance(step, steps.RunFlow)]
        self._included_sources = {step.file: files.source(step.file) for step in self._included if step.file}
        self._limits = Limits.of(player.session.settings, MAX_TURNS)

    def repair(self, position: Position, failure: StepFailed, record: StepRecord) -> None:
        """Leave the page as the step should have left it, or raise StepFailed."""
        step = position.step
        if failure.effect and isinstance(step, STATE_STEPS):
            raise failure  # the control was found, and did not take its state
        if isinstance(step, steps.Expect):
            raise failure  # a check is not to be talked away
        if isinstance(step, steps.ReadList):
            self._repair_list(step, position, failure, record)
            return
        attempt = RepairAttempt(self._player, step, position.following, failure.effect)
        tools = [attempt.guarded(tool) for tool in self._player.session.tools()]
        try:
            self._ask_model(position, failure, record, tools, [attempt, attempt.recorder])
        finally:
            attempt.recorder.stop()
        replacement = attempt.replacement()
        if not replacement:
            raise StepFailed(f"{failure}. The model could not mend it: what it did is not the step")
        if attempt.has_unblocked or attempt.retargeted or isinstance(step, steps.Read):
            self._player.play(replacement[-1], position.following)
        self.replacements[id(step)] = replacement

    def _repair_list(self, step: steps.ReadList, position: Position, failure: StepFailed, record: StepRecord) -> None:
        repair = ListRepair(self._player, step)
        self._ask_model(position, failure, record, [repair.tool()], [])
        if not repair.repaired:
            raise StepFailed(f"{failure}. The model could not mend it: it showed no item of the list")
        play_read_list(repair.repaired, self._player)
        self.replacements[id(step)] = [repair.repaired]

    def finish(self) -> tuple[Flow | None, str]:
        """Write the repaired flow, and return it with the difference. The file keeps its comments, where it can."""
        if not self.replacements:
            return None, ""
        healed = self._flow.model_copy(update={"steps": self._repaired(self._flow.steps)})
        diffs = []
        if healed.steps != self._flow.steps:
            text = self._edited(self._source, self._flow.steps) or healed.to_yaml()
            diffs.append(_write(self._path, self._source, text))
        written_files = set()
        for step in self._included:
            _, body = step.bodies
            if step.file and step.file not in written_files and self._repaired(body) != body:
                written_files.add(step.file)
                diffs.append(self._write_included(step.file, body))
        return healed, "\n".join(diffs)

    def _write_included(self, file: Path, body: list[Step]) -> str:
        source = self._included_sources[file]
        text = self._edited(source, body)
        if text is None:
            head = {key: value for key, value in files.read(file).items() if key != "steps" and value}
            text = files.dump(head, [each.written() for each in self._repaired(body)])
        return _write(file, source, text)

    def _repaired(self, body: list[Step]) -> list[Step]:
        repaired: list[Step] = []
        for step in body:
            if isinstance(step, Block):
                bodies = [self._repaired(each) for each in step.bodies]
                repaired.append(step.model_copy(update=dict(zip(step.body_fields, bodies, strict=True))))
            else:
                repaired += self.replacements.get(id(step), [step])
        return repaired

    def _edited(self, source: str, body: list[Step]) -> str | None:
        written = {}
        for index, step in enumerate(body):
            repaired = self._repaired([step])
            if repaired != [step]:
                written[index] = [each.written() for each in repaired]
        return files.with_steps(source, written)

    def _ask_model(
        self, position: Position, failure: StepFailed, record: StepRecord, tools: list[Tool], watchers: list[Watcher]
    ) -> None:
        """Let the model try the step with these tools. Raises StepFailed if it gives up."""
        session = self._player.session
        if self._model is None or isinstance(self._model, str):
            named = {"model": self._model} if self._model else {}
            self._model = choose_model(session.settings.model_copy(update=named))
        self._limits.steps_taken = 0
        result = run_task(
            session,
            self._model,
            self._task_for(position, failure),
            tools=tools,
            browser_tools=False,
            watchers=watchers,
            limits=self._limits,
            from_user=False,
            events=EventStream(),  # the replay's subscribers follow the flow's steps, not the model's turns
        )
        for turn in result.steps:
            record.usage += turn.usage
        if result.status == "error":
            raise ModelError(result.reason)
        if result.status != "done":
            raise StepFailed(f"{failure}. The model could not mend it: {result.answer or result.reason}")

    def _task_for(self, position: Position, failure: StepFailed) -> str:
        values = self._player.scope.values

        def as_json(step: Step) -> str:
            with_values = step.rewritten(lambda _, text: fill(text, values))
            return json.dumps(with_values.written(), ensure_ascii=False)

        if isinstance(position.step, steps.ReadList):
            how = prompts.HEAL_LIST
        elif position.step.gives:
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


def _write(path: Path | None, source: str, text: str) -> str:
    """Write a repaired file unless someone has changed it meanwhile, and return the difference."""
    if path:
        if files.source(path) not in (source, text):
            return f"{path} was changed during the replay, so the repair was not written."
        write_text(path, text)
    name = str(path or "flow")
    diff = difflib.unified_diff(source.splitlines(), text.splitlines(), name, f"{name} (healed)", n=1, lineterm="")
    return "\n".join(diff)
