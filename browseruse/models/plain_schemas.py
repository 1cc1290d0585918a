"""Reducing tool schemas to the subset of JSON Schema that both Gemini and Kimi accept."""

from __future__ import annotations

from typing import Any

from browseruse.core.messages import Json

_KEPT_KEYWORDS = ("type", "description", "enum", "required")


def plain_tool(tool: Json) -> Json:
    """Return the tool with a reduced schema, or with none if it has no parameters."""
    function = dict(tool["function"])
    parameters = function.pop("parameters", {})
    if parameters.get("properties"):
        function["parameters"] = _plain_schema(parameters)
    return tool | {"function": function}


def _plain_schema(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    plain = {keyword: schema[keyword] for keyword in _KEPT_KEYWORDS if keyword in schema}
    if "const" in schema:
        plain["enum"] = [schema["const"]]
    if schema.get("properties"):
        plain["properties"] = {name: _plain_schema(each) for name, each in schema["properties"].items()}
    if "items" in schema:
        plain["items"] = _plain_schema(schema["items"])

    choices = schema.get("anyOf") or schema.get("oneOf")
    if choices:
        # Kimi refuses a type beside anyOf, so the type moves into each choice.
        shared_type = {"type": plain.pop("type")} if "type" in plain else {}
        plain["anyOf"] = [_plain_schema(shared_type | choice) for choice in choices if isinstance(choice, dict)]
    else:
        plain.setdefault("type", "object" if "properties" in plain else "string")
    return plain
