"""The values that a flow's placeholders stand for while it plays."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from browseruse.core.result import ItemResult
from browseruse.flows.lists.reading import Reading


@dataclass
class Scope:
    variables: dict[str, str]
    output: dict[str, Any] = field(default_factory=dict)  # what the steps have read, by name
    lists: dict[str, Reading] = field(default_factory=dict)
    item: dict[str, str] = field(default_factory=dict)  # within a `for_each`, the values of its item
    item_results: list[ItemResult] = field(default_factory=list)

    @property
    def values(self) -> dict[str, str]:
        """Every text that a placeholder can name."""
        texts = {name: value for name, value in self.output.items() if isinstance(value, str)}
        return self.variables | texts | self.item
