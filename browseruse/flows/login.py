"""`--login-flow`: a flow that logs in, played when there is no login yet and again when it runs out."""

from __future__ import annotations

import logging
import threading
from collections.abc import Mapping
from pathlib import Path

from browseruse.actions.session import Session
from browseruse.core.errors import SetupError
from browseruse.flows import steps
from browseruse.flows.addresses import path_of
from browseruse.flows.format import Flow
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.play.preflight import add_secrets
from browseruse.flows.variables import filled
from browseruse.guards.hosts import complete_url, origin_of

log = logging.getLogger(__name__)


class LoginRefused(SetupError):
    """The login flow was played and did not get in. It is not tried again, so that the account is not locked."""


class LoginFlow:
    """One serves all the workers of a batch, which log in one at a time.

    `variables` may give values for the login flow's variables. Any others in it are ignored.
    """

    def __init__(self, flow: Flow | Path | str, variables: Mapping[str, object] | None = None) -> None:
        self._path = None if isinstance(flow, Flow) else Path(flow)
        self.flow = flow if isinstance(flow, Flow) else Flow.load(flow)
        own = {name: value for name, value in (variables or {}).items() if name in self.flow.variables}
        self._values = self.flow.values(own)
        self._lock = threading.Lock()
        self._refusal = ""
        self._login_paths: set[str] = set()
        for step in self.flow.walk():
            if isinstance(step, steps.Call):
                raise SetupError("a login flow cannot call a tool: log in with replay() first, and save the login")

    def variables_for(self, job: Flow, variables: Mapping[str, object] | None) -> dict[str, object]:
        """Return the variables without those that only the login flow has."""
        only_ours = self.flow.variables.keys() - job.variables.keys()
        return {name: value for name, value in (variables or {}).items() if name not in only_ours}

    def load_secrets(self, session: Session) -> None:
        """Raise SetupError, before anything is done, if one of the login's secrets is not set.

        A secret that the job does not have too is withheld from it, and so from its model.
        """
        secrets = session.secrets
        only_ours = [name for name in self.flow.secrets if name not in secrets.names]
        add_secrets(self.flow, session, origin_of(complete_url(self.flow.url or "")))
        secrets.withhold(only_ours)

    def raise_if_refused(self) -> None:
        if self._refusal:
            raise LoginRefused(self._refusal)

    def refuse(self, why: str) -> LoginRefused:
        """Stop all further logins, and return the error to raise."""
        self._refusal = f"{why}. It is not tried again, so that the account is not locked"
        return LoginRefused(self._refusal)

    def log_in(self, session: Session, job_url: str | None, moved_from: str | None = None) -> None:
        """Play the flow. Raises LoginRefused if it does not get in, or SetupError if it could not even start.

        `job_url` is where the job starts. `moved_from` is the origin where the job was recorded: a login on that
        origin moves with the job, and one on another, such as that of a sign-on service, stays there.
        """
        from browseruse.flows.replay_run import Replay  # which in turn uses this class

        with self._lock, session.events.isolated(), session.secrets.released():
            self.raise_if_refused()
            if job_url:
                session.start_at(job_url)
            url = self._start_url(job_url, moved_from)
            replay = Replay(self.flow, self._path, session, self._values, tools=[])
            result = replay.play(url)
            self._login_paths.update(replay.paths_typed_on)
            if result.status != "done" and not result.performed:
                raise SetupError(f"the login flow could not start: {result.reason}")
            if result.status != "done":
                raise self.refuse(f"the login failed: {result.reason}")
            if is_login_page(session.peek()):
                raise self.refuse("the login failed: the site still shows its login page")
        log.info("logged in")

    def recognizes(self, session: Session) -> bool:
        """Whether the page is the one that this flow logs in on, even if it asks only for a user name."""
        page = session.peek()
        targets = [step.target for step in self.flow.steps if isinstance(step, steps.TypeText) and step.target]
        if not targets or path_of(page.url) not in self._login_paths:
            return False
        return Finder(session, page).find(filled(targets[0], self._values), steps.TypeText.tool) is not None

    def _start_url(self, job_url: str | None, moved_from: str | None) -> str | None:
        if self.flow.url:
            is_on_the_jobs_origin = origin_of(complete_url(self.flow.url)) == moved_from
            return origin_of(job_url or "") if is_on_the_jobs_origin else complete_url(self.flow.url)
        first = next(iter(self.flow.steps), None)
        if isinstance(first, steps.Goto) and not first.goto.startswith("/"):
            return None
        return job_url  # the site sends the browser on to its login page, or the flow's first step does


def has_no_login_yet(session: Session) -> bool:
    """Whether the session's browser starts clean."""
    settings = session.settings
    return session.owns_page and not session.started and not (settings.login or settings.profile or settings.cdp)
