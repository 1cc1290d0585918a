"""Noticing that a form was sent before the step that sends it, which would then send it again.

Enter picks a suggestion or adds a tag. Where there is none, it sends the form.
"""

from __future__ import annotations

from browseruse.core.effect import Effect
from browseruse.core.judge import was_refused
from browseruse.flows import steps
from browseruse.flows.steps import Step


def next_submission(following: list[Step]) -> Step | None:
    """Return the first of these steps that is known to send something."""
    return next((step for step in following if step.then.sends is not None and not step.repeatable), None)


def presses_enter_within_form(step: Step, following: list[Step]) -> bool:
    """Whether the step presses Enter, which is to send nothing, as a later step does that."""
    is_enter = isinstance(step, steps.PressKey) and step.press_key.lower() == "enter"
    is_in_a_field = isinstance(step, steps.TypeText) and step.submit and step.type_text.role != "searchbox"
    return (is_enter or is_in_a_field) and _is_to_send_nothing(step) and next_submission(following) is not None


def has_sent_early(step: Step, effect: Effect, following: list[Step], to_send: list[str]) -> bool:
    """Whether the step has sent what the next submission is to send: the values `to_send`, or else any typed one."""
    submission = next_submission(following)
    is_same_button = isinstance(step, steps.Click) and submission is not None and submission.target == step.target
    if not (
        presses_enter_within_form(step, following)
        or (is_same_button and _is_to_send_nothing(step) and not step.then.text)
    ):
        return False
    writes = [write for write in effect.writes if write.carries_typed_value and not was_refused(write)]
    payloads = [write.payload for write in writes if write.payload]
    if to_send:
        return any(payload.holds(value) for payload in payloads for value in to_send if value.strip())
    return bool(writes)


def _is_to_send_nothing(step: Step) -> bool:
    return step.then.sends is None and not (step.then.url or step.then.refused or step.repeatable)
