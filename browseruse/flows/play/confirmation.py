"""Confirming that a step's action has worked: `judge` must accept it, and the step's `then` must hold."""

from __future__ import annotations

from dataclasses import dataclass

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.describe import describe_judgement, describe_request, quote_some
from browseruse.core.effect import Effect, MessageSource
from browseruse.core.judge import Judgement, judge
from browseruse.core.requests import RequestState
from browseruse.core.text import contains_words
from browseruse.flows.locate.texts import (
    dialog_texts,
    error_texts,
    has_opened_a_question,
    new_remarks,
    only_echoes,
    reading_like_errors,
    texts_of,
)
from browseruse.flows.parts import Expectation
from browseruse.flows.play.downloads import fault_of
from browseruse.flows.play.expectations import unmet
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.polling import SHORT_TIMEOUT, attempts

LATE_EVENT_SECONDS = 0.1


@dataclass
class Confirmation:
    session: Session
    then: Expectation
    effect: Effect
    values: list[str]  # of the variables, whose echo on the page is no error message
    next_check: Expectation | None = None  # of an `expect` step that comes straight after

    def confirm_action(self, seconds: float) -> None:
        """Wait up to `seconds` for the action to be confirmed. Raises StepFailed."""
        self._wait_for_answers(seconds)
        self._raise_if_refused()
        self._raise_if_text_is_stale(seconds)
        self.wait_for_expectation(seconds)
        self._wait_for_answers(seconds)  # the page may have sent more meanwhile
        for file in self.effect.downloads:
            fault = fault_of(file)
            if fault:
                raise StepFailed(fault, self.effect, final=True)

    def wait_for_expectation(self, seconds: float) -> None:
        """Wait up to `seconds` for `then` to hold. Raises StepFailed."""
        then = self.then
        effect = self.effect
        errors = error_texts(effect, self.values)
        first_texts = None
        for _ in attempts(self.session, min(seconds, SHORT_TIMEOUT) if errors else seconds):
            why = unmet(then, effect, self.session)
            if not why:
                return
            self._raise_if_a_write_failed(judge(effect, then.status))
            if then.dialog is not None or then.tab or then.download:
                self._take_in_late_events()
            elif then.changed and not effect.changed:
                texts = texts_of(self.session.peek())
                first_texts = first_texts or texts
                effect.changed = texts != first_texts
        said = errors or [*(message.text for message in effect.messages), *effect.appeared]
        if said:
            why += f". The page says {quote_some(list(dict.fromkeys(said)))}"
        raise StepFailed(why, effect, final=bool(errors))

    def _raise_if_text_is_stale(self, seconds: float) -> None:
        """A confirmation that was on the page before a submit, which then did nothing at all, confirms nothing."""
        effect = self.effect
        if not (self.then.text and effect.submitted) or effect.changed or effect.requests:
            return
        if unmet(Expectation(text=self.then.text), effect, self.session):
            return
        first_texts = texts_of(self.session.peek())
        for _ in attempts(self.session, seconds):
            if effect.requests or texts_of(self.session.peek()) != first_texts:
                return
        raise StepFailed(f'nothing changed: the page showed "{self.then.text[0]}" before', effect)

    def _wait_for_answers(self, seconds: float) -> None:
        for _ in attempts(self.session, seconds):
            judgement = judge(self.effect, self.then.status)
            self._raise_if_a_write_failed(judgement)
            if not any(write.state == RequestState.PENDING for write in judgement.unanswered_writes):
                break
        if judgement.unanswered_writes:
            raise StepFailed(describe_request(judgement.unanswered_writes[0]), self.effect, final=True)

    def _raise_if_a_write_failed(self, judgement: Judgement) -> None:
        if judgement.failed_writes and not (self.then.refused or self._names_the_refusal(judgement)):
            at_login_page = any(write.leads_to_login for write in judgement.failed_writes)
            raise StepFailed(describe_judgement(judgement), self.effect, final=True, at_login_page=at_login_page)

    def _raise_if_refused(self) -> None:
        why = self._refusal()
        if why:
            raise StepFailed(why, self.effect, final=True)

    def _refusal(self) -> str:
        """Return what is wrong with the effect that waiting would not mend."""
        then = self.then
        effect = self.effect
        judgement = judge(effect, then.status)
        is_refused = judgement.is_visible_refusal or judgement.failed_writes
        if then.refused:
            return "" if is_refused else "the site did not refuse it"
        if effect.status and effect.status != then.status:
            return f"the server answered with HTTP {effect.status}"
        if then.status or self._names_the_refusal(judgement):
            return ""
        if judgement.is_visible_refusal:
            return describe_judgement(judgement)
        worded = self._worded_errors()
        if worded:
            return f"the page says {quote_some(worded)}"
        alerts = self._unexplained_alerts()
        if alerts:
            return f"the page says {quote_some(alerts)}. If that is no refusal, put its words in `then`"
        is_weakly_confirmed = then.sends is not None and not then.alert and only_echoes(then, self.values)
        if is_weakly_confirmed and has_opened_a_question(effect, self.session.peek()):
            return (
                f"the page asks a question: {quote_some(effect.appeared)}. If that is meant, give `then` `alert: true`"
            )
        return ""

    def _names_the_refusal(self, judgement: Judgement) -> bool:
        """Whether the flow expects the very error that the page shows, as a test of a wrong password does."""
        expected = [*self.then.text, *(self.next_check.text if self.next_check else [])]
        errors = [message.text for message in judgement.error_messages] + error_texts(self.effect, self.values)
        return any(contains_words(error, text) for error in errors for text in expected)

    def _worded_errors(self) -> list[str]:
        """Return what reads like an error, where the step has nothing better to go by."""
        if self.then.changed or (self.effect.submitted and not self.then.is_specific):
            return error_texts(self.effect, self.values)
        if self.then.dialog is None:
            return reading_like_errors(dialog_texts(self.effect), self.values)
        return []

    def _unexplained_alerts(self) -> list[str]:
        """Return the alerts and remarks that may be a refusal or a confirmation, for all that the flow says."""
        then = self.then
        if not self.effect.submitted or then.text or then.alert or then.dialog is not None or self.next_check:
            return []
        was_recorded_without_one = then.sends is not None
        if then.is_specific and not was_recorded_without_one:
            return []
        alerts = self.effect.messages_from(MessageSource.ALERT_ROLE)
        alerts += [each for each in self.effect.messages if each.dialog_type == "alert" and was_recorded_without_one]
        remarks = new_remarks(self.effect, self.values) if was_recorded_without_one and not then.is_specific else []
        return [alert.text for alert in alerts] or remarks

    def _take_in_late_events(self) -> None:
        """Add to the effect a dialog, a tab or a download that came after the page had settled."""
        late = self.session.act(actions.Wait(seconds=LATE_EVENT_SECONDS)).effect
        if not late:
            return
        effect = self.effect
        effect.tab = effect.tab or late.tab
        effect.changed = effect.changed or late.changed
        effect.appeared += late.appeared
        effect.messages += late.messages
        effect.downloads += late.downloads
