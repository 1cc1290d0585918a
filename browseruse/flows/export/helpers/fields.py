"""Set text fields, pickers, sliders, editors and boxes."""

from __future__ import annotations

import re

from playwright.sync_api import Locator, Page

from browseruse.actions.spellings import spell_for_input, spell_for_segments
from browseruse.core.values import parse_number, same_value
from browseruse.flows.export.helpers.activity import wait_for_timers
from browseruse.flows.export.helpers.choosing import choose_in_select
from browseruse.flows.export.helpers.form import Field
from browseruse.flows.export.helpers.pointer import click_control
from browseruse.flows.export.helpers.waiting import polling

FOCUSED_FIELD = ":is(input, textarea, [contenteditable], [role=textbox]):focus"
MAX_KEY_PRESSES = 300


def enter_text(target: Locator, text: str, key_by_key: bool = False) -> Field | None:
    """Put text into a field of any kind. Return the field, unless its value cannot be read back."""
    page = target.page
    entry = Field(target.element_handle(), text, target)
    if entry.facts["wantsClick"] or entry.facts["kind"] in ("editor", "other"):
        entry = _open_field(target, entry)
    entry.wanted = spell_for_input(text, entry.facts["type"])
    match entry.facts["kind"]:
        case "text" if entry.facts["isCodeBox"]:
            _type_into_boxes(page, entry)
        case "text":
            _type_into_input(page, entry, key_by_key)
        case "select":
            entry.wanted = choose_in_select(target, [text])[0]
        case "picker":
            entry.element.fill(entry.wanted, force=not entry.element.is_visible())
        case "slider":
            _slide(entry)
        case "segments":
            _type_into_segments(page, entry)
            return None
        case "editor":
            _type_into_editor(page, text)
            return None
        case _:
            page.keyboard.type(text)
            return None
    return entry


def set_box(target: Locator, checked: bool) -> Field:
    """Bring a checkbox, switch or radio button into a state, with a click only if it is not in it."""
    control = target.evaluate_handle("(element) => element.closest('label')?.control ?? element").as_element()
    assert control
    box = Field(control, "true" if checked else "false", target)
    if (box.read() == "true") != checked:
        click_control(target)
    for _ in polling(target.page):
        if not box.change():
            return box
    raise AssertionError(f"{target} is {'not' if checked else 'still'} checked")


def _open_field(target: Locator, clicked: Field) -> Field:
    """Click the target, and return the field that takes the keys: a cell or a face may open one of its own."""
    frame = clicked.element.owner_frame()
    assert frame
    focused = frame.locator(FOCUSED_FIELD)
    is_no_field = clicked.facts["kind"] == "other" and not clicked.facts["takesKeys"]
    click_control(target)
    wait_for_timers(target.page)
    if is_no_field and not focused.count():
        clicked.element.dblclick()
        wait_for_timers(target.page)
    if not focused.count():
        assert not is_no_field, f"{target} does not take text"
        return clicked
    opened = Field(focused.last.element_handle(), clicked.wanted)
    if opened.facts["type"] == "textarea" and opened.facts["isUnseen"]:
        opened.facts["kind"] = "editor"  # an editor that draws its own text takes keys through a hidden field
    return opened


def _type_into_input(page: Page, entry: Field, key_by_key: bool) -> None:
    text = entry.wanted
    entry.element.wait_for_element_state("editable")
    entry.element.select_text()
    if (key_by_key or not text) and entry.read():  # in an empty field, Backspace would remove the chip before it
        page.keyboard.press("Backspace")
    # The last character is a real key, for pages that search or validate on key events.
    inserted = "" if key_by_key else text[:-1]
    if inserted:
        page.keyboard.insert_text(inserted)
    for character in text[len(inserted) :]:
        if character.isprintable():
            page.keyboard.type(character)
        else:
            page.keyboard.insert_text(character)  # a line break is never pressed: Enter could send the form
    if entry.ask("hasCompleted"):
        page.keyboard.press("Delete")  # the selected rest of a suggestion
    entry.ask("followFocus")
    if entry.read() and entry.change() and not key_by_key and len(text) <= MAX_KEY_PRESSES:
        _type_into_input(page, entry, key_by_key=True)  # an input mask may take only single keys
    elif key_by_key and len(entry.read() or "") > len(text) and entry.change():
        entry.element.select_text()
        page.keyboard.insert_text(text)  # the page has completed a half-typed text, such as a date


def _type_into_boxes(page: Page, first_box: Field) -> None:
    """Type a code that has a box for each character."""
    first_box.wanted = re.sub(r"[\s-]", "", first_box.wanted)
    for offset, character in enumerate(first_box.wanted):
        first_box.ask("focusCodeBox", offset)
        page.keyboard.type(character)
    first_box.ask("followFocus")


def _type_into_segments(page: Page, entry: Field) -> None:
    """Type into a date or time field that has a spinner for each of its parts."""
    parts = spell_for_segments(entry.wanted, entry.facts["segments"])
    assert parts, f"{entry.wanted!r} does not fit the parts of the field"
    for position, part in parts.items():
        entry.ask("focusSegment", position)
        wait_for_timers(page)
        if part:
            page.keyboard.type(part)
        else:
            page.keyboard.press("Delete")
    wait_for_timers(page)
    for position, part in parts.items():
        held = entry.ask("segmentValues", position)
        assert any(same_value(part, each) for each in held), f"a part that was set to {part!r} holds {held[0]!r}"


def _type_into_editor(page: Page, text: str) -> None:
    page.keyboard.press("ControlOrMeta+a")
    if text:
        page.keyboard.insert_text(text)
    else:
        page.keyboard.press("Backspace")


def _slide(slider: Field) -> None:
    """Move a slider or a spinner that is made of other elements, with its arrow keys."""
    goal = parse_number(slider.wanted)
    assert goal is not None, f"a slider takes a number, not {slider.wanted!r}"
    for up, down in (("ArrowUp", "ArrowDown"), ("ArrowRight", "ArrowLeft")):
        for _ in range(MAX_KEY_PRESSES):
            before = slider.read() or "nan"
            if float(before) == float(goal):
                return
            slider.element.press(up if float(before) < goal else down)
            if slider.read() == before:
                break
    raise AssertionError(f"the slider does not stop at {slider.wanted}")
