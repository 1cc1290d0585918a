"""Playing the `read` step."""

from __future__ import annotations

import time

from browseruse.actions.delays import wait_for_data
from browseruse.actions.failed_reads import failed_reads
from browseruse.actions.session import Session
from browseruse.browser.data_requests import server_errors
from browseruse.core.describe import describe_request
from browseruse.core.effect import Effect
from browseruse.core.requests import RequestState
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.page_text import PageText
from browseruse.flows.locate.texts import has_whole_text, texts_of
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.polling import attempts
from browseruse.flows.play.scope import Scope
from browseruse.flows.stand_ins import STAND_IN_SECONDS, is_progress_text, is_stand_in, may_be_stand_in
from browseruse.flows.steps import Read, Step
from browseruse.flows.variables import fill, filled

MAX_LISTED = 5


class ValueReader:
    """Reads values, and waits for a new one where the action before is about to replace the old."""

    def __init__(self, session: Session, scope: Scope) -> None:
        self._session = session
        self._scope = scope
        self._earlier: dict[str, list[str]] = {}  # what each coming read would have given before the last action
        self._last: Effect | None = None
        self._trust_at = 0.0  # when a stand-in counts as the value

    def before_action(self, following: list[Step]) -> None:
        self._earlier = {}
        for step in following:
            if not isinstance(step, Read):
                break
            self._earlier[step.read] = self._candidates(step, whole_page=step.changes)

    def read(self, step: Read, last: Effect, seconds: float) -> str:
        """Return the one value that fits the step. `last` is the effect of the action before. Raises StepFailed."""
        earlier = self._earlier.get(step.read)
        wait_for_data(self._session, seconds)
        if last is not self._last:  # several reads of one page share one wait
            self._last = last
            self._trust_at = time.monotonic() + STAND_IN_SECONDS
        was_busy = False
        for is_last_attempt in attempts(self._session, seconds):
            found = self._candidates(step, whole_page=True)
            if len(found) != 1:
                continue
            is_old = found == earlier and not last.navigation.new_document
            is_busy = (is_old or is_progress_text(found[0])) and self._is_busy(last)
            was_busy = was_busy or is_busy
            is_early = time.monotonic() < self._trust_at and not is_last_attempt
            if is_busy or is_stand_in(found[0]) or (is_early and may_be_stand_in(found[0])):
                continue
            # The new value may equal the old. Only the page's having worked and finished can show that.
            has_finished = was_busy or (is_last_attempt and _has_refreshed(last))
            if not (is_old and step.changes) or has_finished:
                self._raise_if_data_is_missing(last)
                return found[0]
        raise StepFailed(self._why_not(step, found))

    def _candidates(self, step: Read, whole_page: bool) -> list[str]:
        values = self._scope.values
        if step.field:
            selector = filled(step.field, values)
            element = Finder.for_selector(self._session, selector).find(selector)
            return [element.value] if element else []
        redactor = self._session.secrets.redact
        wanted = " ".join(step.texts())
        page = self._session.peek()
        found = redactor(redactor.to_match(wanted, PageText.of(page))).read(step, values)
        if not found and page.partial and whole_page:
            page = self._session.peek(whole=True)
            found = redactor(redactor.to_match(wanted, PageText.of(page))).read(step, values)
        return found

    def _is_busy(self, last: Effect) -> bool:
        """Whether the last action's write is under way, or a text such as "Loading…" that it brought up remains."""
        if any(request.state == RequestState.PENDING and request.is_write for request in last.requests):
            return True
        progress_texts = [text for text in last.appeared if is_progress_text(text)]
        shown = texts_of(self._session.peek()) if progress_texts else []
        return any(has_whole_text(shown, text) for text in progress_texts)

    def _raise_if_data_is_missing(self, last: Effect) -> None:
        """A page whose request for data has failed may show the old value, or one such as 0.00."""
        failed = failed_reads(self._session) or server_errors(last.requests, last.url)
        if failed:
            raise StepFailed(f"{describe_request(failed[0])}, so the page may lack the value", final=True)

    def _why_not(self, step: Read, found: list[str]) -> str:
        values = {name: value for name, value in self._scope.values.items() if name != step.read}
        if step.field and not found:
            selector = filled(step.field, values)
            return Finder.for_selector(self._session, selector).why_not(selector)
        if len(found) == 1:
            return f'the page still shows "{found[0][:200]}", and a new value was expected'
        if step.heading:
            where = f"heading {step.heading}"
        elif step.url:
            where = f"the address {step.url}"
        elif step.row:
            where = fill(f'the row "{step.row}" and the column "{step.column}"', values)
        else:
            where = fill(f'"{step.text}"', values)
        if not found:
            return f"nothing on the page fits {where}"
        return f"{len(found)} values fit {where}: {', '.join(found[:MAX_LISTED])}"


def _has_refreshed(last: Effect) -> bool:
    """Whether the action fetched something, or showed a text that has gone again."""
    answered = [request for request in last.requests if request.state == RequestState.ANSWERED]
    return len(answered) == len(last.requests) > 0 or bool(last.toasts)
