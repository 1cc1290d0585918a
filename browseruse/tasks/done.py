"""The `done` tool. A model's word is no evidence, so the page and the site's answers must bear it out."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable
from typing import Any, Protocol

from playwright.sync_api import ElementHandle, FrameLocator, JSHandle, Locator, Page
from pydantic import BaseModel, create_model

from browseruse.actions.delays import UnsentInput
from browseruse.actions.session import Session
from browseruse.browser.bridge import as_sync, in_bridge
from browseruse.browser.event_loops import awaiting, is_async_function
from browseruse.core.describe import describe_judgement
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import ActionFinished
from browseruse.core.judge import Judgement, Verdict, judge, makes_up_for, was_refused
from browseruse.core.requests import RequestState
from browseruse.core.text import contains_words
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.snapshots.extract import page_text
from browseruse.tasks.list_output import output_with_lists

Check = Callable[..., object]  # takes the Page, and if it likes the answer or output too
SECOND_CHANCES = 2
EXPECT_SECONDS = 1.5
POLL_SECONDS = 0.2
MAX_REASON_LENGTH = 300


class Done(Arguments):
    answer: str = ""
    success: bool = True


class ListResults(Protocol):
    """What `done` needs of the list tools, which this folder may not import."""

    def lists(self) -> dict[str, list[dict[str, str]]]:
        """Return the items of each list that was read, by its name."""

    def unfinished(self) -> str:
        """Return why the run cannot be `done`, or nothing."""


class DoneTool:
    """One for each run. Subscribe `on_action` to the session's raw events."""

    def __init__(
        self,
        session: Session,
        output: type[BaseModel] | None,
        check: Check | None,
        expected: list[str],
        lists: ListResults | None = None,
    ) -> None:
        if is_async_function(check) and not in_bridge():
            raise SetupError("the check is an async function, which run would never await: use arun, or a plain def")
        self._session = session
        self._output = output
        self._check = check
        self._lists = lists
        self._expected = [text for text in expected if text.strip()]
        self._chances = SECOND_CHANCES
        self._last = Effect()
        self._submission: Effect | None = None  # the latest, unless an earlier one is still to be made up for
        self._has_loaded_since = False
        self._unsent = UnsentInput()

    def tool(self) -> Tool:
        fields: dict[str, Any] = {}
        description = "Finish, with the answer for the user."
        if self._output:
            fields["output"] = (self._output | None, None)
            description = "Finish, with the answer for the user and the result in output."
        return Tool("done", description, create_model("Done", __base__=Done, **fields), self._finish, recorded=False)

    def on_action(self, event: ActionFinished) -> None:
        effect = event.outcome.effect
        if not effect:
            return
        self._last = effect
        self._unsent.note(effect)
        self._note_submission(effect)

    def _note_submission(self, effect: Effect) -> None:
        is_open = self._submission and judge(self._submission).verdict != Verdict.ACCEPTED
        counts = effect.submitted or bool(effect.writes)
        is_refused = judge(effect).verdict != Verdict.ACCEPTED
        if counts and (is_refused or not is_open or (self._submission and makes_up_for(effect, self._submission))):
            self._submission = effect
            self._has_loaded_since = False
        elif effect.navigation.new_document:
            self._has_loaded_since = True

    def _finish(self, call: Done) -> Outcome:
        output = getattr(call, "output", None)
        unfinished = self._lists.unfinished() if self._lists else ""
        lists = self._lists.lists() if self._lists else {}
        if lists and not self._output:
            output = lists
        if not call.success:
            return Outcome("gave up", ending=Ending("failed", call.answer, output, unfinished or "the model gave up"))
        if unfinished:
            return Outcome.error(f"not done: {unfinished}", ending=Ending("failed", call.answer, output, unfinished))
        if lists and self._output:
            output = output_with_lists(self._output, output, lists)
        if self._output and output is None:
            raise ActionError("give the result in `output`")
        self._wait_for_late_writes()
        doubt = self._missing_text() or self._objection(output if self._output else call.answer) or self._refusal()
        if not doubt:
            return Outcome("done", ending=Ending("done", call.answer, output))
        if self._chances:
            self._chances -= 1
            raise ActionError(f"not done: {doubt}. Go on, or give up with success=false")
        return Outcome(f"error: not done: {doubt}", ok=False, ending=Ending("failed", call.answer, output, doubt))

    def _wait_for_late_writes(self) -> None:
        self._unsent.wait(self._session, self._last, self._session.settings.action_timeout)
        if self._last.writes and self._last is not self._submission:
            self._note_submission(self._last)

    def _missing_text(self) -> str:
        """Return which expected text is neither on the page nor among what the last action brought up."""
        deadline = time.monotonic() + EXPECT_SECONDS
        while self._expected:
            on_the_page = page_text(self._session.read(whole=True), typed=False)
            shown = " ".join([on_the_page, *self._last.appeared, *(message.text for message in self._last.messages)])
            missing = [text for text in self._expected if not contains_words(shown, text)]
            if not missing:
                break
            if time.monotonic() > deadline:
                return f'the page does not show "{missing[0]}"'
            self._session.sleep(POLL_SECONDS)
        return ""

    def _objection(self, result: object) -> str:
        """Return why the user's check does not pass."""
        if not self._check:
            return ""
        return run_check(self._check, self._session.page, result)

    def _refusal(self) -> str:
        """Return why the last submission cannot count as accepted."""
        submission = self._submission
        if not submission:
            return ""
        if _is_pending(submission):
            self._session.sleep(self._session.settings.action_timeout, until=lambda: not _is_pending(submission))
        judgement = judge(submission)
        if judgement.verdict == Verdict.ACCEPTED or self._is_what_the_user_expects(judgement):
            return ""
        verb = "was refused" if judgement.verdict == Verdict.REJECTED else "is not confirmed"
        return f"the last submission {verb}: {describe_judgement(judgement)}"

    def _is_what_the_user_expects(self, judgement: Judgement) -> bool:
        """Whether the user's own conditions, which have passed, settle the matter."""
        if not (self._expected or self._check):
            return False
        writes = [*judgement.failed_writes, *judgement.unanswered_writes]
        if any(not was_refused(write) for write in writes):
            return self._has_loaded_since  # a page that was loaded afterwards shows what the site really holds
        # A test of a wrong password expects the very error that the page shows.
        errors = [message.text for message in judgement.error_messages]
        if self._expected:
            return any(contains_words(error, text) for error in errors for text in self._expected)
        return judgement.is_visible_refusal


def run_check(check: Check, page: Page, result: object) -> str:
    """Call the user's check, and return why it does not pass, or nothing."""
    parameters = inspect.signature(check).parameters.values()
    required = [each for each in parameters if each.default is each.empty]
    arguments = [page, result] if len(required) > 1 else [page]
    if in_bridge():
        check = awaiting(check)
    try:
        returned = as_sync(check(*arguments))
    except AssertionError as failure:
        return f"the check failed: {_one_line(failure)}".removesuffix(": ")
    except Exception as failure:  # noqa: BLE001 - the user's own code
        return f"the check raised {type(failure).__name__}: {_one_line(failure)}"
    return objection_to(returned)


def objection_to(returned: object) -> str:
    """Return why what a check has returned is no pass. Some things are true in Python without proving anything."""
    if inspect.isawaitable(returned) or inspect.isgenerator(returned):
        if inspect.iscoroutine(returned):
            returned.close()
        return f"the check returned a {type(returned).__name__}, which has not run: return True or False"
    if isinstance(returned, Locator | FrameLocator):
        return "the check returned a Locator, which is true even if it matches nothing: call is_visible() on it"
    if callable(returned) or (isinstance(returned, JSHandle) and not isinstance(returned, ElementHandle)):
        return f"the check returned a {type(returned).__name__}, which is always true: return True or False"
    if returned is None:
        return "the check returned None, not True"
    return "" if returned else "the check failed"


def _is_pending(effect: Effect) -> bool:
    return any(write.state == RequestState.PENDING for write in effect.writes)


def _one_line(failure: Exception) -> str:
    return " ".join(str(failure).split())[:MAX_REASON_LENGTH]
