"""Repairing a step that works out its own action from its value. The model only points at the control."""

from __future__ import annotations

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.flows import steps
from browseruse.flows.locate.controls import facts_of
from browseruse.flows.parts import Selector
from browseruse.flows.record.step_recorder import StepRecorder
from browseruse.flows.steps import Step
from browseruse.flows.variables import fill, is_computed, names_in

STATE_STEPS = (steps.SetChecked, steps.Choose, steps.PickDate)


def retargeted(step: Step, action: Action, recorder: StepRecorder, session: Session) -> Step | None:
    """Return the step with the action's element as its target, or None if the action is not meant as this step."""
    if not isinstance(action, actions.Aimed):
        return None
    points_at_control = isinstance(step, STATE_STEPS) and isinstance(action, actions.Click)
    if not (points_at_control or _is_same_input(step, action, recorder)):
        return None
    element = session.peek(whole=True).elements.get(action.index)
    if not element:
        return None
    (facts,) = facts_of(session, [element])
    target = recorder.selector_for(action.index, step.tool)
    if isinstance(step, steps.SetChecked) and not facts.is_toggle:
        return None
    if isinstance(step, steps.Choose):
        is_in_a_group = element.role == "checkbox" and facts.group
        group = recorder.templater.shown(session.secrets.redact(facts.group))
        target = Selector(role="checkbox", group=group, frame=list(element.frame)) if is_in_a_group else None
    if isinstance(step, steps.PickDate):
        may_open_it = element.role in ("textbox", "combobox") or "collapsed" in element.states
        if not may_open_it:  # any other button could be one that sends the form
            return None
    if not target or not _names_of(step.target) <= _names_of(target):
        return None  # the flow would ignore a variable from now on
    return step.model_copy(update={"field" if isinstance(step, steps.PickDate) else step.tool: target})


def _is_same_input(step: Step, action: Action, recorder: StepRecorder) -> bool:
    """Whether the action enters the step's value, and recording it anew would lose how the step gets that value."""
    if action.tool != step.tool:
        return False
    if isinstance(step, steps.TypeText) and isinstance(action, actions.TypeText) and not step.several:
        is_special = is_computed(step.text) or step.if_empty == "keep"
        return is_special and not step.submit and action.text == fill(step.text, recorder.templater.values)
    return isinstance(step, steps.SelectOption | steps.UploadFile | steps.TypeText) and step.several


def _names_of(selector: Selector | None) -> set[str]:
    return {name for text in selector.texts() for name in names_in(text)} if selector else set()
