"""`for_each`, `if` and `run_flow`."""

from pathlib import Path

import pytest

from browseruse import Agent, Flow, ScriptedModel
from browseruse.core.errors import SetupError
from tests.flows.kit import DONE, call

ROWS = """<h1>Bills</h1><table><tr><th>Name<th>State<th><tbody id=rows></table><script>
rows.innerHTML = BILLS.map(([name, state]) => `<tr><td>${name}<td>${state}<td>` + (state == 'Paid' ? '' :
  `<button onclick="pay('${name}', this)">Pay</button>`)).join('');
async function pay(name, button) {
  const answer = await fetch('/pay?status=' + ({Refused: 422, Broken: 500}[name] ?? 200), {method: 'POST', body: name});
  if (answer.ok) button.closest('tr').remove();
}</script>"""
LOOP = """steps:
  - {read_list: bills, columns: {name: Name, state: State}}
  - for_each: bills
    where: {state: due}
    steps:
      - click: {role: button, label: Pay, row: '{{bills.name}}'}
"""
SHOW_ONE = [
    call("read_list", name="bills", columns=["name", "state"], first=["Ada", "Paid"]),
    call("click", "Pay"),
    call("for_each", name="bills", column="state", equals="Due"),
]
UNLESS_THERE = """steps:
  - click: Find
  - if: {missing: {role: link, label: York}}
    steps: [click: Create]
    else: [click: Skip]
"""
SEARCH = """<button onclick="FIND">Find</button><div id=found></div>
<button onclick="log('create')">Create</button><button onclick="log('skip')">Skip</button>"""
LOGIN = "<input aria-label=User><input type=password aria-label=Password>"


def serve_bills(bench, *due):
    bench.serve(ROWS.replace("BILLS", str([["Ada", "Paid"], *([name, "Due"] for name in due)])))


def test_the_only_button_of_its_kind_is_still_tied_to_its_item(bench):
    serve_bills(bench, "York")
    bench.record(SHOW_ONE)
    serve_bills(bench, "New York", "York", "Bo")
    result = bench.replays()
    assert bench.seen == ["New York", "York", "Bo"]
    assert [each.status for each in result.items] == ["done"] * 3


def test_the_list_tools_take_a_variable_by_its_name(bench):
    serve_bills(bench, "Bo", "Cy")
    reading = call("read_list", name="bills", columns=["name", "state"], first=["Bo", "{{state}}"])
    loop = call("for_each", name="bills", column="state", equals="{{state}}")
    bench.record([reading, call("click", "Pay"), loop], variables={"state": "Due"})
    assert bench.seen == ["Bo", "Cy"]
    assert bench.flow.steps[1].where == {"state": "{{state}}"}


def test_each_item_has_a_status_and_a_second_call_repeats_only_what_failed(bench, page):
    serve_bills(bench, "Bo", "Refused", "Broken", "Cy")
    model = ScriptedModel([*SHOW_ONE, SHOW_ONE[-1], DONE])
    result = Agent(page, model=model, savable=False).run("Pay what is due", bench.web.url)
    assert bench.seen == ["Bo", "Refused", "Broken", "Cy", "Refused"]
    assert [each.status for each in result.items] == ["done", "failed", "uncertain", "done"]
    assert result.status == "failed"
    assert "2 of 4 items done" in result.reason


def test_each_item_is_confirmed_and_equal_items_are_left_alone(bench):
    serve_bills(bench, "Bo", "Twin", "Twin", "Cy")
    bench.write(LOOP)
    result = bench.replay(approve=lambda question: "Bo" not in question)
    assert bench.seen == ["Cy"]
    assert [each.status for each in result.items] == ["failed", "failed", "failed", "done"]
    assert result.status == "failed"
    assert result.doubts


def test_a_step_in_a_loop_is_healed_once_and_in_its_own_file(bench):
    serve_bills(bench, "Bo", "Cy")
    Path("pay.yaml").write_text("steps:\n  - click: {role: button, label: Settle, row: '{{bills.name}}'}\n")
    bench.write(LOOP.partition("- click")[0] + "- run_flow: pay.yaml\n")
    model = ScriptedModel([call("click", "Pay")])
    bench.replays(heal=True, model=model, timeout=0.5)
    assert bench.seen == ["Bo", "Cy"]
    assert len(model.requests) == 1
    assert "label: Pay, row: '{{bills.name}}'" in Path("pay.yaml").read_text()


def test_out_holds_the_list_and_stays_when_a_page_breaks(site, cli):
    Path("f.yaml").write_text(f"url: {site.url}/orders\nsteps:\n- {{read_list: a, columns: {{n: Order}}, next: Next}}")
    cli("replay", "f.yaml", "--out", "out.csv")
    expected = ["n", *(f"S-{number}" for number in range(101, 121))]
    assert Path("out.csv").read_text().split() == expected
    site.broken_page = 2
    cli("replay", "f.yaml", "--out", "out.csv")
    assert Path("out.csv").read_text().split() == expected


@pytest.mark.parametrize(
    ("find", "logged", "reason"),
    [
        ("found.innerHTML = '<a href=#>New York</a>'", ["create"], ""),
        ("found.innerHTML = 'Loading…'; setTimeout(() => found.innerHTML = '<a href=#>York</a>', 1100)", ["skip"], ""),
        ("fetch('/?status=500')", [], "HTTP 500"),
        (f"found.innerHTML = '{LOGIN}'", [], "login page"),
    ],
)
def test_a_condition_is_decided_only_on_a_sound_page(bench, find, logged, reason):
    bench.serve(SEARCH.replace("FIND", find))
    bench.write(UNLESS_THERE)
    result = bench.replay()
    assert bench.seen == logged
    assert result.status == ("failed" if reason else "done")
    assert reason in result.reason


def test_an_included_flow_shares_variables_and_secrets_and_may_log_in(bench):
    bench.serve(
        LOGIN
        + "<button onclick=\"log(document.querySelector('input').value); document.body.innerText = 'Hi'\">Go</button>"
    )
    Path("parts").mkdir()
    Path("parts/in.yaml").write_text("secrets: [PW]\nsteps: [{type_text: User, text: '{{user}}'}, run_flow: go.yaml]")
    Path("parts/go.yaml").write_text("steps: [{type_text: Password, text: '{{PW}}'}, click: Go]")
    bench.write("steps:\n  - if: {has: Password}\n    steps: [run_flow: parts/in.yaml]\n")
    with pytest.raises(SetupError, match="PW"):
        bench.replay(variables={"user": "ada"})
    bench.replays(variables={"user": "ada"}, secrets={"PW": "walnut-58"})
    assert bench.seen == ["ada"]
    before = bench.flow.with_included()
    Path("parts/go.yaml").write_text("steps: [{type_text: Password, text: '{{PW}}'}, click: Stop]")
    assert bench.flow.with_included() != before


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("steps: [run_flow: ./0.yaml]", "cannot run itself"),
        ("steps: [run_flow: 1.yaml]", "5 deep at most"),
        ("steps: [run_flow: gone.yaml]", "gone.yaml"),
        ("steps: [{for_each: bills, steps: []}]", "needs a step `read_list: bills`"),
        (LOOP.replace("bills.name", "bills.nmae"), "no column of the list"),
        (LOOP + "  - goto: '/{{bills.name}}'", "only within"),
    ],
)
def test_a_bad_nesting_is_refused_before_anything_is_done(text, error):
    for number in range(1, 6):
        Path(f"{number}.yaml").write_text(f"steps: [run_flow: {number + 1}.yaml]")
    Path("0.yaml").write_text(text)
    with pytest.raises(SetupError, match=error):
        Flow.load("0.yaml")


def test_a_dotted_name_is_plain_text_where_there_is_no_such_list():
    assert Flow(steps=[{"type_text": "Template", "text": "{{user.name}} {{ user.name }}"}]).variables == {}


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("{other}/find?status=500", "HTTP 500"),
        ("{other}/find?q=York", "got no answer"),  # it lacks the header that lets another site read it
        ("/broken?q=York", "answered with an error"),
        ("/find?redirect=/login", "login page"),
    ],
)
def test_a_search_that_went_wrong_does_not_show_that_a_record_is_missing(bench, address, reason):
    bench.web.add("/broken", '{"error": "no index"}', {"Content-Type": "application/json"})
    bench.serve(LOGIN, "/login")
    mode = "no-cors" if "status" in address else "cors"
    bench.serve("<input aria-label=Town>" + SEARCH.replace("FIND", f"fetch('{address}', {{mode: '{mode}'}})"))
    bench.write(UNLESS_THERE.replace("steps:\n", "steps:\n  - {type_text: Town, text: York}\n", 1))
    assert reason in bench.replay().reason
    assert bench.seen == []


def test_what_is_on_the_page_is_there_whatever_request_has_failed(bench):
    bench.serve("<a href=/york>York</a>" + SEARCH.replace("FIND", "fetch('/badges?status=503')"))
    bench.write(UNLESS_THERE)
    bench.replays()
    assert bench.seen == ["skip"]


def test_a_health_check_that_fails_is_no_failed_search(bench):
    bench.serve(SEARCH.replace("FIND", "fetch('/v1/healthz?status=503')"))
    bench.write(UNLESS_THERE)
    bench.agree(["create"])
