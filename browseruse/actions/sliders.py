"""Setting a custom slider or spinner, which takes no text, with its keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from browseruse.actions.pointer import Pointer
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.core.values import parse_number
from browseruse.snapshots.lines import Element

MAX_PRESSES = 300  # of one pair of keys
MIN_DISTANCE_FOR_PAGE_KEYS = 20
PAGE_KEYS = ("PageUp", "PageDown")
ARROW_KEYS = [("ArrowUp", "ArrowDown"), ("ArrowRight", "ArrowLeft")]


def step_to(pointer: Pointer, press: Callable[[str], None], element: Element, text: str) -> None:
    """Move the focused element to the number in `text`. Raise ActionError if it stops anywhere else."""
    number = parse_number(text)
    if number is None:
        raise ActionError(f"{element.name} takes a number")
    goal = float(number)
    read_value = partial(pointer.ask, element, "sliderValue")
    value = read_value()
    if value is not None and abs(goal - value) > MIN_DISTANCE_FOR_PAGE_KEYS:
        _step_towards(goal, PAGE_KEYS, press, read_value)
    for keys in ARROW_KEYS:
        _step_towards(goal, keys, press, read_value)
    value = read_value()
    if value != goal:
        state = "does not tell its value" if value is None else f"stopped at {value:g}"
        raise ActionError(f"{element.name} {state}: drag it, or press its arrow keys", code=ErrorCode.NOT_KEPT)


def _step_towards(
    goal: float, keys: tuple[str, str], press: Callable[[str], None], read_value: Callable[[], float | None]
) -> None:
    """Press one pair of keys until the value reaches or passes the goal, or stops moving."""
    up, down = keys
    value = read_value()
    for _ in range(MAX_PRESSES):
        if value is None or value == goal:
            return
        before = value
        press(up if value < goal else down)
        value = read_value()
        if value is None or value == before or (value < goal) != (before < goal):
            return
