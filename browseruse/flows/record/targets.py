"""Describing an element with as few words as will find it again, and only it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

from browseruse.flows.addresses import path_of
from browseruse.flows.locate.finder import Finder, Surroundings
from browseruse.flows.steps import Selector
from browseruse.flows.variables import HOLE, Templater, fill, fill_url, mentions, names_in
from browseruse.flows.wording import DATED, fold, is_steady, steady_part

if TYPE_CHECKING:
    from browseruse.actions.session import Session
    from browseruse.snapshots.lines import Element
    from browseruse.snapshots.page import Snapshot

Details = dict[str, Any]
PASSAGE = 60  # characters; a date in so long a label is a stamp on it, not its name


def filled(place: Selector, values: dict[str, str]) -> Selector:
    return place.rewritten(lambda key, text: (fill_url if key == "href" else fill)(text, values))


@dataclass
class TargetDescriber:
    session: Session
    templater: Templater
    task: str

    def place(self, index: int, snapshot: Snapshot, tool: str) -> Selector | None:
        """`snapshot` is the latest reading. If it is partial, twins may lie beyond it."""
        element = snapshot.elements.get(index)
        if not element or (snapshot.partial and not self._known_by_address(element, snapshot)):
            snapshot = self.session.peek(whole=True)
            element = snapshot.elements.get(index)
        if not element:
            return None
        finder = Finder(self.session, snapshot)
        place = self._describe(element, finder)
        return self._for_export(place, element, finder, tool)

    def _known_by_address(self, element: Element, snapshot: Snapshot) -> bool:
        """Most of what is clicked on a large page is a link, and its address spares reading all the page."""
        lasting = element.href and "#" not in element.href and is_steady(path_of(element.href, query=True))
        alone = sum(other.label == element.label for other in snapshot.elements.values()) == 1
        return bool(lasting and alone and not names_in(self._shown(element.label)))

    def _describe(self, element: Element, finder: Finder) -> Selector:
        tag = None if element.role or element.label else element.tag
        base = Selector(role=element.role or None, tag=tag, label=self._shown(element.label), frame=list(element.frame))
        if finder.snapshot.partial and element.href:
            return base.model_copy(update={"href": self.templater.url(path_of(element.href, query=True))})
        if not self._finds(finder, base, element, among=True):  # its label holds a value in a way that cannot be undone
            base.label = Templater({}).shown(element.label)
        twins = finder.namesakes(filled(base, self.templater.values))
        around = finder.surroundings(twins)[[twin.index for twin in twins].index(element.index)]
        for details in self._ways(element, base, around, finder):
            if self._finds(finder, place := base.model_copy(update=details), element):
                return place
        return base.model_copy(
            update={"nth": [twin.index for twin in twins].index(element.index) + 1, "of": len(twins)}
        )

    def _ways(self, element: Element, base: Selector, around: Surroundings, finder: Finder) -> Iterator[Details]:
        """What could be added to the role and label, the most natural first."""
        label = base.label or ""
        cells = [self._shown(cell) for cell in around.row if fold(cell) != fold(element.label) and len(cell) <= 120]
        common = set(map(self._shown, around.common))
        cells.sort(key=lambda cell: (not names_in(cell), cell in common, not self._in_task(cell), not is_steady(cell)))
        rows: list[Details] = [{"row": [cell]} for cell in cells[:8]]
        for hole in dict.fromkeys(f"{{{{{name}}}}}" for cell in cells for name in self._variables_in(cell)):
            if hole not in cells:  # the rest of the cell belongs to this value
                rows.insert(0, {"row_has": hole})
        sections = [{"section": self._shown(around.section)}] if around.section else []

        if names := self._variables_in(label):
            if not HOLE.fullmatch(label) and not self._is_formula(label, element, finder):
                yield {"label": None, "label_has": f"{{{{{names[0]}}}}}"}
        elif around.listed and cells and (names_in(cells[0]) or self._in_task(cells[0], but=label)):
            yield from rows  # even if it has no twin today: "Delete" must not come to mean another's
        elif around.section and self._variables_in(sections[0]["section"]) and HOLE.fullmatch(sections[0]["section"]):
            yield from sections
        if len(label) > PASSAGE and DATED.search(label) and not names and (part := steady_part(label)):
            yield {"label": None, "label_has": part}
        if not element.label and element.attributes.get("name") and is_steady(element.attributes["name"]):
            yield {"name": element.attributes["name"]}
        if not element.role and element.label and len(finder.namesakes(filled(base, self.templater.values))) > 1:
            yield {"tag": element.tag}
        yield {}
        yield from [*rows, *sections] if around.listed or (cells and names_in(cells[0])) else [*sections, *rows]
        yield from ({"row": list(pair)} for pair in combinations(cells[:5], 2))
        yield from (row | section for row in rows[:3] for section in sections)
        if name := element.attributes.get("name"):
            yield {"name": name}
        if element.href and is_steady(href := self.templater.url(path_of(element.href, query=True))):
            yield {"href": href}

    def _is_formula(self, label: str, element: Element, finder: Finder) -> bool:
        """Whether the rest of the label is the page's wording, as in "Delete Ada", or data, as in "Ada Lovelace"."""
        pattern = ".+".join(map(re.escape, HOLE.split(label)[::2]))
        others = (each for each in finder.snapshot.elements.values() if each.label != element.label)
        return element.role == "button" or any(re.fullmatch(pattern, each.label) for each in others)

    def _for_export(self, place: Selector, element: Element, finder: Finder, tool: str) -> Selector:
        """Add what plain Playwright needs, where the role and label will not do for it."""
        twins = finder.namesakes(filled(place, self.templater.values))
        by_context = bool(place.row or place.row_has or place.section)
        if len(twins) > 1 and not (by_context or place.nth or place.name) and element.href:
            href = self.templater.url(path_of(element.href, query=True))
            place.href = href if is_steady(href) else None
        allowed = len(twins) if place.nth or place.name else 0 if place.href else 1
        script = "(api, ids, ...given) => ids.map((id) => api.selectors(id, ...given))"
        (ways,) = self.session.evaluate_on([element], script, element.label, allowed, tool)
        if not ways:
            return place
        place.shadow, place.widget = "closed" if ways["closed"] else None, ways["widget"]
        varies = bool(place.label_has or self._variables_in(place.label or ""))
        if by_context and element in twins:
            around = finder.surroundings(twins)[twins.index(element)]
            by_context = not (around.loose and not place.section) and (around.apart or not place.section)
        if not (by_context or varies):
            place.selector = None if ways["named"] else ways["one"]
        elif not ways["findable"]:
            place.kind = ways["kind"]
        return place

    def _finds(self, finder: Finder, place: Selector, element: Element, among: bool = False) -> bool:
        wanted = filled(place, self.templater.values)
        matches = [each.index for each in finder.matches(wanted)]
        return element.index in matches and (among or finder.find(wanted) is not None)

    def _shown(self, text: str) -> str:
        """Words that the task has apart from its variables are meant as they are."""
        text = self.session.secrets.redact(text)
        fixed = mentions(HOLE.sub(" ", self.task), text) and text not in self.templater.values.values()
        return (Templater({}, self.templater.secrets) if fixed else self.templater).shown(text)

    def _variables_in(self, template: str) -> list[str]:
        return [name for name in names_in(template) if name in self.templater.values]

    def _in_task(self, cell: str, but: str = "") -> bool:
        """Whether the task speaks of this cell. With no task to go by, it may."""
        words = [word for word in re.findall(r"\w{3,}", cell) if not mentions(but, word) and not word.islower()]
        return not self.task or mentions(self.task, cell) or any(mentions(self.task, word) for word in words)
