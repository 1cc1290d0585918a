"""Deciding the condition of an `if` step.

What is missing from a login page, an error page or a page that is still loading may well exist, so none decides.
"""

from __future__ import annotations

from browseruse.actions.delays import wait_for_data
from browseruse.actions.failed_reads import failed_reads, look_into_answers
from browseruse.browser.data_requests import NOT_FOUND_STATUSES
from browseruse.core.describe import describe_request
from browseruse.core.requests import RequestState, SentRequest
from browseruse.core.text import normalize
from browseruse.flows import steps
from browseruse.flows.format import names_used_by
from browseruse.flows.lists.further_pages import turn_to_record
from browseruse.flows.lists.page import ListError
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.locate.texts import shows, texts_of
from browseruse.flows.parts import Condition
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.late_searches import wait_for_late_search
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.play.polling import attempts
from browseruse.flows.variables import filled

ABSENCE_SECONDS = 0.5  # for which a page must have fetched nothing, before what it lacks is taken not to exist
NO_LOGIN = "the site shows a login page, so the condition cannot be decided: the login is missing or has run out"


def holds(step: steps.If, player: StepPlayer) -> tuple[bool, str]:
    """Return whether the condition holds on the settled page, and a sentence that says so. Raises StepFailed."""
    condition = filled(step.condition, player.scope.values)
    if condition.value is not None:
        is_true = normalize(condition.value) == normalize(condition.equals or "")
        return is_true, f"{condition}: {'yes' if is_true else 'no'}"
    seconds = step.timeout or player.timeout
    is_there = _is_on_loaded_page(condition, player, seconds)
    is_true = is_there == (condition.missing is None)
    _raise_at_login_page(step, step.steps if is_true else step.otherwise, player)
    if not is_there:
        _raise_if_a_request_failed(player, seconds)
        if _has_turned_to_record(step, player, seconds) and _is_on_page(condition, player):
            is_true = not is_true
    return is_true, f"{condition}: {'yes' if is_true else 'no'}"


def _is_on_loaded_page(condition: Condition, player: StepPlayer, seconds: float) -> bool:
    wait_for_late_search(player.session, player.actor.last, seconds)
    wait_for_data(player.session, seconds)
    _wait_until_loaded(player, seconds)
    if _is_on_page(condition, player):
        return True
    if not wait_for_data(player.session, seconds, ABSENCE_SECONDS):
        return False
    _wait_until_loaded(player, seconds)
    return _is_on_page(condition, player)


def _is_on_page(condition: Condition, player: StepPlayer) -> bool:
    session = player.session
    selector = condition.has or condition.missing
    if selector:
        return bool(Finder.for_selector(session, selector).matches(selector))
    lines = [*texts_of(session.peek(whole=True)), *(message.text for message in player.actor.last.messages)]
    return shows(lines, condition.text or "")


def _wait_until_loaded(player: StepPlayer, seconds: float) -> None:
    last = player.actor.last
    for _ in attempts(player.session, seconds):
        is_waiting = not last.settled and any(each.state == RequestState.PENDING for each in last.requests)
        if not is_waiting and player.session.evaluate("(api) => api.hasLoaded()"):
            player.session.sleep(0)  # the next snapshot must be a new one
            return
    raise StepFailed("the page is still loading, so the condition cannot be decided", final=True)


def _raise_at_login_page(step: steps.If, chosen: list[steps.Step], player: StepPlayer) -> None:
    """A condition may be there to notice the login page: then its steps log in, or its `then` expects that page."""
    if step.then.login_page or not is_login_page(player.session.peek()):
        return
    for each in steps.walk(chosen):
        types_a_secret = isinstance(each, steps.TypeText) and player.session.secrets.named_in(each.text)
        if types_a_secret or isinstance(each, steps.HandOver):
            return
    raise StepFailed(NO_LOGIN, at_login_page=True)


def _has_turned_to_record(step: steps.If, player: StepPlayer, seconds: float) -> bool:
    """A condition with a variable asks about a record. If the page does not name it, a further page may."""
    values = [player.scope.values.get(name, "") for name in names_used_by(step)]
    try:
        return bool(values) and turn_to_record(player.session, values, seconds)
    except ListError as failure:
        raise StepFailed(str(failure), final=True, at_login_page=failure.at_login_page) from None


def _raise_if_a_request_failed(player: StepPlayer, seconds: float) -> None:
    """A search that has failed shows no results either. A write that has failed was judged with its own step."""
    session = player.session
    session.sleep(seconds, until=lambda: not session.requests.awaits_answer)
    look_into_answers(session, player.actor.last.requests)
    requests = [*player.actor.last.requests, *failed_reads(session)]
    for request in requests:
        if not request.is_write and request.leads_to_login:
            raise StepFailed(NO_LOGIN, at_login_page=True)
        if not request.is_write and _has_failed(request):
            raise StepFailed(f"{describe_request(request)}, so the condition cannot be decided", final=True)


def _has_failed(request: SentRequest) -> bool:
    status = request.status or 0
    return bool(request.network_error) or request.reports_error or (status >= 400 and status not in NOT_FOUND_STATUSES)
