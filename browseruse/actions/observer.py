"""Filling in an `Effect` from all that happened during an action."""

from __future__ import annotations

import time
from contextlib import suppress

from browseruse.actions.answers import has_submitted, invalid_fields, page_messages
from browseruse.actions.awaited_text import Baseline
from browseruse.actions.changes import compare, is_same_document, target_of
from browseruse.actions.context import ActionContext
from browseruse.actions.pdfs import save_printout
from browseruse.browser.call_runner import Interrupted
from browseruse.browser.documents import Gone
from browseruse.browser.tabs import TabEvents
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.describe import describe_failures
from browseruse.core.effect import Effect, Failure, Movement, Navigation, Target
from browseruse.core.errors import ErrorCode
from browseruse.core.judge import judge
from browseruse.core.text import contains_words
from browseruse.snapshots.lines import Text
from browseruse.snapshots.page import Snapshot

POPUP_SECONDS = 4
POLL_SECONDS = 0.1
MAX_FRAME_DEPTH = 3
MAX_SPLASH_LINES = 3
MIN_SECONDS_FOR_FIRST_PAINT = 3
MIN_SECONDS_FOR_FRAMES = 2


class Observer:
    """One for each session."""

    def __init__(self) -> None:
        self._refusals: set[str] = set()  # the error messages of earlier submissions

    def observe(self, action: Action, context: ActionContext, before: Snapshot) -> Snapshot:
        """Fill in `context.effect`, and return the page as the action left it."""
        earlier = before if before.places else context.reader.latest  # a dialog may have hidden the page
        if context.settler.answers.press_slipped:  # before it is clicked again, see what the press alone will send
            is_over = context.settler.wait_for_delays(until=lambda: context.effect.requests)
            context.settler.answers.press_slipped = is_over
        after = _read_after(context, before)
        if _tab_change(action, context) == "opened" and _is_blank_popup(context, after):
            after = _wait_for_popup(context, before, after)
        if _is_blank_popup(context, after) and context.tabs.events.arrivals and not context.tabs.saving:
            context.tab.runner.call(context.tabs.current.page.close, max(context.settler.left, 1))
            after = _read_after(context, before)
        effect = context.effect
        tab = context.tabs.current
        answers = context.settler.answers
        if answers.printed:
            save_printout(context.tabs, answers.printed, after.title, max(context.settler.left, 1))
        events = context.tabs.take_events()
        effect.tab = _tab_change(action, context)
        effect.navigation = Navigation(before.url, after.url, after.title, tab.network.status)
        if tab.dialog_message:
            events.dialogs.append(tab.dialog_message)
        else:
            self._compare_pages(action, context, earlier or before, after)
        effect.messages += events.dialogs
        effect.downloads = events.downloads
        effect.failed_downloads = events.failed_downloads
        effect.copied = answers.copied
        context.tabs.last_pdf = next((path for path in events.downloads if path.suffix.lower() == ".pdf"), None)
        effect.opened_pdf = answers.shows_pdf or (bool(context.tabs.last_pdf) and not answers.printed)
        effect.asks_for_file = bool(events.chooser) and not isinstance(action, actions.UploadFile)
        effect.has_files = bool(context.policy.files)
        effect.restyled = bool(context.settler.restyled)
        effect.settled = not context.settler.unfinished
        effect.changed = _has_changed(action, effect)
        if isinstance(action, actions.SelectOption) and _is_choice_from_a_menu(action, context, after):
            effect.error = None
            effect.value = ", ".join(action.options)
        effect.error = _error_of(context, events, after) or effect.error
        _move_baseline(action, context, earlier or before, after)
        context.reader.keep(after)
        return after

    def _compare_pages(self, action: Action, context: ActionContext, before: Snapshot, after: Snapshot) -> None:
        effect = context.effect
        answers = context.settler.answers
        effect.navigation.url_before = before.url
        effect.navigation.new_document = not is_same_document(before, after)
        compare(effect, before, after)
        if isinstance(action, actions.Drag) and not (effect.navigation.new_document or context.person_input):
            effect.movement = _movement(context)
        effect.page_scrolled = before.above != after.above
        if after.focus is not None and after.focus != before.focus and after.focus in after.elements:
            focused = after.elements[after.focus]
            if focused.role not in ("button", "link"):
                effect.focus_moved_to = target_of(focused)
        if context.element and not effect.navigated and context.element.index in after.elements:
            # What an action does to its own target is no surprise to the model.
            context.element.mark = after.elements[context.element.index].mark

        effect.messages = page_messages(answers, before, after, self._refusals)
        if isinstance(action, actions.UploadFile) and not effect.writes:
            _excuse_errors_of_other_fields(effect, after)
        effect.submitted = has_submitted(action, effect, answers, after)
        if effect.submitted:
            effect.form_remains = _is_still_there(effect.target, after) and not _is_ready_for_next(
                effect, before, after
            )
            effect.invalid_fields = invalid_fields(effect, answers)
            self._refusals.update(message.text for message in judge(effect).error_messages)


def _read_after(context: ActionContext, before: Snapshot) -> Snapshot:
    """Read the page, and wait for a new document that has yet to draw itself and for new frames."""
    settler = context.settler
    known = {frame.document for frame in before.places}
    for _ in range(MAX_FRAME_DEPTH):
        after = context.reader.read(max(settler.left, 1))
        if _is_starting(after) and after.places[0].document not in known and settler.left > MIN_SECONDS_FOR_FIRST_PAINT:
            known.add(after.places[0].document)
            settler.wait_for_first_paint(after.places[0].document)
            after = context.reader.read(max(settler.left, 1))
        new_frames = [frame.document for frame in after.places[1:] if frame.document not in known]
        if not new_frames or settler.left < MIN_SECONDS_FOR_FRAMES:
            break
        known.update(new_frames)
        settler.wait_for_frames(new_frames)
        settler.settle()
    return after


def _movement(context: ActionContext) -> Movement | None:
    with suppress(Gone, Interrupted):
        answer = context.pointer.ask(context.target, "dragged")
        return Movement(**answer) if answer else None
    return None


def _move_baseline(action: Action, context: ActionContext, before: Snapshot, after: Snapshot) -> None:
    """Note what a later `wait` must take to have been there already."""
    reader = context.reader
    if isinstance(action, actions.Scroll) and before.partial:
        reader.baseline = Baseline(after)  # what has come into view was only out of reach
    elif not reader.baseline or not isinstance(action, actions.Wait | actions.Scroll):
        typed_into = action.index if isinstance(action, actions.TypeText) else None
        reader.baseline = Baseline(before, typed_into)
    successors = [glimpse["successor"] for glimpse in context.settler.glimpses.values()]
    reader.baseline.flashes += [*context.effect.toasts, *successors]


def _is_starting(page: Snapshot) -> bool:
    """Whether the page is next to blank, or all that could be operated lies under a splash screen."""
    if not page.places or page.elements:
        return False
    return len(page.lines) <= MAX_SPLASH_LINES or any(isinstance(line, Text) and line.covered for line in page.lines)


def _is_still_there(target: Target | None, page: Snapshot) -> bool:
    if not target:
        return False
    return any((each.role, each.label) == (target.role, target.label) for each in page.elements.values())


def _excuse_errors_of_other_fields(effect: Effect, page: Snapshot) -> None:
    """A form that checks itself at each change may answer a file with "Name is required"."""
    labels = [each.label.strip(" :*") for each in page.elements.values() if each.role in ("textbox", "combobox")]
    for message in effect.messages:
        if any(contains_words(message.text, label) for label in labels):
            message.is_error = False


def _is_ready_for_next(effect: Effect, before: Snapshot, after: Snapshot) -> bool:
    """Whether a write was followed by a blank form, by a redirect or a script, as when a record has been stored."""
    is_direct_answer = effect.navigation.new_document and not any(write.redirect for write in effect.writes)
    return bool(effect.writes) and not is_direct_answer and _has_typed_text(before) and not _has_typed_text(after)


def _has_typed_text(page: Snapshot) -> bool:
    return any(each.role == "textbox" and each.value for each in page.elements.values())


def _is_blank_popup(context: ActionContext, page: Snapshot) -> bool:
    """Whether the current tab was opened by another and shows nothing, as one does that only brings a download."""
    tab = context.tabs.current
    return bool(tab.opener) and page.url == "about:blank" and not page.lines and not tab.dialog


def _wait_for_popup(context: ActionContext, before: Snapshot, after: Snapshot) -> Snapshot:
    """A page may open an empty tab at once, and give it an address only when its server has answered."""
    tabs = context.tabs
    give_up_at = time.monotonic() + min(POPUP_SECONDS, context.settler.left - MIN_SECONDS_FOR_FIRST_PAINT)
    while _is_blank_popup(context, after) and time.monotonic() < give_up_at:
        if tabs.events.refusals or (tabs.events.arrivals and not tabs.saving):
            break
        tabs.current.runner.sleep(POLL_SECONDS)
        context.settler.settle()
        after = _read_after(context, before)
    return after


def _tab_change(action: Action, context: ActionContext) -> str:
    if context.tabs.current is context.tab:
        return ""
    if context.tab.gone:
        return "closed"
    return "switched" if isinstance(action, actions.SwitchTab) else "opened"


def _has_changed(action: Action, effect: Effect) -> bool:
    if action.always_changes or (isinstance(action, actions.Wait) and action.text):
        return True
    has_moved = effect.tab or effect.url != effect.url_before or effect.navigation.new_document
    has_news = effect.messages or effect.downloads or effect.asks_for_file or effect.copied
    return bool(has_moved or has_news or effect.changes or effect.restyled or effect.movement)


def _is_choice_from_a_menu(action: actions.SelectOption, context: ActionContext, after: Snapshot) -> bool:
    """Whether a select such as "Add filter" went blank again because it has added the fields that were chosen."""
    effect = context.effect
    if not effect.error or effect.error.code != ErrorCode.NOT_KEPT:
        return False
    select = after.elements.get(action.index)
    if not select or select.tag != "select" or any(message.is_error for message in effect.messages):
        return False
    new_elements = [after.elements[index] for index in effect.changes.new_elements if index in after.elements]
    has_new_field = any(each.tag in ("input", "select", "textarea") and each.role != "button" for each in new_elements)
    is_blank = select.value in ("", *select.options[:1]) and select.value == context.target.value
    new_texts = [*effect.appeared, *(each.label for each in new_elements)]
    is_named = any(contains_words(text, option) for text in new_texts for option in action.options)
    return has_new_field and is_blank and is_named


def _error_of(context: ActionContext, events: TabEvents, after: Snapshot) -> Failure | None:
    """Return the failure that explains any other."""
    effect = context.effect
    if events.crashed:
        return Failure(ErrorCode.CRASHED, "the tab crashed, and was closed")
    if events.refusals:
        return Failure(ErrorCode.REFUSED, f"the page was not opened: {events.refusals[0]}")
    if context.settler.answers.press_was_held:
        return Failure(ErrorCode.CHANGED, "a field changed its value at the last moment, so nothing was pressed")
    has_acted = effect.requests or effect.navigated or context.settler.answers.form_submitted
    if context.settler.answers.press_slipped and not has_acted:  # a button may act as soon as it is pressed
        return Failure(ErrorCode.SLIPPED, "the button moved away under the pointer, so it was not clicked: click again")
    if after.url.startswith("chrome-error:") and effect.navigated and not effect.status:
        causes = [effect.error.detail] if effect.error else describe_failures(effect)
        return Failure(ErrorCode.NOT_LOADED, causes[0] if causes else "the page did not load")
    return None
