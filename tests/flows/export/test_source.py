"""The file that export writes, without running it."""

import ast
import sys
from pathlib import Path
from typing import Literal

import pytest

from browseruse import Flow
from browseruse.core.errors import SetupError
from browseruse.flows import steps
from browseruse.flows.export.bundle import full_bundle
from browseruse.flows.export.writer import export
from tests.flows.kit import lint

EVERY_STEP = Path(__file__).parent.parent / "version-1.yaml"


def flow_of(*flow_steps, **keys):
    return Flow(url="http://127.0.0.1/", steps=list(flow_steps), **keys)


def test_every_step_exports_to_clean_code_that_imports_nothing_of_ours():
    flow = Flow.load(EVERY_STEP)
    flow.steps = [step for step in flow.steps if step.tool != "call"]
    source = export(flow, "test_all.py")
    Path("test_all.py").write_text(source, encoding="utf-8")
    lint("test_all.py")
    imports = [ast.unparse(node) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    assert imports and not [line for line in imports if "browseruse" in line]


def test_all_the_helpers_together_are_clean_code():
    bundle = full_bundle()
    sources = [definition.source for definition in bundle.definitions]
    Path("helpers.py").write_text("\n\n\n".join([bundle.import_lines(), *sources]) + "\n", encoding="utf-8")
    lint("--extend-ignore=F401,I001", "helpers.py")


def test_the_helpers_need_only_playwright():
    packages = {each.module.partition(".")[0] for each in full_bundle().imports}
    assert packages - sys.stdlib_module_names == {"playwright"}
    assert "script" not in full_bundle().names  # it reads files of the package


def test_only_the_helpers_that_are_used_are_copied():
    assert "def drag(" not in export(flow_of({"click": "Save"}), "test_x.py")
    assert "def drag(" in export(flow_of({"drag": "Card", "dx": 5}), "test_x.py")


def test_a_variable_cannot_take_the_name_of_a_helper():
    flow = flow_of({"type_text": "Note", "text": "{{poll_ms}}"}, variables={"poll_ms": "x"})
    assert 'POLL_MS_ = "x"' in export(flow, "test_x.py")


class Shake(steps.Step):
    shake: None = None


Shake.tool = "shake"  # set afterwards, so that flow files do not come to know it


class GentleClick(steps.Click):
    force: Literal["gentle", "firm"] = "firm"


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (Shake(), "the step `shake` cannot be exported"),
        (GentleClick(click="Save", force="gentle"), "`force` in the step `click .*` cannot be exported"),
        ({"call": "notify"}, "a tool of your own"),
        ({"answer_dialog": "accept"}, "right after the action"),
        ({"expect": {"download": "*.pdf"}}, "move that to the `then`"),
        ({"press_key": "Space", "then": {"checked": True}}, "no target that could be checked"),
    ],
)
def test_what_cannot_be_compiled_is_refused(step, said):
    with pytest.raises(SetupError, match=said):
        export(flow_of(step), "test_x.py")
