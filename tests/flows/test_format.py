"""Flow files, as we write them and as people do."""

from pathlib import Path

import pytest

from browseruse import Flow
from browseruse.cli import main
from browseruse.core.actions import ACTIONS
from browseruse.core.errors import SetupError
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import KINDS
from browseruse.flows.wording import stable_part

FIRST = Path(__file__).with_name("version-1.yaml")


def test_version_1_opens_and_is_written_back_the_same():
    flow = Flow.load(FIRST)
    assert (len(flow.steps), flow.values()) == (24, {"item": "Tea", "zip": "01234"})
    assert flow.reads == ["order", "price", "ticket", "summary"]
    assert (flow.steps[8].options, flow.steps[9].text) == (["NO"], "{{zip}}")
    flow.save("again.yaml")
    assert Flow.load("again.yaml") == flow


def test_every_tool_has_a_step():
    assert {action.tool for action in ACTIONS} <= KINDS.keys()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_saved_on_windows(encoding):
    Path("flow.yaml").write_text(FIRST.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert Flow.load("flow.yaml") == Flow.load(FIRST)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "has no list of steps"),
        ("version: 3\nsteps: []", "version 3"),
        ("steps:\n- clik: Save", "step 1: unknown action 'clik': did you mean click?"),
        ("steps:\n- click: {lable: Save}", "unknown key 'lable': did you mean label?"),
        ("steps:\n- click: Save\n  hover: Menu", "start each step with a dash"),
        ("steps:\n- click: Save\n  click: Menu", "line 3, is not valid YAML: click is given twice"),
        ("steps:\n- type_text: Name", "text needs a value"),
        ("steps:\n- type_text: Name\n  text: {{a}} b", "put quotes around"),
        ("steps:\n- drag: Card\n  via: left", "via"),
        ("secrets: {PASSWORD: hunter2}\nsteps: []", "only the name of a secret"),
        ("steps:\n- goto: /{{n}}\n- {read: n, text: 'No {{n}}'}", "step 1 uses n before it is read"),
        ("steps: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("#" * 1_000_001, "the limit is 1 MB"),
    ],
    ids=lambda text: text[:30],
)
@pytest.mark.parametrize("command", ["replay", "export"])
def test_a_bad_flow_is_refused_with_its_cause(command, text, said, capsys):
    Path("flow.yaml").write_text(text)
    assert main([command, "flow.yaml"]) == 2
    assert said in capsys.readouterr().err


def test_a_value_that_no_step_uses_is_not_silently_ignored():
    flow = Flow(variables={"name": "Ada"}, steps=["go_back"])
    with pytest.raises(SetupError, match="no step uses name"):
        flow.values({"name": "Bob"})


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("Ada", "{{name}}"),
        ("Dear Ada,", "Dear {{name}},"),
        ("Adam", "Adam"),
        ("12.50", "12.50"),
        ("12 eggs", "{{n}} eggs"),
    ],
)
def test_only_whole_values_become_variables(typed, written):
    assert Templater({"name": "Ada", "n": "12"}).typed(typed) == written


def test_a_short_name_that_was_typed_is_a_variable_where_the_page_echoes_it():
    templater = Templater({"name": "Di", "city": "To", "unit": "in"})
    assert templater.shown("Hello Di") == "Hello Di"
    for value in templater.values.values():
        templater.typed(value)
    assert templater.shown("Hello Di, Dina is in") == "Hello {{name}}, Dina is in"
    assert templater.shown("Saved. To undo, call") == "Saved. To undo, call"


@pytest.mark.parametrize(
    ("message", "sign"),
    [
        ("Order #A-1042 was placed on 3 March 2031", "placed on"),
        ("Saved at 9:15 pm", "Saved at"),
        ("” was added successfully.", "was added successfully"),
        ("订单 20310303 已提交", "已提交"),
    ],
)
def test_dates_and_numbers_are_no_part_of_an_expectation(message, sign):
    assert stable_part(message) == sign
