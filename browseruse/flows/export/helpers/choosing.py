"""Choose options, in a `<select>` or in a dropdown that a page has built of other elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from playwright.sync_api import Locator

from browseruse.actions.options import Option, matching_options
from browseruse.flows.export.helpers.activity import wait_for_timers
from browseruse.flows.export.helpers.pointer import click_control
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling

SELECT_OPTIONS_JS = read_script("select_options.js")
DROPDOWN_JS = read_script("dropdown.js")
MAX_LIST_SCREENS = 60
MAX_OPTIONS_TOLD = 15


def one_option(wanted: str, options: list[Option], decorated: bool = False) -> Option | None:
    """Return the option that `wanted` names, or None. Fail if it names several, or one that is disabled."""
    matches = matching_options(wanted, options, decorated)
    if not matches:
        return None
    first = matches[0]
    is_repeated = first.value is not None and all(each.value == first.value for each in matches)
    assert len(matches) == 1 or is_repeated, f"{len(matches)} options fit {wanted!r}, so none was chosen"
    assert not first.disabled, f"the option {wanted!r} is disabled"
    return first


def choose_in_select(select: Locator, labels: Sequence[str]) -> list[str]:
    """Choose the options of a `<select>`, and return their labels as the page writes them."""
    for _ in polling(select.page):  # the options may come late
        options = [Option(**each) for each in select.evaluate(SELECT_OPTIONS_JS)]
        found = [one_option(label, options) for label in labels]
        if all(found):
            keys = sorted({option.key for option in found if option})
            select.select_option(index=keys, force=not select.is_visible())
            return [option.label for option in options if option.key in keys]
    offered = [option.label for option in options[:MAX_OPTIONS_TOLD]]
    raise AssertionError(f"the dropdown has no option for one of {list(labels)}: it has {offered}")


class Dropdown:
    """A dropdown that is not a `<select>`. Its options are the elements that appear when it is opened."""

    def __init__(self, target: Locator) -> None:
        self._target = target
        self._page = target.page
        self._script = target.evaluate_handle(DROPDOWN_JS)
        self._seen: set[str] = set()  # the labels of all the options that have been in view
        frame = target.element_handle().owner_frame()
        assert frame
        self._search = frame.locator("input:focus:not([readonly])")

    def choose(self, labels: Sequence[str], is_whole_choice: bool) -> None:
        """Choose the options. They add to what is chosen, or replace it if they are the whole choice."""
        shown_before = self._ask("shownChoices")
        chosen = [self._pick(label, is_one_of_several=is_whole_choice) for label in labels]
        if is_whole_choice:
            self._remove_others(chosen)
        if self._ask("hidesThePage"):  # a list for several choices stays open
            self._page.keyboard.press("Escape")
            wait_for_timers(self._page)
        shown = self._ask("shownChoices")
        others = [label for label in shown if label in self._seen and label not in chosen]
        was_ignored = shown == shown_before and not set(chosen) <= set(shown)
        assert not (others and (was_ignored or is_whole_choice)), f"the dropdown holds {shown}, not {chosen}"
        shows_only_options = shown and set(shown) <= self._seen  # anything else may stand for more, as "+2" does
        is_incomplete = is_whole_choice and shows_only_options and not set(chosen) <= set(shown)
        assert not is_incomplete, f"the dropdown holds {shown}, not {chosen}"

    def _ask(self, question: str, argument: object = None) -> Any:
        return self._script.evaluate("(script, [name, argument]) => script[name](argument)", [question, argument])

    def _options(self) -> list[Option]:
        options = [Option(**each) for each in self._ask("read")]
        self._seen.update(option.label for option in options)
        return options

    def _open(self) -> None:
        if not self._options():
            click_control(self._target)
            wait_for_timers(self._page)

    def _pick(self, label: str, is_one_of_several: bool) -> str:
        shown = self._ask("shownChoices")
        self._open()
        option = self._find(label)
        is_shown = option.label in shown and (is_one_of_several or len(shown) > 1)
        if not is_shown and option.key not in self._ask("ticked"):  # a second click would take a choice away
            self._click(option)
        return option.label

    def _find(self, label: str) -> Option:
        """Return the option, after searching for it or scrolling to it if need be."""
        has_searched = False
        for _ in polling(self._page):
            option = one_option(label, self._options(), decorated=True)
            if not option and not has_searched and self._search.count():
                self._search.fill(label.rpartition(" > ")[2])
                has_searched = True
                wait_for_timers(self._page)
                continue
            option = option or self._scroll_to(label)
            if option:
                return option
        raise AssertionError(f"the dropdown has no option {label!r}: it has {sorted(self._seen)[:MAX_OPTIONS_TOLD]}")

    def _scroll_to(self, label: str) -> Option | None:
        """Scroll through the list from its top, since a long one may hold only the options in view."""
        for screen in range(MAX_LIST_SCREENS):
            has_moved = self._ask("scroll", screen == 0)
            if screen and not has_moved:
                break
            wait_for_timers(self._page)
            option = one_option(label, self._options(), decorated=True)
            if option:
                return option
        return None

    def _remove_others(self, chosen: list[str]) -> None:
        options = self._options()
        ticked = [options[key].label for key in self._ask("ticked")]
        for label in dict.fromkeys([*ticked, *self._ask("shownChoices")]):
            if label in self._seen and label not in chosen:
                self._open()
                self._click(self._find(label))

    def _click(self, option: Option) -> None:
        element = self._script.evaluate_handle("(script, key) => script.element(key)", option.key).as_element()
        assert element
        element.click()
        wait_for_timers(self._page)
