"""The outcome of a batch, as the numbers of the rows that have each status."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

STATUSES = ("done", "failed", "uncertain", "pending", "skipped")


@dataclass
class Summary:
    """The rows of each status, by the numbers that they have in the input file."""

    done: list[int] = field(default_factory=list)
    failed: list[int] = field(default_factory=list)
    uncertain: list[int] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    reason: str = ""  # why rows are still pending

    @property
    def status(self) -> str:
        """`stopped` if rows are pending, or else `failed` if any is failed or uncertain, or else `done`."""
        if self.pending:
            return "stopped"
        if self.failed or self.uncertain:
            return "failed"
        return "done"

    @property
    def counts(self) -> dict[str, int]:
        """The number of rows that have each status."""
        return {status: len(getattr(self, status)) for status in STATUSES}

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {status}" for status, count in self.counts.items() if count) or "no rows"

    def to_json(self) -> dict[str, Any]:
        """Return what `batch --json` prints, but for the name of the results file."""
        return {
            "status": self.status,
            **self.counts,
            "failed_rows": self.failed,
            "uncertain_rows": self.uncertain,
            "reason": self.reason,
        }
