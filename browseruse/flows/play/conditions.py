"""Deciding the condition of an `if` step."""

from __future__ import annotations

from browseruse.core.text import normalize
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.texts import shows, texts_of
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.steps import If
from browseruse.flows.variables import filled


def holds(step: If, player: StepPlayer) -> tuple[bool, str]:
    """Return whether the condition holds on the settled page, and a sentence that says so. Raises StepFailed."""
    session = player.session
    condition = filled(step.condition, player.scope.values)
    selector = condition.has or condition.missing
    if condition.value is not None:
        is_true = normalize(condition.value) == normalize(condition.equals or "")
        return is_true, f"{condition}: {'yes' if is_true else 'no'}"
    # What is missing from a login page, or from one that is still loading, may well exist.
    if player.actor.last.navigated or player.actor.last.submitted:
        player.logins.raise_if_unexpected()
    if not player.actor.last.settled:
        raise StepFailed("the page is still loading, so the condition cannot be decided", final=True)
    if selector:
        is_there = bool(Finder.for_selector(session, selector).matches(selector))
        is_true = is_there == (condition.has is not None)
    else:
        lines = [*texts_of(session.peek(whole=True)), *(message.text for message in player.actor.last.messages)]
        is_true = shows(lines, condition.text or "")
    return is_true, f"{condition}: {'yes' if is_true else 'no'}"
