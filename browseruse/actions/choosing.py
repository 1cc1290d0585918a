"""Choosing options, in a native select or in a dropdown that a page has built of other elements."""

from __future__ import annotations

from contextlib import nullcontext, suppress

from browseruse.actions.keyboard import Keyboard
from browseruse.actions.options import Option, check_enabled, find_option, matching_options, no_such_option
from browseruse.actions.page_reader import PageReader
from browseruse.actions.pointer import Pointer, no_retry, raise_problem
from browseruse.browser.documents import Gone
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.core.quoting import quoted
from browseruse.core.text import normalize
from browseruse.snapshots.lines import Element

MAX_SCREENS = 60
MIN_SECONDS_TO_SCROLL = 3
FIELD_ROLES = ("textbox", "searchbox", "combobox")
OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem")


def choose(pointer: Pointer, reader: PageReader, element: Element, labels: list[str], only: bool = False) -> list[str]:
    """Choose the options that `labels` name, and return their labels as the page writes them.

    Other choices are removed, except that a single label adds to a dropdown that is not a native select.
    With `only`, it does not add.
    """
    if element.tag == "select":
        return _choose_in_select(pointer, element, labels)
    return _Dropdown(pointer, reader, element).choose(labels, only)


def _choose_in_select(pointer: Pointer, select: Element, labels: list[str]) -> list[str]:
    answer = pointer.ask(select, "selectOptions")
    raise_problem(select, answer)
    if len(labels) != 1 and not answer["multiple"]:
        raise ActionError(f"{select.name} takes exactly one option")
    options = [Option(**fields) for fields in answer["options"]]
    chosen = {}
    for label in labels:
        option = find_option(select, label, options)
        if option is None:
            raise no_such_option(select, label, [each.label for each in options])
        check_enabled(select, option)
        chosen[option.key] = option.label
    raise_problem(select, pointer.ask(select, "choose", list(chosen.items())))
    pointer.settler.pause()  # a page may put the old choice back, at once or a moment later
    with suppress(Gone):
        held = pointer.ask(select, "changedChoice")
        if held is not None:
            problem = f"{select.name} did not keep the choice: it holds {quoted(held)}"
            raise ActionError(problem, code=ErrorCode.NOT_KEPT)
    return list(chosen.values())


class _Dropdown:
    """A dropdown of ordinary elements. Its options are the elements that appear when it is opened."""

    def __init__(self, pointer: Pointer, reader: PageReader, element: Element) -> None:
        self._pointer = pointer
        self._reader = reader
        self._element = element
        self._page = reader.read(pointer.settler.left)
        self._outside = set(self._page.elements)  # the numbers of what is not part of the list
        self._seen_labels: list[str] = []
        self._has_clicked = False
        self._has_toggles = False  # its options say whether they are chosen
        now = self._page.elements.get(element.index, element)
        if "expanded" in now.states or element.role == "listbox":
            self._outside -= {each.index for each in self._page.elements.values() if each.role in OPTION_ROLES}
        if "expanded" in now.states and not self._option_elements():
            self._outside -= set(pointer.ask(element, "inPopupOf", list(self._outside)))

    def choose(self, labels: list[str], only: bool) -> list[str]:
        """Choose each option, check the result, and return the options' labels."""
        is_whole_choice = only or len(labels) != 1
        shown_before = self._shown_choices()
        chosen = []
        for label in labels:
            with no_retry() if self._has_clicked else nullcontext():
                chosen.append(self._pick(label, is_whole_choice))
        with no_retry():
            if is_whole_choice:
                self._remove_others(chosen)
            self._close()
        self._check(chosen, shown_before, is_whole_choice)
        return chosen

    def _pick(self, label: str, is_multiple: bool) -> str:
        """Open the list, search or scroll it if need be, and click the option unless it is chosen already."""
        shown = self._shown_choices()
        if not self._find(label):
            self._open(label)
        option = self._find(label)
        if not option and _is_among(label, shown) and (is_multiple or len(shown) > 1):
            return label  # a list may leave out what is chosen
        option = option or self._search(label) or self._scroll_to(label)
        if not option:
            raise no_such_option(self._element, label, self._seen_labels)
        check_enabled(self._element, option)
        element = self._page.elements[option.key]
        state = self._pointer.ask(element, "optionState")
        if state["twins"] and self._page.partial:  # one of them may lie beyond what was read
            self._read(whole=True)
            self._find(label)
        self._has_toggles |= state["multiple"]
        is_multiple = is_multiple or state["multiple"] or len(shown) > 1
        is_chosen = state["chosen"] or (_is_among(option.label, shown) and not state["twins"])
        if not (is_multiple and is_chosen):  # among several choices, a second click takes one away
            self._click(element)
        return option.label

    def _open(self, label: str | None = None) -> None:
        options = self._option_elements()
        is_expanded = "expanded" in self._page.elements.get(self._element.index, self._element).states
        if any(each.role in OPTION_ROLES for each in options) or (options and is_expanded):
            return
        self._outside |= set(self._page.elements)
        self._pointer.click(self._element)
        self._pointer.settler.pause()
        self._read()
        if label is None or not self._find(label):
            self._read(whole=True)

    def _search(self, label: str) -> Option | None:
        """Type the label into the list's search field, if it has the focus."""
        field = self._page.elements.get(self._page.focus) if self._page.focus is not None else None
        if not field or field.tag != "input" or "readonly" in field.states:
            return None
        Keyboard(self._pointer).fill(field, label.rpartition(" > ")[2], secret=False)
        self._pointer.settler.pause()
        self._read()
        return self._find(label)

    def _scroll_to(self, label: str) -> Option | None:
        """Scroll through the list from its top, since a long one may hold only the options in view."""
        for screen in range(MAX_SCREENS + 1):
            elements = self._option_elements()
            if not elements or self._pointer.settler.left < MIN_SECONDS_TO_SCROLL:
                break
            moved = self._pointer.ask(elements[0], "scrollOptions", "down" if screen else "top")
            if screen and not moved:
                break
            self._pointer.settler.pause()
            self._read()
            option = self._find(label)
            if option:
                return option
        return None

    def _remove_others(self, chosen: list[str]) -> None:
        """Remove every choice but `chosen`: by its option in the open list, or else by the button on its chip."""
        if self._has_toggles or not chosen:
            self._untick_others(chosen)
        for label in self._shown_choices():
            if _is_among(label, chosen):
                continue
            if self._pointer.ask(self._element, "removeChip", label):
                self._pointer.settler.pause()
                self._read()
            elif _is_among(label, self._seen_labels):
                self._open(label)
                option = self._find(label)
                if option:
                    self._click(self._page.elements[option.key])

    def _untick_others(self, chosen: list[str]) -> None:
        """Click each option that is chosen and should not be. A menu closes on each click, so it is opened again."""
        clicked: list[str] = []
        while True:
            was_closed = not any(each.role in OPTION_ROLES for each in self._option_elements())
            self._open()
            unwanted = next((each for each in self._option_elements() if self._is_unwanted(each, chosen)), None)
            if unwanted is None:
                break
            if unwanted.label in clicked:
                problem = f"{self._element.name} keeps {quoted(unwanted.label)} chosen"
                raise ActionError(problem, code=ErrorCode.NOT_KEPT)
            clicked.append(unwanted.label)
            self._click(unwanted)
        if was_closed and any(each.role in OPTION_ROLES for each in self._option_elements()):
            self._escape()

    def _is_unwanted(self, option: Element, chosen: list[str]) -> bool:
        if _is_among(option.label, chosen) or not {"selected", "checked"} & set(option.states):
            return False
        return bool(self._pointer.ask(option, "optionState")["chosen"])

    def _close(self) -> None:
        """Close a list for several choices, which stays open, if it hides the whole page."""
        hides_page = self._element.index not in self._page.elements and not self._outside & set(self._page.elements)
        if hides_page and any(each.role == "option" and "selected" in each.states for each in self._option_elements()):
            self._escape()

    def _escape(self) -> None:
        Keyboard(self._pointer).press("Escape")
        self._pointer.settler.pause()
        self._read()

    def _check(self, chosen: list[str], shown_before: list[str], is_whole_choice: bool) -> None:
        """Raise ActionError if the dropdown names its choices, and they are not the ones that were made."""
        shown = self._shown_choices()
        others = [label for label in shown if _is_among(label, self._seen_labels) and not _is_among(label, chosen)]
        missing = [label for label in chosen if not _is_among(label, shown)]
        if is_whole_choice:
            # Anything else that it shows may stand for more choices, as "+2" does.
            shows_only_options = bool(shown) and all(_is_among(label, self._seen_labels) for label in shown)
            is_wrong = bool(others) or (bool(missing) and shows_only_options)
        else:
            is_wrong = bool(others and missing) and shown == shown_before
        if is_wrong:
            problem = f"{self._element.name} did not keep the choice: it holds {quoted(', '.join(shown))}"
            raise ActionError(problem, code=ErrorCode.NOT_KEPT)

    def _shown_choices(self) -> list[str]:
        """Return the texts on the dropdown itself: its choice, or its chips."""
        try:
            texts: list[str] = self._pointer.ask(self._element, "shownChoices")
        except Gone:
            return []
        if len(texts) == 1 and not _is_among(texts[0], self._seen_labels):
            return texts[0].split(", ")
        return texts

    def _find(self, label: str) -> Option | None:
        elements = self._option_elements()
        options = [Option(each.index, each.label, disabled="disabled" in each.states) for each in elements]
        if elements and (">" in label or len(matching_options(label, options, decorated=True)) > 1):
            options = self._with_groups(elements)
        self._seen_labels += [option.label for option in options]
        return find_option(self._element, label, options, decorated=True)

    def _with_groups(self, elements: list[Element]) -> list[Option]:
        """Return the options with their groups. An element that only wraps another of its label is left out."""
        groups = self._pointer.ask(elements[0], "optionGroups", [[each.index, each.label] for each in elements])
        options = []
        for element, group in zip(elements, groups, strict=True):
            if group is not None:
                options.append(Option(element.index, element.label, group, disabled="disabled" in element.states))
        return options

    def _option_elements(self) -> list[Element]:
        new = [each for each in self._page.elements.values() if each.index not in self._outside]
        candidates = [each for each in new if each.role not in FIELD_ROLES and "scrollable" not in each.states]
        return [each for each in candidates if each.role in OPTION_ROLES] or candidates

    def _click(self, option: Element) -> None:
        self._pointer.settler.glimpses.clear()  # the list's own text is no message
        self._pointer.click(option)
        self._has_clicked = True
        self._pointer.settler.pause()
        self._read()

    def _read(self, whole: bool = False) -> None:
        self._page = self._reader.read(self._pointer.settler.left, whole=whole)


def _is_among(label: str, labels: list[str]) -> bool:
    return normalize(label) in {normalize(each) for each in labels}
