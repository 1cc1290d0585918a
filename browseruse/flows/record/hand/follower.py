"""Making an action of the session from a person's input, so that the recorder sees what it sees in a run."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from playwright.sync_api import Error

from browseruse.actions.answers import is_press
from browseruse.actions.context import ActionContext
from browseruse.actions.session import Session
from browseruse.browser.tab import Tab
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect, MessageSource
from browseruse.core.errors import ActionError, SetupError
from browseruse.flows.parts import Expectation
from browseruse.flows.record.hand.channel import Channel, Input
from browseruse.flows.record.hand.draft import Draft
from browseruse.flows.record.hand.windows import Windows
from browseruse.flows.steps import Step
from browseruse.snapshots.lines import Element

WAIT_SECONDS = 1


@dataclass
class Made:
    """The result of one action."""

    effect: Effect
    step: Step | None  # None if the recorder wrote none


class Follower:
    """What the handlers of all kinds of input share."""

    def __init__(self, session: Session, channel: Channel, windows: Windows, draft: Draft) -> None:
        self.session = session
        self.channel = channel
        self.windows = windows
        self.draft = draft
        self.is_stopping = False
        self._keeps_holding = False
        self._tab = session.tabs.current  # in which a replay would be now

    def element_of(self, reported: Input, node_id: int) -> Element | None:
        """Return the element of the snapshot that a node of the page belongs to."""
        self.session.sleep(0)  # the page may have changed since the last snapshot
        for whole in (False, True):
            with suppress(ActionError):
                page = self.session.read(whole)
                index = reported.document.call("indexOf", node_id, list(page.elements))
                if index is not None:
                    return page.elements[index]
                if not page.partial:
                    break
        return None

    def make(self, action: Action, give_input: Callable[[ActionContext], object] | None = None) -> Made:
        """Let the session report the action. Its input reaches the page once, even if the action is refused."""

        def give(context: ActionContext) -> None:
            if give_input:
                give_input(context)
            if not self._keeps_holding:
                self.channel.stop_holding()

        known_steps = {id(step) for step in self.draft.steps}
        tab = self.session.tabs.current
        try:
            effect = self.session.follow(action, give).effect
        except (SetupError, Error):
            self.draft.warn(f"the browser was closed before the last step ({action.tool}) could be recorded")
            raise
        assert effect
        last = self.draft.last
        made = Made(effect, None if id(last) in known_steps else last)
        if effect.error and not self.windows.are_all_closed:
            self.draft.warn(
                f"a step ({action.tool}) was not recorded: {self.session.secrets.redact(effect.error.detail)}"
            )
        if effect.tab == "closed":
            self._note_closed(tab, action, made.step)
        for message in effect.messages_from(MessageSource.DIALOG):
            if message.dialog_type == "alert":
                self.draft.notice = f"The page said: {self.session.secrets.redact(message.text)}"
        if effect.tab != "closed" or tab not in self.windows.in_replay:
            self._tab = self.session.tabs.current
        return made

    def make_and_keep(self, action: Action, give_input: Callable[[ActionContext], object] | None = None) -> Made:
        """Make an action whose step stays, whatever came of it."""
        made = self.make(action, give_input)
        if made.step:
            self.draft.keep(made.step, made.effect)
        return made

    @contextmanager
    def still_holding(self) -> Iterator[None]:
        """Make actions that come before a held input, which has yet to be delivered."""
        self._keeps_holding = True
        try:
            yield
        finally:
            self._keeps_holding = False

    def wait_for_person(self, context: ActionContext, until: Callable[[], object]) -> None:
        """Wait within an action for as long as the person takes, which does not count against its time."""
        began = time.monotonic()

        def is_over() -> bool:
            return bool(until() or self.is_stopping or context.tab.gone)

        while not context.tab.runner.wait(is_over, WAIT_SECONDS):
            pass
        context.settler.deadline += time.monotonic() - began

    def enter_tab(self, tab: Tab) -> None:
        """Record a change of tabs, if the person has made one."""
        tabs = self.session.tabs
        if tab is not self._tab and tab in self.windows.in_replay:
            action = actions.SwitchTab(tab=self.windows.in_replay.index(tab))
            self.make_and_keep(action, lambda _: tabs.switch(tab))
        elif tab is not tabs.current:
            tabs.switch(tab)

    def answer_dialogs(self) -> None:
        """Record the answer to each dialog, which the person gives in the browser's own box."""
        answers = self.channel.dialog_answers
        while not self.windows.are_all_closed:
            if self.session.tabs.current.dialog and not answers and not self.is_stopping:
                self._await_dialog()
            elif answers:
                self.draft.move_answer_to_dialog(**answers.popleft())
            else:
                return

    def _note_closed(self, tab: Tab, action: Action, step: Step | None) -> None:
        """A page may close its own popup after a press. Any other closing is the person's, and no part of the step."""
        if is_press(action) and not self.windows.are_all_closed:
            self.windows.in_replay = [each for each in self.windows.in_replay if each is not tab]
        elif step:
            step.then = Expectation(sends=step.then.sends)

    def _await_dialog(self) -> None:
        action = actions.AnswerDialog(accept=False)
        answers = self.channel.dialog_answers
        is_answered = False

        def wait(context: ActionContext) -> None:
            nonlocal is_answered
            self.wait_for_person(context, lambda: answers)
            if answers:
                is_answered = True
                answer = answers.popleft()
                action.accept = answer["accept"]
                action.text = answer["text"]
                context.tabs.requests.note_typed(action.text or "")

        made = self.make_and_keep(action, wait)
        if made.step and not is_answered:
            self.draft.remove(made.step)

    def on_address(self, typed: Input) -> None:
        """Record an address that was typed, or a reload."""
        self.make_and_keep(actions.Goto(url=typed.data["url"]))

    def on_history(self, moved: Input) -> None:
        """Record Back as it is, and Forward as the address that it led to."""
        self.session.sleep(self.session.settings.action_timeout, until=lambda: not moved.tab.network.navigating)
        with suppress(ActionError):
            self.session.peek()  # it waits for the document
        count = self.windows.steps_back(moved.tab)
        for _ in range(count):
            self.make_and_keep(actions.GoBack())
        if count < 0:
            self.make_and_keep(actions.Goto(url=moved.tab.page.url))


def has_consequences(effect: Effect) -> bool:
    """Whether an action did more than move the focus, scroll, or change the look of something."""
    changes = effect.changes
    has_moved = effect.navigated or effect.url != effect.url_before or effect.tab
    has_sent = any(request.may_write for request in effect.requests)
    has_changed = changes.alterations or changes.overlay_gone or changes.reordered
    has_other_content = not effect.page_scrolled and (effect.appeared or effect.vanished or changes.new_elements)
    return bool(has_moved or has_sent or has_changed or has_other_content or effect.messages or effect.downloads)
