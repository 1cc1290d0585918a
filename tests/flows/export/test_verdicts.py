"""One table of cases, each run by a replay and by the exported test. Both must reach the given verdict."""

import json
from typing import NamedTuple

import pytest
from playwright.sync_api import Error

TIMEOUT = 1.5  # of the cases that fail


class Case(NamedTuple):
    html: str
    steps: str
    passes: bool
    sent: list | None = None  # the bodies that the server must have been given


def form(on_save, fields="<label>Name <input id=n></label>"):
    """A page with fields and a Save button. `post(url)` sends the value of #n, and `say(text)` shows a message."""
    return f"""{fields}<button id=save>Save</button><div id=out></div><script>
      const post = (url, body = n.value) => fetch(url, {{method: "POST", body}});
      const say = (text) => out.innerHTML = text;
      save.onclick = async () => {{ {on_save} }}</script>"""


def saves(url):
    """The page says Saved whatever the answer is."""
    return f"post('{url}').catch(() => {{}}); say('Saved')"


def dropdown(*labels):
    options = "".join(f"<li role=option>{label}" for label in labels)
    return f"""<div id=n role=combobox aria-label=City tabindex=0 onclick="list.hidden = false">Choose</div>
      <ul id=list role=listbox hidden onclick="n.value = n.innerText = event.target.innerText; hidden = true">
      {options}</ul>"""


def select(*labels):
    options = "".join(f"<option value={number}>{label}" for number, label in enumerate(labels))
    return f"<label>City <select id=n>{options}</select></label>"


def buttons(*labels):
    return "".join(f"<button onclick='log(innerText)'>{label}</button>" for label in labels)


def rows(*cells):
    return "<table>" + "".join(f"<tr><td>{cell}<td><button onclick=\"log('{cell}')\">Go</button>" for cell in cells)


def price(on_change):
    return f'<label>Name <input id=n onchange="{on_change}"></label>'


SAVE = "- {click: {role: button, label: Save}, then: %s}\n"
ADA = "- {type_text: Name, text: Ada}\n" + SAVE
PRICE = "- {type_text: Name, text: '12.50'}\n" + SAVE % "Saved"
YORK = "- {select_option: {role: combobox, label: City}, options: York}\n" + SAVE % "Saved"
GOOD = saves("/api")

CASES = {
    "accepted write": Case(form(GOOD), ADA % "Saved", True, ["Ada"]),
    "write answered 500": Case(form(saves("/api?status=500")), ADA % "Saved", False),
    "write answered 500 late": Case(form(saves("/api?status=500&delay=400")), ADA % "Saved", False),
    "write sent by a timer": Case(
        form("say('Saved'); setTimeout(() => post('/api?status=422'), 300)"), ADA % "Saved", False
    ),
    "expected status": Case(form(saves("/api?status=409")), ADA % "{text: Saved, status: 409}", True),
    "dropped write": Case(form(saves("http://127.0.0.1:1/api")), ADA % "Saved", False),
    "error in a good answer": Case(form(saves("/error.json")), ADA % "Saved", False),
    "typed value to another site": Case(form(saves("{other}/api?status=500")), ADA % "Saved", False),
    "analytics on another site": Case(
        form("post('{other}/count?status=500', 'hit').catch(() => {});" + GOOD), ADA % "Saved", True
    ),
    "aria-invalid": Case(form("n.ariaInvalid = true; say('Saved')"), ADA % "Saved", False),
    "red alert": Case(form("say('Saved <p role=alert style=color:red>Nein</p>')"), ADA % "Saved", False),
    "browser validation": Case(
        "<form action=/api><label>Name <input type=email></label><button>Save</button></form>", ADA % "{}", False
    ),
    "saved is not unsaved": Case(form("say('Unsaved')"), ADA % "saved", False),
    "passing toast": Case(form("say('Saved'); setTimeout(() => say(''), 400)"), ADA % "Saved", True),
    "formatted value": Case(form(GOOD, price("value = '$' + value")), PRICE, True, ["$12.50"]),
    "changed value": Case(form(GOOD, price("value = '1,250'")), PRICE, False, []),
    "value overwritten by a look-up": Case(
        form(GOOD, price("") + "<label>Code <input oninput='n.value = 99'></label>"),
        PRICE.replace("- {click", "- {type_text: Code, text: A1}\n- {click"),
        False,
        [],
    ),
    "picked suggestion": Case(
        form(GOOD, price("") + "<p role=option onclick='n.value = innerText'>Ada Lovelace</p>"),
        ADA.replace("- {click", "- {click: {role: option, label: Ada Lovelace}}\n- {click") % "Saved",
        True,
        ["Ada Lovelace"],
    ),
    "change that is meant": Case(
        form(GOOD, price("") + "<label>Code <input oninput='n.value = 99'></label>"),
        "- {type_text: Name, text: x, read_back: false}\n- {type_text: Code, text: A1}\n" + SAVE % "Saved",
        True,
        ["99"],
    ),
    "value is sent": Case(form(GOOD), ADA % "{sends: Ada}", True, ["Ada"]),
    "another value is sent": Case(form("post('/api', 'Bob')"), ADA % "{sends: Ada}", False, ["Bob"]),
    "nothing is sent": Case(form("say('Saved')"), ADA % "{sends: []}", False, []),
    "meant refusal": Case(form(saves("/api?status=422")), ADA % "{refused: true}", True),
    "missing refusal": Case(form(GOOD), ADA % "{refused: true}", False),
    "expected error text": Case(
        form("await post('/api?status=401'); say('<p class=error>Falsches Passwort</p>')"),
        ADA % "Falsches Passwort",
        True,
    ),
    "unexplained alert": Case(form("post('/api'); say('<p role=alert>Hm</p>')"), ADA % "{sends: Ada}", False),
    "allowed alert": Case(form("post('/api'); say('<p role=alert>Hm</p>')"), ADA % "{sends: Ada, alert: true}", True),
    "confirmation from before": Case(form("") + "<p>Saved", ADA % "Saved", False),
    "login page": Case(form("location = '/login'"), ADA % "{}", False),
    "expected login page": Case(form("location = '/login'"), ADA % "{login_page: true}", True),
    "part of a label": Case(
        buttons("New York (US)", "York (UK)"), "- click: {role: button, label_part: York}", True, ["York (UK)"]
    ),
    "no such part": Case(buttons("New York (US)"), "- click: {role: button, label_part: York}", False, []),
    "part of a cell": Case(
        rows("New York, US", "York, UK"), "- click: {label: Go, row_part: York}", True, ["York, UK"]
    ),
    "whole cell wins": Case(rows("Cy Young", "Cy"), "- click: {role: button, label: Go, row_has: Cy}", True, ["Cy"]),
    "if and else": Case(
        buttons("Add", "Edit", "Close"),
        "- {if: {missing: Add}, steps: [click: Close], else: [click: Edit]}\n"
        "- {if: {text: Edi}, steps: [click: Close]}\n"
        "- {if: {value: ' YES', is: 'yes'}, steps: [{if: {has: Add}, steps: [click: Add]}]}",
        True,
        ["Edit", "Add"],
    ),
    "new value": Case(
        form("setTimeout(() => say('Total: 2'), 1300)")
        + "<button onclick=post('/api')>Send</button><script>say('Total: 1')</script>",
        SAVE % "{}" + "- {read: total, text: 'Total: {{total}}', changes: true}\n"
        "- {type_text: Name, text: '{{total}}'}\n- {click: Send}\n",
        True,
        ["2"],
    ),
    "old value": Case(
        form("") + "<p>Total: 1", SAVE % "{}" + "- {read: total, text: 'Total: {{total}}', changes: true}", False
    ),
    "whole option": Case(form(GOOD, select("New York", "York")), YORK, True, ["1"]),
    "only a longer option": Case(form(GOOD, select("Leeds", "New York")), YORK, False, []),
    "two options with one label": Case(form(GOOD, select("Leeds", "York", "York")), YORK, False, []),
    "decorated option in a list": Case(form(GOOD, dropdown("New York", "York (UK)")), YORK, True, ["York (UK)"]),
    "two options in a list": Case(form(GOOD, dropdown("York", "York")), YORK, False, []),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_replay_and_the_exported_test_agree(bench, case):
    bench.web.add("/error.json", json.dumps({"ok": False}), {"Content-Type": "application/json"})
    bench.serve("<input aria-label=User><input type=password aria-label=Password>", "/login")
    bench.serve(case.html)
    bench.write(f"steps:\n{case.steps}")
    timeout = 15 if case.passes else TIMEOUT

    replayed = bench.replay(timeout=timeout)
    replay_sent = bench.seen
    try:
        bench.run_export(timeout=timeout)
        failure = None
    except (AssertionError, Error) as raised:
        failure = raised

    assert (failure is None) == case.passes, failure
    assert (replayed.status == "done") == case.passes, replayed.reason
    if case.sent is not None:
        assert (replay_sent, bench.seen) == (case.sent, case.sent)


def test_a_failing_heartbeat_is_not_the_doing_of_a_step(bench):
    bench.serve(form(GOOD) + "<script>setInterval(() => post('/beat?status=401', 'beat'), 150)</script>")
    bench.write("steps:\n" + ADA % "Saved")
    bench.run_export()
    assert {"Ada", "beat"} == set(bench.seen)
