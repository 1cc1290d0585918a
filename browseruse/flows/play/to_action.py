"""Turning a step of a flow into the browser action that it stands for."""

from __future__ import annotations

from pydantic import ValidationError

from browseruse.core.actions import ACTIONS_BY_TOOL, Action
from browseruse.core.messages import Json
from browseruse.flows import steps
from browseruse.flows.parts import Selector
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.steps import Step


def selectors_of(step: Step) -> dict[str, Selector]:
    """Return the step's selectors, each under the name of the action's argument that takes the element's number."""
    selectors = {"index": step.target} if step.target else {}
    if isinstance(step, steps.Drag) and step.to:
        selectors["to_index"] = step.to
    return selectors


def action_for(step: Step, indices: dict[str, int]) -> Action:
    """Return the action of a step whose values are filled in. A step's keys are named like its action's arguments."""
    arguments: Json = step.model_dump(exclude={step.tool, "to", "if_empty", *Step.model_fields}, exclude_defaults=True)
    if step.main_argument:
        arguments[step.main_argument] = step.main
    if isinstance(step, steps.AnswerDialog):
        arguments["accept"] = step.answer_dialog == "accept"
    try:
        return ACTIONS_BY_TOOL[step.tool].model_validate(arguments | indices)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise StepFailed(f"{fault['loc'][0]}: {fault['msg']}", final=True) from None
