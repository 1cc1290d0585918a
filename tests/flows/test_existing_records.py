"""Jobs on a record that exists: they must reach that one and no other, and really change it."""

import re
from pathlib import Path

import pytest

from browseruse import ScriptedModel
from tests.flows.kit import DONE, call


def people(*rows):
    cells = "".join(
        f"""<tr><td>{name}<td>{manager}<td><button onclick="log('{name}')">Delete</button>""" for name, manager in rows
    )
    return f"<table><tr><th>Name<th>Manager<th>{cells}</table>"


def record_deleting(bench, name):
    bench.record([call("click", "Delete")], task="Delete {{name}}", variables={"name": name})


def test_a_name_in_another_column_is_not_the_record(bench):
    bench.serve(people(("Ada Byron", "Cy Young"), ("Bo Chen", "Ann Lee"), ("Cy Young", "Di Wu")))
    record_deleting(bench, "Ada Byron")
    assert bench.replay(variables={"name": "Ann Lee"}, timeout=0.3).status == "failed"
    assert bench.seen == []
    bench.replays(variables={"name": "Cy Young"})
    assert bench.seen == ["Cy Young"]


def test_a_number_in_brackets_belongs_to_a_variables_name(bench):
    bench.serve(people(("Plan", "Ada"), ("Budget (2024)", "Bo")))
    record_deleting(bench, "Plan")
    assert bench.replay(variables={"name": "Budget (2023)"}, timeout=0.3).status == "failed"
    bench.replays(variables={"name": "Budget (2024)"})
    assert bench.seen == ["Budget (2024)"]


def test_a_search_that_jumps_to_a_near_match_changes_nothing(bench):
    bench.serve("<form action=/person><input type=search name=q aria-label=Find></form>")
    page = """<h1>%s</h1><h2>Contact</h2><button onclick="log('archive')">Archive</button>"""
    bench.serve(page % "Ada Byron", "/person")
    script = [call("type_text", "Find", text="{{name}}", submit=True), call("click", "Archive")]
    bench.record(script, variables={"name": "Ada Byron"})
    bench.serve(page % "Joann Leeds", "/person")
    assert 'does not show "Ann Lee"' in bench.replay(variables={"name": "Ann Lee"}, timeout=0.3).reason
    assert bench.seen == []


@pytest.mark.parametrize(
    ("recorded", "replayed"),
    [("Archived: 1, skipped: 0", "Archived: 0, skipped: 1"), ("1 of 1 records updated", "0 of 1 records updated")],
)
def test_a_count_of_zero_confirms_nothing(bench, recorded, replayed):
    page = """<button onclick="log('go'); out.innerText = '%s'">Apply</button><p id=out role=status></p>"""
    bench.serve(page % recorded)
    bench.record([call("click", "Apply")])
    bench.replays()
    bench.serve(page % replayed)
    assert bench.replay(timeout=0.3).status == "failed"


def test_a_cell_that_saved_itself_when_recorded_must_do_so_again(bench):
    bench.serve("""<label>Price <input onchange="isNaN(value) || log(value)"></label><button>Help</button>""")
    script = [call("type_text", "Price", text="{{price}}"), call("press_key", key="Tab")]
    bench.record(script, variables={"price": "12.5"})
    assert "nothing was sent" in bench.replay(variables={"price": "14 EUR"}, timeout=0.3).reason


@pytest.mark.parametrize(
    ("content", "reason"), [(b"<!DOCTYPE html><title>Log in</title>", "a web page"), (b'{"error": "No"}', "an error")]
)
def test_an_error_under_the_name_of_a_report_is_no_report(bench, content, reason):
    bench.web.add("/report.csv", content, {"Content-Disposition": "attachment"})
    bench.serve("<a href=/report.csv download=report.csv>Export</a>")
    bench.write("steps: [{click: Export, then: {download: report.csv}}]")
    assert reason in bench.replay().reason


NOTE = """<form onsubmit="log(who.value); out.innerText = '%s'; return false">
  <label>Name <input id=who></label><button>%s</button></form><p id=out></p>"""


@pytest.mark.parametrize(
    ("button", "script"),
    [("Send", [call("type_text", "Name", text="Bo", submit=True)]), ("Submit", [call("click", "Submit")] * 2)],
    ids=["by Enter", "by a renamed button"],
)
def test_a_healing_model_cannot_send_the_form_again(bench, button, script):
    bench.serve(NOTE % ("Message sent", "Send"))
    bench.record([call("type_text", "Name", text="{{name}}"), call("click", "Send")], variables={"name": "Ada"})
    bench.serve(NOTE % ("In the outbox", button))
    bench.replay(variables={"name": "Bo"}, heal=True, model=ScriptedModel([*script, DONE]), timeout=0.3)
    assert bench.seen == ["Bo"]


def test_a_healing_model_cannot_take_a_near_name(bench):
    bench.serve(people(("Ada Byron", "Cy"), ("Ann Lee-Smith", "Cy")))
    record_deleting(bench, "Ada Byron")

    def click_the_last(view):
        return call("click", index=int(re.findall(r"\[(\d+)\] <button> Delete", view)[-1]))

    model = ScriptedModel([click_the_last, DONE])
    assert bench.replay(variables={"name": "Ann Lee"}, heal=True, model=model, timeout=0.3).status == "failed"
    assert bench.seen == []


SHOP = """<button onclick="localStorage.cart = (localStorage.cart ?? '') + 'Lamp;'">Add</button>
  <button onclick="order()">Order</button><script>
  const order = () => document.cookie ? log(localStorage.cart) : location = "/login"</script>"""
LOGIN = """<input aria-label=User><input type=password aria-label=Password>
  <button onclick="document.cookie = 'in=1'; location = '/'">Log in</button>"""


def test_a_flow_that_starts_again_after_a_login_does_not_fill_the_cart_twice(bench):
    bench.serve(SHOP)
    bench.serve(LOGIN, "/login")
    Path("log-in.yaml").write_text(f"url: {bench.web.url}/login\nsteps: [click: Log in]")
    bench.write("steps: [click: Add, {click: Order, then: {sends: []}}]")
    bench.replays(login_flow="log-in.yaml")
    assert bench.seen == ["Lamp;"]
