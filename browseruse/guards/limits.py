"""The limits of one run, and what it has spent of them."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from browseruse.core.errors import SetupError
from browseruse.core.messages import Usage
from browseruse.core.settings import Settings

NEARLY = 0.8


@dataclass
class Limits:
    steps: int = 30
    seconds: float | None = None
    tokens: int | None = None
    cost: float | None = None

    steps_taken: int = field(default=0, init=False)
    usage: Usage = field(default_factory=Usage, init=False)
    began: float = field(default_factory=time.monotonic, init=False)

    @classmethod
    def of(cls, settings: Settings, steps: int = 30) -> Limits:
        """`steps` applies when the settings name no step limit."""
        return cls(settings.max_steps or steps, settings.max_seconds, settings.max_tokens, settings.max_cost)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def seconds_left(self) -> float | None:
        return None if self.seconds is None else max(0.0, self.seconds - self.elapsed)

    def spend(self, usage: Usage) -> None:
        self.usage += usage
        if self.cost is not None and usage.cost is None:
            raise SetupError(
                "the cost limit cannot be kept, because this model's price is unknown: "
                "set BROWSERUSE_INPUT_PRICE and BROWSERUSE_OUTPUT_PRICE, or limit tokens instead"
            )

    def reached(self) -> str | None:
        """Why the run must stop, if it must."""
        return next((f"reached the limit of {name}" for name, share in self._shares() if share >= 1), None)

    def warning(self) -> str | None:
        """What to tell the model as the end nears."""
        left = self.steps - self.steps_taken
        if left == 1:
            return "This is your last step. Finish now with what you have."
        if left <= 3 and self.steps_taken:
            return f"Only {left} steps are left. Finish soon."
        # A few large steps could leap over any fixed mark, so two more of the average size must fit too.
        ahead = 1 + 2 / self.steps_taken if self.steps_taken else 1
        near = [name for name, share in self._shares()[1:] if share >= NEARLY or share * ahead >= 1]
        return f"The limit of {near[0]} is nearly used up. Finish now with what you have." if near else None

    def _shares(self) -> list[tuple[str, float]]:
        shares = [(f"{self.steps} steps", self.steps_taken / self.steps)]
        if self.seconds:
            shares.append((f"{self.seconds:g} seconds", self.elapsed / self.seconds))
        if self.tokens:
            shares.append((f"{self.tokens} tokens", self.usage.tokens / self.tokens))
        if self.cost:
            shares.append((f"${self.cost:g}", (self.usage.cost or 0) / self.cost))
        return shares
