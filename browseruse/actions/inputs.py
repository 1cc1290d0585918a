"""What each browser tool does to the page: one function for each class in `core/actions.py`.

The executor has checked the target before, and reports the effect afterwards. A function raises ActionError if it
cannot do its job, and notes in `context.effect` what only it knows.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial, singledispatch

from playwright.sync_api import Error

from browseruse.actions.awaited_text import AwaitedText, Baseline
from browseruse.actions.choosing import choose
from browseruse.actions.context import ActionContext
from browseruse.actions.keyboard import Keyboard, chords
from browseruse.actions.uploading import upload
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.describe import describe_missed_text
from browseruse.core.effect import Scrolled
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.core.quoting import quoted
from browseruse.core.text import normalize
from browseruse.guards.person import ask_person
from browseruse.snapshots.lines import FrameRef

MODIFIERS = {"Control", "Shift", "Alt", "Meta", "ControlOrMeta"}
POLL_SECONDS = 0.1
# Playwright raises these although the browser has done what was asked.
HARMLESS_NAVIGATION_ERRORS = ("HTTP_RESPONSE_CODE_FAILURE", "interrupted by another")


@singledispatch
def make_input(action: Action, context: ActionContext) -> None:
    raise NotImplementedError(f"register a function for {action.tool} with @make_input.register")


@make_input.register
def _click(action: actions.Click, context: ActionContext) -> None:
    held_keys = []
    if action.keys:
        held_keys = [key for chord in chords(action.keys) for key in chord]
    if not MODIFIERS.issuperset(held_keys):
        raise ActionError("keys to hold are Control, Shift, Alt and Meta: for a plain click, leave keys out")
    context.pointer.click(context.target, (action.x, action.y), action.button, action.count, held_keys or None)


@make_input.register
def _type_text(action: actions.TypeText, context: ActionContext) -> None:
    field = context.target
    keyboard = Keyboard(context.pointer)
    secrets = context.policy.secrets
    text = secrets.fill(action.text, context.origin)
    is_secret = bool(secrets.named_in(action.text))
    if is_secret:
        context.policy.typed_secret = True
    context.tabs.requests.note_typed(text, is_password=is_secret or field.attributes.get("type") == "password")
    keyboard.fill(field, text, is_secret)

    def verify() -> None:
        context.effect.value = keyboard.holds(field, text)
        context.effect.value_as_typed = context.effect.value == text
        context.effect.lost_chips = keyboard.lost_chips(field)

    if action.submit:
        verify()
        keyboard.submit(field, text)
    else:
        context.verify = verify


@make_input.register
def _select_option(action: actions.SelectOption, context: ActionContext) -> None:
    for option in action.options:
        context.tabs.requests.note_typed(option)
    chosen = choose(context.pointer, context.reader, context.target, action.options, action.several)
    context.effect.value = ", ".join(chosen)


@make_input.register
def _press_key(action: actions.PressKey, context: ActionContext) -> None:
    Keyboard(context.pointer).press(action.key)


@make_input.register
def _hover(action: actions.Hover, context: ActionContext) -> None:
    context.pointer.hover(context.target, (action.x, action.y))


@make_input.register
def _drag(action: actions.Drag, context: ActionContext) -> None:
    via = []
    try:
        for point in action.via.split():
            x, y = point.split(",")
            via.append((float(x), float(y)))
    except ValueError:
        raise ActionError("write via as offsets from the start with spaces between, such as 9,0 9,9") from None
    if not (context.onto or action.dx or action.dy or via):
        raise ActionError("say where to: give to_index, or dx and dy")
    context.pointer.ask(context.target, "beginDrag")
    context.pointer.drag(context.target, (action.x, action.y), context.onto, action.dx, action.dy, via)


@make_input.register
def _select_text(action: actions.SelectText, context: ActionContext) -> None:
    if not action.text.strip():
        raise ActionError("say which text to select")
    page = context.reader.read(context.settler.left)
    frames = list(page.places)
    if page.focus is not None and page.focus in page.elements:
        frames.insert(0, page.elements[page.focus].place)
    for frame in dict.fromkeys(frames):
        found = context.pointer.call(partial(frame.document.run, "(api, text) => api.selectText(text)", action.text))
        if found.get("text"):
            context.effect.value = found["text"]
            return
        if found["places"]:
            advice = "give more words, or click into the field first"
            raise ActionError(f"{found['places']} places read so: {advice}", ErrorCode.AMBIGUOUS)
    raise ActionError(f"the page has no text {quoted(action.text[:160])}")


@make_input.register
def _goto(action: actions.Goto, context: ActionContext) -> None:
    url = context.absolute_url(action.url)
    _navigate(context, partial(context.tab.page.goto, url, wait_until="commit", timeout=0))


@make_input.register
def _go_back(action: actions.GoBack, context: ActionContext) -> None:
    tab = context.tab
    earlier_url = context.pointer.call(lambda: tab.connection.documents.earlier_url())
    if earlier_url is not None and not earlier_url.startswith("http"):
        raise ActionError("this tab has no earlier page")
    _navigate(context, partial(tab.page.go_back, wait_until="commit", timeout=0))


@make_input.register
def _switch_tab(action: actions.SwitchTab, context: ActionContext) -> None:
    tabs = context.tabs.open
    if not 0 <= action.tab < len(tabs):
        raise ActionError(f"there is no tab {action.tab}: they are numbered 0 to {len(tabs) - 1}")
    context.tabs.switch(tabs[action.tab])


@make_input.register
def _scroll(action: actions.Scroll, context: ActionContext) -> None:
    script = "(api, ...given) => api.scroll(...given)"
    for frame, index in _frames_to_scroll(context):
        scrolled = context.pointer.call(partial(frame.document.run, script, action.direction, index))
        if scrolled:
            context.effect.scrolled = Scrolled(scrolled["percent"], bool(scrolled["moved"]))
            return
    raise ActionError(f"there is nothing to scroll {action.direction}: all of it is shown")


@make_input.register
def _wait(action: actions.Wait, context: ActionContext) -> None:
    seconds = action.longest
    deadline = time.monotonic() + seconds
    context.settler.deadline += seconds
    if not action.text:
        context.tab.runner.sleep(seconds)
        return
    page = context.reader.read(context.settler.left, whole=True)
    baseline = context.reader.baseline or Baseline(page)
    awaited = AwaitedText(action.text, baseline, page)
    line = awaited.new_line(page) or awaited.in_flash()
    while not line:
        if time.monotonic() > deadline or context.tabs.current.dialog:
            raise ActionError(describe_missed_text(action.text, seconds, awaited.old_line))
        context.tabs.current.runner.sleep(POLL_SECONDS)
        line = awaited.new_line(context.reader.read(context.settler.left, whole=True))
    baseline.found.add(normalize(action.text))
    context.effect.awaited_line = line


@make_input.register
def _upload_file(action: actions.UploadFile, context: ActionContext) -> None:
    file = context.policy.file(action.path)
    context.effect.value = file.name
    upload(context, file)


@make_input.register
def _answer_dialog(action: actions.AnswerDialog, context: ActionContext) -> None:
    dialog = context.tab.dialog
    assert dialog
    text = dialog.default_value if action.text is None else action.text
    if context.policy.secrets.named_in(text):
        raise ActionError(
            "a secret cannot go into a dialog, which does not tell what site is asking", ErrorCode.REFUSED
        )
    context.tab.dialog = None
    context.tabs.requests.note_typed(text)
    context.pointer.call(partial(dialog.accept, text) if action.accept else dialog.dismiss)


@make_input.register
def _hand_over(action: actions.HandOver, context: ActionContext) -> None:
    began = time.monotonic()
    question = f"Over to you: {context.policy.secrets.redact(action.why)} Press Enter when that is done."
    answer = context.tab.runner.run_in_thread(partial(ask_person, question))
    context.settler.deadline += time.monotonic() - began
    if answer is None:
        raise ActionError("nobody is there to take over")
    context.effect.value = answer or None


def _frames_to_scroll(context: ActionContext) -> list[tuple[FrameRef, int | None]]:
    """Return the documents to try in turn, each with the element to scroll around. A page may be all frame."""
    if context.element:
        own = context.element.place
        around: list[tuple[FrameRef, int | None]] = [(own.parent, None)] if own.parent else []
        return [(own, context.element.index), *around]
    page = context.reader.latest
    return [(frame, None) for frame in page.places] if page else []


def _navigate(context: ActionContext, go: Callable[[], object]) -> None:
    try:
        context.pointer.call(go)
    except Error as failure:
        if "Download is starting" in failure.message:
            context.tab.network.turned_to_download = True
        elif not any(harmless in failure.message for harmless in HARMLESS_NAVIGATION_ERRORS):
            raise
