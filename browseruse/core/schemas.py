"""JSON Schemas in the flat form that every provider takes, within limits on their size and depth."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json

MAX_DEPTH = 64
MAX_EXPANDED_CHARACTERS = 200_000

# The keywords under which a schema holds other schemas: one, a list of them, or several by name.
_HOLDS_ONE = {
    "additionalItems",
    "additionalProperties",
    "contains",
    "contentSchema",
    "else",
    "if",
    "items",
    "not",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
}
_HOLDS_LIST = {"allOf", "anyOf", "items", "oneOf", "prefixItems"}
_HOLDS_NAMED = {"dependencies", "dependentSchemas", "patternProperties", "properties"}

# These mean nothing once every reference is written out.
_ABOUT_REFERENCES = {"$anchor", "$defs", "$dynamicRef", "$id", "$ref", "$schema", "definitions", "discriminator"}
# OpenAI refuses these at the top of a tool's schema, and the tool has a description of its own.
_NOT_AT_THE_TOP = {"anyOf", "description", "enum", "not"}


def portable_schema(schema: Json, name: str = "the schema") -> Json:
    """Return the schema of a tool's arguments with no references or titles, and no union at the top.

    The result may accept more than the original, but not less, except that an optional property is left out rather
    than set to null. Raise SetupError, which calls the schema `name`, if it is too large or too deep.
    """
    flat = _simplify(expand_references(schema, name))
    if "anyOf" in flat:
        flat["properties"] = _properties_of_choices(flat["anyOf"]) | flat.get("properties", {})
    return {key: value for key, value in flat.items() if key not in _NOT_AT_THE_TOP}


def schema_of_model(model: type[BaseModel], name: str) -> Json:
    """Return the JSON Schema of a pydantic model. Raise SetupError if it is nested too deeply to be written."""
    try:
        return model.model_json_schema()
    except RecursionError:
        raise too_deep(name) from None


def expand_references(schema: Json, name: str, *, strict: bool = False) -> Json:
    """Return the schema with each `$ref` and `allOf` written out in place.

    Where a type refers back to itself, only its `type` is kept. A reference that leads nowhere stands for any value,
    or with `strict` raises SetupError. So does a schema that is too large or too deep.
    """
    _check_nesting(schema, name)
    expanded: Json = _Expander(schema, name, strict).expand(schema, followed=(), depth=1)
    return expanded


def map_subschemas(schema: Json, change: Callable[[Any], Any]) -> Json:
    """Return a copy of `schema` in which `change` has been applied to each schema that it directly holds."""
    changed: Json = {}
    for key, value in schema.items():
        if key in _HOLDS_LIST and isinstance(value, list):
            changed[key] = [change(each) for each in value]
        elif key in _HOLDS_NAMED and isinstance(value, dict):
            changed[key] = {name: change(each) for name, each in value.items()}
        elif key in _HOLDS_ONE and isinstance(value, dict):
            changed[key] = change(value)
        else:
            changed[key] = value
    return changed


def required_names(schema: Json) -> list[str]:
    """Return the properties that a schema requires. In old dialects, `required` may also be true or false."""
    required = schema.get("required")
    return required if isinstance(required, list) else []


def too_deep(name: str) -> SetupError:
    """Return the error for a schema that is nested beyond the limit."""
    return SetupError(f"{name} is nested more deeply than the limit of {MAX_DEPTH} levels: make it flatter")


def _check_nesting(schema: Json, name: str) -> None:
    """Measure the depth without recursion, so that all later code can recurse safely."""
    level: list[Any] = [schema]
    for _ in range(MAX_DEPTH):
        inner = {}
        for container in level:
            for value in container.values() if isinstance(container, dict) else container:
                if isinstance(value, dict | list):
                    inner[id(value)] = value
        level = list(inner.values())
    if level:
        raise too_deep(name)


class _Expander:
    """Counts what it writes, because a few types that refer to each other expand to gigabytes."""

    def __init__(self, root: Json, name: str, strict: bool) -> None:
        self._root = root
        self._name = name
        self._strict = strict
        self._characters = 0

    def expand(self, schema: Any, followed: tuple[str, ...], depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise too_deep(self._name)
        if not isinstance(schema, dict):
            self._count(schema)
            return {} if schema is True else schema

        own = {key: value for key, value in schema.items() if key not in _ABOUT_REFERENCES}
        self._count(map_subschemas(own, lambda _: None))
        expanded = map_subschemas(own, lambda inner: self.expand(inner, followed, depth + 1))

        bases = expanded.pop("allOf") if isinstance(expanded.get("allOf"), list) else []
        if isinstance(schema.get("$ref"), str):
            bases.append(self._follow(schema["$ref"], followed, depth))
        merged: Json = {}
        for part in [*bases, expanded]:
            if isinstance(part, dict):
                merged = _merge(merged, part)
        return merged

    def _follow(self, reference: str, followed: tuple[str, ...], depth: int) -> Any:
        try:
            target = _resolve_pointer(self._root, reference)
        except (LookupError, ValueError, TypeError):
            if self._strict:
                raise SetupError(
                    f"{self._name} refers to {reference}, which is not in it: put it under $defs"
                ) from None
            return {}
        if reference not in followed:
            return self.expand(target, (*followed, reference), depth + 1)
        return {"type": target["type"]} if "type" in target else {}

    def _count(self, written: Any) -> None:
        self._characters += len(json.dumps(written, ensure_ascii=False, default=str))
        if self._characters > MAX_EXPANDED_CHARACTERS:
            raise SetupError(
                f"{self._name} is larger than the limit of {MAX_EXPANDED_CHARACTERS:,} characters once its references "
                "are written out: keep only the fields that are needed, and drop those that refer back to other types"
            )


def _resolve_pointer(root: Json, reference: str) -> Any:
    """Return what a reference such as `#/$defs/Item` points at (RFC 6901)."""
    start, *path = unquote(reference).split("/")
    if start != "#":
        raise LookupError(reference)
    target: Any = root
    for part in path:
        key = part.replace("~1", "/").replace("~0", "~")
        target = target[int(key)] if isinstance(target, list) else target[key]
    return target


def _merge(base: Json, own: Json) -> Json:
    """Join two schemas that must both hold. Where they use the same keyword, `own` wins."""
    merged = base | own
    if isinstance(base.get("properties"), dict) and isinstance(own.get("properties"), dict):
        merged["properties"] = dict(base["properties"])
        for name, schema in own["properties"].items():
            earlier = base["properties"].get(name)
            both_are_objects = isinstance(earlier, dict) and isinstance(schema, dict)
            merged["properties"][name] = _merge(earlier, schema) if both_are_objects else schema
    if required_names(base):
        added = [name for name in required_names(own) if name not in base["required"]]
        merged["required"] = base["required"] + added
    return merged


def _simplify(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    simple = map_subschemas(schema, _simplify)
    simple.pop("title", None)
    if simple.get("default") in (None, ""):
        simple.pop("default", None)
    if "oneOf" in simple:  # once a recursive type is cut short, several choices may fit
        simple.setdefault("anyOf", simple.pop("oneOf"))
    if isinstance(simple.get("items"), list):  # a tuple, in an older dialect
        simple["prefixItems"] = simple.pop("items")
        simple["items"] = simple.pop("additionalItems", {})
    if simple.get("type") == "array":
        simple.setdefault("items", {})  # OpenAI refuses an array without it
    if isinstance(simple.get("properties"), dict):
        for name, each in simple["properties"].items():
            if name not in required_names(simple):
                simple["properties"][name] = without_null_choice(each)
    return simple


def without_null_choice(schema: Any) -> Any:
    """Return "X" for a schema that says "X or null", and any other schema as it is."""
    if not isinstance(schema, dict) or not isinstance(schema.get("anyOf"), list):
        return schema
    choices = [choice for choice in schema["anyOf"] if choice != {"type": "null"}]
    if len(choices) != 1 or not isinstance(choices[0], dict):
        return schema
    return choices[0] | {key: value for key, value in schema.items() if key != "anyOf"}


def _properties_of_choices(choices: list[Any]) -> Json:
    """Return the properties of all the choices of a union. One that they define differently becomes a union itself."""
    definitions: dict[str, list[Any]] = {}
    for choice in choices:
        if isinstance(choice, dict):
            for name, schema in choice.get("properties", {}).items():
                definitions.setdefault(name, []).append(schema)

    properties: Json = {}
    for name, schemas in definitions.items():
        all_alike = all(schema == schemas[0] for schema in schemas)
        properties[name] = schemas[0] if all_alike else {"anyOf": schemas}
    return properties
