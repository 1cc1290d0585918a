"""Healing: the model does one step, nothing is done twice, and the file changes only on success."""

import pytest

from browseruse import ScriptedModel
from tests.flows.kit import DONE, call

FLOW = """steps:
  # Who it is for
  - type_text: {role: textbox, label: Name}
    text: '{{name}}'
  - click: {role: button, label: Send}
    then: {text: Message sent}
  # Tidy up
  - click: {role: button, label: Finish}
"""
PAGE = """<label>Name <input id=n onchange="log('typed ' + value)"></label>
  <button onclick="log('sent'); out.innerText = 'Message sent'">Send</button>
  <button onclick="log('finished')">Finish</button><p id=out></p>"""
BANNER = (
    '<div style="position:fixed; inset:0; background:#fff"><button onclick=parentNode.remove()>Agree</button></div>'
)
ONCE = ["typed Ada", "sent", "finished"]


@pytest.fixture
def heal(bench):
    bench.write(FLOW)

    def heal(html, *script):
        bench.serve(html)
        bench.model = ScriptedModel(script)
        return bench.replay(heal=True, model=bench.model, variables={"name": "Ada"}, timeout=0.3)

    return heal


def test_a_renamed_button_costs_one_turn_and_one_line(bench, heal):
    before = bench.path.read_text()
    result = heal(PAGE.replace(">Send", ">Submit"), call("click", "Submit"))
    assert (result.status, bench.seen, len(bench.model.requests)) == ("done", ONCE, 1)
    assert bench.path.read_text() == before.replace("label: Send", "label: Submit")
    assert "-  - click: {role: button, label: Send}\n+  - click: {role: button, label: Submit}" in result.diff
    assert result.usage.tokens > 0
    bench.replays(variables={"name": "Ada"})


def test_a_renamed_field_keeps_its_variable(bench, heal):
    assert heal(PAGE.replace("Name", "Recipient"), call("type_text", "Recipient", text="Ada")).status == "done"
    bench.replays(variables={"name": "Bob"})
    assert bench.seen == ["typed Bob", "sent", "finished"]


def test_what_was_in_the_way_becomes_an_optional_step(bench, heal):
    assert (heal(PAGE + BANNER, call("click", "Agree")).status, bench.seen) == ("done", ONCE)
    assert [(str(step), step.optional) for step in bench.flow.steps[:2]] == [
        ('click button "Agree"', True),
        ('type_text textbox "Name"', False),
    ]


def test_an_action_that_was_made_is_not_made_again_nor_the_next_one_early(bench, heal):
    html = PAGE.replace("Message sent", "Thanks, it is on its way")
    result = heal(html, call("click", "> Send"), call("click", "> Finish"), DONE)
    assert (result.status, bench.seen) == ("done", ONCE), result.reason
    assert bench.flow.steps[1].then.text == ["Thanks, it is on its way"]


def test_a_value_is_found_again(bench, heal):
    bench.write("steps:\n- {read: total, text: 'Total: {{total}}'}\n- {expect: '{{name}}'}")
    assert heal("<p>Ada</p><p>Amount due: 12.50</p>", call("done", answer="12.50")).output == {"total": "12.50"}
    assert bench.flow.steps[0].text == "Amount due: {{total}}"


@pytest.mark.parametrize(
    ("html", "script", "said"),
    [
        (PAGE.replace(">Send", ">Erase"), [DONE | {"success": False, "answer": "no such button"}], "no such button"),
        (PAGE.replace(">Send", ">Erase"), [DONE], "what it did is not the step"),
        (PAGE.replace("Name", "To"), [call("type_text", "> To", text="Eve"), DONE], "what it did is not the step"),
        (PAGE.replace("Message sent", "Error: quota"), [], 'The page says "Error: quota"'),
        (PAGE.replace(">Send", ">Submit").replace(">Finish", ">x"), [call("click", "Submit")], "step 3 of 3"),
    ],
    ids=["gives up", "only claims", "another value", "the site refuses", "a later step fails"],
)
def test_the_file_is_left_alone_unless_the_replay_succeeds(bench, heal, html, script, said):
    before = bench.path.read_text()
    result = heal(html, *script)
    assert (result.status, bench.path.read_text()) == ("failed", before)
    assert said in result.reason
    assert bool(bench.model.requests) == bool(script)
