"""The values that a flow's placeholders stand for while it plays."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Scope:
    variables: dict[str, str]
    output: dict[str, Any] = field(default_factory=dict)  # what the steps have read, by name

    @property
    def values(self) -> dict[str, str]:
        """Every text that a placeholder can name."""
        texts = {name: value for name, value in self.output.items() if isinstance(value, str)}
        return self.variables | texts
