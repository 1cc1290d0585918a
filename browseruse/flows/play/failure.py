"""How a step fails."""

from __future__ import annotations

from browseruse.core.effect import Effect


class StepFailed(Exception):
    """A step did not work.

    Attributes:
        effect: What came of its action, if that was made.
        final: The site is at fault and not the flow, so no repair of the flow would help.
        at_login_page: The site showed its login page in place of what was asked for.
    """

    def __init__(
        self, why: str, effect: Effect | None = None, *, final: bool = False, at_login_page: bool = False
    ) -> None:
        super().__init__(why)
        self.effect = effect
        self.final = final or at_login_page
        self.at_login_page = at_login_page
