"""Keeping a model's run logged in. The model never sees the login page, and the flow of the run never holds it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.effect import Failure
from browseruse.core.errors import ErrorCode
from browseruse.core.events import ActionFinished
from browseruse.core.tool import Outcome, Tool
from browseruse.flows.addresses import path_of
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.login import LoginFlow, has_no_login_yet
from browseruse.guards.hosts import complete_url, origin_of

MAX_RENEWALS = 5


class LoginKeeper:
    """Make it before the flow recorder, so that it sees each action first."""

    def __init__(self, login: LoginFlow, session: Session) -> None:
        self._login = login
        self._session = session
        self._start_url: str | None = None
        self._renewals = 0
        self._has_run_out = False
        login.load_secrets(session)
        session.events.on(ActionFinished, self._on_action, raw=True)

    def before_start(self, url: str | None) -> None:
        """Log in, if the browser is clean or `url` leads to the login page."""
        session = self._session
        url = complete_url(url) if url else None
        is_clean = has_no_login_yet(session)
        if url and not is_clean:
            with session.events.isolated():
                session.open(url)
        if is_clean or self._is_at_login_page():
            self._login.log_in(session, url)
        self._start_url = url or session.page.url

    def keeping(self, tool: Tool) -> Tool:
        """Return the tool, changed so that it logs in again if its action ends on the login page."""

        def run(arguments: Any) -> Outcome | str:
            outcome = tool.run(arguments)
            if self._has_run_out and isinstance(outcome, Outcome):
                self._renew(outcome)
            return outcome

        return replace(tool, run=run) if issubclass(tool.arguments, actions.Action) else tool

    def _is_at_login_page(self) -> bool:
        return is_login_page(self._session.peek()) or self._login.recognizes(self._session)

    def _on_action(self, event: ActionFinished) -> None:
        effect = event.outcome.effect
        if not effect or not effect.navigated or not origin_of(effect.url_before) or self._renewals == MAX_RENEWALS:
            return
        self._has_run_out = self._is_at_login_page() and not any(write.carries_password for write in effect.writes)
        if not self._has_run_out:
            return
        for write in effect.writes:
            if write.redirect and path_of(write.redirect) == path_of(effect.url):
                write.leads_to_login = True
        if all(write.leads_to_login for write in effect.writes):
            effect.error = Failure(ErrorCode.OTHER, "the login had run out, so this was not done")

    def _renew(self, outcome: Outcome) -> None:
        effect = outcome.effect
        assert effect
        self._has_run_out = False
        self._renewals += 1
        self._login.log_in(self._session, self._start_url)
        with self._session.events.isolated():
            self._session.act(actions.Goto(url=effect.url_before))
        outcome.halts = True
        if effect.error:
            outcome.ok = False
            outcome.text = f"error: {effect.error.detail}. You are logged in again, on the same page: do it again"
        else:
            outcome.text = "it was sent, and then the login ran out. You are logged in again: do not send it again"
