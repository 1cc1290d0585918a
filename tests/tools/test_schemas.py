"""The schemas that a model is shown: flat, never narrower than the original, and within limits."""

import json

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, create_model

from browseruse import Agent, ScriptedModel
from browseruse.core.errors import SetupError
from browseruse.core.schemas import portable_schema

COLOUR = {"type": "string", "enum": ["red", "blue"]}
NUMBER_OR_NULL = {"anyOf": [{"type": "number"}, {"type": "null"}]}
NESTED_LISTS = {"anyOf": [{"type": "integer"}, {"type": "array", "items": {"$ref": "#/$defs/N"}}]}


def types_that_refer_to_each_other():
    types = {}
    for number in range(20):
        properties = {f"p{step}": {"$ref": f"#/$defs/t{(number + step) % 20}"} for step in (1, 2, 3)}
        types[f"t{number}"] = {"type": "object", "properties": properties}
    return {"type": "object", "properties": {"a": {"$ref": "#/$defs/t0"}}, "$defs": types}


def nested_arrays(depth):
    return json.loads('{"type": "array", "items": ' * depth + "{}" + "}" * depth)


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"properties": {"x": {"$ref": "#/definitions/C"}}, "definitions": {"C": COLOUR}}, "red", "green"),
        ({"properties": {"a/b c": COLOUR, "x": {"$ref": "#/properties/a~1b%20c"}}}, "red", 1),
        ({"properties": {"w": {"anyOf": [COLOUR]}, "x": {"$ref": "#/properties/w/anyOf/0"}}}, "red", 1),
        ({"properties": {"x": {"allOf": [{"$ref": "#/$defs/C"}]}}, "$defs": {"C": COLOUR}}, "red", "green"),
        ({"properties": {"x": {"patternProperties": {".": {"$ref": "#/properties/c"}}}, "c": COLOUR}}, {}, {"a": 1}),
        ({"properties": {"x": {"$ref": "#/$defs/N"}}, "$defs": {"N": NESTED_LISTS}}, [1, [[2]]], "one"),
        ({"properties": {"x": {"type": "array"}}}, [1, {}], 1),
        ({"properties": {"x": {"type": "array", "items": [COLOUR, {"type": "integer"}]}}}, ["red", 1], [1, 1]),
        ({"properties": {"x": {"type": "array", "items": {"anyOf": [True, {"type": "null"}]}}}}, [1, None], 1),
        ({"properties": {"x": {"type": "array", "items": {"$ref": "elsewhere.json"}}}}, ["any"], 1),
        ({"properties": {"x": NUMBER_OR_NULL}, "required": ["x"]}, None, "one"),
        ({"oneOf": [{"properties": {"x": COLOUR}}, {"properties": {"x": {"type": "integer"}}}]}, 1, "green"),
    ],
    ids=range(12),
)
def test_a_flat_schema_keeps_its_meaning(schema, valid, invalid):
    flat = portable_schema({"type": "object"} | schema)
    Draft202012Validator.check_schema(flat)
    assert "$ref" not in json.dumps(flat)
    assert not flat.keys() & {"anyOf", "oneOf", "allOf"}
    assert Draft202012Validator(flat).is_valid({"x": valid})
    assert not Draft202012Validator(flat).is_valid({"x": invalid})


def test_a_property_may_be_named_like_a_keyword():
    properties = {"title": COLOUR, "definitions": COLOUR, "default": {"const": {"$ref": "#/text"}}}
    assert portable_schema({"properties": properties}) == {"properties": properties}


def chain_of_references():
    types = {f"t{number}": {"$ref": f"#/$defs/t{number + 1}"} for number in range(2000)}
    return {"$ref": "#/$defs/t0", "$defs": types}


@pytest.mark.parametrize(
    ("schema", "limit"),
    [
        (types_that_refer_to_each_other(), "200,000 characters"),
        (nested_arrays(200), "64 levels"),
        (chain_of_references(), "64 levels"),
    ],
    ids=range(3),
)
def test_a_schema_beyond_a_limit_is_refused(schema, limit):
    with pytest.raises(SetupError, match=f"limit of {limit}"):
        portable_schema(schema)


def test_an_output_model_beyond_the_limit_is_refused_before_the_model_is_asked():
    output = create_model("Leaf", __base__=BaseModel, name=(str, ...))
    for level in range(16):
        output = create_model(f"Level{level}", left=(output, ...), right=(output, ...))
    model = ScriptedModel([])
    with pytest.raises(SetupError, match="limit of 200,000 characters"):
        Agent(model=model).run("Look", output=output)
    assert model.requests == []
