"""What one step of an exported test has caused, and whether the site accepted it."""

from __future__ import annotations

from dataclasses import dataclass, field

from playwright.sync_api import Page

from browseruse.core.describe import describe_request
from browseruse.core.judge import judge_writes
from browseruse.core.requests import RequestKind, SentRequest
from browseruse.core.text import contains_words
from browseruse.flows.export.helpers.activity import ask_frames
from browseruse.flows.export.helpers.reading import page_lines
from browseruse.flows.wording import TROUBLE

PRESSES = ("button", "click", "key")  # the gestures by which a form is sent


@dataclass
class Allowed:
    """What a step may bring that would otherwise fail the test."""

    status: int | None = None  # an HTTP error
    refusal: bool = False  # this is not only allowed but required
    alert: bool = False


@dataclass
class StepOutcome:
    """The page before a step, and all that has been seen since."""

    gesture: str = ""  # one of PRESSES, "typing", "upload", or "" for any other
    allowed: Allowed = field(default_factory=Allowed)
    typed: list[str] = field(default_factory=list)  # all that the test has entered
    url_before: str = ""
    lines_before: list[str] = field(default_factory=list)
    messages_before: list[str] = field(default_factory=list)

    requests: list[SentRequest] = field(default_factory=list)
    dialogs: list[str] = field(default_factory=list)
    alert_dialogs: list[str] = field(default_factory=list)
    glimpses: list[str] = field(default_factory=list)  # the new lines at each look, since a message may pass quickly
    errors: list[str] = field(default_factory=list)  # the new messages that are marked up or styled as errors
    alerts: list[str] = field(default_factory=list)  # the other new messages with role=alert

    has_ended: bool = False
    has_navigated: bool = False
    has_submitted: bool = False  # it sent something, or tried to. A refusal on the page counts only then
    refusals: list[str] = field(default_factory=list)
    expected_texts: list[str] = field(default_factory=list)
    checked: set[str] = field(default_factory=set)  # the kinds of assertion that have held since the step

    @classmethod
    def before(cls, page: Page, gesture: str, allowed: Allowed, typed: list[str]) -> StepOutcome:
        """Look at the page as it is before a step."""
        messages = [message["text"] for message in ask_frames(page, "messages")]
        outcome = cls(gesture, allowed, typed, page.url, page_lines(page), messages)
        ask_frames(page, "forgetTimers", "rememberPage")
        return outcome

    @property
    def writes(self) -> list[SentRequest]:
        """The requests that may have changed something on the site."""
        return [request for request in self.requests if request.is_write]

    @property
    def error_texts(self) -> list[str]:
        """The new texts that look or read like errors."""
        return [*self.errors, *self._reading_like_errors([*self.glimpses, *self.dialogs])]

    def look(self, page: Page) -> None:
        """Note what the page shows that it did not show before the step."""
        old_lines = set(self.lines_before)
        glimpse = "\n".join(line for line in page_lines(page) if line not in old_lines)
        if glimpse and glimpse not in self.glimpses:
            self.glimpses.append(glimpse)
        for message in ask_frames(page, "messages"):
            if message["text"] not in [*self.messages_before, *self.errors, *self.alerts]:
                kind = self.errors if message["isError"] else self.alerts
                kind.append(message["text"])

    def note_end(self, page: Page) -> None:
        """Note how the page has come to rest, and whether it shows that it refused a submission."""
        self.has_ended = True
        has_loaded_page = any(request.kind == RequestKind.PAGE for request in self.requests)
        self.has_navigated = has_loaded_page or page.url.partition("#")[0] != self.url_before.partition("#")[0]
        validation = ask_frames(page, "validationMessages") if self.gesture in PRESSES else []
        self.has_submitted = bool(validation) or self._looks_submitted(page)
        if self.gesture == "upload" and not self.has_submitted:  # a page may turn a file down before it sends it
            self.refusals += [f"the page says {message!r}" for message in self.errors]
        if not self.has_submitted:
            return
        invalid = ask_frames(page, "invalidFields")
        was_redirected = any(write.redirect for write in self.writes)
        if was_redirected and all(each["isBlankOnNewPage"] for each in invalid):
            invalid = []  # a blank form for the next record
        self.refusals += [f"the form was not sent: {message}" for message in validation]
        self.refusals += [f"the page marks {each['name']!r} as invalid" for each in invalid]
        self.refusals += [f"the page says {message!r}" for message in self.errors]
        self.errors += validation

    def assert_accepted(self) -> None:
        """Fail if a write has no answer, or if the site has refused the step and the test does not expect that."""
        status = self.allowed.status
        judgement = judge_writes(self.writes, status, typing=self.gesture == "typing")
        assert not judgement.unanswered_writes, describe_request(judgement.unanswered_writes[0])
        if self.allowed.refusal:
            assert judgement.failed_writes or self.refusals, "the site did not refuse it"
            return
        for request in self.requests:
            if request.kind == RequestKind.PAGE:
                assert (request.status or 0) < 400 or request.status == status, describe_request(request)
        if not self._is_error_expected():
            assert not judgement.failed_writes, describe_request(judgement.failed_writes[0])
            assert status or not self.refusals, "; ".join(self.refusals)

    def assert_no_warning(self) -> None:
        """Fail on what reads like an error, and on an alert, where the test has nothing better to go by."""
        if self.allowed.status or self.allowed.refusal or self._is_error_expected():
            return
        is_confirmed = self.checked & {"text", "gone", "url", "dialog"}
        suspects = [] if "dialog" in self.checked else self.dialogs
        if "changed" in self.checked or (self.has_submitted and not is_confirmed):
            suspects = [*self.glimpses, *self.dialogs]
        worded = self._reading_like_errors(suspects)
        assert not worded, f"the page says {worded}"
        if not self.has_submitted or self.allowed.alert or self.checked & {"text", "dialog"}:
            return
        if "sent" in self.checked:
            assert not self.alert_dialogs, f"the page raised the alert {self.alert_dialogs}"
        if "sent" in self.checked or not is_confirmed:
            assert not self.alerts, f"the page raised the alert {self.alerts}"

    def _is_error_expected(self) -> bool:
        """Return whether the test expects the very error that the page shows, as one of a wrong password does."""
        return any(contains_words(error, text) for text in self.expected_texts for error in self.error_texts)

    def _reading_like_errors(self, texts: list[str]) -> list[str]:
        """Return the lines with a word such as "failed". An echo of what was typed does not count."""
        echoes = [value for value in self.typed if TROUBLE.search(value)]
        found = []
        for line in "\n".join(texts).split("\n"):
            own_words = line
            for echo in echoes:
                own_words = own_words.replace(echo, "")
            if TROUBLE.search(own_words):
                found.append(line)
        return found

    def _looks_submitted(self, page: Page) -> bool:
        if self.gesture not in PRESSES:
            return bool(self.writes) and self.gesture != "typing"
        if self.writes:
            return True
        if self.has_navigated:
            return False  # a link or a search, whose page may show errors that are no answer to it
        if ask_frames(page, "submittedForms"):
            return True
        has_opened_something = ask_frames(page, "newControls") not in ([], ["button"])
        return self.gesture != "click" and not has_opened_something
