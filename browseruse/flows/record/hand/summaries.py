"""A step in a few words, for the bar."""

from __future__ import annotations

from pathlib import PurePath

from browseruse.flows import steps
from browseruse.flows.steps import Step


def summary_of(step: Step) -> str:
    """Return a line such as: Type “Ada” in “Name”."""
    target = _target_of(step)
    match step:
        case steps.TypeText():
            return f"Type “{step.text}” in {target}" + (", Enter" if step.submit else "")
        case steps.SelectOption():
            return f"Choose “{', '.join(step.options)}” in {target}"
        case steps.UploadFile():
            return f"Upload “{PurePath(step.path).name}”"
        case steps.Click():
            return f"Double-click {target}" if step.count == 2 else f"Click {target}"
        case steps.Expect():
            return f"Expect “{', '.join(step.expect.text)}”"
        case steps.AnswerDialog():
            return f"{step.answer_dialog.capitalize()} the dialog"
        case steps.ReadList():
            return f"Read the list {step.read_list}: {', '.join(step.columns)}"
        case steps.Goto():
            return f"Open {step.goto}"
    verb = step.tool.replace("_", " ").capitalize()
    if step.target:
        return f"{verb} {target}"
    return verb if step.main is None else f"{verb} {step.main}"


def _target_of(step: Step) -> str:
    target = step.target
    if target is None:
        return ""
    name = f"“{target.label_words}”" if target.label_words else f"the {target.role or target.tag or 'field'}"
    return f"{name} of “{target.row_words[0]}”" if target.row_words else name
