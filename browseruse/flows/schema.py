"""The flow format as a JSON Schema, made from its models, so that an editor can check a file."""

from __future__ import annotations

from typing import Any

from pydantic.json_schema import models_json_schema

from browseruse.core.messages import Json
from browseruse.flows.format import Flow
from browseruse.flows.parts import Expectation, Part, Selector
from browseruse.flows.steps import KINDS, GoBack

TEXT = ["string", "number", "boolean"]  # a flow reads 7 and no as text
ANNOTATIONS = ("title", "default")  # they would double the size, and tell nothing that the keys do not
NAMES = {"type": "array", "items": {"type": "string"}}
UNQUOTED_PLACEHOLDER = {"type": "object", "maxProperties": 1, "additionalProperties": {"type": "null"}}


def flow_schema() -> Json:
    """Return the schema, with the short forms that the models also accept."""
    models: list[type[Part]] = [Flow, *KINDS.values()]
    _, schema = models_json_schema([(model, "validation") for model in models])
    definitions = _with_short_forms(schema["$defs"])
    steps = [{"$ref": f"#/$defs/{kind.__name__}"} for kind in KINDS.values()]
    definitions["Step"] = {"anyOf": [*steps, {"const": GoBack.tool}]}
    definitions[GoBack.__name__]["required"] = [GoBack.tool]
    for part in (Selector, Expectation):
        long_form = definitions[part.__name__]
        definitions[part.__name__] = {"anyOf": [long_form, long_form["properties"][part.short]]}
    flow = definitions.pop(Flow.__name__)
    for key in ("variables", "secrets"):
        flow["properties"][key] = {"anyOf": [flow["properties"][key], NAMES, {"type": "null"}]}
    definitions["SecretUse"]["type"] = ["object", "null"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **flow, "$defs": definitions}


def _with_short_forms(node: Any) -> Any:
    """Let a text be any scalar, and a list of texts be a single one."""
    if isinstance(node, list):
        return [_with_short_forms(each) for each in node]
    if not isinstance(node, dict):
        return node
    node = {key: _with_short_forms(value) for key, value in node.items() if key not in ANNOTATIONS}
    if node.get("type") == "string" and "enum" not in node and "const" not in node:
        return {"anyOf": [node | {"type": TEXT}, UNQUOTED_PLACEHOLDER]}
    if node.get("type") == "array" and "$ref" not in node.get("items", {}):
        return {"anyOf": [node, node["items"]]}
    return node
