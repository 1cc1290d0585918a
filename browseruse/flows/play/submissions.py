"""What a replay has sent. A batch asks here whether a row that failed may safely be run again."""

from __future__ import annotations

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from browseruse.actions.answers import is_press
from browseruse.core import actions
from browseruse.core.effect import Effect
from browseruse.core.errors import ErrorCode
from browseruse.core.events import ActionFinished
from browseruse.core.judge import Judgement, is_unanswered, judge, was_refused
from browseruse.core.payload import Payload
from browseruse.core.requests import RequestKind, SentRequest
from browseruse.core.text import contains_words
from browseruse.flows.addresses import path_of
from browseruse.flows.steps import Step
from browseruse.flows.variables import pieces
from browseruse.guards.policy import is_risky_url

CUT_SHORT = (ErrorCode.CRASHED, ErrorCode.TIMEOUT, ErrorCode.CANCELLED)
NO_LOGIN_STATUSES = (400, 401, 403, 419, 422, 440)  # frameworks give these for a session or CSRF token that has ended
STORED_STATUSES = (201, 202, 204)


@dataclass
class Doubt:
    """Something that the site may have accepted."""

    step: Step
    request: SentRequest | None = None  # None if the step called a tool, or was cut short

    def __str__(self) -> str:
        if not self.request:
            return f"{self.step} may have been carried out"
        name = f"{self.request.method} {urlsplit(self.request.url).path[:80]}"
        if is_unanswered(self.request) and self.request.kind != RequestKind.SOCKET:
            return f"the site did not answer {name}"
        return f"the site may have accepted {name}"


@dataclass
class Mark:
    """A moment in a replay, by how many actions, calls and doubts of finished items came before it."""

    sent: int = 0
    calls: int = 0
    closed: int = 0


@dataclass
class _Sent:
    """One action, with the step that it belongs to."""

    step: Step
    effect: Effect
    is_press: bool
    is_login: bool = False
    was_turned_away: bool = False  # the site answered it with its login page


@dataclass
class Submissions:
    """Subscribe `on_action` to the session's raw events, and set `step` before each step is played."""

    step: Step | None = None
    _sent: list[_Sent] = field(default_factory=list)
    _calls: list[Step] = field(default_factory=list)
    _values: list[str] = field(default_factory=list)  # of the job, that steps have used so far
    _tolerated: set[SentRequest] = field(default_factory=set)  # writes that failed as the flow expects
    _is_logging_in: bool = False
    _closed_doubts: list[Doubt] = field(default_factory=list)  # of the items that a loop has finished with

    def note_job_values(self, values: list[str]) -> None:
        """Note that a step uses values that differ from one run to the next. What follows is no mere login."""
        self._values += values
        if values:
            self._is_logging_in = False

    def note_password_typed(self) -> None:
        """Note that a password is going into a login page, so that the next submission is the login."""
        self._is_logging_in = not self._values

    def note_code_typed(self) -> None:
        """Note that a secret is going into another field, as a one-time code does straight after the login."""
        writes = [each for each in self._sent if each.effect.writes]
        if not self._values and writes and writes[-1].is_login:
            self._is_logging_in = True

    def note_call(self, step: Step) -> None:
        self._calls.append(step)

    def note_login_page(self, url: str) -> None:
        """Note that the last action ended on the login page at `url`, which the flow did not expect."""
        if not self._sent:
            return
        last = self._sent[-1]
        writes = last.effect.writes
        if len(writes) != 1 or writes[0].kind != RequestKind.PAGE:
            return
        # If the write led to another page first, it was accepted, and the login ran out only afterwards.
        redirect = writes[0].redirect
        last.was_turned_away = bool(redirect) and path_of(redirect) == path_of(url)

    def on_action(self, event: ActionFinished) -> None:
        if not self.step or not event.outcome.effect:
            return
        sent = _Sent(self.step, event.outcome.effect, is_press(event.action), is_login=self._is_logging_in)
        self._sent.append(sent)
        if sent.is_login and sent.is_press and sent.effect.writes:
            self._is_logging_in = False

    def has_actions(self) -> bool:
        return bool(self._sent)

    def may_lack_login(self) -> bool:
        """Whether a request got an error that a login which has run out would explain."""
        requests = [request for each in self._sent for request in each.effect.requests]
        return any(request.status in NO_LOGIN_STATUSES and request not in self._tolerated for request in requests)

    def paths_typed_on(self) -> set[str]:
        return {path_of(each.effect.url_before) for each in self._sent if each.effect.tool == actions.TypeText.tool}

    def judge_all(self) -> tuple[Step, Judgement] | None:
        """Return the first step with a write that failed or has no answer, however late that came about."""
        for each in self._sent:
            judgement = judge(each.effect, each.step.then.status)
            late_failures = [write for write in judgement.failed_writes if write not in self._tolerated]
            if late_failures or judgement.unanswered_writes:
                return each.step, Judgement(late_failures, judgement.unanswered_writes)
        return None

    def tolerate(self, effect: Effect) -> None:
        """Note that this action was confirmed, so the errors that it has had up to now were meant."""
        self._tolerated.update(judge(effect).failed_writes)

    def mark(self) -> Mark:
        """Return how much has been sent so far, for `close_since`."""
        return Mark(len(self._sent), len(self._calls), len(self._closed_doubts))

    def close_since(self, mark: Mark) -> list[Doubt]:
        """Return what the site may have accepted since `mark`. Its failures no longer count against later steps."""
        self._closed_doubts += self._doubts_since(mark)
        del self._sent[mark.sent :]
        del self._calls[mark.calls :]
        return self._closed_doubts[mark.closed :]

    def doubts(self) -> list[Doubt]:
        """Return all that the site may have accepted. Logins, refused submissions and repeatable steps do not count."""
        return self._closed_doubts + self._doubts_since(Mark())

    def _doubts_since(self, mark: Mark) -> list[Doubt]:
        doubts = [Doubt(step) for step in self._calls[mark.calls :] if not step.repeatable]
        for each in self._sent[mark.sent :]:
            if not (each.step.repeatable or each.is_login or each.was_turned_away):
                doubts += self._doubts_of(each)
        return doubts

    def _doubts_of(self, sent: _Sent) -> list[Doubt]:
        effect = sent.effect
        requests = [each for each in effect.requests if each.may_write or self._is_acting_get(sent, each)]
        requests = [each for each in requests if not was_refused(each)]
        if len(requests) == 1 and _was_visibly_refused(sent, requests[0]):
            return []
        if not requests and sent.is_press and effect.error and effect.error.code in CUT_SHORT:
            return [Doubt(sent.step)]
        return [Doubt(sent.step, request) for request in requests]

    def _is_acting_get(self, sent: _Sent, request: SentRequest) -> bool:
        """Some sites change things on a GET: by a link such as /delete?id=3, or a form that is then confirmed."""
        if request.method != "GET" or not (sent.is_press or sent.effect.tool == actions.Goto.tool):
            return False
        if is_risky_url(request.url):
            return True
        query = Payload("?" + urlsplit(request.url).query, b"")
        return bool(sent.step.then.text) and any(query.holds(value) for value in self._values if value.strip())


def _was_visibly_refused(sent: _Sent, request: SentRequest) -> bool:
    """Whether the page shows that this request, the only one that counts, was refused although its status is good."""
    effect = sent.effect
    if is_unanswered(request) or (request.status or 0) >= 500 or request.status in STORED_STATUSES:
        return False
    if request.reports_success:
        return False
    if any((other.status or 0) >= 400 or other.network_error for other in effect.requests):
        return False  # the error on the page may be about that other request
    said = " ".join([*effect.appeared, *effect.toasts])
    if any(contains_words(said, plain) for text in sent.step.then.text for plain, _ in pieces(text)):
        return False  # the page confirms it and complains too
    judgement = judge(effect)
    if judgement.invalid_fields:
        return True
    return bool(judgement.error_messages) and effect.form_remains
