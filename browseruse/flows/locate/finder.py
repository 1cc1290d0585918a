"""Finding the element that a flow describes. There is one, or the step fails: nothing is ever taken for being close."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from browseruse.flows.addresses import path_of
from browseruse.flows.steps import FIELDS, Selector
from browseruse.flows.variables import mentions
from browseruse.flows.wording import fold

if TYPE_CHECKING:
    from browseruse.actions.session import Session
    from browseruse.snapshots.lines import Element
    from browseruse.snapshots.page import Snapshot

COUNT = re.compile(r"(?<=\()\d+(?=\))")  # as in "Cart (3)"
MOST_SHOWN = 5


@dataclass
class Surroundings:
    row: list[str] = field(default_factory=list)
    common: list[str] = field(default_factory=list)  # the cells that stand near a twin too, if farther off
    section: str = ""
    listed: bool = False  # the row is an item of a list or table
    loose: bool = False  # the row is only a line on the screen
    apart: bool = False  # no twin shares the part of the page that holds the section's name


@dataclass
class Finder:
    """Finds things in one reading of the page. The places it is given have their variables filled in."""

    session: Session
    snapshot: Snapshot
    _known: dict[tuple[int, ...], list[Surroundings]] = field(default_factory=dict)

    def find(self, place: Selector, tool: str = "") -> Element | None:
        found = self.matches(place, tool)
        if place.nth:
            return found[place.nth - 1] if len(found) == place.of else None
        return found[0] if found and (len(found) == 1 or _interchangeable(found)) else None

    def matches(self, place: Selector, tool: str = "") -> list[Element]:
        """The elements of which all that `place` says is true, but for `nth`."""
        found = self.namesakes(place, tool)
        if found and (place.row or place.row_has or place.section is not None):
            pairs = list(zip(found, self.surroundings(found), strict=True))
            if place.section is not None:
                pairs = [pair for pair in pairs if _same(place.section, self._seen(place.section, pair[1].section))]
            for cell in place.row:
                pairs = [pair for pair in pairs if any(_same(cell, self._seen(cell, text)) for text in pair[1].row)]
            if words := place.row_has:
                exact = [pair for pair in pairs if fold(words) in map(fold, pair[1].row)]
                pairs = exact or [pair for pair in pairs if any(mentions(cell, words) for cell in pair[1].row)]
            found = [element for element, _ in pairs]
        return [
            element
            for element in found
            if place.name in (None, element.attributes.get("name"))
            and (place.href is None or place.href in (element.href, path_of(element.href or "", query=True)))
        ]

    def namesakes(self, place: Selector, tool: str = "") -> list[Element]:
        """The elements with its role, label and frame."""
        found = [
            element
            for element in self.snapshot.elements.values()
            if place.role in (None, element.role)
            and place.tag in (None, element.tag)
            and (not place.frame or list(map(fold, place.frame)) == list(map(fold, element.frame)))
        ]
        if (label := place.label) is not None:
            alike = [each for each in found if _same(label, self._seen(label, each.label))]
            found = _narrow(alike, lambda each: each.label == label) if not (place.row or place.row_has) else alike
        if words := place.label_has:
            found = [each for each in found if mentions(each.label, words)]
            found = _narrow(found, lambda each: fold(each.label) == fold(words))
        if not place.frame:
            found = _narrow(found, lambda each: not each.frame)
        if not (place.role or place.tag) and tool in ("type_text", "select_option", "click"):
            found = _narrow(found, lambda each: (each.role in FIELDS) == (tool != "click"))
        return found

    def surroundings(self, elements: list[Element]) -> list[Surroundings]:
        key = tuple(element.index for element in elements)
        if key not in self._known:
            answers = self.session.evaluate_on(elements, "(api, ids) => api.surroundings(ids)")
            self._known[key] = [Surroundings(**answer or {}) for answer in answers]
        return self._known[key]

    def why_not(self, place: Selector, tool: str = "") -> str:
        """Why `find` gives nothing, with the nearest candidates."""
        found = self.matches(place, tool)
        if found:
            expected = f", where the flow has {place.of}" if place.of else ""
            count = f"{len(found)} elements match" if len(found) > 1 else "1 element matches"
            return f"{count}{expected}: {self._listed(found)}"
        nearest = self.namesakes(place, tool)
        if nearest and (row := " ".join([*place.row, place.row_has or "", place.section or ""]).strip()):
            around = zip(nearest, self.surroundings(nearest), strict=True)
            likeness = {e.index: max(_likeness(row, text) for text in [*s.row, s.section]) for e, s in around}
            return f"it is not on the page. Nearest: {self._listed(nearest, lambda each: -likeness[each.index])}"
        label = place.label or place.label_has or ""

        def distance(element: Element) -> float:
            return -_likeness(label, element.label) - 0.5 * (place.role == element.role or place.tag == element.tag)

        nearest = nearest or sorted(self.snapshot.elements.values(), key=distance)[:MOST_SHOWN]
        if not nearest:
            return "the page has nothing to operate"
        return f"it is not on the page. Nearest: {self._listed(nearest)}"

    def _listed(self, elements: list[Element], order: Callable[[Element], float] = lambda _: 0) -> str:
        words = []
        pairs = sorted(zip(elements, self.surroundings(elements), strict=True), key=lambda pair: order(pair[0]))
        for element, around in pairs[:MOST_SHOWN]:
            place = Selector(role=element.role or None, tag=element.tag, label=element.label, frame=list(element.frame))
            if sum(other.label == element.label for other in elements) > 1 or (around.listed and len(elements) == 1):
                place.row = around.row[:2] if around.listed or not around.section else []
                place.section = None if place.row else around.section
            words.append(str(place))
        return "; ".join(words) + (f"; and {len(elements) - MOST_SHOWN} more" if len(elements) > MOST_SHOWN else "")

    def _seen(self, wanted: str, text: str) -> str:
        """A flow that was recorded where the page showed a secret has the secret's name there."""
        return self.session.secrets.redact.to_match(wanted, text)


def _same(wanted: str, text: str) -> bool:
    return (
        wanted == text
        or _key(wanted) == _key(text)
        or (text.endswith("…") and len(text) > 60 and wanted.startswith(text[:-1]))
    )


def _key(text: str) -> str:
    """The colon after a label, the star of a required field and a count in brackets are no part of a name."""
    key = fold(text).strip(" :：*") or text
    return COUNT.sub("", key) if re.search(r"[^\W\d]", key) else key


def _narrow(elements: list[Element], better: Callable[[Element], bool]) -> list[Element]:
    return list(filter(better, elements)) or elements


def _interchangeable(elements: list[Element]) -> bool:
    """Links with one label and one address, as in a menu and a footer. An address within the page proves nothing."""
    first = elements[0]
    return bool(first.href and "#" not in first.href) and all(
        (each.href, each.label, each.frame) == (first.href, first.label, first.frame) for each in elements
    )


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, fold(one), fold(other)).ratio()
