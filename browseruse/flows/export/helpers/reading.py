"""Read text and values from a page."""

from __future__ import annotations

import re
from contextlib import suppress

from playwright.sync_api import Error, Locator, Page

from browseruse.flows.export.helpers.activity import loaded_frames
from browseruse.flows.export.helpers.form import Field
from browseruse.flows.export.helpers.patterns import named
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.locate.page_text import pattern_after, pattern_before

PAGE_LINES_JS = read_script("page_lines.js")


def page_lines(page: Page, without_choices: bool = False) -> list[str]:
    """Return the visible lines and labels of the page and its frames, without what was typed."""
    lines = []
    for frame in loaded_frames(page):
        with suppress(Error):  # the frame is being replaced
            if not frame.parent_frame or frame.frame_element().is_visible():
                lines += frame.evaluate(PAGE_LINES_JS, without_choices)
    return lines


def text_of(page: Page) -> str:
    """Return the text of the page and its frames, with tabs between the cells of a row."""
    texts = []
    for frame in loaded_frames(page):
        with suppress(Error):  # the frame is being replaced
            texts += frame.locator("body").all_inner_texts()
    return "\n".join(texts)


def lines_with(page: Page, text: str) -> str:
    """Return the lines of the page that contain the text."""
    lines = text_of(page).split("\n")
    return "\n".join(line for line in lines if text.lower() in line.lower())


def values_between(page: Page, before: str, after: str) -> list[str]:
    """Return the different values that the page shows between two texts."""
    pattern = rf"(?im){pattern_before(before)}(\S[^\t\n]*?){pattern_after(after)}"
    return sorted({value.strip() for value in re.findall(pattern, text_of(page))})


def heading_values(page: Page, number: int) -> list[str]:
    """Return the text of a heading, in a list that is empty if the page has too few. The first is number 1."""
    headings = page.locator(":is(h1, h2, h3, h4, h5, h6):not(:has(> a:only-child))")
    return [text.strip() for text in headings.visible.nth(number - 1).all_inner_texts()]


def cell_values(page: Page, row: str, column: str) -> list[str]:
    """Return the different texts under the header `column`, in the rows that have the cell `row`."""
    headers = page.get_by_role("columnheader").or_(page.locator("tr:first-child > *"))
    rows = page.locator("tr, [role=row]").filter(has=page.get_by_text(named(row)))
    texts: set[str] = set()
    for header in headers.filter(has_text=named(column)).all():
        position = header.evaluate("(cell) => [...cell.parentNode.children].indexOf(cell) + 1")
        texts.update(text.strip() for text in rows.locator(f":scope > :nth-child({position})").all_inner_texts())
    return sorted(texts)


def field_values(page: Page, target: Locator) -> list[str]:
    """Return what each field that the locator finds holds."""
    return [Field(each.element_handle(), "").read() or "" for each in target.all()]


def url_values(page: Page, before: str, after: str) -> list[str]:
    """Return the different values that stand between two parts of the page's address."""
    return sorted(set(re.findall(f"{re.escape(before)}([^/?&#]+){re.escape(after)}", page.url)))
