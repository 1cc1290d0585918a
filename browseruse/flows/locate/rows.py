"""Scrolling to a row of a grid or list that draws only the rows in view."""

from __future__ import annotations

from browseruse.actions.session import Session
from browseruse.flows.locate.finder import Finder
from browseruse.flows.parts import Selector
from browseruse.snapshots.lines import Element

SCROLL_ROWS = "(api, ids, direction) => api.scrollRows(ids, direction)"
ROW_ROLES = ("row", "gridcell", "cell", "treeitem")
MAX_SCREENS = 500
DRAWING_SECONDS = 0.05


class RowSearch:
    """The search for one step's row. It goes through the list once at first, and once more before the step fails."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._has_searched = False

    def scroll_to(self, selector: Selector, tool: str, is_last_attempt: bool) -> bool:
        """Scroll the box that holds the other rows until the selector's row is drawn. Return whether it is."""
        is_in_a_row = bool(selector.row_words) or selector.role in ROW_ROLES
        if not (is_in_a_row or selector.role == "link"):
            return False
        if not is_last_attempt and (self._has_searched or not is_in_a_row):  # a link is more often just late
            return False
        finder = Finder.for_selector(self._session, selector, tool, thorough=False)
        alike = selector if selector.row_words else Selector(role=selector.role, frame=selector.frame)
        others = finder.namesakes(alike, tool)[-1:]
        if not others or finder.matches(selector, tool):
            return False
        if self._scroll(others, "top") is None:
            return False
        self._has_searched = True
        for _ in range(MAX_SCREENS):
            finder = Finder.for_selector(self._session, selector, tool, thorough=False)
            if finder.matches(selector, tool):
                return True
            if not self._scroll(others, "down"):
                break
        return False

    def _scroll(self, rows: list[Element], direction: str) -> bool | None:
        """Return whether the box moved, or None if the rows are in no box that scrolls."""
        (moved,) = self._session.evaluate_on(rows, SCROLL_ROWS, direction)
        if moved:
            self._session.sleep(DRAWING_SECONDS)
        return None if moved is None else bool(moved)
