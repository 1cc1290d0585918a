"""Notice a run that makes no progress: one useless action over and over, or a cycle among a few pages."""

from __future__ import annotations

import re
from collections import Counter
from typing import Literal

from browseruse.core.result import Act, Step

WARN_AT = 3  # times that the same step has been seen
MIN_REPEATS_IN_A_ROW = 2  # going back to a list between new items repeats too, but never twice in a row
# An element that is drawn again has a new number but the same label, so numbers are not compared.
IGNORED_ARGUMENTS = {"index", "to_index", "note", "reason"}
ELEMENT_NUMBER = re.compile(r"\[\d+\]")


class LoopGuard:
    """Counts repeats. A step is a repeat if the same calls once had the same results and left the same page."""

    def __init__(self) -> None:
        self._times_seen: Counter[int] = Counter()
        self._repeats_in_a_row = 0
        self._warned = False

    def judge(self, step: Step) -> Literal["warn", "stop"] | None:
        """Note a step, and return whether the model should be warned or the run stopped."""
        key = hash(tuple(_fingerprint(act) for act in step.acts))
        self._times_seen[key] += 1
        times_seen = self._times_seen[key]
        if times_seen == 1:
            self._repeats_in_a_row = 0
            self._warned = False
            return None
        self._repeats_in_a_row += 1
        if times_seen < WARN_AT or self._repeats_in_a_row < MIN_REPEATS_IN_A_ROW:
            return None
        if not self._warned:
            self._warned = True
            return "warn"
        return "stop" if times_seen > WARN_AT else None


def _fingerprint(act: Act) -> tuple[object, ...]:
    arguments = [(name, value) for name, value in sorted(act.call.arguments.items()) if name not in IGNORED_ARGUMENTS]
    result = ELEMENT_NUMBER.sub("", act.outcome.text)
    return act.call.name, repr(arguments), result, act.outcome.state
