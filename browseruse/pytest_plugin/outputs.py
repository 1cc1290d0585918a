"""Turn the texts that a replay has read into the caller's output model."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from browseruse.core.errors import SetupError
from browseruse.core.values import parse_number

NUMBER_TYPES = (int, float, Decimal)


def output_from(model: type[BaseModel], read: Mapping[str, Any]) -> BaseModel:
    """Return an instance of `model` with the values that were read. Raise SetupError if they do not fit it."""
    lists = [name for name, value in read.items() if isinstance(value, list)]
    read = {**read, **{field: read[name] for field, name in renamed_list(model, lists).items()}}
    try:
        return model.model_validate(_fields_for(model, read), by_name=True)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise SetupError(f"what was read is no {model.__name__}: {where}: {fault['msg']}: {fault['input']!r}") from None


def renamed_list(model: type[BaseModel], lists: list[str]) -> dict[str, str]:
    """Return which list fills the model's only list field, if no list has the name of a field: the last one read."""
    fields = [name for name, info in model.model_fields.items() if get_origin(info.annotation) is list]
    if len(fields) != 1 or not lists or any(name in model.model_fields for name in lists):
        return {}
    return {fields[0]: lists[-1]}


def unread_fields(output: BaseModel, reads: list[str], prefix: str = "") -> list[str]:
    """Return the fields that the model filled and that no step of the flow reads."""
    unread = []
    for name, value in output:
        if isinstance(value, BaseModel):
            unread += unread_fields(value, reads, f"{prefix}{name}_")
        elif value is not None and prefix + name not in reads:
            unread.append(prefix + name)
    return unread


def _fields_for(model: type[BaseModel], read: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the value of each field. A flow names a field within another `outer_inner`."""
    fields = {}
    for name, info in model.model_fields.items():
        wanted = _without_none(info.annotation)
        if prefix + name in read:
            fields[name] = _converted(read[prefix + name], info.annotation)
        elif _is_model(wanted):
            inner = _fields_for(wanted, read, f"{prefix}{name}_")
            if inner:
                fields[name] = inner
    return fields


def _converted(value: Any, annotation: Any) -> Any:
    wanted = _without_none(annotation)
    if value == "" and wanted is not annotation:
        return None  # an empty cell
    if isinstance(value, list) and get_args(wanted):
        return [_converted(item, get_args(wanted)[0]) for item in value]
    if isinstance(value, dict) and _is_model(wanted):
        return _fields_for(wanted, value)
    if isinstance(value, dict) and len(value) == 1 and dict not in (wanted, get_origin(wanted)):
        (cell,) = value.values()  # a list of one column may be a list of plain values
        return _converted(cell, annotation)
    if isinstance(value, str) and wanted in NUMBER_TYPES:
        return _number(value)
    return value


def _number(text: str) -> Decimal | str:
    """Return the number in a text such as "$14.00" or "1.234,50 €", or the text itself for pydantic to refuse."""
    number = parse_number(text)
    if number is None and re.search(r"\d,\d{3}\b", text):
        number = parse_number(text.replace(",", ""))  # a recording reads "1,200" as 1200
    elif number is None and re.search(r"\d\.\d{3}\b", text):
        number = parse_number(re.sub(r"\.\d{3}", r"\g<0>0", text))  # and "1.200" as 1.2
    return text if number is None else number


def _without_none(annotation: Any) -> Any:
    """Return X for `X | None`, and any other annotation as it is."""
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    others = [each for each in get_args(annotation) if each is not type(None)]
    return others[0] if len(others) == 1 else annotation


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)
