"""Adding to a selector what plain Playwright needs, where the role and label will not do for it."""

from __future__ import annotations

from browseruse.flows.addresses import path_of
from browseruse.flows.locate.finder import Finder
from browseruse.flows.parts import Selector
from browseruse.flows.record.templater import Templater
from browseruse.flows.variables import filled
from browseruse.flows.wording import is_stable
from browseruse.snapshots.lines import Element

SELECTORS = "(api, ids, ...given) => ids.map((id) => api.selectors(id, ...given))"


def add_export_hints(selector: Selector, element: Element, finder: Finder, templater: Templater, tool: str) -> None:
    """Set the selector's `selector`, `kind`, `widget` and `shadow`, which only `export` reads."""
    twins = finder.namesakes(filled(selector, templater.values))
    by_context = bool(selector.row_words or selector.section)
    if len(twins) > 1 and element.href and not (by_context or selector.nth or selector.name):
        href = templater.url(path_of(element.href, query=True))
        selector.href = href if is_stable(href) else None
    (ways,) = finder.session.evaluate_on([element], SELECTORS, element.label, _allowed_matches(selector, twins), tool)
    if not ways:
        return
    selector.shadow = "closed" if ways["closed"] else None
    selector.widget = ways["widget"]
    if by_context and element in twins:
        around = finder.surroundings(twins)[twins.index(element)]
        by_context = around.apart if selector.section else not around.loose
    label_varies = selector.label_has or selector.label_part or templater.variables_in(selector.label or "")
    if by_context or label_varies:
        selector.kind = None if ways["findable"] else ways["kind"]
    else:
        selector.selector = None if ways["named"] else ways["one"]


def _allowed_matches(selector: Selector, twins: list[Element]) -> int:
    """Return how many elements the role and label may lead to. With 0, any number that share one address."""
    if selector.nth or selector.name:
        return len(twins)
    return 0 if selector.href else 1
