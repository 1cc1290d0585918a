"""The user's schema, in which anything may be null, since a page may lack anything."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from browseruse.core.errors import ActionError, SetupError, require
from browseruse.core.messages import Json
from browseruse.core.tool import portable_schema

SchemaLike = Json | type[BaseModel] | Path | str
EXAMPLE = '{"type": "object", "properties": {"title": {"type": "string"}}}'
MOST_BYTES = 100_000
ABOUT_THE_WHOLE = ("minItems", "minProperties", "contains")  # one part of a page need not satisfy these
_LITERALS = ("const", "default", "enum", "examples")


class Schema:
    def __init__(self, given: SchemaLike) -> None:
        self._model = given if isinstance(given, type) and issubclass(given, BaseModel) else None
        name = str(given) if isinstance(given, str | Path) else "the schema"
        schema = _read(given) if isinstance(given, str | Path) else given
        schema = self._model.model_json_schema() if self._model else schema
        if not isinstance(schema, dict) or not schema.keys() & {
            "type",
            "properties",
            "$ref",
            "anyOf",
            "allOf",
            "oneOf",
        }:
            raise SetupError(f"{name} is not a JSON Schema, which looks like {EXAMPLE}")
        jsonschema = require("jsonschema", "research")
        kind = jsonschema.validators.validator_for(schema)
        try:
            kind.check_schema(schema)
        except jsonschema.SchemaError as fault:
            raise SetupError(f"{name} is not a valid JSON Schema: at {fault.json_path}, {fault.message}") from None
        self._schema = {key: value for key, value in schema.items() if key != "$schema"}
        self._shape = _inlined(self._schema, self._schema, name)
        self.description = str(self._shape.get("description", ""))
        self._boxed = "properties" not in self._shape  # a tool's arguments must be an object

        def lenient(*dropped: str) -> Any:
            # With nothing required, several branches of a oneOf may fit.
            changes = dict.fromkeys(("required", *dropped), lambda *_: ()) | {"oneOf": kind.VALIDATORS["anyOf"]}
            return jsonschema.validators.extend(kind, changes)(self._schema, format_checker=kind.FORMAT_CHECKER)

        self._of_part, self._of_whole = lenient(*ABOUT_THE_WHOLE), lenient()

    def parameters(self) -> Json:
        """The arguments of the tool that takes the data."""
        shape = {"properties": {"data": self._shape}} if self._boxed else self._shape
        return {**_nothing_required(portable_schema(shape)), "type": "object"}

    def part(self, arguments: Json) -> Any:
        """The data in a tool call, without its nulls. Raises ActionError if it does not fit."""
        data = _without_nulls(arguments.get("data") if self._boxed else arguments)
        known = self._shape.get("properties", {})
        if known and data and not data.keys() & known.keys():
            raise ActionError(f"the data does not fit the schema, whose fields are {', '.join(known)}")
        if faults := _faults(self._of_part, data):
            raise ActionError(f"the data does not fit the schema: {faults}")
        return data

    def with_nulls(self, data: Any) -> Any:
        return _with_nulls(data, self._shape)

    def whole(self, data: Any) -> Any:
        """The validated output. Raises ActionError if the parts together do not fit."""
        if faults := _faults(self._of_whole, data):
            raise ActionError(f"the page's data does not fit the schema: {faults}")
        if self._model is None:
            return self.with_nulls(data)
        try:
            return self._model.model_validate_json(json.dumps(_with_nulls(data, self._shape, only_needed=True)))
        except ValidationError as invalid:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc']))}: "
                + ("the page lacks it, so let it be None" if fault["input"] is None else fault["msg"])
                for fault in invalid.errors()[:5]
            )
            raise ActionError(f"the page's data does not fit {self._model.__name__}: {faults}") from None


def merged(old: Any, new: Any) -> Any:
    """Join the data of two parts of a page. Lists grow, less what a model repeats; otherwise the first value stands."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: merged(old.get(key), new.get(key)) for key in old | new}
    if isinstance(old, list) and isinstance(new, list):
        return old + [item for item in new if isinstance(item, int | float) or item not in old]
    return new if old in (None, "") and new is not None else old


def _read(path: Path | str) -> Any:
    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise SetupError(f"{path} is larger than the limit of {MOST_BYTES // 1000} kB for a schema")
        return json.loads(Path(path).read_bytes())
    except OSError as failure:
        raise SetupError(f"the schema file {path} cannot be read: {failure.strerror}") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except json.JSONDecodeError as broken:
        raise SetupError(f"{path} is not valid JSON: {broken}") from None


def _inlined(node: Any, root: Json, name: str, within: tuple[str, ...] = ()) -> Any:
    """The schema as the model is shown it: references and allOf spelt out."""
    if isinstance(node, list):
        return [_inlined(each, root, name, within) for each in node]
    if not isinstance(node, dict):
        return node
    shape: Json = {}
    for key, value in node.items():
        if key == "properties":
            shape[key] = {field: _inlined(each, root, name, within) for field, each in value.items()}
        elif key not in ("$ref", "$defs", "definitions", "$id", *ABOUT_THE_WHOLE):
            shape[key] = value if key in _LITERALS else _inlined(value, root, name, within)
    bases = shape.pop("allOf", [])
    if (reference := node.get("$ref")) and reference not in within:
        bases.append(_inlined(_target(reference, root, name), root, name, (*within, reference)))
    for base in filter(lambda base: isinstance(base, dict), bases):
        fields = base.get("properties", {}) | shape.get("properties", {})
        shape = base | shape | ({"properties": fields} if fields else {})
    return shape


def _nothing_required(node: Any) -> Any:
    """A model that must fill a field invents a value."""
    if isinstance(node, dict):
        return {k: _nothing_required(v) for k, v in node.items() if not (k == "required" and isinstance(v, list))}
    return [_nothing_required(each) for each in node] if isinstance(node, list) else node


def _target(reference: str, root: Json, name: str) -> Any:
    referencing = require("referencing", "research")
    resolver = referencing.Registry().resolver_with_root(referencing.Resource.opaque(root))
    try:
        return resolver.lookup(reference).contents
    except require("referencing.exceptions", "research").Unresolvable:
        raise SetupError(f"{name} refers to {reference}, which is not in it: put it under $defs") from None


def _faults(validator: Any, data: Any) -> str:
    errors = validator.iter_errors(data) if data is not None else ()
    return "; ".join([f"{error.json_path}: {error.message[-200:]}" for error in errors][:5])


def _without_nulls(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    return [_without_nulls(item) for item in data] if isinstance(data, list) else data


def _with_nulls(data: Any, shape: Any, only_needed: bool = False) -> Any:
    """`only_needed` leaves out the fields that have defaults of their own."""
    if not isinstance(shape, dict):
        return data
    choices = [each for each in shape.get("anyOf", ()) if each != {"type": "null"}]
    shape = choices[0] if len(choices) == 1 and isinstance(choices[0], dict) else shape
    if isinstance(data, list):
        return [_with_nulls(item, shape.get("items"), only_needed) for item in data]
    if not isinstance(data, dict):
        return data
    fields = shape.get("properties", {})
    names = dict.fromkeys([*(shape.get("required", ()) if only_needed else fields), *data])
    return {name: _with_nulls(data.get(name), fields.get(name), only_needed) for name in names}
