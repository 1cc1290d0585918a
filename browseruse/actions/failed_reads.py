"""Finding the page's requests for data that have failed, even those whose answer has a good status."""

from __future__ import annotations

from browseruse.actions.session import Session
from browseruse.core.requests import SentRequest


def failed_reads(session: Session) -> list[SentRequest]:
    """Return the reads since the last input whose failure may have left old data on the page."""
    look_into_answers(session, session.requests.data.searches)
    return session.requests.data.failed(session.tabs.url)


def look_into_answers(session: Session, requests: list[SentRequest]) -> None:
    """Set `reports_error` on those of these reads that were answered with an error in JSON."""
    data = session.requests.data
    if any(data.has_unread_answer(request) for request in requests):
        session.query(lambda _: data.read_answers(requests), session.settings.action_timeout)
