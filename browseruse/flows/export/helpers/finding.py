"""Locators for what `get_by_role` alone cannot say: a text with no role, a row, a section."""

from __future__ import annotations

import json
import re

from playwright.sync_api import Locator, Page

from browseruse.flows.export.helpers.patterns import mentioning, named, with_part
from browseruse.flows.export.helpers.scripts import read_script

COLUMN_POSITIONS_JS = read_script("column_positions.js")
ROWS = "tr, li, [role=row], [role=listitem]"
# Text in these names something else, and is no target itself.
NAMING_ELEMENTS = "label[for], label:has(input), a[href] *, button *, h1, h2, h3, h4, h5, h6"


def labelled(page: Page, name: re.Pattern[str]) -> Locator:
    """Locate the control with this name, or else the element that shows the name as text."""
    controls = page.get_by_label(name)
    controls = controls.or_(page.get_by_role("button", name=name))
    controls = controls.or_(page.get_by_role("link", name=name))
    text = page.get_by_text(name).and_(page.locator(f":not({NAMING_ELEMENTS})"))
    return controls.or_(text).visible


def field_named(page: Page, name: re.Pattern[str]) -> Locator:
    """Locate the field with this label or placeholder."""
    return page.get_by_label(name).or_(page.get_by_placeholder(name)).visible


def showing(elements: Locator, text: re.Pattern[str]) -> Locator:
    """Keep the innermost elements that show this text, or have it as a label or a tooltip."""
    page = elements.page
    words = page.get_by_text(text).or_(page.get_by_label(text)).or_(page.get_by_title(text))
    matches = elements.filter(has=words).or_(elements.and_(words))
    return innermost(matches)


def innermost(elements: Locator) -> Locator:
    """Keep the elements that hold no other of them."""
    return elements.filter(has_not=elements)


def preferring(best: Locator, others: Locator) -> Locator:
    """Locate `best`, or `others` if the page has no `best`."""
    return best.or_(best.page.locator(":root").filter(has_not=best).locator(others))


def beside(target: Locator, *texts: str | re.Pattern[str], row: bool = True) -> Locator:
    """Locate the target in the smallest part of the page that also holds these texts.

    The texts are other cells of its row. With `row=False`, the one text is the heading above it.
    """
    page = target.page
    parts = page.locator("*")
    for text in texts:
        found = _text_or_label(page, text)
        parts = parts.filter(has=found).or_(parts.and_(found))
    parts = parts.filter(has=target)

    too_large = parts  # a part is too large if it holds a smaller one, or another row
    if len(texts) == 1:
        rows = page.locator(ROWS).filter(has=target)
        if not row:  # a heading serves all the rows under it that have none of their own
            rows = rows.filter(has=page.get_by_role("heading"))
        too_large = parts.or_(rows.filter(has_not=found))
    return parts.filter(has_not=too_large).locator(target)


def in_row_with(target: Locator, words: str, whole_part: bool = False) -> Locator:
    """Locate the target in the row that has these words in a cell. The closest kind of match wins.

    With `whole_part`, only punctuation may stand beside the words.
    """
    closest = preferring(beside(target, words), beside(target, with_part(words)))
    return closest if whole_part else preferring(closest, beside(target, mentioning(words)))


def in_group(target: Locator, name: str) -> Locator:
    """Locate the boxes of a group, which a legend, a title or their shared `name` attribute names."""
    page = target.page
    groups = page.get_by_role("group", name=named(name)).or_(page.get_by_role("radiogroup", name=named(name)))
    declared = groups.locator(target).or_(target.and_(page.locator(f"[name={_css_literal(name)}]")))
    return preferring(declared, beside(target, name))


def in_column(target: Locator, name: str) -> Locator:
    """Locate the target in the cells under a header. The header must be on the page by now."""
    page = target.page
    headers = showing(page.locator("th, [role=columnheader]").visible, named(name))
    cells = page.locator(":not(*)")
    for position in set(headers.evaluate_all(COLUMN_POSITIONS_JS)):
        cells = cells.or_(page.locator(f":is(td, th, [role=gridcell], [role=cell]){position}"))
    return cells.and_(target).or_(cells.locator(target))


def in_list(target: Locator) -> Locator:
    """Keep the targets that stand in a row or an item, and not in a menu or a header."""
    page = target.page
    items = "tr:has(td), li, [role=row]:has(td, [role=gridcell], [role=cell]), [role=listitem], article"
    rows = page.locator(f":is({items}):not(:is(nav, [role=navigation], [role=menu]) *)")
    return rows.and_(target).or_(rows.locator(target))


def linking_to(links: Locator, address: str) -> Locator:
    """Keep the links to this address. A relative link can only be told by how it ends."""
    page = links.page
    ending = re.sub(r"^[^?#]*/(?=[^?#])", "", address)  # the last segment of the path, and what follows it
    query = "?" + address.partition("?")[2]
    relative = f"[href$={_css_literal(ending)}]:not([href^='/'], [href*='://']), [href={_css_literal(query)}]"
    return links.and_(page.locator(f"[href$={_css_literal(address)}], {relative}"))


def _css_literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _text_or_label(page: Page, text: str | re.Pattern[str]) -> Locator:
    if not isinstance(text, str):
        return page.get_by_text(text).or_(page.get_by_label(text))
    own_text = page.locator(f":text-is({_css_literal(text)})")  # amid other elements
    return _text_or_label(page, named(text)).or_(own_text)
