"""What a flow needs when nobody watches: evidence of failures, named downloads, and a schema for its editor."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from browseruse.flows.schema import flow_schema

ROOT = Path(__file__).parents[2]


def test_the_evidence_of_a_failure_holds_no_secret(bench):
    bench.serve("<input aria-label=Code oninput='out.innerText = value'><p id=out></p><p>Try later</p>")
    bench.write("secrets: [CODE]\nsteps:\n- {type_text: Code, text: '{{CODE}}'}\n- click: Send")
    result = bench.replay(secrets={"CODE": "quartz-7-lantern"}, timeout=0.1)
    text = result.evidence.text.read_text()
    assert "Try later" in text and "quartz" not in text
    assert str(result.evidence.screenshot) in result.reason and result.evidence.screenshot.stat().st_size


def test_a_download_is_named_from_variables_within_its_folder(bench):
    bench.web.add("/bill", b"%PDF", {"Content-Disposition": "attachment; filename=export.pdf"})
    bench.serve("<a href=/bill>Bill</a>")
    bench.write("steps:\n- {click: Bill, save_as: 'bill {{number}}'}")
    result = bench.replays(variables={"number": "../2031/7"})
    assert [path.name for path in Path("downloads").iterdir()] == ["bill ..-2031-7.pdf"]
    assert [path.read_bytes() for path in result.downloads] == [b"%PDF"]


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs/flow.schema.json").read_text())
    assert published == flow_schema(), "run: make api"


def test_the_schema_takes_real_flows_and_refuses_a_misspelling():
    validator = jsonschema.Draft202012Validator(flow_schema())
    for file in (ROOT / "benchmarks").rglob("flows/*.yaml"):
        validator.validate(yaml.safe_load(file.read_text(encoding="utf-8")))
    validator.validate({"steps": ["go_back", {"if": {"missing": "Ada"}, "steps": [{"click": "Add", "then": "Added"}]}]})
    with pytest.raises(jsonschema.ValidationError):
        validator.validate({"steps": [{"click": {"lable": "Add"}}]})
