"""One recording by hand: it takes the person's input in order, until they finish."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from playwright.sync_api import Error

from browseruse.actions.session import Session
from browseruse.core.errors import ActionError, SetupError
from browseruse.flows import steps
from browseruse.flows.format import Flow
from browseruse.flows.record.hand.bar import Bar
from browseruse.flows.record.hand.channel import Channel, Input
from browseruse.flows.record.hand.draft import Draft
from browseruse.flows.record.hand.follower import Follower
from browseruse.flows.record.hand.keys import Keys
from browseruse.flows.record.hand.lists import Lists
from browseruse.flows.record.hand.mouse import Mouse
from browseruse.flows.record.hand.windows import Windows
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.record.review import Review
from browseruse.flows.variables import fill_task, fill_url, with_days_filled

IDLE_SECONDS = 1  # so often the bar is drawn again, in case the page has removed it


class HandRecording:
    """Opens `url` in the session's page, which must be Chromium's. `run` then records what a person does there."""

    def __init__(
        self,
        session: Session,
        url: str,
        variables: Mapping[str, str] | None = None,
        expect: Iterable[str] | None = None,
    ) -> None:
        fill_task("", variables, session.secrets.names)  # refuses names that a flow cannot have
        self._session = session
        self._recorder = FlowRecorder(session, variables=variables, expect=expect, url=url)
        session.open(fill_url(url, with_days_filled(variables)))
        self._draft = Draft(self._recorder)
        self._shown_notice = ""
        self._notice_shown_at = 0.0
        self._channel = Channel()
        self._windows = Windows(session, self._channel)
        self._follower = Follower(session, self._channel, self._windows, self._draft)
        self.bar = Bar(self._follower)
        Lists(self._follower, self.bar)
        mouse = Mouse(self._follower)
        keys = Keys(self._follower, self._show_bar)
        self._handlers: dict[str, Callable[[Input], None]] = {
            "press": mouse.on_press,
            "choice": mouse.on_choice,
            "files": mouse.on_files,
            "edit": keys.on_edit,
            "key": keys.on_key,
            "waiting_key": keys.on_waiting_key,
            "waiting_text": keys.on_waiting_key,
            "address": self._follower.on_address,
            "history": self._follower.on_history,
            "command": self.bar.on_command,
            "pick": self.bar.on_pick,
        }
        self._catch_up()

    def run(self) -> None:
        """Record until the person finishes or closes the last tab, or until `stop` is called."""
        try:
            while self._take_turn():
                pass
        except (SetupError, Error):
            if not self._windows.are_all_closed:  # else the browser went away with its window
                raise
        finally:
            self._recorder.stop()

    def stop(self) -> None:
        """End the recording, once the input that has been made is recorded."""
        self._follower.is_stopping = True

    def flow(self) -> Flow:
        """Return the flow of what has been done so far."""
        secrets = self._session.secrets
        for step in self._draft.steps:
            # A text is known to be secret only once it has been typed in a password field, which may be later.
            name = secrets.name_of(step.text) if isinstance(step, steps.TypeText) else None
            if name and isinstance(step, steps.TypeText):
                step.text = secrets.redact(step.text)
        flow = self._recorder.flow()
        flow.steps = [step.rewritten(lambda _, text: secrets.redact.keep_as_written(text)) for step in flow.steps]
        return flow

    def review(self, flow: Flow) -> Review:
        """Return what the person should know before relying on the flow."""
        found = self._recorder.review(flow)
        found.warnings = [*self._draft.warnings, *found.warnings]
        for name in self._session.secrets.named_in(flow.url or ""):
            found.warnings.append(
                f"the value of {name} is part of the start URL, and was left out: edit the flow's url"
            )
        return found

    def _take_turn(self) -> bool:
        """Handle the next input, or wait for one. Return False when the recording is over."""
        if self._windows.are_all_closed:
            return False
        self._follower.answer_dialogs()
        if self._channel.peek():
            self._handle(self._channel.take())
            return True
        if self._follower.is_stopping:
            return False
        self._catch_up()
        tab = self._session.tabs.current

        def has_news() -> bool:
            is_over = self._follower.is_stopping or tab.gone
            is_new = self._channel.has_new_documents or self._windows.new_tabs
            return bool(self._channel.peek() or tab.dialog or is_over or is_new)

        self._session.sleep(IDLE_SECONDS, until=has_news)
        return True

    def _handle(self, given: Input) -> None:
        if given.tab.gone:
            return
        if given.received > self._notice_shown_at:  # else the person has not seen it yet
            self._draft.notice = ""
        if given.kind != "command":
            with self._follower.still_holding():
                self._follower.enter_tab(given.tab)
        try:
            self._handlers[given.kind](given)
        except ActionError as failure:
            message = str(failure)
            self._draft.notice = f"{message[0].upper()}{message[1:]}."
        if self._windows.are_all_closed or given.kind.startswith("waiting"):
            return
        self._windows.follow_new_tabs()
        tab = self._session.tabs.current
        following = self._channel.peek()
        if not (following and following.kind == "history"):
            self._windows.note_history(tab)
        if given.kind != "edit":
            self._channel.broadcast(tab, "noteWhatIsVisible")
        self._channel.has_new_documents = True  # a frame may have come into sight
        self._show_bar()

    def _catch_up(self) -> None:
        """While the person does nothing, listen in new tabs and frames, and draw the bar."""
        self._channel.stop_holding()
        self._windows.follow_new_tabs()
        tab = self._session.tabs.current
        if self._channel.has_new_documents:
            self._channel.has_new_documents = False
            with suppress(ActionError):
                page = self._session.peek(whole=len(tab.page.frames) > 1)
                self._channel.listen_to(tab, [place.document for place in page.places])
            self._channel.broadcast(tab, "noteWhatIsVisible", True)
        self._show_bar()

    def _show_bar(self, typing_in: str | None = None) -> None:
        if self._draft.notice != self._shown_notice:
            self._shown_notice = self._draft.notice
            self._notice_shown_at = time.monotonic()
        self._channel.tell_all("show", self.bar.view(typing_in))
