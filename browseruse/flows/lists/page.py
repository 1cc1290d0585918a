"""The page's side of a list: calls to the `list_*.js` scripts, in the document that holds it. No snapshot is taken."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from playwright.sync_api import Error

from browseruse.actions.delays import wait_for_data
from browseruse.actions.failed_reads import look_into_answers
from browseruse.actions.session import Session
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.documents import Document, Gone
from browseruse.browser.errors import first_line
from browseruse.core.errors import ActionError
from browseruse.core.messages import Json
from browseruse.core.requests import RequestKind, SentRequest
from browseruse.flows.steps import ReadList
from browseruse.snapshots.lines import FrameRef

RETRY_SECONDS = 0.005
DELAY_POLL_SECONDS = 0.05
SCRIPT_SECONDS = 10  # for a script's own work on a very long list, beyond what it waits for


class ListError(ActionError):
    """A list cannot be read whole.

    Attributes:
        has_changed: The page is sound, but no longer as the step describes it.
        at_login_page: The site showed its login page in place of the list.
    """

    def __init__(self, why: str, *, has_changed: bool = False, at_login_page: bool = False) -> None:
        super().__init__(why)
        self.has_changed = has_changed
        self.at_login_page = at_login_page


@dataclass
class Surroundings:
    """What the page shows around a list."""

    is_loading: bool
    notes: list[str]  # the short texts, such as "Page 2 of 5"
    more_label: str | None  # of a control that looks as if it brings more
    more_is_link: bool
    row_count: int | None  # from `aria-rowcount`
    has_section: bool
    has_other_list: bool  # in the list's section, where it is missing itself
    errors: Sequence[str] = ()  # the page's messages that are styled as errors


def as_script_argument(step: ReadList) -> Json:
    """Return a step as the scripts take it."""
    columns = [{"name": name, **column.model_dump()} for name, column in step.columns.items()]
    return {"items": step.items, "section": step.section, "columns": columns}


class ListPage:
    """`frame` is where the list is. After a navigation, the frame with the same names is taken."""

    def __init__(self, session: Session, seconds: float, frame: FrameRef | None = None) -> None:
        self._session = session
        self._seconds = seconds
        self._frame = frame if frame and frame.parent else None
        self.requests: list[SentRequest] = []  # since the last input

    @property
    def url(self) -> str:
        """The address of the tab."""
        return self._session.tabs.url

    def call(self, name: str, *arguments: object, once: bool = False) -> Any:
        """Call `api[name]` once no page is loading. With `once`, it is not called again in the next document."""
        deadline = time.monotonic() + self._seconds
        while True:
            tab = self._session.tabs.current
            try:
                self._wait_for_navigation(deadline)
                run = partial(self._run, name, arguments)
                answer = tab.runner.call(run, self._seconds + SCRIPT_SECONDS)
                if once or not tab.network.navigating:
                    break
            except Gone:
                if once:
                    return None
                if time.monotonic() > deadline:
                    raise ListError("the page or the frame that held the list has gone") from None
                self._session.sleep(RETRY_SECONDS)
                self._find_frame_again()
            except Interrupted:
                raise ListError("a dialog opened, or the tab closed") from None
            except Unanswered:
                raise ListError(tab.rescue()) from None
            except Error as failure:
                raise ListError(f"the page cannot be read: {first_line(failure)}") from None
        if isinstance(answer, dict) and "problem" in answer:
            raise ListError(answer["problem"], has_changed=True)
        return answer

    def read(self, step: Json, *, adapt: bool = False, only_new: bool = False) -> Json:
        """Return the rows that are on the page once it is at rest."""
        return self._call_at_rest("readList", step, {"adapt": adapt, "onlyNew": only_new})

    def scroll(self, step: Json) -> Json:
        """Scroll on, and return the rows that this brings."""
        self._begin_input()
        scrolled = self.call("scrollList")
        return self._call_at_rest("rowsAfterScroll", step, scrolled["before"]) | {"moved": scrolled["moved"]}

    def press(self, label: str) -> None:
        """Press the control that was found last, if the guards allow it."""
        self._session.policy.approve("Click", label, page=self.url, wait=self._session.meanwhile)
        self._begin_input()
        self.call("pressListControl", once=True)

    def wait_for_rest(self) -> None:
        """Wait for the page's timers, transitions and requests. Raises ListError if they do not end."""
        is_at_rest = self.call("listAtRest", 1000 * self._seconds)
        if is_at_rest and wait_for_data(self._session, self._seconds, quiet=0):
            is_at_rest = self.call("listAtRest", 1000 * self._seconds)
        if not is_at_rest:
            raise ListError(f"the page was still loading after {self._seconds:g} seconds")

    def wait_for_delays(self, deadline: float) -> bool:
        """Wait for the long timers that scrolling has set, and for their requests. Return whether any ran."""
        has_run = False
        while time.monotonic() < deadline:
            state = self.call("delayState")
            has_run = has_run or bool(state)
            if state not in ("running", "asking"):
                break
            self._session.sleep(DELAY_POLL_SECONDS)
        return has_run

    def surroundings(self, step: Json) -> Surroundings:
        """Return what the page shows around the list."""
        found = self.call("listSurroundings", step)
        more = found["more"] or {}
        return Surroundings(
            is_loading=found["isLoading"],
            notes=found["notes"],
            errors=found["errors"],
            more_label=more.get("label"),
            more_is_link=more.get("isLink", False),
            row_count=found["rowCount"],
            has_section=found["hasSection"],
            has_other_list=found["hasOtherList"],
        )

    def failed_requests(self, kind: RequestKind | None = None) -> list[SentRequest]:
        """Return the requests since the last input that got an error, or no answer."""
        if kind != RequestKind.PAGE:
            look_into_answers(self._session, self.requests)
        failed = [
            each for each in self.requests if (each.status or 0) >= 400 or each.network_error or each.reports_error
        ]
        return [each for each in failed if kind in (None, each.kind)]

    def _call_at_rest(self, name: str, *arguments: object) -> Json:
        """Call `api[name]` once the page has its data, and again for as long as some rows are placeholders."""
        deadline = time.monotonic() + self._seconds
        while True:
            self.wait_for_rest()
            answer: Json = self.call(name, *arguments)
            if not answer.get("isUnfinished"):
                return answer
            if time.monotonic() > deadline:
                raise ListError(f"the list was still loading after {self._seconds:g} seconds")
            self._session.sleep(DELAY_POLL_SECONDS)

    def _begin_input(self) -> None:
        # Turning a page changes nothing on the site, even where that takes a POST.
        self.requests = self._session.requests.begin_action(self.url, is_input=False)
        self._session.tabs.current.network.clear()
        self._session.sleep(0)

    def _wait_for_navigation(self, deadline: float) -> None:
        tab = self._session.tabs.current
        if not tab.runner.wait(lambda: not tab.network.navigating, deadline - time.monotonic()):
            raise Unanswered

    def _run(self, name: str, arguments: tuple[object, ...]) -> Any:
        return self._document().run(f"(api, ...given) => api.{name}(...given)", *arguments)

    def _document(self) -> Document:
        if self._frame:
            return self._frame.document
        return self._session.tabs.current.connection.documents.top()

    def _find_frame_again(self) -> None:
        if not self._frame:
            return
        frames = [each for each in self._session.peek(whole=True).places if each.names == self._frame.names]
        same = [each for each in frames if each.frame_id == self._frame.frame_id] or frames
        if len(same) == 1:
            self._frame = same[0]
