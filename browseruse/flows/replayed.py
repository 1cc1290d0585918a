"""The result of a replay."""

from __future__ import annotations

from dataclasses import dataclass, field

from browseruse.core.messages import Json
from browseruse.core.result import Result
from browseruse.flows.evidence import Evidence
from browseruse.flows.format import Flow
from browseruse.flows.play.submissions import Doubt


@dataclass
class Replayed(Result):
    """The Result of a replay. Its `output` is a dict of what was read, and it has a Step for each that was played.

    Attributes:
        performed: How many actions were sent to the page, one that failed included.
        failed_step: The number of the step that failed, counted from 1.
        healed: The flow as it was repaired, if it was.
        diff: The difference between the flow as it was and the repaired one.
        doubts: If it is not `done`, what the site may have accepted all the same. With none, it is safe to run again.
        at_login_page: Whether it failed because the site showed its login page.
        evidence: If it failed, the paths of a `screenshot` and of the page's `text`.
        is_untouched: Whether it ended before any step of the flow was played, or with all of them undone by a login.
    """

    performed: int = 0
    failed_step: int | None = None
    healed: Flow | None = None
    diff: str = ""
    doubts: list[Doubt] = field(default_factory=list, repr=False)
    at_login_page: bool = False
    evidence: Evidence | None = None
    is_untouched: bool = field(default=False, repr=False)

    def to_json(self) -> Json:
        """Return the result as JSON data, which is what `--json` prints."""
        own = {"performed": self.performed, "failed_step": self.failed_step, "diff": self.diff}
        return super().to_json() | own | {"safe_to_retry": self.status != "done" and not self.doubts}
