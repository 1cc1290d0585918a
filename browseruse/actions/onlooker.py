"""Hooks for those who show a run as it happens."""

from __future__ import annotations

from browseruse.core.actions import Action
from browseruse.core.effect import Target
from browseruse.core.tool import Outcome
from browseruse.snapshots.page import Snapshot


class Onlooker:
    """Override what you need. Nothing that an onlooker gets has been redacted."""

    def looked(self, snapshot: Snapshot) -> None:
        """A model is about to be shown this."""

    def aiming(self, action: Action, target: Target | None) -> None:
        """The input comes next. The target has been scrolled into view."""

    def acted(self, action: Action, outcome: Outcome) -> None:
        """The page has settled."""
