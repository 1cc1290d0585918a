"""Mending a flow: a model does the one step that broke, and what it did takes that step's place."""

from __future__ import annotations

import difflib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.errors import ModelError
from browseruse.core.events import EventStream, Watcher
from browseruse.core.files import write_text
from browseruse.core.result import Act, Result, Step
from browseruse.core.tool import Ending, Outcome, Tool
from browseruse.flows import files, steps
from browseruse.flows.format import Flow
from browseruse.flows.play.expectations import alarms, unmet
from browseruse.flows.play.interpreter import Interpreter, StepFailed
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.variables import fill, names_in
from browseruse.guards.limits import Limits
from browseruse.loop import prompts
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.tasks.run import run_task

MOST_TURNS = 6
STEPS_SHOWN = 6


class Healer:
    def __init__(self, player: Interpreter, flow: Flow, path: Path | None, model: Model | str | None) -> None:
        self._player, self._flow, self._path, self._model = player, flow, path, model
        self._source = files.source(path) if path else flow.to_yaml()
        self._mended: dict[int, list[steps.Step]] = {}
        self._limits = Limits.of(player.session.settings, MOST_TURNS)

    def mend(self, at: int, broken: StepFailed, record: Step) -> None:
        """Leaves the page as the step should have left it, or raises Broken."""
        step = self._flow.steps[at]
        if isinstance(step, steps.Expect):
            raise broken  # a check is not to be talked away
        repair = _Repair(self._player, step, self._flow.steps[at + 1 :], broken.effect)
        result = self._ask(at, broken, repair)
        for turn in result.steps:
            record.usage += turn.usage
        if result.status == "error":
            raise ModelError(result.reason)
        if result.status != "done" or not (mended := repair.replacement()):
            why = result.answer or result.reason if result.status != "done" else "what it did is not the step"
            raise StepFailed(f"{broken}. The model could not mend it: {why}")
        if repair.unblocked or isinstance(step, steps.Read):
            self._player.play(mended[-1])
        self._mended[at] = mended

    def finish(self) -> tuple[Flow | None, str]:
        """The healed flow and the difference. The file keeps its comments and layout, where that can be."""
        if not self._mended:
            return None, ""
        mended = [step for at, old in enumerate(self._flow.steps) for step in self._mended.get(at, [old])]
        healed = self._flow.model_copy(update={"steps": mended})
        written = {at: [step.written() for step in each] for at, each in self._mended.items()}
        text = files.with_steps(self._source, written) or healed.to_yaml()
        if self._path:
            now = files.source(self._path)
            if now not in (self._source, text):
                return healed, f"{self._path} was changed during the replay, so the repair was not written."
            write_text(self._path, text)
        name, old, new = str(self._path or "flow"), self._source.splitlines(), text.splitlines()
        return healed, "\n".join(difflib.unified_diff(old, new, name, f"{name} (healed)", n=1, lineterm=""))

    def _ask(self, at: int, broken: StepFailed, repair: _Repair) -> Result:
        player, session = self._player, self._player.session
        if self._model is None or isinstance(self._model, str):
            named = {"model": self._model} if self._model else {}
            self._model = choose_model(session.settings.model_copy(update=named))
        values = player.values | player.output

        def shown(step: steps.Step) -> str:
            return json.dumps(step.rewritten(lambda _, text: fill(text, values)).written(), ensure_ascii=False)

        step, following = self._flow.steps[at], self._flow.steps[at + 1 : at + 2]
        task = prompts.healing_message(
            goal=fill(self._flow.task, values),
            done=[shown(each) for each in self._flow.steps[max(0, at - STEPS_SHOWN) : at]],
            step=shown(step),
            following=[shown(each) for each in following],
            why=str(broken),
            how=prompts.HEAL_READ if step.gives else prompts.HEAL_OUTCOME if broken.effect else prompts.HEAL_TARGET,
        )
        self._limits.steps_taken = 0
        try:
            return run_task(
                session, self._model, task, tools=[repair.guarded(tool) for tool in session.tools()],
                browser_tools=False, watchers=[repair, repair.recorder], limits=self._limits, from_user=False,
                events=EventStream(),
            )  # fmt: skip
        finally:
            repair.recorder.stop()


class _Repair(Watcher):
    """One model's go at one step. It ends the moment that the step is done, so that the model cannot run ahead."""

    def __init__(self, player: Interpreter, step: steps.Step, later: list[steps.Step], made: Effect | None) -> None:
        self._player, self._step, self._made = player, step, made
        self._wanted = player.filled(step)
        self._next = [player.filled(each) for each in later[:1] if each.place and each.place != step.place]
        values = player.values | player.output
        self._names = _names(step) & values.keys()
        self.recorder = FlowRecorder(player.session, str(step), values)
        place = self._wanted.place
        # Acting on one of two twins may leave the other looking like the target.
        self._ambiguous = bool(place and len(player.find(place, step.tool)[1].matches(place, step.tool)) > 1)
        self.unblocked = False  # the step itself is sound, and something stood in its way
        self._fulfilled = False
        self._answer = ""

    def guarded(self, tool: Tool) -> Tool:
        def run(action: Action) -> Outcome | str:
            if self._made and self._is_step(action, self._wanted):
                return Outcome.error("that was done already, and must not be done twice")
            if any(self._is_step(action, step) for step in self._next):
                return Outcome.error("that is the next step, which the script will do itself")
            own = self._is_step(action, self._wanted)
            outcome = tool.run(action)
            if isinstance(outcome, Outcome) and outcome.effect and outcome.effect.performed:
                self._player.performed += 1
                self._player.last = outcome.effect
                if outcome.ok and self._is_over(action, outcome.effect, own):
                    outcome.ending = Ending("done")
            return outcome

        return replace(tool, run=run)

    def acted(self, step: int, act: Act) -> None:
        if act.call.name == "done":
            self._answer = str(act.call.arguments.get("answer", "")).strip()
        elif act.outcome.effect:
            self._player.tell(Act(act.call, replace(act.outcome, text=f"healing: {act.outcome.text}", ending=None)))

    def replacement(self) -> list[steps.Step]:
        """What takes the broken step's place; nothing if the model has not done it."""
        step, last, done = self._step, self._player.last, self.recorder.actions()
        if isinstance(step, steps.Read):
            read = self.recorder.way_to(self._answer, step.read)
            return [*done, read] if read else []
        if self.unblocked:
            return [*(each.model_copy(update={"optional": True}) for each in done), step]
        if (done or self._made) and (alarms(last, self._player.values.values()) or last.status or last.complaints):
            return []
        if self._made:
            then = steps.Expectation() if done else self.recorder.outcome_of(step, self._made)
            done = [step.model_copy(update={"then": then}), *done] if done or then else []
        elif not self._names <= {name for each in done for name in _names(each)}:
            return []  # the flow would ignore a variable from now on
        elif not (self._fulfilled or self._names or any(each.tool == step.tool for each in done)):
            return []
        if done and self._fulfilled and step.then:
            done[-1].then = step.then
        return done if done and (done[-1].then or not step.then) else []

    def _is_step(self, action: Action, step: steps.Step) -> bool:
        if action.tool != step.tool or not step.place:
            return action.tool == step.tool
        element = self._player.find(step.place, step.tool)[0]
        return bool(element and element.index == getattr(action, "index", None))

    def _is_over(self, action: Action, effect: Effect, own: bool) -> bool:
        step, player = self._wanted, self._player
        if isinstance(step, steps.Read):
            return False
        telling = step.then.model_copy(update={"changed": False, "gone": [], "checked": None})
        if telling and not unmet(step.then, effect, player.session):
            self._fulfilled = True
            return True
        if step.place and not (own or self._made or self._ambiguous or effect.navigated):
            found = player.find(step.place, step.tool)[0]
            self.unblocked = bool(found and "disabled" not in found.states)
        same = action.tool == step.tool and all(getattr(action, k, None) == v for k, v in _content(step).items())
        if same and not (self.unblocked or self._made or _may_be_a_detour(step, effect)):
            self._fulfilled = not unmet(step.then, effect, player.session)
        return self.unblocked or self._fulfilled


def _names(step: steps.Step) -> set[str]:
    return {name for text in step.model_copy(update={"then": steps.Expectation()}).texts() for name in names_in(text)}


def _content(step: steps.Step) -> dict[str, Any]:
    return step.model_dump(include={"text", "options"})


def _may_be_a_detour(step: steps.Step, effect: Effect) -> bool:
    """With nothing definite to expect, only the model can tell its click from one that opens a menu."""
    return isinstance(step, steps.Click | steps.Hover) and bool(effect.appeared) and not effect.vanished
