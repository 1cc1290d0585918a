"""Mending a flow: a model does the one step that broke, and what it did takes that step's place."""

from __future__ import annotations

import difflib
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from browseruse.executor.effect import Effect
from browseruse.flows import files, steps
from browseruse.flows.format import Flow
from browseruse.flows.player import Broken, Player
from browseruse.flows.recorder import FlowRecorder
from browseruse.flows.signs import alarms, unmet
from browseruse.flows.variables import fill, names_in
from browseruse.guards.limits import Limits
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.prompt import texts
from browseruse.result import Act, Result, Step, Watcher
from browseruse.task import run_task
from browseruse.tools.actions import Action
from browseruse.tools.base import Ending, Outcome, Tool

MOST_TURNS = 6
STEPS_SHOWN = 6


class Healer:
    def __init__(self, player: Player, flow: Flow, path: Path | None, model: Model | str | None) -> None:
        self._player, self._flow, self._path, self._model = player, flow, path, model
        self._source = files.source(path) if path else flow.to_yaml()
        self._mended: dict[int, list[steps.Step]] = {}
        self._limits = Limits.of(player.session.settings)

    def mend(self, at: int, broken: Broken, record: Step) -> None:
        """Leaves the page as the step should have left it, or raises Broken."""
        step = self._flow.steps[at]
        if isinstance(step, steps.Expect):
            raise broken  # a check is not to be talked away
        repair = _Repair(self._player, step, broken.effect)
        result = self._ask(at, broken, repair)
        record.usage += replace(result.usage)
        flow = repair.recorder.flow()
        if result.status != "done" or not (mended := repair.steps(flow.steps)):
            why = result.answer or result.reason if result.status != "done" else "it did not do the step"
            raise Broken(f"{broken}. The model could not mend it: {why}")
        if repair.unblocked:
            self._player.play(step)
        for read in [each for each in mended if isinstance(each, steps.Read) and not repair.unblocked]:
            self._player.play(read)
        self._mended[at] = mended

    def finish(self) -> tuple[Flow | None, str]:
        """The healed flow and the difference. The file keeps its comments and layout, where that can be."""
        if not self._mended:
            return None, ""
        flow = self._flow
        healed = flow.model_copy(
            update={"steps": [s for n, old in enumerate(flow.steps) for s in self._mended.get(n, [old])]}
        )
        written = {at: [step.written() for step in mended] for at, mended in self._mended.items()}
        text = files.with_steps(self._source, written) or healed.to_yaml()
        if self._path:
            if files.source(self._path) not in (self._source, text):
                raise Broken(f"{self._path} was edited during the replay, so the repair was not written")
            files.write(self._path, text)
        name = str(self._path or "flow")
        lines = difflib.unified_diff(
            self._source.splitlines(), text.splitlines(), name, f"{name} (healed)", n=1, lineterm=""
        )
        return healed, "\n".join(lines)

    def _ask(self, at: int, broken: Broken, repair: _Repair) -> Result:
        player, session = self._player, self._player.session
        if self._model is None or isinstance(self._model, str):
            self._model = choose_model(
                session.settings.model_copy(update={"model": self._model or session.settings.model})
            )
        values = player.values | player.output

        def shown(some: list[steps.Step]) -> list[str]:
            return [
                fill(
                    yaml.safe_dump(
                        s.written(), default_flow_style=True, sort_keys=False, allow_unicode=True, width=files.WIDTH
                    ).strip(),
                    values,
                )
                for s in some
            ]

        all_steps = self._flow.steps
        task = texts.healing_message(
            goal=fill(self._flow.task, values),
            done=shown(all_steps[max(0, at - STEPS_SHOWN) : at]),
            step=shown([all_steps[at]])[0],
            following=shown(all_steps[at + 1 : at + 2]),
            why=str(broken),
            made=broken.effect is not None,
            reading=isinstance(all_steps[at], steps.Read),
        )
        self._limits.steps_taken, self._limits.steps = 0, session.settings.max_steps or MOST_TURNS
        spent = self._limits.usage
        try:
            result = run_task(
                session, self._model, task, tools=[repair.guarded(tool) for tool in session.tools()],
                browser_tools=False, watchers=[repair, repair.recorder], limits=self._limits,
            )  # fmt: skip
        finally:
            repair.recorder.stop()
        result.usage = sum((each.usage for each in result.steps), type(spent)())
        return result


class _Repair(Watcher):
    """One model's go at one step. It ends the moment that the step is done, so that the model cannot run ahead."""

    def __init__(self, player: Player, step: steps.Step, made: Effect | None) -> None:
        self._player, self._step, self._made = player, step, made
        self._wanted = player.filled(step)
        values = player.values | player.output
        used = {name for text in step.texts() for name in names_in(text)}
        self.recorder = FlowRecorder(player.session, str(step), {n: v for n, v in values.items() if n in used})
        self.unblocked = False  # the step itself is sound, and something stood in its way
        self._fulfilled = False
        self._answer = ""

    def guarded(self, tool: Tool) -> Tool:
        def run(action: Action) -> Outcome | str:
            if why := self._objection(action):
                return Outcome.error(why)
            outcome = tool.run(action)
            if isinstance(outcome, Outcome) and outcome.effect:
                self._player.performed += 1
                self._player.last = outcome.effect
                if outcome.ok and self._is_over(action, outcome.effect):
                    outcome.ending = Ending("done")
            return outcome

        return replace(tool, run=run)

    def acted(self, step: int, act: Act) -> None:
        if act.call.name == "done":
            self._answer = str(act.call.arguments.get("answer", "")).strip()
        elif act.outcome.effect:
            self._player.tell(Act(act.call, replace(act.outcome, text=f"healing: {act.outcome.text}", ending=None)))

    def steps(self, done: list[steps.Step]) -> list[steps.Step]:
        """What takes the broken step's place; nothing if the model has not done it."""
        step, player = self._step, self._player
        done = [each for each in done if not isinstance(each, steps.Read | steps.ExtractText)]
        if isinstance(step, steps.Read):
            read = self.recorder.way_to(self._answer, step.read)
            return [*done, read] if read else []
        if self.unblocked:
            return [*(each.model_copy(update={"optional": True}) for each in done), step]
        if alarms(player.last, player.values.values()) or player.last.status or player.last.complaints:
            return []
        if self._made:
            then = self.recorder.outcome_of(step, self._made, player.before) if not done else steps.Then()
            done = [step.model_copy(update={"then": then}), *done] if done or then else []
        elif not any(each.tool == step.tool for each in done) and not self._fulfilled:
            return []
        if self._fulfilled and step.then:
            done[-1].then = step.then
        return done

    def _objection(self, action: Action) -> str:
        made = self._made
        same = made and made.target and self._wanted.place and self._player.find(self._wanted.place, self._step.tool)[0]
        if (
            made
            and action.tool == self._step.tool
            and (not self._step.place or (same and same.index == getattr(action, "index", None)))
        ):
            return "that was done already, and must not be done twice"
        return ""

    def _is_over(self, action: Action, effect: Effect) -> bool:
        step, player = self._wanted, self._player
        if isinstance(step, steps.Read):
            return False
        telling = step.then.model_copy(update={"changed": False, "gone": []})
        same = action.tool == step.tool and all(getattr(action, k, None) == v for k, v in _content(step).items())
        if step.place and not self._made and (found := player.find(step.place, step.tool)[0]):
            self.unblocked = not (same and found.index == getattr(action, "index", None))
            if self.unblocked and "disabled" in found.states:
                self.unblocked = False
            elif self.unblocked:
                return True
        counts = bool(telling) or (same and not self._made and not _may_be_a_detour(step, effect))
        self._fulfilled = counts and not unmet(step.then, effect, player.session)
        return self._fulfilled


def _content(step: steps.Step) -> dict[str, Any]:
    return step.model_dump(include={"text", "options"})


def _may_be_a_detour(step: steps.Step, effect: Effect) -> bool:
    """With nothing definite to expect, only the model can tell its click from one that opens a menu."""
    return isinstance(step, steps.Click | steps.Hover) and bool(effect.appeared) and not effect.vanished
