"""The executor: it checks the target, makes the input, waits for the page, and returns the `Effect`."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from playwright.sync_api import Error

from browseruse.actions.answers import is_press
from browseruse.actions.changes import digest, target_of
from browseruse.actions.context import ActionContext
from browseruse.actions.inputs import make_input
from browseruse.actions.observer import Observer
from browseruse.actions.page_reader import MAX_CACHE_SECONDS, PageReader
from browseruse.actions.permission import check_permission
from browseruse.actions.pointer import CENTRE, Pointer
from browseruse.actions.settler import Settler
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.cancellation import raise_if_cancelled
from browseruse.browser.documents import Document, Gone
from browseruse.browser.launch import first_line
from browseruse.browser.tabs import Tabs
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.describe import describe, describe_dialog
from browseruse.core.effect import Effect, Failure, Target
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.core.events import ActionFinished, ActionStarted, EventStream
from browseruse.core.judge import judge
from browseruse.core.messages import Json
from browseruse.core.quoting import quoted
from browseruse.core.tool import Outcome
from browseruse.guards.policy import ActionPolicy
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

MAX_TWINS = 200  # elements with the same role and label as the target
LONG_PAUSE_SECONDS = 0.1
LEAVING_ACTIONS = (actions.Goto, actions.GoBack, actions.SwitchTab)  # these work on a page that hangs


class Executor:
    def __init__(
        self, tabs: Tabs, reader: PageReader, policy: ActionPolicy, events: EventStream, seconds: float
    ) -> None:
        self._tabs = tabs
        self._reader = reader
        self._policy = policy
        self._events = events
        self._seconds = seconds
        self._observer = Observer()

    def perform(self, action: Action, person_input: Callable[[ActionContext], None] | None = None) -> Outcome:
        """Carry out one action. The outcome always has an effect, and has not been redacted.

        With `person_input`, a person makes the action, and that function gives their input to the page.
        """
        settler = Settler(self._tabs, self._seconds)
        pointer = Pointer(self._tabs.current, settler)
        effect = Effect(action.tool)
        context = ActionContext(self._tabs, self._reader, self._policy, settler, pointer, effect)
        context.person_input = person_input
        page_state = ""
        try:
            before = self._prepare_or_refuse(action, context)
            action = _as_carried_out(action, context)
            raise_if_cancelled()
            self._make_input(action, context)
            after = self._observer.observe(action, context, before)
            focus = after.focus if isinstance(action, actions.PressKey) else None
            page_state = digest(after, settler.restyled, focus)
        except ActionError as refusal:
            effect.error = Failure(refusal.code, str(refusal))
            return Outcome(describe(action, effect), effect=effect, ok=False)
        except Unanswered:
            effect.error = Failure(ErrorCode.TIMEOUT, self._tabs.current.rescue())
            effect.settled = False
            self._reader.invalidate()
        except KeyboardInterrupt:  # Ctrl-C, or a cancelled task
            self._report_cancelled(action, effect)
            raise
        finally:
            settler.end()
        page_changed = effect.navigated or bool(effect.tab) or not page_state
        ok = not effect.error and not judge(effect).failed_writes
        outcome = Outcome(describe(action, effect), page_state, halts=page_changed, effect=effect, ok=ok)
        self._events.emit(ActionFinished(action, outcome))
        return outcome

    def describe(self, elements: list[Element]) -> list[Target]:
        """Return the elements with their rows and sections."""
        targets = {element.index: target_of(element) for element in elements}
        indices_by_document: dict[Document, list[int]] = defaultdict(list)
        for element in elements:
            indices_by_document[element.place.document].append(element.index)
        for document, indices in indices_by_document.items():
            with suppress(Gone, Interrupted, Unanswered):
                ask = partial(document.run, "(api, ids) => api.describe(ids)", indices)
                answers = self._tabs.current.runner.call(ask, self._seconds)
                for index, answer in zip(indices, answers, strict=True):
                    if answer:
                        targets[index] = replace(targets[index], **answer)
        return list(targets.values())

    def _report_cancelled(self, action: Action, effect: Effect) -> None:
        """Tell of an input that was under way, since the site may have accepted it."""
        self._reader.invalidate()
        if not effect.performed:
            return
        effect.error = Failure(ErrorCode.CANCELLED, "the run was cancelled in the middle of the action")
        effect.settled = False
        self._events.emit(ActionFinished(action, Outcome(describe(action, effect), effect=effect, ok=False)))

    def _prepare_or_refuse(self, action: Action, context: ActionContext) -> Snapshot:
        dialog = context.tab.dialog_message
        if dialog and not isinstance(action, actions.AnswerDialog):
            raise ActionError(f"{describe_dialog(dialog)}: use answer_dialog first")
        if not dialog and isinstance(action, actions.AnswerDialog):
            raise ActionError("no dialog is open", ErrorCode.NO_DIALOG)
        try:
            return self._prepare(action, context)
        except (Gone, Interrupted):
            why = "the page changed before the action, so nothing was done: look again"
            raise ActionError(why, ErrorCode.CHANGED) from None
        except Error as failure:
            raise ActionError(first_line(failure)) from None

    def _prepare(self, action: Action, context: ActionContext) -> Snapshot:
        """Do everything up to the input, and return the page as it then is."""
        settler = context.settler
        before = self._read_before(action, context)
        try:
            self._find_targets(action, context, before)
        except ActionError as refusal:
            if refusal.code != ErrorCode.GONE:
                raise
            # The page may have drawn it again since that snapshot. Reading hands its number on to the new element.
            self._reader.invalidate()
            before = self._read_before(action, context)
            self._find_targets(action, context, before)

        began = time.monotonic()
        if not context.person_input:
            check_permission(action, context)
        approval_seconds = time.monotonic() - began
        settler.deadline += approval_seconds

        if is_press(action) and not context.tab.dialog:
            context.pointer.call(partial(self._tabs.requests.watch_for_resends, context.tab.page))
        if not context.person_input and self._bring_into_view(action, context):
            before = self._reader.read(settler.left)
            context.pointer.forget()  # scrolling may have loaded something that moves the target

        if approval_seconds < LONG_PAUSE_SECONDS and before is self._reader.latest:
            self._reader.keep(before, MAX_CACHE_SECONDS)  # the subscribers need no reading of their own
        began = time.monotonic()
        self._events.emit(ActionStarted(action, context.effect.target))
        self._reader.invalidate()
        subscriber_seconds = time.monotonic() - began
        settler.deadline += subscriber_seconds
        if self._events.has_subscribers(ActionStarted):  # one of them may have moved the page
            context.pointer.forget()

        was_long = subscriber_seconds + approval_seconds > LONG_PAUSE_SECONDS + self._reader.lifetime(before)
        if (was_long or approval_seconds > LONG_PAUSE_SECONDS) and before.places:
            before = self._reader.read(settler.left)  # what the page did meanwhile is not the action's doing
            was_approved = bool(self._policy.asks) and approval_seconds > LONG_PAUSE_SECONDS
            self._check_again(context, before, was_approved)

        frames = [context.element.place, *before.places] if context.element else before.places
        settler.begin(frame.document for frame in frames)
        context.effect.requests = self._tabs.requests.begin_action(before.url, action.is_input)
        return before

    def _read_before(self, action: Action, context: ActionContext) -> Snapshot:
        if not isinstance(action, LEAVING_ACTIONS):
            return self._reader.recent(context.settler.left)
        try:
            return self._reader.recent(1)
        except Unanswered:
            context.tab.rescue()
            return Snapshot(context.tab.page.url)

    def _find_targets(self, action: Action, context: ActionContext, page: Snapshot) -> None:
        if isinstance(action, actions.Drag) and action.to_index is not None:
            context.onto = self._reader.element(action.to_index)
            context.effect.to, _ = self._check(context.onto, context.pointer, page)
        index = getattr(action, "index", None)
        if index is None:
            return
        context.element = self._reader.element(index)
        context.effect.target, facts = self._check(context.element, context.pointer, page)
        context.origin = facts["origin"]
        if facts["boxInView"] and not context.element.place.parent:
            context.box_in_view = tuple(facts["boxInView"])
        if facts["disabled"] and not isinstance(action, actions.Hover | actions.Scroll):
            raise ActionError(f"{context.element.name} is disabled", ErrorCode.DISABLED)

    def _bring_into_view(self, action: Action, context: ActionContext) -> bool:
        """Aim at the target, and return whether the page had to scroll."""
        if not context.element or not context.effect.target or isinstance(action, actions.Scroll):
            return False
        if context.box_in_view and not action.uses_pointer:
            context.effect.target.box = context.box_in_view
            return False
        if action.uses_pointer:
            position = (getattr(action, "x", None), getattr(action, "y", None))
            aim = context.pointer.prepare(context.element, position, anyway=False)
        else:
            aim = context.pointer.prepare(context.element, CENTRE, anyway=True)
        context.effect.target.box = aim.box
        context.effect.position_ignored = aim.position_ignored
        return aim.scrolled

    def _check_again(self, context: ActionContext, page: Snapshot, was_approved: bool) -> None:
        for element in (context.element, context.onto):
            if not element:
                continue
            self._check(element, context.pointer, page)
            label = page.elements.get(element.index, element).label
            if was_approved and label != element.label:  # the person said yes to the old label, price and all
                raise ActionError(f"{element.name} now stands for {quoted(label)}, so nothing was done")

    def _check(self, element: Element, pointer: Pointer, page: Snapshot) -> tuple[Target, Json]:
        """Make sure that the element is still what the model was shown. Return it with the page's facts on it."""
        try:
            facts = pointer.ask(element, "check")
        except Gone:
            facts = None
        if not facts:
            raise ActionError(f"{element.name} is no longer on the page, so nothing was done", ErrorCode.GONE)
        if facts["mark"] != element.mark:  # its label and its row, which say what it stands for
            element.mark = facts["mark"]
            meaning = " ".join(dict.fromkeys(part for part in element.mark if part))
            why = f"{element.name} now stands for {quoted(meaning)}, so nothing was done: repeat this if it is meant"
            raise ActionError(why, ErrorCode.CHANGED)
        alike = [each for each in page.elements.values() if (each.role, each.label) == (element.role, element.label)]
        indices = [each.index for each in alike]
        twins = [each for each in alike if each.index != element.index]
        target = replace(target_of(element), row=facts["row"], section=facts["section"])
        target.twins = self.describe(twins[:MAX_TWINS])
        target.ordinal = indices.index(element.index) if element.index in indices else len(indices)
        target.partial = page.partial or len(twins) > MAX_TWINS
        return target, facts

    def _make_input(self, action: Action, context: ActionContext) -> None:
        """Make the input and let the page settle. A failure goes into the effect."""
        effect = context.effect
        effect.performed = True
        try:
            with suppress(Interrupted):  # the input opened a dialog, or closed the tab
                if context.person_input:
                    context.person_input(context)
                else:
                    make_input(action, context)
        except ActionError as failure:
            effect.error = Failure(failure.code, str(failure))
        except Gone:
            effect.error = Failure(ErrorCode.OTHER, "the page was replaced in the middle of the action")
        except Error as failure:
            if not context.tab.gone:
                effect.error = Failure(ErrorCode.OTHER, first_line(failure))
        context.settler.settle()
        if effect.error or not context.verify:
            return
        try:
            with suppress(Interrupted):
                context.verify()
        except ActionError as failure:
            effect.error = Failure(failure.code, str(failure))


def _as_carried_out(action: Action, context: ActionContext) -> Action:
    """Models often type into a native select. That is taken as choosing the option."""
    if isinstance(action, actions.TypeText) and context.target.tag == "select":
        context.effect.tool = actions.SelectOption.tool
        return actions.SelectOption(index=action.index, options=[action.text])
    return action
