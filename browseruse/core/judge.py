"""The one place that decides whether the site accepted an action. Runs, replays, healing and batches all ask here.

A write has *failed* if its answer is any error. It was *refused* if that error proves that nothing was stored.
An action is *rejected* if one of its writes failed, or if the page shows a refusal.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from browseruse.core.effect import Effect, InvalidField, Message, MessageSource
from browseruse.core.requests import RequestState, SentRequest

GATEWAY_STATUSES = (502, 504)  # a proxy gave up on the server, which may have gone on


class Verdict(StrEnum):
    ACCEPTED = "accepted"  # nothing speaks against it. That alone is no proof that it did what was meant
    REJECTED = "rejected"
    UNKNOWN = "unknown"  # a write has no answer, so it may or may not have been carried out


@dataclass
class Judgement:
    """A verdict, and the facts that led to it."""

    failed_writes: list[SentRequest] = field(default_factory=list)
    unanswered_writes: list[SentRequest] = field(default_factory=list)
    invalid_fields: list[InvalidField] = field(default_factory=list)
    error_messages: list[Message] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        if self.failed_writes:
            return Verdict.REJECTED
        if self.unanswered_writes:
            return Verdict.UNKNOWN
        return Verdict.REJECTED if self.is_visible_refusal else Verdict.ACCEPTED

    @property
    def is_visible_refusal(self) -> bool:
        """Whether the page itself shows that it refused a submission."""
        return bool(self.invalid_fields or self.error_messages)


def judge(effect: Effect, expected_status: int | None = None) -> Judgement:
    """Judge an action by the answers to its writes and by the structure of the page, in any language.

    What the page says cannot make up for a write that failed. `expected_status` is an HTTP error that is meant.
    """
    judgement = judge_writes(effect.writes, expected_status, typing=effect.tool == "type_text" and not effect.submitted)
    judgement.error_messages = effect.messages_from(MessageSource.VALIDATION)
    if effect.submitted:
        judgement.invalid_fields = list(effect.invalid_fields)
    if effect.submitted or effect.tool == "upload_file":  # a page may turn a file down before it sends anything
        judgement.error_messages += [message for message in effect.messages if message.is_error]
    return judgement


def judge_writes(writes: list[SentRequest], expected_status: int | None = None, *, typing: bool = False) -> Judgement:
    """Judge writes by their answers alone. With `typing`, they were sent key by key while a field was filled."""
    judgement = Judgement()
    for position, write in enumerate(writes):
        if _was_replaced(write, writes[position + 1 :], typing):
            continue
        if is_unanswered(write):
            judgement.unanswered_writes.append(write)
        elif has_failed(write) and (write.status is None or write.status != expected_status):
            judgement.failed_writes.append(write)
    return judgement


def is_unanswered(write: SentRequest) -> bool:
    """Whether the server's own answer to this write is missing."""
    no_answer = write.state in (RequestState.PENDING, RequestState.DROPPED)
    return no_answer or write.status in GATEWAY_STATUSES or write.resent_by_browser


def has_failed(write: SentRequest) -> bool:
    return was_refused(write) or write.reports_error or (write.status or 0) >= 500


def was_refused(write: SentRequest) -> bool:
    """Whether its answer proves that this write was not carried out.

    A server error does not prove it, since the server may have stored the data before it broke down.
    """
    if write.resent_by_browser:
        return False
    sent_to_login = write.leads_to_login and write.carries_typed_value and not write.carries_password
    return write.state == RequestState.BLOCKED or 400 <= (write.status or 0) < 500 or sent_to_login


def was_accepted(write: SentRequest) -> bool:
    return not is_unanswered(write) and not has_failed(write)


def _was_replaced(write: SentRequest, later_writes: list[SentRequest], typing: bool) -> bool:
    """Whether a later write took this one's place, as after renewing a token or with each key that is typed."""
    for later in later_writes:
        if (later.method, later.address) != (write.method, write.address):
            continue
        if typing or (was_refused(write) and later.payload == write.payload):
            return True
    return False


def makes_up_for(later: Effect, refused: Effect) -> bool:
    """Whether a later action takes the place of a submission that was not accepted, as a corrected one does."""
    if judge(later).verdict != Verdict.ACCEPTED:
        return False
    if later.writes:
        return later.submitted or not refused.submitted
    if not (later.submitted and later.target and refused.target):
        return False
    is_same_button = (later.target.role, later.target.label) == (refused.target.role, refused.target.label)
    was_sent_by_enter = refused.target.role != "button" or later.target.role != "button"
    return not refused.writes and (is_same_button or was_sent_by_enter)
