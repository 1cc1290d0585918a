"""Read a list over all its pages, and go through its items. Where it cannot tell that the list is whole, it fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from playwright.sync_api import Locator, Page

from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling
from browseruse.flows.export.helpers.watch import Watch
from browseruse.flows.lists.items import key_columns, key_of, qualifies
from browseruse.flows.lists.page import Surroundings
from browseruse.flows.lists.pager import Item
from browseruse.flows.lists.patterns import value_in
from browseruse.flows.lists.reading import MAX_PAGES
from browseruse.flows.lists.totals import stated_in

LIST_ROWS_JS = read_script("list_rows.js")
IS_OFF_JS = "(controls) => controls.every((each) => each.closest(':disabled, [aria-disabled=true], .disabled'))"


class ItemList:
    """A table or a list. Making one reads it into `items`, and goes back to its start.

    The arguments are those of a flow's `read_list` step. `more` is its `next`, and `selector` its `items`.
    """

    def __init__(
        self,
        watch: Watch,
        page: Page,
        name: str,
        columns: list[dict[str, Any]],
        selector: str | None = None,
        section: str | None = None,
        more: Locator | None = None,
        limit: int | None = None,
        empty: str | None = None,
    ) -> None:
        self.page = page
        self._watch = watch
        self._name = name
        self._columns = columns
        self._query = {"columns": columns, "items": selector, "section": section}
        self._more = more
        self._empty = empty
        self._has_turned = False
        watch.finish(page)
        watch.expect.data(page)
        self._start_url = page.url
        self.items: list[Item] = []
        for items in self._pages():
            self.items += items
            if limit and len(self.items) >= limit:
                del self.items[limit:]
                break
        for column in columns:
            is_vouched_for = column.get("optional") or column.keys().isdisjoint(["selector", "pattern"])
            has_values = not self.items or any(item[column["name"]] for item in self.items)
            assert is_vouched_for or has_values, f"no item has the column {column['name']}"
        if self._has_turned:
            self._open_start()

    def each(self, where: dict[str, str], used: Sequence[str]) -> Iterator[Item]:
        """Yield each item that has the values of `where`, once it is on the page. The steps use the names `used`."""
        columns = key_columns(self._name, self.items, used)
        keys = [key_of(item, columns) for item in self.items]
        tabs = self.page.context.pages
        for item, key in zip(self.items, keys, strict=True):
            if not qualifies(item, where):
                continue
            assert keys.count(key) == 1, f"two items read the same: {item}"
            now = self._show(key, columns)
            assert qualifies(now, where), f"the item has changed: {now}"
            yield item
            self._watch.finish(self.page)
            for tab in set(self.page.context.pages) - set(tabs):
                tab.close()

    def _show(self, key: tuple[str, ...], columns: list[str]) -> Item:
        """Bring an item onto the page, wherever in the list it now is, and return it as it now reads."""
        in_view = self._look()[0] if self.page.url == self._start_url else None
        found = [item for item in in_view or [] if key_of(item, columns) == key]
        if not found:
            self._open_start()
            for items in self._pages():
                found = [item for item in items if key_of(item, columns) == key]
                if found:
                    break
        assert len(found) == 1, f"the list now has {len(found)} items {key}"
        return found[0]

    def _open_start(self) -> None:
        with self._watch.step(self.page, is_input=False):
            self.page.goto(self._start_url)

    def _look(self, scroll: str = "") -> tuple[list[Item] | None, Surroundings]:
        """Return the items on the page, or None if the list is not there, and what stands around them.

        With `scroll`, go to the "first" or the "last" item.
        """
        answer = self.page.evaluate(LIST_ROWS_JS, {**self._query, "scroll": scroll})
        around = Surroundings(False, answer["notes"], answer["more"], False, answer["rowCount"], False, False)
        if answer["rows"] is None:
            return None, around
        items = []
        for row in answer["rows"]:
            cells = zip(self._columns, row, strict=True)
            items.append({column["name"]: value_in(text, column.get("pattern")) for column, text in cells})
        return items, around

    def _pages(self) -> Iterator[list[Item]]:
        """Yield the items that each page or scroll brings, while they are on the page."""
        view = self._first_view()
        seen_pages = [view]
        count = len(view)
        yield view
        for _ in range(MAX_PAGES):
            later = self._go_on(view)
            if later is None:
                break
            has_grown = later[: len(view)] == view
            assert has_grown or later not in seen_pages, "the list led back to a page that had been read"
            new_items = later[len(view) :] if has_grown else later
            seen_pages.append(later)
            view = later
            count += len(new_items)
            yield new_items
        else:
            raise AssertionError(f"the list has more than {MAX_PAGES} pages")
        around = self._look()[1]
        stated = stated_in(around)
        assert not stated.contradiction(count), stated.contradiction(count)
        assert not around.more_label or stated.confirms_end(count), f"the list goes on behind {around.more_label!r}"

    def _first_view(self) -> list[Item]:
        for _ in polling(self.page):
            items = self._look()[0]
            if items == []:
                self._watch.expect.answers()  # a list that could not be fetched is empty too
            if items is not None:
                return items
            if self._empty and self._watch.shows(self.page, self._empty):
                return []
        raise AssertionError(f"the list {self._name} is not on the page")

    def _scroll_to(self, item: str) -> list[Item]:
        """Scroll to the "first" or the "last" item, and return all the items that are on the page then."""
        with self._watch.step(self.page, is_input=False):
            self._look(scroll=item)
        self._watch.finish(self.page)
        self._watch.expect.answers()
        return self._look()[0] or []

    def _go_on(self, view: list[Item]) -> list[Item] | None:
        """Scroll or turn the page, and return all the items that are on it then. Return None at the list's end."""
        later = self._scroll_to("last")
        if later == view and not self._more:  # a page that was busy may have ignored that its end was reached
            self._scroll_to("first")
            later = self._scroll_to("last")
        assert later[: len(view)] == view, "the list draws only the rows in view, which an exported test cannot read"
        if later != view:
            return later
        if not self._more or self._more.evaluate_all(IS_OFF_JS):
            return None
        self._has_turned = True
        with self._watch.step(self.page, is_input=False):
            self._more.first.click()
        self._watch.expect.answers()
        self._watch.finish(self.page)
        for _ in polling(self.page):
            later = self._look()[0] or view
            if later != view:
                return later
            if self._more.evaluate_all(IS_OFF_JS) and self._look()[0] is not None:
                return None
        raise AssertionError("the control brought no more items, and the page does not show that the list ends")
