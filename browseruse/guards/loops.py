"""Notices a run that goes nowhere: one useless action over and over, or a cycle among a few pages."""

from __future__ import annotations

import re
from collections import Counter
from typing import Literal

from browseruse.core.result import Step

WARN_AT = 3
INCIDENTAL = {"index", "to_index", "note", "reason"}  # a re-rendered element has a new number, but the same label


class LoopGuard:
    """A step is a repeat when the same calls had the same results and left the same page as once before."""

    def __init__(self) -> None:
        self._seen: Counter[int] = Counter()
        self._repeats_in_a_row = 0
        self._warned: int | None = None

    def judge(self, step: Step) -> Literal["warn", "stop"] | None:
        key = hash(
            tuple(
                (
                    act.call.name,
                    repr([pair for pair in sorted(act.call.arguments.items()) if pair[0] not in INCIDENTAL]),
                    re.sub(r"\[\d+\]", "", act.outcome.text),
                    act.outcome.state,
                )
                for act in step.acts
            )
        )
        self._seen[key] += 1
        if self._seen[key] == 1:
            self._repeats_in_a_row, self._warned = 0, None
            return None
        self._repeats_in_a_row += 1
        # Going back to a list between new items repeats too, but never twice in a row.
        if self._seen[key] < WARN_AT or self._repeats_in_a_row < 2:
            return None
        if self._warned is None:
            self._warned = key
            return "warn"
        return "stop" if self._seen[key] > WARN_AT else None
