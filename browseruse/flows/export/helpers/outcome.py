"""What one step of an exported test has caused, and whether the site accepted it."""

from __future__ import annotations

from dataclasses import dataclass, field

from playwright.sync_api import Page

from browseruse.core.describe import describe_request
from browseruse.core.judge import judge_writes
from browseruse.core.requests import RequestKind, SentRequest
from browseruse.flows.export.helpers.activity import ask_frames
from browseruse.flows.export.helpers.reading import page_lines

PRESSES = ("button", "click", "key")  # the gestures by which a form is sent


@dataclass
class StepOutcome:
    """The page before a step, and all that has been seen since."""

    gesture: str = ""  # one of PRESSES, "typing", or "" for any other
    url_before: str = ""
    lines_before: list[str] = field(default_factory=list)
    errors_before: list[str] = field(default_factory=list)
    allowed_status: int | None = None
    url_after: str = ""
    requests: list[SentRequest] = field(default_factory=list)
    dialogs: list[str] = field(default_factory=list)
    glimpses: list[str] = field(default_factory=list)  # the new lines at each look, since a message may pass quickly
    errors: list[str] = field(default_factory=list)  # the new messages that are marked up or styled as errors

    @property
    def writes(self) -> list[SentRequest]:
        """The requests that may have changed something on the site."""
        return [request for request in self.requests if request.is_write]

    @property
    def has_navigated(self) -> bool:
        """Whether the tab is on another document or another address, apart from the fragment."""
        has_loaded_page = any(request.kind == RequestKind.PAGE for request in self.requests)
        return has_loaded_page or self.url_after.partition("#")[0] != self.url_before.partition("#")[0]

    def look(self, page: Page) -> None:
        """Note what the page shows that it did not show before the step."""
        old_lines = set(self.lines_before)
        glimpse = "\n".join(line for line in page_lines(page) if line not in old_lines)
        if glimpse and glimpse not in self.glimpses:
            self.glimpses.append(glimpse)
        for message in ask_frames(page, "errorMessages"):
            if message not in self.errors_before and message not in self.errors:
                self.errors.append(message)

    def request_faults(self) -> list[str]:
        """Describe each write that was not accepted, and each page that came with an HTTP error."""
        judgement = judge_writes(self.writes, self.allowed_status, typing=self.gesture == "typing")
        faults = [*judgement.failed_writes, *judgement.unanswered_writes]
        for request in self.requests:
            has_error = (request.status or 0) >= 400 and request.status != self.allowed_status
            if request.kind == RequestKind.PAGE and has_error and request not in faults:
                faults.append(request)
        return [describe_request(request) for request in faults]

    def refusals(self, page: Page) -> list[str]:
        """Describe how the page shows that it has refused what the step submitted."""
        validation = ask_frames(page, "validationMessages") if self.gesture != "typing" else []
        if not validation and not self._has_submitted(page):
            return []
        invalid = ask_frames(page, "invalidFields")
        was_redirected = any(write.redirect for write in self.writes)
        if was_redirected and all(each["isBlankOnNewPage"] for each in invalid):
            invalid = []  # a blank form for the next record
        refusals = [f"the form was not sent: {message}" for message in validation]
        refusals += [f"the page marks {each['name']!r} as invalid" for each in invalid]
        return refusals + [f"the page says {message!r}" for message in self.errors]

    def _has_submitted(self, page: Page) -> bool:
        """Return whether the step sent something, or tried to. A refusal on the page counts only after such a step."""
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
