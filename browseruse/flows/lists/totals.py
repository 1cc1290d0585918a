"""What a page says of its list's length, as in "11–20 of 57" and "Page 2 of 6"."""

from __future__ import annotations

import re
from dataclasses import dataclass

from browseruse.flows.lists.page import Surroundings

COUNT = r"(\d{1,3}(?:[,. ]\d{3})+|\d+)"
OF = r"(?:of|out of|von|sur|de|di|van|/)"
ITEMS_OF_TOTAL = re.compile(
    rf"(?i)(?:\d\s*(?:-|–|—|to|bis|à)\s*|showing\s+(?:the\s+)?(?:first\s+)?){COUNT}\s+(?:\w+\s+)?{OF}\s+{COUNT}(?![\d+])"
)
RANGE_START = re.compile(rf"{COUNT}\s*(?:-|–|—|to|bis|à)\s*\d")
CHINESE_TOTAL = re.compile(rf"共\s*{COUNT}\s*条")
PAGE_OF_PAGES = re.compile(rf"(?i)(?:\b(?:page|seite|página)|第)\s*(\d+)\s*{OF}\s*(\d+)")
COUNTED_THINGS = re.compile(rf"{COUNT} [^\W\d]+")
NO_ITEMS = re.compile(
    r"(?i)^(?:no|0|zero|keine?|aucune?|ningún|ninguna) \w|\b(?:are|is|have|has) no \w|\bnothing\b|\bis empty\b"
    r"|\bany \w+( \w+)? yet\b|暂无|没有|无数据|ありません"
)


@dataclass
class Stated:
    """What the page says. A number that it does not give, or gives in two ways, is None."""

    total: int | None = None
    page: int | None = None
    pages: int | None = None

    def contradiction(self, count: int) -> str:
        """Return why a list of `count` items that ends on this page cannot be whole, or nothing."""
        if self.total is not None and count < self.total:
            return f"the page says that there are {self.total} items, and only {count} were found"
        if self.page and self.pages and self.page < self.pages:
            advice = "name the control that does (index, or `next` in a flow)"
            return f"the page says that it is page {self.page} of {self.pages}, and nothing leads to the next: {advice}"
        return ""

    def confirms_end(self, count: int) -> bool:
        """Return whether the page says that a list of `count` items ends here."""
        return count == self.total or (self.page is not None and self.page == self.pages)


def tells_of_earlier_pages(lines: list[str]) -> bool:
    """Return whether one of a page's texts says that it is not the first of its list."""
    pages = [int(page) for line in lines for page, _ in PAGE_OF_PAGES.findall(line)]
    ranges = [RANGE_START.search(line) for line in lines if ITEMS_OF_TOTAL.search(line)]
    return any(page > 1 for page in pages) or any(_number(start[1]) > 1 for start in ranges if start)


def tells_of_further_pages(lines: list[str]) -> bool:
    """Return whether one of a page's texts says that its list goes on."""
    pages = [found for line in lines for found in PAGE_OF_PAGES.findall(line)]
    ranges = [found for line in lines for found in ITEMS_OF_TOTAL.findall(line)]
    return any(_number(shown) < _number(total) for shown, total in [*pages, *ranges])


def page_number_in(notes: list[str]) -> int | None:
    """Return the number of the page, if these texts give just one."""
    numbers = {int(page) for note in notes for page, _ in PAGE_OF_PAGES.findall(note)}
    return numbers.pop() if len(numbers) == 1 else None


def count_in(notes: list[str]) -> int | None:
    """Return the number of a text such as "58 orders", if there is just one. It may count something else."""
    matches = [COUNTED_THINGS.fullmatch(note) for note in notes]
    counts = {_number(match[1]) for match in matches if match}
    return counts.pop() if len(counts) == 1 else None


def stated_in(surroundings: Surroundings) -> Stated:
    """Return what the texts around a list say of its length."""
    totals: set[int] = set()
    pages: set[tuple[str, str]] = set()
    for note in surroundings.notes:
        totals.update(_number(total) for _, total in ITEMS_OF_TOTAL.findall(note))
        totals.update(_number(total) for total in CHINESE_TOTAL.findall(note))
        pages.update(PAGE_OF_PAGES.findall(note))
    if not totals and surroundings.row_count and surroundings.row_count > 0:
        totals.add(surroundings.row_count)
    stated = Stated()
    if len(totals) == 1:
        stated.total = totals.pop()
    if len(pages) == 1:
        page, last_page = pages.pop()
        stated.page = int(page)
        stated.pages = int(last_page)
    return stated


def _number(text: str) -> int:
    return int(re.sub(r"\D", "", text))
