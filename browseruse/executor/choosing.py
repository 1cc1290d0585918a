"""Choosing options: in a native select, or in a dropdown that a page has built of other elements."""

from __future__ import annotations

from difflib import get_close_matches

from browseruse.errors import ActionError
from browseruse.executor.eyes import Eyes
from browseruse.executor.keyboard import Keyboard
from browseruse.executor.pointer import Pointer
from browseruse.snapshots.extract import fold
from browseruse.snapshots.lines import Element, quoted
from browseruse.snapshots.page import Snapshot

MOST_LISTED = 15
OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem")


def choose(pointer: Pointer, eyes: Eyes, element: Element, labels: list[str]) -> list[str]:
    """Gives the labels as the page writes them."""
    if element.tag != "select":
        return [_pick(pointer, eyes, element, label) for label in labels]
    answer = pointer.ask(element, "choose", labels)
    if "missing" in answer:
        raise _no_such(element, answer["missing"], answer["options"])
    if "problem" in answer or not answer["stuck"]:
        raise ActionError(f"{element.name} {answer.get('problem', 'did not keep the choice')}")
    return list(answer["chosen"])


def _pick(pointer: Pointer, eyes: Eyes, element: Element, label: str) -> str:
    """Open the list unless it is open, search it if it has a field for that, and click the option."""
    watch = pointer.watch
    page = closed = eyes.read(watch.left)

    def options(page: Snapshot) -> list[Element]:
        is_open = {"expanded"} & set(page.elements.get(element.index, element).states) or element.role == "listbox"
        return [
            each
            for each in page.elements.values()
            if each.index != element.index
            and (each.index not in closed.elements or (is_open and each.role in OPTION_ROLES))
            and each.role not in ("textbox", "searchbox", "combobox")
        ]

    def named(page: Snapshot) -> Element | None:
        return next((each for each in options(page) if fold(each.label) == fold(label)), None)

    if not options(page):
        pointer.click(element)
        watch.settle()
        page = eyes.read(watch.left, whole=True) if not named(page := eyes.read(watch.left)) else page
    offered = [each.label for each in options(page)]
    search = page.elements.get(page.focus) if page.focus is not None else None
    if not named(page) and search and search.tag == "input" and "readonly" not in search.states:
        Keyboard(pointer).fill(search, label, secret=False)
        watch.settle()
        page = eyes.read(watch.left)
    if not (option := named(page)):
        raise _no_such(element, label, [each.label for each in options(page)] or offered)
    if "disabled" in option.states:
        raise ActionError(f"{element.name} has the option {quoted(option.label)} disabled")
    pointer.click(option)
    watch.settle()
    return option.label


def _no_such(element: Element, label: str, options: list[str]) -> ActionError:
    if not options:
        return ActionError(f"{element.name} shows no options: click or type instead")
    listed = options if len(options) <= MOST_LISTED else get_close_matches(label, options, MOST_LISTED, 0)
    which = "It has" if listed is options else f"The nearest of its {len(options)} are"
    return ActionError(f"{element.name} has no option {quoted(label)}. {which} {', '.join(map(quoted, listed))}")
