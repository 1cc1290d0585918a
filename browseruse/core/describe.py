"""The one place that puts an action's effect into words, for the model and the terminal. No code reads them back."""

from __future__ import annotations

from urllib.parse import urlsplit

from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Alteration, Effect, Message, MessageSource, Movement, PageChanges
from browseruse.core.errors import ErrorCode
from browseruse.core.judge import Judgement, is_unanswered, judge, was_refused
from browseruse.core.quoting import quoted
from browseruse.core.requests import RequestKind, RequestState, SentRequest

MAX_TOLD = 3  # texts, changes or requests of one kind
MAX_QUOTE = 160
MAX_NEW_TEXT = 400  # characters, of all the new lines that are quoted
MAX_NUMBER_RUNS = 8  # in a list of elements, where `[3] to [9]` is one
MAX_ECHO = 60  # a longer typed text is not repeated
MASKED = "••••"
NO_PAGE_TO_DESCRIBE = (ErrorCode.CRASHED, ErrorCode.NOT_LOADED, ErrorCode.TIMEOUT)
CLICK_NAMES = {2: "double-clicked", 3: "triple-clicked"}


def describe(action: Action, effect: Effect) -> str:
    """Return one line on what was done and what came of it. It starts with `error:` if the action failed."""
    if effect.error and (not effect.performed or effect.error.code in NO_PAGE_TO_DESCRIBE):
        return f"error: {effect.error.detail}"
    parts = [*_tab_and_page(effect), *_answers(effect)]
    if effect.error:
        return "; ".join([f"error: {effect.error.detail}", *parts])
    if not parts and not _sets_something(action):
        parts.append(_stillness(effect))
    elif not parts and isinstance(action, actions.TypeText) and action.submit and not effect.requests:
        parts.append("Enter had no visible effect")
    if effect.changes.renumbered:
        parts.append(f"drawn again with new numbers: {_numbers(effect.changes.renumbered)}")
    line = "; ".join([_what_was_done(action, effect), *_field_remarks(action, effect), *parts])
    return f"error: {line}" if judge(effect).failed_writes else line


def describe_judgement(judgement: Judgement) -> str:
    """Return why an action is not accepted."""
    writes = [*judgement.failed_writes, *judgement.unanswered_writes]
    parts = [describe_request(write) for write in writes[:MAX_TOLD]]
    validation = [each.text for each in judgement.error_messages if each.source == MessageSource.VALIDATION]
    others = [each.text for each in judgement.error_messages if each.source != MessageSource.VALIDATION]
    if validation:
        parts.append(f"the form was not sent: {'; '.join(validation)}")
    if others:
        parts.append(f"the page says {quote_some(others)}")
    if judgement.invalid_fields:
        labels = [each.label for each in judgement.invalid_fields]
        parts.append(f"the page marks {quote_some(labels)} as invalid")
    return "; ".join(parts)


def describe_request(request: SentRequest) -> str:
    """Return what went wrong with a request."""
    name = f"{request.method} {urlsplit(request.url).path[:80]}"
    if request.state == RequestState.BLOCKED:
        return f"{name} could not be sent ({request.network_error})"
    if request.resent_by_browser:
        return f"the connection broke during {name} and the browser repeated it, so it may have arrived twice"
    if is_unanswered(request) and request.is_write:
        return f"the site did not answer {name}"
    if request.reports_error:
        return f"{name} was answered with an error"
    if request.leads_to_login:
        return f"{name} was sent on to a login page"
    if request.redirect:
        return f"{name} was sent on to {urlsplit(request.redirect).path[:80]}"
    if request.status is None:
        return f"{name} got no answer ({request.network_error})"
    if request.kind == RequestKind.FRAME and not request.is_write:
        return f"a frame's page gave HTTP {request.status}"
    return f"{name} gave HTTP {request.status}"


def describe_failures(effect: Effect) -> list[str]:
    """Return a sentence for each request and download that went wrong."""
    judgement = judge(effect)
    writes = [*judgement.failed_writes, *judgement.unanswered_writes]
    told_by_status = effect.status
    sentences = [describe_request(each) for each in writes if not (told_by_status and each.status == told_by_status)]
    for request in effect.requests:
        if request.is_write:
            continue
        if request.kind == RequestKind.PAGE and request.network_error:
            sentences.append(f"{request.url[:200]} did not load ({request.network_error})")
        elif _is_broken_part(request):
            sentences.append(describe_request(request))
    downloads = [f"the download of {each.name} failed ({each.cause})" for each in effect.failed_downloads]
    return [*sentences[:MAX_TOLD], *downloads]


def describe_dialog(dialog: Message) -> str:
    if dialog.dialog_type == "alert":
        return f'an alert said "{dialog.text[:500]}"'
    if dialog.dialog_type == "beforeunload":
        return "the page warned of unsaved work"
    return f"a {dialog.dialog_type} dialog asks {quoted(dialog.text[:500])}"


def describe_missed_text(text: str, seconds: float, old_line: str) -> str:
    """Return why a wait failed. `old_line` had the text before, if any line did."""
    if not old_line:
        return f"{quoted(text)} did not appear in {seconds:g} s"
    return f"{quoted(text)} was there already, in {quote_some([old_line])}, and did not appear anew in {seconds:g} s"


def quote_some(texts: list[str]) -> str:
    """Return the first few texts in quotes, each cut to a readable length."""
    shortened = [text if len(text) <= MAX_QUOTE else f"{text[:MAX_QUOTE]}…" for text in texts[:MAX_TOLD]]
    return ", ".join(quoted(text) for text in shortened)


def _is_broken_part(request: SentRequest) -> bool:
    status = request.status or 0
    if request.kind == RequestKind.FRAME:
        return status >= 400
    return request.kind == RequestKind.SCRIPT and status >= 500 and not request.may_write


def _what_was_done(action: Action, effect: Effect) -> str:
    target = effect.target.name if effect.target else ""
    value = effect.value or ""
    match action:
        case actions.Click():
            single = "clicked" if action.button == "left" else f"{action.button}-clicked"
            return f"{CLICK_NAMES.get(action.count, single)} {target}"
        case actions.TypeText():
            echo = f" {quoted(value)}" if effect.value_as_typed and len(value) <= MAX_ECHO else ""
            enter = " and pressed Enter" if action.submit else ""
            return f"typed{echo} into {target}{enter}"
        case actions.SelectOption():
            options = ", ".join(quoted(option) for option in action.options)
            return f"chose {options or 'nothing'} in {target}"
        case actions.PressKey():
            return f"pressed {action.key.strip() or 'Space'}"
        case actions.Hover():
            return f"hovered over {target}"
        case actions.Drag():
            onto = f" onto {effect.to.name}" if effect.to else ""
            distance = f" by {action.dx:g}, {action.dy:g}" if action.dx or action.dy else ""
            return f"dragged {target}{onto}{distance}"
        case actions.SelectText():
            return f"selected {quoted(value if len(value) <= MAX_QUOTE else f'{value[:80]} … {value[-80:]}')}"
        case actions.Goto():
            return "opened the address"
        case actions.GoBack():
            return "went back"
        case actions.SwitchTab():
            return f"switched to tab {action.tab}"
        case actions.Scroll() if effect.scrolled and effect.scrolled.moved:
            return f"scrolled {action.direction} to {effect.scrolled.percent}%"
        case actions.Scroll():
            return f"did not scroll {action.direction}: it is at the end already"
        case actions.Wait() if action.text:
            says_more = len(effect.awaited_line) > len(action.text)
            line = f" in {quote_some([effect.awaited_line])}" if says_more else ""
            return f"saw {quoted(action.text)}{line}"
        case actions.Wait():
            return f"waited {action.longest:g} s"
        case actions.UploadFile():
            return f"gave {value} to {target}"
        case actions.AnswerDialog():
            return "accepted the dialog" if action.accept else "declined the dialog"
        case actions.HandOver():
            return f"the person handed back, saying {quoted(value)}" if value else "the person handed back"
    return f"did {action.tool} on {target}" if target else f"did {action.tool}"


def _sets_something(action: Action) -> bool:
    """Whether the first part of the sentence already tells of a change, so that "nothing changed" would be wrong."""
    if isinstance(action, actions.Wait):
        return bool(action.text)
    return action.always_changes


def _field_remarks(action: Action, effect: Effect) -> list[str]:
    remarks = ["x and y lie outside it, and were ignored"] if effect.position_ignored else []
    if isinstance(action, actions.TypeText) and not effect.value_as_typed and effect.value not in (None, MASKED):
        remarks.append(f"it holds {quoted(str(effect.value)[:300])}")
    if effect.lost_chips:
        remarks.append(f"it no longer holds {', '.join(quote_some([chip]) for chip in effect.lost_chips)}")
    return remarks


def _tab_and_page(effect: Effect) -> list[str]:
    parts = []
    if effect.tab == "closed":
        parts.append("the tab closed")
    elif effect.tab == "opened":
        parts.append("a new tab opened")
    if effect.tab or effect.url != effect.url_before:
        title = f" {quoted(effect.title)}" if effect.title and effect.navigated else ""
        parts.append(f"now at {effect.url[:300]}{title}")
    elif effect.navigation.new_document:
        parts.append("the page loaded again")
    if effect.movement:
        parts.append(_movement(effect.movement))
    parts += _page_changes(effect.changes, effect.vanished, only_news=bool(parts) and not effect.tab)
    if effect.toasts:
        parts.append(f"shown briefly: {quote_some(effect.toasts)}")
    return parts


def _page_changes(changes: PageChanges, vanished: list[str], only_news: bool) -> list[str]:
    parts = [_alteration(each) for each in changes.alterations]
    if changes.more_alterations:
        parts.append(f"{changes.more_alterations} more changed")
    if changes.overlay_gone:
        parts.append("the overlay is gone")
    if changes.new_lines:
        parts.append(_new_text(changes))
    if changes.new_elements:
        rest = ", and maybe more out of view" if changes.more_unread else ""
        parts.append(f"new elements: {_numbers(changes.new_elements)}{rest}")
    if parts or only_news:
        return parts
    if changes.lost_lines:
        what = quote_some(vanished) if changes.lost_lines <= 2 else f"{changes.lost_lines} lines"
        return [f"{what} went away"]
    if changes.reordered:
        return ["the order changed"]
    return ["the view moved"] if changes.view_moved else []


def _new_text(changes: PageChanges) -> str:
    """Quote as many new lines as fit, and count the others."""
    quotes: list[str] = []
    for text in changes.quotable_texts:
        quote = quote_some([text])
        if quotes and len(", ".join([*quotes, quote])) > MAX_NEW_TEXT:
            break
        quotes.append(quote)
    left_out = changes.new_lines - len(quotes)
    lines = "line" if left_out == 1 else "lines"
    if not quotes:
        return f"{left_out} new {lines} in a list"
    rest = f" and {left_out} more {lines}" if left_out else ""
    return f"new text: {', '.join(quotes)}{rest}"


def _numbers(indices: list[int]) -> str:
    """Return sorted numbers as `[2] [5] to [9]`, where a range has no gaps."""
    runs: list[list[int]] = []
    for index in indices:
        if runs and index == runs[-1][-1] + 1:
            runs[-1].append(index)
        else:
            runs.append([index])
    words = []
    for run in runs[:MAX_NUMBER_RUNS]:
        words += [f"[{run[0]}] to [{run[-1]}]"] if len(run) > 4 else [f"[{index}]" for index in run]
    left_out = sum(len(run) for run in runs[MAX_NUMBER_RUNS:])
    if left_out:
        words.append(f"and {left_out} more")
    return " ".join(words)


def _movement(movement: Movement) -> str:
    if movement.position is None:
        across = f"{abs(movement.dx)} px {'right' if movement.dx > 0 else 'left'}" if movement.dx else ""
        down = f"{abs(movement.dy)} px {'down' if movement.dy > 0 else 'up'}" if movement.dy else ""
        return f"it moved {' and '.join(part for part in (across, down) if part)}"
    places = []
    if movement.into is not None:
        places.append(f"into {quoted(movement.into)}" if movement.into else "into another container")
    if movement.count > 1:
        places.append(f"to position {movement.position} of {movement.count}")
    if movement.after:
        places.append(f"after {quoted(movement.after)}")
    elif movement.before:
        places.append(f"before {quoted(movement.before)}")
    return f"it moved {', '.join(places)}"


def _alteration(change: Alteration) -> str:
    if change.label is not None:
        return f"{change.name} became {quoted(change.label)}"
    states = [f"now {state}" for state in change.gained_states]
    states += [f"no longer {state}" for state in change.lost_states]
    parts = [f"is {', '.join(states)}"] if states else []
    if change.value is not None:
        parts.append(f"holds {quoted(change.value[:80])}")
    if change.position:
        parts.append(f"moved to {change.position}")
    if change.size:
        parts.append(f"now measures {change.size}")
    if change.has_other_options:
        parts.append("has other options")
    return f"{change.name} {' and '.join(parts)}"


def _answers(effect: Effect) -> list[str]:
    """Return what the server and the browser said."""
    judgement = judge(effect)
    parts = [f"HTTP {effect.status}"] if effect.status else []
    parts += describe_failures(effect)
    parts += [describe_dialog(dialog) for dialog in effect.messages_from(MessageSource.DIALOG)]
    parts += [f"downloaded {path}" for path in effect.downloads]
    if effect.opened_pdf:
        parts.append("extract_text reads this PDF")
    if effect.copied:
        parts.append(f"copied to the clipboard: {quoted(effect.copied)}")
    parts += [f"the form was not sent: {complaint}" for complaint in effect.complaints]
    doubtful = [each for each in judgement.failed_writes if not was_refused(each)]
    if doubtful or judgement.unanswered_writes:
        parts.append("it may have been carried out all the same, so check before you send it again")
    elif judgement.is_visible_refusal and not effect.complaints:
        parts.append("the page refused it")
    if effect.asks_for_file:
        remedy = "use upload_file" if effect.has_files else "none was given (--file)"
        parts.append(f"it asks for a file: {remedy}")
    if not effect.settled:
        parts.append("the page is still loading")
    return parts


def _stillness(effect: Effect) -> str:
    if effect.movement is not None and (effect.to or "draggable" in effect.states):
        return "it is still where it was"
    if effect.page_scrolled:
        return "the page scrolled"
    exceptions = ["some styling"] if effect.restyled else []
    if effect.focus_moved_to:
        exceptions.append(f"the focus, now on {effect.focus_moved_to.name}")
    sentence = f"nothing changed but {' and '.join(exceptions)}" if exceptions else "nothing changed"
    return f"{sentence}, though the page sent a request" if effect.writes else sentence
