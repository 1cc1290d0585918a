"""Read text and values from a page."""

from __future__ import annotations

import re
from contextlib import suppress

from playwright.sync_api import Error, Page

from browseruse.flows.export.helpers.activity import loaded_frames
from browseruse.flows.export.helpers.patterns import named
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling

PAGE_LINES_JS = read_script("page_lines.js")


def page_lines(page: Page) -> list[str]:
    """Return the visible lines and labels of the page and its frames, without what was typed."""
    lines = []
    for frame in loaded_frames(page):
        with suppress(Error):  # the frame is being replaced
            if not frame.parent_frame or frame.frame_element().is_visible():
                lines += frame.evaluate(PAGE_LINES_JS)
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


def read_between(page: Page, before: str, after: str) -> str:
    """Return the one value that the page shows between two texts."""
    start = r"\s*".join(re.escape(word) for word in before.split()) or r"(?:^|(?<=\t))"
    if re.match(r"[A-Za-z\d]", before):
        start = rf"(?<![a-z\d]){start}"  # "Total" is not the end of "Subtotal"
    gap = r"\s+" if re.search(r"[A-Za-z\d]\s+$", before) else r"\s*"
    end = r"\s*".join(re.escape(word) for word in after.split()) or r"(?:\t|$)"
    end = re.sub(r"(?<=[a-z]{3})s$", "s?", end)  # "1 result" and "2 results"
    if after.strip() in (".", ","):
        end += r"(?!\S)"  # not the mark within a number
    for _ in polling(page):
        values = set(re.findall(rf"(?im){start}{gap}(\S[^\t\n]*?)\s*?{end}", text_of(page)))
        if len(values) == 1:
            return str(values.pop())
    raise AssertionError(f"{len(values)} values stand between {before!r} and {after!r}: {sorted(values)[:5]}")


def read_heading(page: Page, number: int) -> str:
    """Return the text of a heading. The first is number 1."""
    headings = page.locator(":is(h1, h2, h3, h4, h5, h6):not(:has(> a:only-child))")
    return headings.visible.nth(number - 1).inner_text().strip()


def read_cell(page: Page, row: str, column: str) -> str:
    """Return the text of the cell under the header `column`, in the row that has the cell `row`."""
    headers = page.get_by_role("columnheader").or_(page.locator("tr:first-child > *"))
    header = headers.filter(has_text=named(column))
    position = header.evaluate("(cell) => [...cell.parentNode.children].indexOf(cell) + 1")
    rows = page.locator("tr, [role=row]").filter(has=page.get_by_text(named(row)))
    return rows.locator(f":scope > :nth-child({position})").inner_text().strip()
