"""Putting the lists that code has read into the caller's `output` model, so that the model need not copy them."""

from __future__ import annotations

from typing import get_origin

from pydantic import BaseModel, RootModel, ValidationError

from browseruse.core.errors import ActionError
from browseruse.core.values import parse_number

Lists = dict[str, list[dict[str, str]]]


def output_with_lists(model: type[BaseModel], given: BaseModel | None, lists: Lists) -> BaseModel | None:
    """Return what the model has `given`, with each list in the field of its name, or else in the only list field.

    Raises ActionError if the items do not fit.
    """
    by_field = {name: items for name, items in lists.items() if name in model.model_fields}
    list_fields = [name for name, field in model.model_fields.items() if get_origin(field.annotation) is list]
    if not by_field and len(list_fields) == 1 and not getattr(given, list_fields[0], None):
        by_field = {list_fields[0]: list(lists.values())[-1]}
    if not by_field:
        return given
    data = dict(given) if given else {}
    for name, items in by_field.items():
        data[name] = items
    try:
        return _validated(model, data)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        place = ".".join(str(part) for part in fault["loc"])
        advice = "Name read_list's columns as the output's fields, and give any other field in `output`"
        raise ActionError(f"the list does not fit the output: {place}: {fault['msg']}. {advice}") from None


def _validated(model: type[BaseModel], data: dict[str, object]) -> BaseModel:
    """An empty cell is an empty text where that will do, and otherwise a missing value. "$14.00" may be a number."""
    is_root = issubclass(model, RootModel)
    try:
        return model.model_validate(data["root"] if is_root else data, by_name=True)
    except ValidationError as invalid:
        refused_places = {fault["loc"][-2:] for fault in invalid.errors()}
    retry = dict(data)
    for name, items in data.items():
        if isinstance(items, list) and all(isinstance(item, dict) for item in items):
            retry[name] = [_reread(item, number, refused_places) for number, item in enumerate(items)]
    return model.model_validate(retry["root"] if is_root else retry, by_name=True)


def _reread(item: dict[str, str], number: int, refused_places: set[tuple[int | str, ...]]) -> dict[str, object]:
    """Return the item with each text that its field has refused as a missing value or a number, if it is one."""
    reread: dict[str, object] = dict(item)
    for column, text in item.items():
        if (number, column) not in refused_places or not isinstance(text, str):
            continue
        if not text:
            reread[column] = None
        elif parse_number(text) is not None:
            reread[column] = parse_number(text)
    return reread
