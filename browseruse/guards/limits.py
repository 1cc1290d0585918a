"""The limits of one run, and how much of each it has used."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from browseruse.core.errors import SetupError
from browseruse.core.messages import Usage
from browseruse.core.settings import Settings

DEFAULT_STEPS = 30
WARN_AT_SHARE = 0.8
WARN_AT_STEPS_LEFT = 3
STEPS_THAT_MUST_FIT = 2


class _Budget(NamedTuple):
    name: str  # such as "500 tokens"
    share_used: float


@dataclass
class Limits:
    """The most steps, seconds, tokens and US dollars that a run may use. None means no limit."""

    steps: int = DEFAULT_STEPS
    seconds: float | None = None
    tokens: int | None = None
    cost: float | None = None

    steps_taken: int = field(default=0, init=False)
    usage: Usage = field(default_factory=Usage, init=False)
    began: float = field(default_factory=time.monotonic, init=False)

    @classmethod
    def of(cls, settings: Settings, steps: int = DEFAULT_STEPS) -> Limits:
        """Return the limits that the settings give. `steps` applies if they have no step limit."""
        return cls(settings.max_steps or steps, settings.max_seconds, settings.max_tokens, settings.max_cost)

    @property
    def elapsed(self) -> float:
        """The seconds since the run began."""
        return time.monotonic() - self.began

    @property
    def seconds_left(self) -> float | None:
        """The seconds until the time limit, or None if there is none."""
        if self.seconds is None:
            return None
        return max(0.0, self.seconds - self.elapsed)

    def spend(self, usage: Usage) -> None:
        """Count the usage of one request. Raise SetupError if there is a cost limit and its cost is unknown."""
        self.usage += usage
        if self.cost is not None and usage.cost is None:
            raise SetupError(
                "the cost limit cannot be kept, because this model's price is unknown: "
                "set BROWSERUSE_INPUT_PRICE and BROWSERUSE_OUTPUT_PRICE, or limit tokens instead"
            )

    def reached(self) -> str | None:
        """Return why the run must stop, or None if it may go on."""
        if self.steps_taken >= self.steps:
            return f"reached the limit of {self.steps} steps"
        for budget in self._budgets():
            if budget.share_used >= 1:
                return f"reached the limit of {budget.name}"
        return None

    def warning(self) -> str | None:
        """Return what to tell the model if a limit is near."""
        steps_left = self.steps - self.steps_taken
        if steps_left == 1:
            return "This is your last step. Finish now with what you have."
        if steps_left <= WARN_AT_STEPS_LEFT and self.steps_taken > 0:
            return f"Only {steps_left} steps are left. Finish soon."
        for budget in self._budgets():
            if self._is_nearly_used(budget):
                return f"The limit of {budget.name} is nearly used up. Finish now with what you have."
        return None

    def _is_nearly_used(self, budget: _Budget) -> bool:
        if budget.share_used >= WARN_AT_SHARE:
            return True
        if self.steps_taken == 0:
            return False
        # A few large steps could leap over any fixed mark, so some more of the average size must fit too.
        return budget.share_used * (1 + STEPS_THAT_MUST_FIT / self.steps_taken) >= 1

    def _budgets(self) -> list[_Budget]:
        """Return each limit that is set, other than that on steps."""
        budgets = []
        if self.seconds:
            budgets.append(_Budget(f"{self.seconds:g} seconds", self.elapsed / self.seconds))
        if self.tokens:
            budgets.append(_Budget(f"{self.tokens} tokens", self.usage.tokens / self.tokens))
        if self.cost:
            budgets.append(_Budget(f"${self.cost:g}", (self.usage.cost or 0) / self.cost))
        return budgets
