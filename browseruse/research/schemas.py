"""The schema that a user gives to `extract`. Anything in it may be null, since a page may lack anything."""

from __future__ import annotations

import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from browseruse.core.errors import ActionError, SetupError, require
from browseruse.core.messages import Json
from browseruse.core.schemas import (
    expand_references,
    map_subschemas,
    portable_schema,
    required_names,
    schema_of_model,
    too_deep,
    without_null_choice,
)

SchemaLike = Json | type[BaseModel] | Path | str
EXAMPLE = '{"type": "object", "properties": {"title": {"type": "string"}}}'
MAX_FILE_BYTES = 100_000
MAX_FAULTS = 5  # that one error message names
TYPE_KEYWORDS = {"type", "properties", "$ref", "anyOf", "allOf", "oneOf"}  # a schema has at least one of these
WHOLE_PAGE_KEYWORDS = ("minItems", "minProperties", "contains")  # one part of a page need not satisfy these


class Schema:
    """A pydantic model, a JSON Schema, or a file that holds one. Raises SetupError if it cannot be used."""

    def __init__(self, given: SchemaLike) -> None:
        self._name = str(given) if isinstance(given, str | Path) else "the schema"
        self._model: type[BaseModel] | None = None
        schema: Any = given
        if isinstance(given, str | Path):
            schema = _read_file(Path(given))
        elif isinstance(given, type) and issubclass(given, BaseModel):
            self._model = given
            schema = schema_of_model(given, self._name)
        if not isinstance(schema, dict) or not schema.keys() & TYPE_KEYWORDS:
            raise SetupError(f"{self._name} is not a JSON Schema, which looks like {EXAMPLE}")

        self._expanded = expand_references(schema, self._name, strict=True)  # first, since it applies the limits
        dialect = _checked_dialect(schema, self._name)
        self._part_validator = _lenient_validator(dialect, schema, ignored=["required", *WHOLE_PAGE_KEYWORDS])
        self._whole_validator = _lenient_validator(dialect, schema, ignored=["required"])
        self.description = str(self._expanded.get("description", ""))

        # A tool's arguments must be an object, so any other data goes into a property named `data`.
        self._is_wrapped = "properties" not in self._expanded
        shown = {"properties": {"data": self._expanded}} if self._is_wrapped else self._expanded
        self.parameters: Json = portable_schema(_without_demands(shown), self._name) | {"type": "object"}

    def validate_part(self, arguments: Json) -> Any:
        """Return the data in a tool call, without its nulls. Raise ActionError if it does not fit."""
        data = _without_nulls(arguments.get("data") if self._is_wrapped else arguments)
        fields = self._expanded.get("properties", {})
        if fields and data and not data.keys() & fields.keys():
            raise ActionError(f"the data does not fit the schema, whose fields are {', '.join(fields)}")
        faults = self._faults(self._part_validator, data)
        if faults:
            raise ActionError(f"the data does not fit the schema: {faults}")
        return data

    def validate_whole(self, data: Any) -> Any:
        """Return the output for the data of all parts. Raise ActionError if it does not fit."""
        faults = self._faults(self._whole_validator, data)
        if faults:
            raise ActionError(f"the page's data does not fit the schema: {faults}")
        if self._model is None:
            return self.with_nulls(data)
        complete = _with_nulls(data, self._expanded, only_required=True)  # the other fields have defaults
        try:
            return self._model.model_validate_json(json.dumps(complete))
        except ValidationError as invalid:
            raise ActionError(f"the page's data does not fit {self._model.__name__}: {_explain(invalid)}") from None

    def with_nulls(self, data: Any) -> Any:
        """Return the data with null for each field that it lacks."""
        return _with_nulls(data, self._expanded, only_required=False)

    def _faults(self, validator: Any, data: Any) -> str:
        if data is None:
            return ""
        try:
            errors = list(islice(validator.iter_errors(data), MAX_FAULTS))
        except RecursionError:  # a type that is defined as itself
            raise too_deep(self._name) from None
        return "; ".join(f"{error.json_path}: {error.message[-200:]}" for error in errors)


def merge_data(old: Any, new: Any) -> Any:
    """Join the data of two parts of a page. Lists grow, less what a model repeats; otherwise the first value stands."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: merge_data(old.get(key), new.get(key)) for key in old | new}
    if isinstance(old, list) and isinstance(new, list):
        added = [item for item in new if isinstance(item, int | float) or item not in old]  # numbers do repeat
        return old + added
    if old in (None, "") and new is not None:
        return new
    return old


def _read_file(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SetupError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1000} kB for a schema")
        return json.loads(path.read_bytes())
    except OSError as failure:
        raise SetupError(f"the schema file {path} cannot be read: {failure.strerror}") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except ValueError as broken:
        raise SetupError(f"{path} is not valid JSON: {broken}") from None
    except RecursionError:
        raise too_deep(str(path)) from None


def _checked_dialect(schema: Json, name: str) -> Any:
    """Return the validator class for the schema's dialect. Raise SetupError if the schema breaks that dialect."""
    jsonschema = require("jsonschema", "research")
    dialect = jsonschema.validators.validator_for(schema)
    try:
        dialect.check_schema(schema)
    except jsonschema.SchemaError as fault:
        raise SetupError(f"{name} is not a valid JSON Schema: at {fault.json_path}, {fault.message}") from None
    return dialect


def _lenient_validator(dialect: Any, schema: Json, ignored: Iterable[str]) -> Any:
    rules = dict.fromkeys(ignored, _no_faults)
    rules["oneOf"] = dialect.VALIDATORS["anyOf"]  # with nothing required, several choices may fit
    lenient = require("jsonschema", "research").validators.extend(dialect, rules)
    # On meeting `$schema` again through a reference, jsonschema would go back to the strict rules.
    without_dialect = {key: value for key, value in schema.items() if key != "$schema"}
    return lenient(without_dialect, format_checker=dialect.FORMAT_CHECKER)


def _no_faults(*_: object) -> list[Any]:
    return []


def _without_demands(schema: Any) -> Any:
    """Return the schema as the model is shown it. A model that must fill a field invents a value."""
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key not in ("required", *WHOLE_PAGE_KEYWORDS)}
    return map_subschemas(kept, _without_demands)


def _explain(invalid: ValidationError) -> str:
    faults = []
    for fault in invalid.errors()[:MAX_FAULTS]:
        place = ".".join(map(str, fault["loc"]))
        why = "the page lacks it, so let it be None" if fault["input"] is None else fault["msg"]
        faults.append(f"{place}: {why}")
    return "; ".join(faults)


def _without_nulls(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    if isinstance(data, list):
        return [_without_nulls(item) for item in data]
    return data


def _with_nulls(data: Any, schema: Any, only_required: bool) -> Any:
    schema = without_null_choice(schema)
    if not isinstance(schema, dict):
        return data
    if isinstance(data, list):
        return [_with_nulls(item, schema.get("items"), only_required) for item in data]
    if not isinstance(data, dict):
        return data
    fields = schema.get("properties", {})
    expected_names = required_names(schema) if only_required else list(fields)
    complete = dict.fromkeys(expected_names) | data
    return {name: _with_nulls(value, fields.get(name), only_required) for name, value in complete.items()}
