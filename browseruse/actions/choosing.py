"""Choosing options: in a native select, or in a dropdown that a page has built of other elements."""

from __future__ import annotations

import re
from difflib import get_close_matches

from browseruse.actions.keyboard import Keyboard
from browseruse.actions.page_reader import PageReader
from browseruse.actions.pointer import Pointer
from browseruse.core.errors import ActionError
from browseruse.snapshots.extract import fold
from browseruse.snapshots.lines import Element, quoted

MOST_LISTED = 15
MOST_SCREENS = 60
ORNAMENT = re.compile(r"\(.*?\)|\+\d+|[^\w\s.,'&/-]")
FIELD_ROLES = ("textbox", "searchbox", "combobox")
OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem")


def choose(pointer: Pointer, reader: PageReader, element: Element, labels: list[str]) -> list[str]:
    """Gives the labels as the page writes them."""
    if element.tag != "select":
        dropdown = _Dropdown(pointer, reader, element)
        chosen = [dropdown.pick(label) for label in labels]
        dropdown.leave()
        return chosen
    answer = pointer.ask(element, "choose", labels)
    if "missing" in answer:
        raise _no_such(element, answer["missing"], answer["options"])
    if "problem" in answer:
        raise ActionError(f"{element.name} {answer['problem']}")
    if not answer["stuck"]:  # a framework may put the old choice back, and show the new one when it next draws
        pointer.settler.pause()
        now = reader.read(pointer.settler.left, whole=True).elements.get(element.index)
        if now and now.value != ", ".join(answer["chosen"]):
            raise ActionError(f"{element.name} did not keep the choice")
    return list(answer["chosen"])


class _Dropdown:
    def __init__(self, pointer: Pointer, reader: PageReader, element: Element) -> None:
        self._pointer, self._reader, self._element = pointer, reader, element
        self._page = self._first = reader.read(pointer.settler.left)
        self._own = set(self._first.elements)  # what is not part of the list
        if "expanded" in self._page.elements.get(element.index, element).states or element.role == "listbox":
            self._own -= {each.index for each in self._page.elements.values() if each.role in OPTION_ROLES}

    def pick(self, label: str) -> str:
        """Open the list unless it is open, search or scroll it if need be, and click the option."""
        element = self._element
        if not self._named(label) and not any(each.role in OPTION_ROLES for each in self._options):
            self._own |= set(self._page.elements)
            self._pointer.click(element)
            self._look()
            if not self._named(label):
                self._page = self._reader.read(self._pointer.settler.left, whole=True)
        offered = [each.label for each in self._options]
        search = self._page.elements.get(self._page.focus) if self._page.focus is not None else None
        if not self._named(label) and search and search.tag == "input" and "readonly" not in search.states:
            Keyboard(self._pointer).fill(search, label, secret=False)
            self._look()
        if not self._named(label):
            offered += self._scroll_to(label)
        if not (option := self._named(label)):
            raise _no_such(element, label, list(dict.fromkeys(filter(None, offered))))
        if "disabled" in option.states:
            raise ActionError(f"{element.name} has the option {quoted(option.label)} disabled")
        held = self._first.elements.get(element.index, element).value.split(", ")
        if len(held) < 2 or option.label not in held:  # among several choices, a second click takes one away
            self._pointer.settler.glimpses.clear()
            self._pointer.click(option)
            self._look()
        return option.label

    def leave(self) -> None:
        """A list for several choices stays open, and may hide the whole page."""
        if (
            self._element.index not in self._page.elements
            and any(each.role == "option" and "selected" in each.states for each in self._options)
            and not self._own & set(self._page.elements)
        ):
            Keyboard(self._pointer).press("Escape")

    @property
    def _options(self) -> list[Element]:
        new = [each for each in self._page.elements.values() if each.index not in self._own]
        fit = [each for each in new if each.role not in FIELD_ROLES and "scrollable" not in each.states]
        return [each for each in fit if each.role in OPTION_ROLES] or fit

    def _named(self, label: str) -> Element | None:
        """The option with that label, or the only one that adds to it just a flag, a count or a note in brackets."""
        exact = [each for each in self._options if fold(each.label) == fold(label)]
        near = [each for each in self._options if fold(ORNAMENT.sub(" ", each.label)) == fold(label)]
        return exact[0] if exact else near[0] if len(near) == 1 else None

    def _scroll_to(self, label: str) -> list[str]:
        """A long list may hold only the options in view. Gives those that it passed."""
        passed: list[str] = []
        for direction in ("top", *["down"] * MOST_SCREENS):
            if self._named(label) or not (options := self._options) or self._pointer.settler.left < 3:
                break
            if not self._pointer.ask(options[0], "scrollList", direction) and direction == "down":
                break
            self._look()
            passed += [each.label for each in self._options]
        return passed

    def _look(self) -> None:
        self._pointer.settler.pause()
        self._page = self._reader.read(self._pointer.settler.left)


def _no_such(element: Element, label: str, options: list[str]) -> ActionError:
    if not options:
        return ActionError(f"{element.name} shows no options: click or type instead")
    listed = options if len(options) <= MOST_LISTED else get_close_matches(label, options, MOST_LISTED, 0)
    which = "It has" if listed is options else f"The nearest of its {len(options)} are"
    return ActionError(f"{element.name} has no option {quoted(label)}. {which} {', '.join(map(quoted, listed))}")
