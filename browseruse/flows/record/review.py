"""Looking over a recorded flow for what a replay could get wrong."""

from __future__ import annotations

from dataclasses import dataclass, field

from browseruse.core.describe import quote_some
from browseruse.flows import steps
from browseruse.flows.format import Flow
from browseruse.flows.record.sources import Sources
from browseruse.flows.steps import Step
from browseruse.flows.variables import PLACEHOLDER

MIN_CELLS_OF_A_LIST = 3


@dataclass
class Review:
    warnings: list[str] = field(default_factory=list)
    objection: str = ""  # why the flow must not be saved


def review(flow: Flow, sources: Sources) -> Review:
    found = Review()
    for name in flow.unused:
        found.warnings.append(f"no step typed or chose the value of {name}, so a replay cannot change it")
    for names in flow.unsure:
        found.warnings.append(
            f"the run does not show for sure where {' and '.join(names)} went, so a replay refuses other values: "
            "record it again with values that differ in every part; or correct the steps, and delete `unsure`"
        )
    for number, step in enumerate(flow.steps, 1):
        copied = _copied_cells(step, sources)
        if not copied:
            continue
        repeats = f"step {number} holds text that was copied from the page ({quote_some(copied)})"
        if isinstance(step, steps.Call) and len(copied) >= MIN_CELLS_OF_A_LIST:
            advice = "To export a list, have the model call read_list, and give --out FILE"
            found.objection = f"{repeats}, and a replay would pass today's text off as new. {advice}"
        else:
            found.warnings.append(f"{repeats}: a replay repeats it as it is, whatever the page shows then")
    for name in flow.unsent:
        found.warnings.append(
            f"{name} was typed, but no form was seen to send it, so a replay refuses "
            "other values: record it again; or, if the site did store it, delete `unsent` from the flow"
        )
    if not has_evidence(flow.steps):
        found.warnings.append(
            "nothing in the flow shows that it has worked, so a replay can say only that the steps were made: "
            "give --expect TEXT, or add `then` to its last step"
        )
    return found


def _copied_cells(step: Step, sources: Sources) -> list[str]:
    if isinstance(step, steps.TypeText):
        texts = [step.text]
    elif isinstance(step, steps.Call):
        texts = [text for text in step.model_copy(update={"call": ""}).texts() if text]
    else:
        return []
    return sources.copied_cells(PLACEHOLDER.sub(" ", "\n".join(texts)))


def has_evidence(flow_steps: list[Step]) -> bool:
    """Whether the last step that changes something, or a step after it, checks a result."""
    for step in reversed(list(steps.walk(flow_steps))):
        then = step.then
        if then.is_specific or then.sends is not None or then.refused or then.checked is not None:
            return True
        if isinstance(step, steps.Expect) or step.gives:
            return True
        if step.target or isinstance(step, steps.PressKey):
            return False
    return True
