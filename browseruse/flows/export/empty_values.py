"""Leave out the steps that an empty value switches off, as a replay skips them."""

from __future__ import annotations

from collections.abc import Mapping

from browseruse.core.errors import SetupError
from browseruse.flows import steps
from browseruse.flows.early_sending import presses_enter_within_form
from browseruse.flows.steps import Step
from browseruse.flows.variables import PLACEHOLDER, names_in


def is_empty(template: str, values: Mapping[str, str]) -> bool:
    """Return whether the text is nothing but placeholders of variables that are empty."""
    names = names_in(template)
    has_own_words = bool(PLACEHOLDER.sub("", template).strip())
    return bool(names) and not has_own_words and not any(values.get(name, name).strip() for name in names)


def is_switched_off(step: Step, values: Mapping[str, str], following: list[Step]) -> bool:
    """Return whether the step leaves its control as it is. Raise SetupError if an empty value names its target."""
    names_nothing = [text for text in step.target.texts() if is_empty(text, values)] if step.target else []
    if names_nothing and not step.optional:
        name = names_in(names_nothing[0])[0]
        raise SetupError(f"{name} is empty, so the step `{step}` names nothing: give --var {name}=VALUE")
    settings = _values_set_by(step)
    if isinstance(step, steps.TypeText) and presses_enter_within_form(step, following):
        settings = [step.text]
    return bool(names_nothing) or (bool(settings) and all(is_empty(text, values) for text in settings))


def _values_set_by(step: Step) -> list[str]:
    """Return the texts that switch the step off if all are empty. An empty text clears a text field instead."""
    match step:
        case steps.SetChecked():
            return [step.checked]
        case steps.PickDate():
            return [step.pick_date]
        case steps.SelectOption() | steps.Choose():
            return step.options
        case steps.UploadFile():
            return [step.path]
        case steps.TypeText() if not step.submit and (step.if_empty == "keep" or step.type_text.role == "slider"):
            return [step.text]
    return []
