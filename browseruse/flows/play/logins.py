"""Noticing that the site shows its login page in place of what the flow asked for."""

from __future__ import annotations

from browseruse.actions.session import Session
from browseruse.core.effect import Effect
from browseruse.flows.addresses import path_of
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.parts import Expectation
from browseruse.flows.play.failure import StepFailed


class LoginWatch:
    """A flow may well use a login page. One is unexpected until the flow types a password there, or expects it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.can_log_in = False  # a login flow is at hand, so no step need wait on a login page
        self._was_login_page = False
        self._is_expected = False
        self._is_suspicious = False  # a redirect or an action has led to it

    def note_start(self, asked_for: str | None) -> None:
        page = self._session.peek()
        self._is_expected = False
        self._was_login_page = is_login_page(page)
        was_redirected = asked_for is not None and path_of(asked_for) != path_of(page.url)
        self._is_suspicious = self._was_login_page and was_redirected

    def note_action(self, effect: Effect, typed_password: bool) -> None:
        is_there = is_login_page(self._session.peek())
        has_arrived = is_there and (not self._was_login_page or path_of(effect.url) != path_of(effect.url_before))
        if has_arrived or not is_there:
            self._is_expected = False
            self._is_suspicious = has_arrived
        self._was_login_page = is_there
        if typed_password:
            self._accept()

    def note_met(self, then: Expectation) -> None:
        """Note that an expectation has held on the current page. A text that is gone proves nothing there."""
        if then.login_page or then.url or then.text:
            self._accept()

    def raise_if_unexpected(self, *, even_at_start: bool = False) -> None:
        """Raise StepFailed if the page is a login page that an action or a redirect has led to.

        With `even_at_start`, one that was simply there counts too.
        """
        if self._is_expected or not (self._is_suspicious or even_at_start):
            return
        page = self._session.peek()
        if is_login_page(page):
            why = f"the site shows a login page ({path_of(page.url)}) in place of the page that the flow needs"
            raise StepFailed(f"{why}: the login is missing or has run out", at_login_page=True)

    def _accept(self) -> None:
        self._is_expected = self._was_login_page
        self._is_suspicious = False
