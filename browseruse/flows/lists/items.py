"""Which items a loop is for, and how each is told from the others."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from browseruse.core.text import normalize
from browseruse.flows.lists.pager import Item
from browseruse.flows.variables import item_name


def qualifies(item: Item, where: Mapping[str, str]) -> bool:
    """Return whether the item has each of these values, whatever their case and spacing."""
    return all(normalize(item[column]) == normalize(value) for column, value in where.items())


def values_of(list_name: str, item: Item) -> dict[str, str]:
    """Return an item's values by the names of their placeholders."""
    return {item_name(list_name, column): value for column, value in item.items()}


def unique_columns(items: list[Item]) -> list[str]:
    """Return the columns in which every item has a value of its own. One that only counts the rows comes last."""
    unique = []
    for column in items[0] if items else ():
        values = {normalize(item[column]) for item in items}
        if len(values) == len(items) and "" not in values:
            unique.append(column)
    return sorted(unique, key=lambda column: _counts_rows(items, column))


def key_columns(list_name: str, items: list[Item], used_names: Collection[str]) -> list[str]:
    """Return the columns by which an item is found again: one that is unique, and all that the steps use."""
    if not items:
        return []
    unique = unique_columns(items)
    if not unique:
        return list(items[0])
    used = [column for column in items[0] if item_name(list_name, column) in used_names]
    if any(column in unique and not _counts_rows(items, column) for column in used):
        return used
    return list(dict.fromkeys([unique[0], *used]))


def key_of(item: Item, columns: list[str]) -> tuple[str, ...]:
    """Return what identifies an item."""
    return tuple(normalize(item[column]) for column in columns)


def _counts_rows(items: list[Item], column: str) -> bool:
    """Whether the values are 1, 2, 3 and so on, which may pass to other items when one goes."""
    return all(item[column].strip("#.") == str(number) for number, item in enumerate(items, 1))
