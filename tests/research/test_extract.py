import json
import re
from datetime import date

import pytest
from pydantic import BaseModel

from browseruse.core.errors import ContextOverflow, SetupError
from browseruse.models.scripted import ScriptedModel
from browseruse.research.extraction import extract
from tests.research.servers import article
from tests.tools.test_schemas import nested_arrays, types_that_refer_to_each_other

ITEM = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "price": {"type": "number"}},
    "required": ["price"],
}
SHOP = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {
        "title": {"type": "string"},
        "phone": {"type": "string"},
        "items": {"type": "array", "items": {"$ref": "#/definitions/item"}, "minItems": 1},
    },
    "required": ["title", "phone", "items"],
    "definitions": {"item": ITEM},
}


class Item(BaseModel):
    name: str
    price: float | None


class Shop(BaseModel):
    opened: date | None
    currency: str = "USD"
    items: list[Item]


def record(**data):
    return {"tool": "record", **data}


@pytest.fixture
def run(serve):
    def run(schema, steps, page=None, **options):
        model = ScriptedModel(steps)
        url = serve({"/": page or article("Cards cost 2.50.")}).url
        return extract(url, schema, model=model, allow=["127.0.0.1"], **options), model

    return run


def test_what_the_page_lacks_is_null_and_what_does_not_fit_goes_back(run):
    steps = [record(items=[{"price": "$2.50"}]), record(title="Shop", items=[{"name": "Card", "price": None}])]
    result, model = run(SHOP, steps)
    assert "$.items[0].price: '$2.50' is not of type 'number'" in model.views[1]
    assert result.status == "done"
    assert result.output == {"title": "Shop", "phone": None, "items": [{"name": "Card", "price": None}]}
    assert json.loads(result.answer) == result.output
    offered = json.dumps(model.requests[0]["tools"])
    assert '"price"' in offered
    assert "required" not in offered


def test_data_that_never_fits_fails(run):
    result, _ = run(SHOP, [record(title=7), record(other="x"), record(title=7)])
    assert (result.status, result.output) == ("failed", None)
    assert "$.title" in result.reason


def test_a_pydantic_model(run):
    result, _ = run(Shop, [record(currency=None, items=[{"name": "Card"}])])
    assert result.output == Shop(opened=None, items=[Item(name="Card", price=None)])
    result, _ = run(Shop, [record(opened="2016-05-01", items=[{"price": 2.5}])])
    assert (result.status, json.loads(result.answer)["opened"]) == ("failed", "2016-05-01")
    assert "items.0.name: the page lacks it" in result.reason


def read_items(view):
    found = re.findall(r"(Item \d+)[ |\n]+\$(\d+)", view)
    return record(data=[{"name": name, "price": int(price)} for name, price in found])


@pytest.mark.parametrize(
    ("frame", "item", "on_every_part"),
    [
        ("<table><tr><th>Name<th>Price</tr>{}</table>", "<tr><td>Item {0}<td>${0}", "| Name | Price |"),
        ("<main>{}</main>", "<div><h3>Item {0}</h3><p>${0}</p><p>In stock</p></div>", "In stock"),
    ],
)
def test_a_long_page_is_covered_whole(run, frame, item, on_every_part):
    page = frame.format("".join(map(item.format, range(1200))))
    result, model = run({"type": "array", "items": ITEM}, [read_items] * 20, page)
    assert result.output == [{"name": f"Item {n}", "price": n} for n in range(1200)]
    assert len(model.views) > 2
    assert all(on_every_part in view for view in model.views)


def test_parts_shrink_to_a_small_context_and_a_limit_keeps_what_was_read(run):
    def small_context(view):
        if view.count("Item") > 300:
            raise ContextOverflow("too long")
        return read_items(view)

    page = "".join(f"<p>Item {n} ${n}</p>" for n in range(600))
    assert len(run({"type": "array", "items": ITEM}, [small_context] * 20, page)[0].output) == 600
    result, _ = run({"type": "array", "items": ITEM}, [small_context] * 20, page, max_steps=1)
    assert (result.status, json.loads(result.answer)[0]) == ("stopped", {"name": "Item 0", "price": 0})


def test_a_page_that_cannot_be_had_fails(serve):
    result = extract(serve({}).url, SHOP, model=ScriptedModel([]), allow=["127.0.0.1"])
    assert result.status == "failed"
    assert "HTTP 404" in result.reason


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_schema_file_as_windows_saves_it(run, tmp_path, encoding):
    (tmp_path / "item.json").write_text(json.dumps(ITEM, indent=2), encoding=encoding, newline="\r\n")
    assert run("item.json", [record(name="Card")])[0].output == {"name": "Card", "price": None}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (None, "cannot be read"),
        ('{"type": "object",}', "not valid JSON: .* line 1"),
        ('{"title": "string"}', "not a JSON Schema, which looks like"),
        ("[]", "not a JSON Schema"),
        ('{"properties": {"a": {"type": "text"}}}', r"at \$.properties.a.type"),
        ('{"properties": {"a": {"$ref": "other.json"}}}', "refers to other.json"),
        (" " * 100_001, "larger than the limit"),
        (json.dumps(types_that_refer_to_each_other()), "limit of 200,000 characters"),
        (json.dumps(nested_arrays(200)), "limit of 64 levels"),
        ("[" * 50_000, "limit of 64 levels"),
    ],
    ids=range(10),
)
def test_a_bad_schema_is_refused_in_one_line(run, tmp_path, text, said):
    if text:
        (tmp_path / "bad.json").write_text(text)
    with pytest.raises(SetupError, match=said) as refusal:
        run("bad.json", [])
    assert "\n" not in str(refusal.value)


def test_a_schema_just_within_the_limits_or_recursive_is_used(run):
    assert run(nested_arrays(60), [record(data=[[]])])[0].output == [[]]
    tree = {"type": "object", "properties": {"name": {"type": "string"}, "child": {"$ref": "#"}}}
    result, _ = run(tree, [record(child={"child": {"name": 7}}), record(child={"child": {"name": "Leaf"}})])
    assert result.output == {"name": None, "child": {"name": None, "child": {"name": "Leaf"}}}


def test_a_type_that_is_defined_as_itself_is_an_error(run):
    result, _ = run({"$ref": "#"}, [record(data=1)])
    assert result.status == "error"
    assert "limit of 64 levels" in result.reason
