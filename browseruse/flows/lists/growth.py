"""Telling what a list has gained when it is drawn anew with more rows, as after "Load more"."""

from __future__ import annotations

from collections import Counter

from browseruse.flows.lists.page import ListError

Rows = list[list[str]]


def rows_gained(old: Rows, new: Rows) -> Rows | None:
    """Return the rows that `new` has beyond `old`, wherever they stand. Return None if it is another page instead.

    A row that has changed is known by its first value. Raises ListError if that does not tell.
    """
    missing = Counter(map(tuple, old))
    gained = []
    for row in new:
        if missing[tuple(row)] > 0:
            missing[tuple(row)] -= 1
        else:
            gained.append(row)
    if len(new) <= len(old) or 2 * missing.total() > len(old):
        return None
    for changed in missing.elements():
        successors = [row for row in gained if row[0] == changed[0]]
        if len(successors) != 1:
            raise ListError("the list changed while it was read")
        gained.remove(successors[0])
    return gained
