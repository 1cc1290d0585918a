"""One model's attempt at one step. It ends the moment that the step is done, so that the model cannot run ahead."""

from __future__ import annotations

from dataclasses import replace

from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.events import Watcher
from browseruse.core.judge import Verdict, judge, was_refused
from browseruse.core.result import Act
from browseruse.core.text import contains_part, same_label
from browseruse.core.tool import Ending, Outcome, Tool
from browseruse.flows import steps
from browseruse.flows.format import names_used_by
from browseruse.flows.heal.retarget import STATE_STEPS, retargeted
from browseruse.flows.locate.fields import may_send
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.texts import error_texts
from browseruse.flows.parts import Expectation
from browseruse.flows.play.expectations import unmet
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.steps import Step
from browseruse.flows.variables import names_in
from browseruse.snapshots.lines import Element


class RepairAttempt(Watcher):
    """`made` is the effect of the step's own action, if that was made and only its expectation failed."""

    def __init__(self, player: StepPlayer, step: Step, following: list[Step], made: Effect | None) -> None:
        self._player = player
        self._step = step
        self._wanted = player.filled(step)
        self._made = made
        self._sent: Effect | None = None  # of the last action that has sent typed values
        if made:
            self._note_sending(made)
        next_steps = [each for each in following[:1] if each.target and each.target != step.target]
        self._next_steps = [player.filled(each) for each in next_steps]
        values = player.scope.values
        self._variables = _variables_of(step) & values.keys()
        self._was_ambiguous = self._count_matches() > 1  # acting on one twin may leave the other looking like it
        self._is_fulfilled = False
        self._answer = ""
        self.recorder = FlowRecorder(player.session, str(step), values)
        self.recorder.step_recorder.limit_to_one_step(self._variables)
        self.retargeted: Step | None = None  # the step with the element that the model has pointed out
        self.has_unblocked = False  # the step itself is sound, and something stood in its way

    def guarded(self, tool: Tool) -> Tool:
        """Return the tool, changed so that it cannot repeat the step's action or take the next step's."""

        def run(action: Action) -> Outcome | str:
            is_the_step = self._is_action_of(action, self._wanted)
            objection = self._objection(action, is_the_step)
            if objection:
                return Outcome.error(objection)
            self.retargeted = retargeted(self._step, action, self.recorder.step_recorder, self._player.session)
            if self.retargeted:
                return Outcome("the script does the rest", ending=Ending("done"))
            outcome = tool.run(action)
            if isinstance(outcome, Outcome) and outcome.effect and outcome.effect.performed:
                self._player.actor.performed += 1
                self._player.actor.last = outcome.effect
                self._note_sending(outcome.effect)
                if outcome.ok and self._is_over(action, outcome.effect, is_the_step):
                    outcome.ending = Ending("done")
            return outcome

        return replace(tool, run=run)

    def acted(self, step: int, act: Act) -> None:
        if act.outcome.effect and act.outcome.effect.performed:
            outcome = replace(act.outcome, text=f"healing: {act.outcome.text}", ending=None)
            self._player.report(Act(act.call, outcome))
        elif act.outcome.ending:
            self._answer = act.outcome.ending.answer.strip()

    def replacement(self) -> list[Step]:
        """Return the steps that take the failed one's place, or none if the model has not done it."""
        step = self._step
        done = self.recorder.actions()
        if isinstance(step, steps.Read):
            read = self.recorder.way_to(self._answer, step.read)
            return [*done, read] if read else []
        if self.retargeted:
            return [*done, self.retargeted]
        if self.has_unblocked:
            detour = [each.model_copy(update={"optional": True}) for each in done]
            return [*detour, step]
        if isinstance(step, STATE_STEPS):
            return []  # a click gives one state, and the step must be able to give any
        if (done or self._made) and self._ended_badly():
            return []
        if self._made:
            done = self._after_own_action(self._made, done)
        elif not self._stands_for_the_step(done):
            return []
        if not done:
            return []
        if self._is_fulfilled and step.then:
            done[-1].then = step.then
        return done if done[-1].then or not step.then else []

    def _objection(self, action: Action, is_the_step: bool) -> str:
        if self._made and is_the_step:
            return "that was done already, and must not be done twice"
        if any(self._is_action_of(action, step) for step in self._next_steps):
            return "that is the next step, which the script will do itself"
        target = self._player.session.peek().elements.get(getattr(action, "index", -1))
        if self._may_send_again(action, target):
            return "the form has been sent, and must not be sent twice"
        if target and self._is_of_another_record(action, target):
            return "that belongs to another record than the step's"
        try:
            self._player.actor.raise_if_fields_changed(action, target)
        except StepFailed as failure:
            return str(failure)
        return ""

    def _may_send_again(self, action: Action, target: Element | None) -> bool:
        """While the button that has sent the values is still there, only what has appeared since may be pressed."""
        sent = self._sent
        if not sent or not sent.target or not may_send(action, target):
            return False
        if sent.navigation.new_document or sent.target.index not in self._player.session.peek().elements:
            return False
        return not target or target.index not in sent.changes.new_elements

    def _is_of_another_record(self, action: Action, target: Element) -> bool:
        """Whether the action is the step's own, but in a row that lacks the value by which the step knows its row."""
        written = self._step.target
        wanted = self._wanted.target
        if not (written and wanted and action.tool == self._step.tool and same_label(wanted.label or "", target.label)):
            return False
        values = [cell for template, cell in zip(written.row, wanted.row, strict=True) if names_in(template)]
        finder = Finder(self._player.session, self._player.session.peek())
        (around,) = finder.surroundings([target])
        return around.listed and not all(any(contains_part(text, cell) for text in around.row) for cell in values)

    def _note_sending(self, effect: Effect) -> None:
        if effect.submitted and any(write.carries_typed_value and not was_refused(write) for write in effect.writes):
            self._sent = effect

    def _ended_badly(self) -> bool:
        """Whether the site refused the last action, or the values that the step must send were not sent."""
        last = self._player.actor.last
        if last.status or judge(last).verdict != Verdict.ACCEPTED:
            return True
        if error_texts(last, self._player.scope.variables.values()):
            return True
        must_send = Expectation(sends=self._wanted.then.sends)
        effects = [last, self._made] if self._made else [last]
        return all(unmet(must_send, effect, self._player.session) for effect in effects)

    def _after_own_action(self, made: Effect, done: list[Step]) -> list[Step]:
        """Return the step with a new expectation, or followed by what else it takes now."""
        then = Expectation() if done else self.recorder.expectation_for(self._step, made)
        if not done and not then:
            return []
        if any(not was_refused(write) for write in made.writes):
            then.sends = self._step.then.sends
        return [self._step.model_copy(update={"then": then}), *done]

    def _stands_for_the_step(self, done: list[Step]) -> bool:
        used = {name for step in done for name in _variables_of(step)}
        if not self._variables <= used:
            return False  # the flow would ignore a variable from now on
        return bool(self._is_fulfilled or self._variables or any(step.tool == self._step.tool for step in done))

    def _count_matches(self) -> int:
        selector = self._wanted.target
        if not selector:
            return 0
        finder = Finder.for_selector(self._player.session, selector, self._step.tool)
        return len(finder.matches(selector, self._step.tool))

    def _find(self, step: Step) -> Element | None:
        assert step.target
        return Finder.for_selector(self._player.session, step.target, step.tool).find(step.target, step.tool)

    def _is_action_of(self, action: Action, step: Step) -> bool:
        if action.tool != step.tool:
            return False
        if not step.target:
            return True
        element = self._find(step)
        return element is not None and element.index == getattr(action, "index", None)

    def _is_over(self, action: Action, effect: Effect, is_the_step: bool) -> bool:
        step = self._wanted
        session = self._player.session
        if isinstance(step, steps.Read):
            return False
        telling = step.then.model_copy(update={"changed": False, "gone": [], "checked": None})
        if telling and not unmet(step.then, effect, session):
            self._is_fulfilled = True
            return True
        if step.target and not (is_the_step or self._made or self._was_ambiguous or effect.navigated):
            element = self._find(step)
            self.has_unblocked = element is not None and "disabled" not in element.states
        if _does_the_same(action, step) and not (self.has_unblocked or self._made or _may_be_a_detour(step, effect)):
            self._is_fulfilled = not unmet(step.then, effect, session)
        return self.has_unblocked or self._is_fulfilled


def _variables_of(step: Step) -> set[str]:
    """Return the names that the step's action uses."""
    return set(names_used_by(step.model_copy(update={"then": Expectation()})))


def _does_the_same(action: Action, step: Step) -> bool:
    """Whether the action is the step's, though perhaps on another element."""
    content = step.model_dump(include={"text", "options"})
    return action.tool == step.tool and all(getattr(action, key, None) == value for key, value in content.items())


def _may_be_a_detour(step: Step, effect: Effect) -> bool:
    """With nothing definite to expect, only the model can tell its click from one that opens a menu."""
    return isinstance(step, steps.Click | steps.Hover) and bool(effect.appeared) and not effect.vanished
