"""Finding the element that a selector describes. There is exactly one, or none is taken: a near match never is."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from browseruse.actions.session import Session
from browseruse.core.text import COUNT_IN_BRACKETS, TOKEN, contains_part, contains_words, normalize, same_label
from browseruse.flows.addresses import path_of
from browseruse.flows.locate.controls import ControlFacts, facts_of, without_numbers
from browseruse.flows.parts import FIELDS, Selector
from browseruse.flows.variables import NumberedName
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

MAX_LISTED = 5
MAX_SEARCHED_LABEL_LENGTH = 60  # a longer one may have been shortened
MAX_LISTED_CELLS = 2
CREATING = re.compile(r"\W*(?:(?:add|create|search)\b|新建|新增|添加|创建)")


@dataclass
class Surroundings:
    """What stands around an element."""

    row: list[str] = field(default_factory=list)
    common: list[str] = field(default_factory=list)  # the cells that stand near a twin too, if farther off
    section: str = ""
    listed: bool = False  # the row is an item of a list or table
    loose: bool = False  # the row is only a line on the screen


@dataclass
class Finder:
    """Finds elements in one snapshot. The selectors that it is given have their variables filled in."""

    session: Session
    snapshot: Snapshot
    _surroundings: dict[tuple[int, ...], list[Surroundings]] = field(default_factory=dict)
    _facts: dict[int, ControlFacts] = field(default_factory=dict)

    @classmethod
    def for_selector(cls, session: Session, selector: Selector, tool: str = "", thorough: bool = True) -> Finder:
        """Read as much of the page as is needed to be sure of this selector.

        If a search of a large page finds no match, the whole of it is read only with `thorough`.
        """
        finder = cls(session, session.read())
        if not finder.snapshot.partial:
            return finder
        if selector.href and finder.find(selector, tool):
            return finder  # a twin may lie beyond what is in view, but a link is known by its address
        words = words_of_matches(selector)
        if words:
            finder = cls(session, session.read(words=words))
            if not thorough or finder.matches(selector, tool):
                return finder
        return cls(session, session.read(whole=True))

    def find(self, selector: Selector, tool: str = "") -> Element | None:
        found = self.matches(selector, tool)
        if selector.nth:
            return found[selector.nth - 1] if len(found) == selector.of else None
        if selector.position and found:
            return found[0] if selector.position == "first" else found[-1]
        if len(found) == 1 or (found and _are_one_link(found)):
            return found[0]
        return None

    def matches(self, selector: Selector, tool: str = "") -> list[Element]:
        """Return the elements that match every key of the selector but `nth` and `position`."""
        found = self.namesakes(selector, tool)
        if found and (selector.row_words or selector.section is not None):
            found = self._in_their_place(selector, found)
        if selector.name is not None:
            found = [each for each in found if each.attributes.get("name") == selector.name]
        if selector.href is not None:
            found = [each for each in found if selector.href in (each.href, path_of(each.href, query=True))]
        if selector.position:
            found = self._with_facts(found, lambda facts: facts.in_list)
        if selector.any_number:
            found = _prefer(found, lambda each: each.label == selector.label)
        return found

    def namesakes(self, selector: Selector, tool: str = "") -> list[Element]:
        """Return the elements with the selector's role, label, frame, group and column."""
        found = [each for each in self.snapshot.elements.values() if _is_of_the_kind(selector, each)]
        if selector.label is not None and selector.any_number:
            wanted = without_numbers(selector.label)
            found = [each for each in found if same_label(wanted, without_numbers(each.label))]
        elif selector.label is not None:
            formerly = [each for each in found if each.former_label and each.former_label == selector.label]
            found = [each for each in found if self._is_same(selector.label, each.label)] or formerly
            if not selector.row_words:
                found = _prefer(found, lambda each: each.label == selector.label)
        if selector.label_part:
            found = [each for each in found if not _offers_to_create(each, selector.label_part)]
        found = _holding(found, lambda each: [each.label], selector.label_has, selector.label_part)
        if selector.group is not None:
            found = self._with_facts(found, lambda facts: self._is_same(selector.group or "", facts.group))
        if selector.column is not None:
            found = self._with_facts(found, lambda facts: self._is_same(selector.column or "", facts.column))
        if not selector.frame:
            found = _prefer(found, lambda each: not each.frame)
        if not (selector.role or selector.tag):
            if tool in ("type_text", "select_option"):
                found = _prefer(found, lambda each: each.role in FIELDS)
            elif tool == "click":
                found = _prefer(found, lambda each: each.role not in FIELDS)
        return found

    def surroundings(self, elements: list[Element]) -> list[Surroundings]:
        """Return what stands around each of these twins."""
        key = tuple(element.index for element in elements)
        if key not in self._surroundings:
            answers = self.session.evaluate_on(elements, "(api, ids) => api.surroundings(ids)")
            self._surroundings[key] = [Surroundings(**answer or {}) for answer in answers]
        return self._surroundings[key]

    def facts(self, elements: list[Element]) -> list[ControlFacts]:
        """Return each element's group, column and the like."""
        unknown = [each for each in elements if each.index not in self._facts]
        for element, facts in zip(unknown, facts_of(self.session, unknown), strict=True):
            self._facts[element.index] = facts
        return [self._facts[each.index] for each in elements]

    def selector_of(self, element: Element) -> Selector:
        """Return a selector that finds this element for as long as the page stays as it is."""
        selector = Selector(role=element.role or None, tag=element.tag, label=element.label, frame=list(element.frame))
        indices = [each.index for each in self.matches(selector)]
        if len(indices) > 1:
            selector.nth = indices.index(element.index) + 1
            selector.of = len(indices)
        return selector

    def _with_facts(self, elements: list[Element], fits: Callable[[ControlFacts], bool]) -> list[Element]:
        return [each for each, facts in zip(elements, self.facts(elements), strict=True) if fits(facts)]

    def why_not(self, selector: Selector, tool: str = "") -> str:
        """Say why `find` returns nothing, with the nearest candidates."""
        found = self.matches(selector, tool)
        if found:
            count = f"{len(found)} elements match" if len(found) > 1 else "1 element matches"
            expected = f", where the flow has {selector.of}" if selector.of else ""
            return f"{count}{expected}: {self._listed(found)}"
        namesakes = self.namesakes(selector, tool)
        if namesakes:
            wanted_row = " ".join([*selector.row_words, selector.section or ""]).strip()
            return f"it is not on the page. Nearest: {self._listed(namesakes, wanted_row)}"
        if not self.snapshot.elements:
            return "the page has nothing to operate"

        def closeness(element: Element) -> float:
            is_of_the_kind = selector.role == element.role or selector.tag == element.tag
            return _likeness(selector.label_words, element.label) + (0.5 if is_of_the_kind else 0)

        nearest = sorted(self.snapshot.elements.values(), key=closeness, reverse=True)[:MAX_LISTED]
        return f"it is not on the page. Nearest: {self._listed(nearest)}"

    def _in_their_place(self, selector: Selector, twins: list[Element]) -> list[Element]:
        """Return those of the twins that are in the selector's row and section."""
        around = {twin.index: each for twin, each in zip(twins, self.surroundings(twins), strict=True)}
        found = twins
        if selector.section is not None:
            found = [each for each in found if self._is_same(selector.section, around[each.index].section)]
        for cell in selector.row:
            found = [each for each in found if any(self._is_same(cell, text) for text in around[each.index].row)]
        found = _holding(found, lambda each: around[each.index].row, selector.row_has, selector.row_part)
        if selector.row_column and selector.row_words:
            return self._in_its_column(found, selector.row_words[0], selector.row_column)
        return found

    def row_columns(self, elements: list[Element]) -> list[dict[str, str]]:
        """Return for each element the texts of its table row, by their headers."""
        answers = self.session.evaluate_on(elements, "(api, ids) => api.rowColumns(ids)")
        return [{header: text for header, text in cells or [] if header} for cells in answers]

    def _in_its_column(self, elements: list[Element], words: str, column: str) -> list[Element]:
        """Leave out the elements whose row has that column, and has the words only in another."""
        kept = []
        for element, cells in zip(elements, self.row_columns(elements), strict=True):
            own = [text for header, text in cells.items() if same_label(column, header)]
            is_elsewhere = any(contains_words(text, words) for text in cells.values())
            if not own or not is_elsewhere or contains_words(own[0], words):
                kept.append(element)
        return kept

    def _listed(self, elements: list[Element], wanted_row: str = "") -> str:
        """Describe the first few elements, those whose row is most like `wanted_row` first."""
        pairs = list(zip(elements, self.surroundings(elements), strict=True))
        if wanted_row:
            pairs.sort(key=lambda pair: -max(_likeness(wanted_row, text) for text in [*pair[1].row, pair[1].section]))
        controls = {element.label for element in self.snapshot.elements.values()}
        descriptions = []
        for element, around in pairs[:MAX_LISTED]:
            selector = Selector(
                role=element.role or None, tag=element.tag, label=element.label, frame=list(element.frame)
            )
            has_twins = sum(other.label == element.label for other in elements) > 1
            if has_twins or (around.listed and len(elements) == 1):
                if around.listed or not around.section:
                    data_first = sorted(around.row, key=lambda cell: cell in controls)
                    selector.row = data_first[:MAX_LISTED_CELLS]
                if not selector.row:
                    selector.section = around.section
            descriptions.append(str(selector))
        if len(elements) > MAX_LISTED:
            descriptions.append(f"and {len(elements) - MAX_LISTED} more")
        return "; ".join(descriptions)

    def _is_same(self, wanted: str, shown: str) -> bool:
        """A flow that was recorded where the page showed a secret has the secret's name there."""
        if isinstance(wanted, NumberedName):
            return normalize(wanted) == normalize(shown)
        return same_label(wanted, self.session.secrets.redact.to_match(wanted, shown))


def words_of_matches(selector: Selector) -> list[str]:
    """Return words that the page must have at each element that matches, or none if there is no knowing."""
    within_label = selector.label_has or selector.label_part
    if within_label:
        return words_within(within_label)
    row_words = [word for cell in selector.row for word in search_words(cell, with_numbers=True)]
    row_words += words_within(selector.row_has or selector.row_part or "")
    return row_words or search_words(selector.label or "", with_numbers=not selector.any_number)


def read_around(session: Session, text: str) -> Snapshot:
    """Return a snapshot that has each place where the page may show this text."""
    words = words_within(text)
    return session.peek(whole=not words, words=words)


def words_within(text: str) -> list[str]:
    """Return the words to search for if a label need only hold this text. It may have spaces between Chinese ones."""
    return TOKEN.findall(" ".join(search_words(text, with_numbers=True)))


def search_words(label: str, with_numbers: bool) -> list[str]:
    """Return words that the page must have for each element with this label, or none if there is no knowing."""
    is_made_up = label.startswith("(")  # from an icon's class or a colour, and so not among the page's words
    if is_made_up or "{{" in label or len(label) > MAX_SEARCHED_LABEL_LENGTH:
        return []
    lasting = COUNT_IN_BRACKETS.sub("", label)
    return re.findall(r"[^\W\d_]+|\d+" if with_numbers else r"[^\W\d_]+", lasting)


def _is_of_the_kind(selector: Selector, element: Element) -> bool:
    if selector.role not in (None, element.role) or selector.tag not in (None, element.tag):
        return False
    return not selector.frame or list(map(normalize, selector.frame)) == list(map(normalize, element.frame))


def _holding(
    elements: list[Element], texts_of: Callable[[Element], list[str]], words: str | None, part: str | None
) -> list[Element]:
    """Return the elements with a text that holds these whole `words`, and this `part`. The closest matches win."""
    if words:
        elements = [each for each in elements if any(contains_words(text, words) for text in texts_of(each))]
        elements = _prefer(elements, lambda each: any(contains_part(text, words) for text in texts_of(each)))
    if part:
        elements = [each for each in elements if any(contains_part(text, part) for text in texts_of(each))]
    wanted = words or part
    if wanted:
        elements = _prefer(elements, lambda each: normalize(wanted) in map(normalize, texts_of(each)))
    return elements


def _offers_to_create(element: Element, value: str) -> bool:
    """Whether an option such as `Add "York"` only repeats what was typed, because nothing of that name exists."""
    if element.role != "option":
        return False
    label = normalize(element.label)
    words_before, _, _ = label.partition(normalize(value))
    return f'"{normalize(value)}"' in label or bool(
        CREATING.match(words_before) and words_before.rstrip().endswith((":", "："))
    )


def _prefer(elements: list[Element], is_better: Callable[[Element], bool]) -> list[Element]:
    """Return the better elements, or all of them if none is."""
    return [each for each in elements if is_better(each)] or elements


def _are_one_link(elements: list[Element]) -> bool:
    """Whether these are links with one label and one address, as in a menu and a footer."""
    first = elements[0]
    if not first.href or "#" in first.href:  # an address within the page proves nothing
        return False
    return all((each.href, each.label, each.frame) == (first.href, first.label, first.frame) for each in elements)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, normalize(one), normalize(other)).ratio()
