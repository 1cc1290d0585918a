"""Choose options, in a `<select>` or in a dropdown that a page has built of other elements."""

from __future__ import annotations

from collections.abc import Sequence

from playwright.sync_api import JSHandle, Locator, Page

from browseruse.core.text import contains_part, same_label
from browseruse.flows.export.helpers.activity import wait_for_timers
from browseruse.flows.export.helpers.pointer import click_control
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling

DROPDOWN_JS = read_script("dropdown.js")
MAX_LIST_SCREENS = 60


def option_index(wanted: str, labels: Sequence[str]) -> int | None:
    """Return the position of the one option that `wanted` names, or None. Fail if it names several."""
    tests = (str.__eq__, same_label, lambda part, label: contains_part(label, part))
    for fits in tests:
        found = [index for index, label in enumerate(labels) if fits(wanted, label)]
        assert len(found) < 2, f"{len(found)} options fit {wanted!r}: {[labels[index] for index in found]}"
        if found:
            return found[0]
    return None


def choose_in_select(select: Locator, wanted: Sequence[str]) -> list[str]:
    """Choose the options of a `<select>`, and return their labels as the page writes them."""
    for _ in polling(select.page):  # the options may come late
        labels = select.evaluate("(select) => [...select.options].map((option) => option.label)")
        values = select.evaluate("(select) => [...select.options].map((option) => option.value)")
        indexes = []
        for each in wanted:
            index = option_index(each, labels)
            if index is None and each in values:
                index = values.index(each)
            if index is not None:
                indexes.append(index)
        if len(indexes) == len(wanted):
            select.select_option(index=indexes, force=not select.is_visible())
            return [labels[index] for index in sorted(indexes)]
    raise AssertionError(f"the dropdown lacks an option of {list(wanted)}: it has {labels[:15]}")


def choose_in_list(dropdown: Locator, wanted: Sequence[str]) -> None:
    """Choose options in a dropdown that is not a `<select>`, opening, searching and scrolling its list as needed."""
    page = dropdown.page
    frame = dropdown.element_handle().owner_frame()
    assert frame
    options = dropdown.evaluate_handle(DROPDOWN_JS)
    search = frame.locator("input:focus:not([readonly])")
    for label in wanted:
        if not _read_options(options):
            click_control(dropdown)
            wait_for_timers(page)
        index = _find_option(page, options, search, label)
        if not options.evaluate("(list, index) => list.isChosen(index)", index):
            option = options.evaluate_handle("(list, index) => list.option(index)", index).as_element()
            assert option
            option.click()
            wait_for_timers(page)
    if options.evaluate("(list) => list.isStillOpen()"):  # a list for several choices, which may hide the page
        page.keyboard.press("Escape")


def _read_options(options: JSHandle) -> list[str]:
    return list(options.evaluate("(list) => list.read()"))


def _find_option(page: Page, options: JSHandle, search: Locator, label: str) -> int:
    has_searched = False
    for _ in polling(page):
        index = option_index(label, _read_options(options))
        if index is None and not has_searched and search.count():
            search.fill(label)
            has_searched = True
            wait_for_timers(page)
            continue
        if index is None:
            index = _scroll_to_option(page, options, label)
        if index is not None:
            return index
    raise AssertionError(f"the dropdown has no option {label!r}: it shows {_read_options(options)[:15]}")


def _scroll_to_option(page: Page, options: JSHandle, label: str) -> int | None:
    """Scroll through a long list, which may hold only the options that are in view."""
    for screen in range(MAX_LIST_SCREENS):
        has_moved = options.evaluate("(list, toTop) => list.scroll(toTop)", screen == 0)
        if screen and not has_moved:
            break
        wait_for_timers(page)
        index = option_index(label, _read_options(options))
        if index is not None:
            return index
    return None
