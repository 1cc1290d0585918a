"""The executor: checks the target, makes the input, waits for the page, and reports what changed."""

from __future__ import annotations

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial

from playwright.sync_api import Error

from browseruse.actions.context import ActionContext
from browseruse.actions.effect import compare, digest, target_of
from browseruse.actions.page_reader import PageReader
from browseruse.actions.pointer import CENTRE, Pointer
from browseruse.actions.settler import Settler
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.documents import Document, Gone
from browseruse.browser.launch import first_line
from browseruse.browser.tabs import Tab, Tabs
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect, Target
from browseruse.core.errors import ActionError
from browseruse.core.events import ActionFinished, ActionStarted, EventStream
from browseruse.core.tool import Outcome
from browseruse.guards.policy import ActionPolicy
from browseruse.snapshots.lines import Element, Text, quoted
from browseruse.snapshots.page import Snapshot

MOST_TWINS = 200
LONG_PAUSE = 0.1  # seconds
PRESSES = (actions.Click, actions.Hover, actions.Drag, actions.UploadFile)  # these need the element uncovered
ESCAPES = (actions.Goto, actions.GoBack, actions.SwitchTab)  # these work on a page that does not


class Executor:
    def __init__(
        self, tabs: Tabs, reader: PageReader, policy: ActionPolicy, events: EventStream, seconds: float
    ) -> None:
        self._tabs, self._reader, self._policy, self._events, self._seconds = tabs, reader, policy, events, seconds

    def perform(self, action: Action) -> Outcome:
        tab = self._tabs.current
        if tab.dialog and not isinstance(action, actions.AnswerDialog):
            raise ActionError(f"{dialog_words(tab)}: use answer_dialog first")
        settler = Settler(self._tabs, self._seconds)
        moves = ActionContext(self._tabs, self._reader, self._policy, Pointer(tab, settler), Effect())
        try:
            outcome = self._attempt(action, moves, settler)
        except Unanswered:
            outcome = replace(Outcome.error(self._tabs.current.rescue()), effect=moves.effect, halts=True)
            self._reader.invalidate()
        finally:
            settler.end()
        self._events.emit(ActionFinished(action, outcome))
        return outcome

    def describe(self, elements: list[Element]) -> list[Target]:
        """The elements with their rows and sections."""
        targets = {element.index: target_of(element) for element in elements}
        numbers: dict[Document, list[int]] = defaultdict(list)
        for element in elements:
            numbers[element.place.document].append(element.index)
        for document, indices in numbers.items():
            with suppress(Gone, Interrupted, Unanswered):
                ask = partial(document.run, "(api, ids) => api.describe(ids)", indices)
                for index, found in zip(indices, self._tabs.current.runner.call(ask, self._seconds), strict=True):
                    targets[index] = replace(targets[index], **found or {})
        return list(targets.values())

    def _attempt(self, action: Action, moves: ActionContext, settler: Settler) -> Outcome:
        try:
            before = self._prepare(action, moves, settler)
        except (Gone, Interrupted):
            raise ActionError("the page changed before the action, so nothing was done: look again") from None
        except Error as failure:
            raise ActionError(first_line(failure)) from None
        fault = ""
        try:
            with suppress(Interrupted):  # the input opened a dialog, or closed the tab
                moves.make(action)
        except ActionError as failure:
            fault = str(failure)
        except Gone:
            fault = "the page was replaced in the middle of the action"
        except Error as failure:
            fault = "" if moves.tab.gone else first_line(failure)
        settler.settle()
        try:
            with suppress(Interrupted):
                moves.verify()
        except ActionError as failure:
            fault = fault or str(failure)
        return self._report(action, moves, settler, before, fault)

    def _prepare(self, action: Action, moves: ActionContext, settler: Settler) -> Snapshot:
        """Everything up to the input. Gives the page as it then is."""
        pointer, effect = moves.pointer, moves.effect
        try:
            before = self._reader.recent(1 if isinstance(action, ESCAPES) else settler.left)
        except Unanswered:
            if not isinstance(action, ESCAPES):
                raise
            moves.tab.rescue()
            before = Snapshot(moves.tab.page.url)
        if (index := getattr(action, "to_index", None)) is not None:
            moves.onto = self._reader.element(index)
            effect.to, _ = self._checked(moves.onto, pointer, before)
        if (index := getattr(action, "index", None)) is not None:
            moves.element = element = self._reader.element(index)
            effect.target, found = self._checked(element, pointer, before)
            moves.origin = found["origin"]
            if found["disabled"] and not isinstance(action, actions.Hover | actions.Scroll):
                raise ActionError(f"{element.name} is disabled")

        began = time.monotonic()
        moves.clear(action)
        settler.deadline += (asking := time.monotonic() - began)  # a person may have been asked

        if moves.element and effect.target and not isinstance(action, actions.Scroll):
            at = (getattr(action, "x", None), getattr(action, "y", None)) if isinstance(action, PRESSES) else CENTRE
            aim = pointer.prepare(moves.element, at, anyway=not isinstance(action, PRESSES))
            effect.target.box = aim.box
            if aim.scrolled:
                before = self._reader.read(settler.left)
        began = time.monotonic()
        self._events.emit(ActionStarted(action, effect.target))
        if self._events.has_subscribers(ActionStarted):  # a subscriber may have touched the page
            pointer.forget()
        settler.deadline += (paused := time.monotonic() - began)
        if asking + paused > LONG_PAUSE and before.places:  # what the page did meanwhile is not the action's doing
            before = self._reader.read(settler.left)
            for element in filter(None, (moves.element, moves.onto)):
                self._checked(element, pointer, before)
                label = before.elements.get(element.index, element).label
                if self._policy.asks and asking > LONG_PAUSE and label != element.label:  # a price counts too
                    raise ActionError(f"{element.name} now stands for {quoted(label)}, so nothing was done")
        acted_in = [moves.element.place] if moves.element else []
        settler.begin(place.document for place in (*acted_in, *before.places))
        self._reader.invalidate()
        return before

    def _checked(self, element: Element, pointer: Pointer, page: Snapshot) -> tuple[Target, dict[str, str]]:
        """Make sure that the element is still what the model was shown."""
        try:
            found = pointer.ask(element, "check")
        except Gone:
            found = None
        if not found:
            raise ActionError(f"{element.name} is no longer on the page, so nothing was done")
        if found["mark"] != element.mark:
            element.mark = found["mark"]
            now = quoted(" ".join(dict.fromkeys(filter(None, found["mark"]))))
            raise ActionError(f"{element.name} now stands for {now}, so nothing was done: repeat this if it is meant")
        alike = [e for e in page.elements.values() if (e.role, e.label) == (element.role, element.label)]
        others = [each for each in alike if each.index != element.index]
        target = replace(target_of(element), row=found["row"], section=found["section"])
        target.twins = self.describe(others[:MOST_TWINS])
        target.ordinal = next((n for n, each in enumerate(alike) if each.index == element.index), len(alike))
        target.partial = page.partial or len(others) > MOST_TWINS
        return target, found

    def _after(self, settler: Settler, before: Snapshot) -> Snapshot:
        known = {place.document for place in before.places}
        for _ in range(3):  # frames within frames
            after = self._reader.read(max(settler.left, 1))
            if _is_starting(after) and after.places[0].document not in known and settler.left > 3:
                known.add(after.places[0].document)
                settler.start_up(after.places[0].document)
                after = self._reader.read(max(settler.left, 1))
            if (
                not (new := [place.document for place in after.places[1:] if place.document not in known])
                or settler.left < 2
            ):
                break
            known.update(new)
            settler.frames(new)
            settler.settle()
        return after

    def _report(self, action: Action, moves: ActionContext, settler: Settler, before: Snapshot, fault: str) -> Outcome:
        after, effect = self._after(settler, before), moves.effect
        tab, events = self._tabs.current, self._tabs.take_events()
        if tab is not moves.tab:
            effect.tab = "closed" if moves.tab.gone else "switched" if action.tool == "switch_tab" else "opened"
        said = {"closed": ["the tab closed"], "opened": ["a new tab opened"]}.get(effect.tab, []) + moves.remarks
        if tab.dialog:
            effect.url_before, effect.url = before.url, after.url
            events.dialogs.append(dialog_words(tab))
        else:
            changes = compare(
                effect, before if before.places else self._reader.covered or before, after, settler.glimpses
            )
            said += changes
            if moves.element and not effect.navigated and (now := after.elements.get(moves.element.index)):
                moves.element.mark = now.mark  # what an action does to its own target is no surprise
        status = tab.network.status or 0
        effect.status = status if status >= 400 else None
        effect.dialogs, effect.downloads, effect.complaints = events.dialogs, events.downloads, settler.complaints
        effect.failures = [*tab.network.failures[:3], *events.failures]
        said += [f"HTTP {status}"] if effect.status else []
        said += [*effect.failures, *effect.dialogs, *(f"downloaded {path}" for path in effect.downloads)]
        said += [f"the form was not sent: {complaint}" for complaint in effect.complaints]
        if events.chooser and not isinstance(action, actions.UploadFile):
            said.append(
                "it asks for a file: " + ("use upload_file" if self._policy.files else "none was given (--file)")
            )
        effect.changed = bool(said or settler.looks) or moves.changed
        if settler.unfinished:
            said.append("the page is still loading")
        if not said and not moves.changed and not fault:
            said.append(_stillness(before, after, settler, tab))
        if events.crashed:
            fault, said = "the tab crashed, and was closed", []
        elif events.refusals:
            fault = f"the page was not opened: {events.refusals[0]}"
        elif after.url.startswith("chrome-error:") and effect.navigated and not effect.status:
            fault, said = fault or next(iter(effect.failures), "the page did not load"), []
        text = "; ".join([f"error: {fault}" if fault else moves.did, *said])
        self._reader.keep(after)
        halts = effect.navigated or bool(effect.tab)
        state = digest(after, settler.looks, after.focus if action.tool == "press_key" else None)
        return Outcome(text, state, halts, effect=effect, ok=not fault)


def dialog_words(tab: Tab) -> str:
    return f"a {tab.dialog.type} dialog asks {quoted(tab.dialog.message[:500])}" if tab.dialog else ""


def _is_starting(page: Snapshot) -> bool:
    """It is blank, or all that could be operated lies under a splash screen."""
    covered = any(isinstance(line, Text) and line.covered for line in page.lines)
    return bool(page.places) and not page.elements and (covered or not page.lines)


def _stillness(before: Snapshot, after: Snapshot, settler: Settler, tab: Tab) -> str:
    focused = after.elements.get(after.focus) if after.focus is not None and after.focus != before.focus else None
    if before.above != after.above:
        return "the page scrolled"
    but = [
        *(["some styling"] if settler.looks else []),
        *([f"the focus, now on {focused.name}"] if focused and focused.role not in ("button", "link") else []),
    ]
    sent = ", though the page sent a request" if tab.network.sent else ""
    return f"nothing changed{' but ' if but else ''}{' and '.join(but)}{sent}"
