"""Add to a selector what an exported test needs, where plain Playwright cannot find it by its role and label.

Each locator is tried on the live page, from the most lasting to the least, and the first that works is kept.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from browseruse.browser.documents import script
from browseruse.core.messages import Json
from browseruse.flows.addresses import path_of
from browseruse.flows.export.expressions import Texts
from browseruse.flows.export.locators import has_variables, is_pinned, locator_for
from browseruse.flows.locate.finder import Finder
from browseruse.flows.parts import Selector
from browseruse.flows.record.templater import Templater
from browseruse.flows.variables import filled
from browseruse.flows.wording import is_stable
from browseruse.snapshots.lines import Element

ASK_FOR_HINTS = "(api, ids, ...given) => ids.map((id) => api.exportHints(id, ...given))"
ASK_FOR_SELECTOR = "(api, ids) => ids.map(api.uniqueSelector)"
MAX_TRIAL_SECONDS = 3


def add_export_hints(selector: Selector, element: Element, finder: Finder, templater: Templater, tool: str) -> None:
    """Set the selector's `selector`, `kind`, `widget` and `shadow`, which only `export` reads."""
    twins = finder.namesakes(filled(selector, templater.values))
    has_context = bool(selector.row_words or selector.section)
    if len(twins) > 1 and element.href and not (has_context or selector.nth or selector.name):
        href = templater.url(path_of(element.href, query=True))
        selector.href = href if is_stable(href) else None
    (facts,) = finder.session.evaluate_on([element], ASK_FOR_HINTS, element.label, tool)
    if not facts:
        return
    selector.shadow = "closed" if facts["isInClosedRoot"] else None
    selector.widget = facts["widget"]

    is_in_list = False
    if selector.row_words and element in twins:
        is_in_list = not finder.surroundings(twins)[twins.index(element)].loose
    hints = _Trial(selector, element, finder, templater, tool, facts, is_in_list).best_hints()
    selector.kind = hints.get("kind")
    selector.selector = hints.get("selector")


@dataclass
class _Trial:
    """Tries the locators that an exported test could use for one element."""

    selector: Selector
    element: Element
    finder: Finder
    templater: Templater
    tool: str
    facts: Json  # the answer of `api.exportHints`
    is_in_list: bool  # a row tells it from its twins

    def best_hints(self) -> dict[str, str]:
        """Return the first hints with which the locator finds the element, or a guess if none can be tried."""
        if self.facts["isInClosedRoot"] or self._is_too_costly():
            return self._guess()
        for hints in self._candidates():
            works = self._works(hints)
            if works is None:
                break
            if works:
                return hints
        return self._guess()

    def _is_too_costly(self) -> bool:
        """Return whether the page is so large that only a part of it was read."""
        return self.finder.snapshot.partial and self.facts["hasLabelForPlaywright"]

    def _may_pin(self) -> bool:
        """Return whether a selector for this very element will do. It would not follow a variable or a row."""
        return not has_variables(self.selector) and not self.is_in_list

    def _candidates(self) -> Iterator[dict[str, str]]:
        yield {}
        if self.facts["byText"] and self._may_pin():
            yield {"selector": self.facts["byText"]}
        if self.selector.label_words:
            yield {"kind": self.facts["roleOrTag"]}
        yield self._last_resort()

    def _guess(self) -> dict[str, str]:
        is_plain = self.facts["hasLabelForPlaywright"]
        return {} if is_plain else self._last_resort()

    def _last_resort(self) -> dict[str, str]:
        if self._may_pin():
            (unique,) = self.finder.session.evaluate_on([self.element], ASK_FOR_SELECTOR)
            if unique:
                return {"selector": unique}
        return {"kind": self.facts["kind"]}

    def _works(self, hints: dict[str, str]) -> bool | None:
        """Return whether the locator with these hints finds the element and no other, or None if there is no answer."""
        selector = self.selector.model_copy(update=hints)
        locator = locator_for(selector, self.tool, Texts(values=self.templater.values))
        matches = self.finder.session.query(
            lambda page: locator.evaluate(page).evaluate_all(script("matched_numbers")), MAX_TRIAL_SECONDS
        )
        if matches is None:
            return None
        is_counted = selector.nth and not is_pinned(selector)
        if len(matches) != (selector.of if is_counted else 1):
            return False
        match = matches[selector.nth - 1 if is_counted and selector.nth else 0]
        is_same_link = selector.href and match["href"] == self.element.href
        return bool(is_same_link) or str(self.element.index) in match["numbers"]
