"""One table of cases, each run by a replay and by the exported test. Both must reach the given verdict."""

import json
from datetime import date
from pathlib import Path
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
BOXES = """<form onsubmit="log([...new FormData(this).values()]); return false"><fieldset><legend>Skills</legend>
  <label><input type=checkbox name=s value=C checked>C</label><label><input type=checkbox name=s value=Go>Go</label>
  <label><input type=checkbox name=s value=Rust>Rust</label></fieldset>
  <label><input type=checkbox name=news checked>News</label><button>Send</button></form>"""
GRID_ROW = """<tr><td>{0}<td><input onchange="log('{0} min ' + value)"><td><input onchange="log('{0} max ' + value)">
  <td><button onclick="log('{0}')">Go</button>"""
GRID = f"""<nav><li><button>Go</button></nav><button onclick="log('basket')">25 items</button>
  <table><tr><th>Part<th>Min<th>Max<th>{GRID_ROW.format("Bolt")}{GRID_ROW.format("Nut")}</table>"""
CALENDAR = """<input id=n aria-label=Day readonly onclick="box.hidden = false"><div id=box hidden>
  <button onclick="draw(--month)">Previous</button><b id=title></b><button onclick="draw(++month)">Next</button>
  <div id=days></div></div><script>let month = 2;
  function draw() {
    title.innerText = new Date(2031, month).toLocaleString("en", {month: "long", year: "numeric"});
    const length = new Date(2031, month + 1, 0).getDate();
    days.innerHTML = Array.from({length}, (_, day) => `<button onclick=pick(${day + 1})>${day + 1}</button>`).join("");
  }
  function pick(day) { log(n.value = new Date(Date.UTC(2031, month, day)).toJSON().slice(0, 10)); box.hidden = true }
  draw()</script>"""

# Its input takes no pointer, and gives its text to the box around it as the focus leaves.
TWIN_ROLES = """<div role=combobox onclick="list.hidden = false" style="width: 400px"><label for=c>City</label>
  <div><select hidden></select><span id=n></span><input id=c role=combobox style="pointer-events: none"
  onblur="n.innerText = n.value ?? ''; value = ''"></div></div>
  <ul id=list role=listbox hidden onmousedown="return false"
  onclick="c.focus(); c.value = n.value = event.target.innerText; hidden = true"><li role=option>York</ul>"""
SLOTTED_SWITCH = """<p><x-switch id=n><template shadowrootmode=open><label onclick="event.preventDefault();
  this.getRootNode().host.value = this.control.ariaChecked = 'true'"><input type=checkbox role=switch
  aria-checked=false style="position: absolute; opacity: 0; pointer-events: none"><span>O</span> <slot></slot></label>
  </template>Send me the news</x-switch></p>"""
COMPLETES_DATE = """<input id=n aria-label=Name onkeydown="0"
  oninput="value = value.replace(/^(\\d{4}-\\d\\d-)(\\d)$/, (_, month, day) => month + 0 + day)">"""
SPLIT_TABLE = f"""<div><table><thead><tr><th>Part<th>Min<th>Max<th></table></div>
  <div><div><div><table>{GRID_ROW.format("Bolt")}{GRID_ROW.format("Nut")}</table></div></div></div>"""
# Only the chips tell that it takes several choices.
CHIPS = """<div style="border: 1px solid" onclick="list.hidden = false"><div><span id=n></span>
  <span><input role=combobox aria-label=City readonly style="border: 0; width: 11px"></span></div></div>
  <ul id=list role=listbox hidden onclick="toggle(event.target.innerText)">
  <li role=option>Bath<li role=option>Leeds<li role=option>York</ul><script>const chosen = new Set(["Bath"]);
  function toggle(city) {
    chosen.delete(city) || chosen.add(city);
    n.value = [...chosen].sort();
    n.innerHTML = n.value.map((each) => `<b>${each}</b>`).join(" ");
  }
  toggle("York")</script>"""

CASES = {
    "accepted write": Case(form(GOOD), ADA % "Saved", True, ["Ada"]),
    "write answered 500": Case(form(saves("/api?status=500")), ADA % "Saved", False),
    "write answered 500 late": Case(form(saves("/api?status=500&delay=400")), ADA % "Saved", False),
    "write sent by a timer": Case(
        form("say('Saved'); setTimeout(() => post('/api?status=422'), 300)"), ADA % "Saved", False
    ),
    "write held back for Undo": Case(
        form("say('Saved'); setTimeout(() => post('/api'), 1500)"), ADA % "Saved", True, ["Ada"]
    ),
    "held-back write answered 500": Case(
        form("say('Saved'); setTimeout(() => post('/api?status=500'), 1500)"), ADA % "Saved", False
    ),
    "held-back write to the heartbeat's address": Case(
        form("say('Saved'); setTimeout(() => post('/live?status=500', 'delete'), 1500)")
        + "<script>setInterval(() => post('/live', 'beat'), 400)</script>",
        "- wait: 0.9\n" + SAVE % "Saved",
        False,
    ),
    "autosave": Case(
        form("", "<input id=n aria-label=Name oninput=\"clearTimeout(this.t); this.t = setTimeout(post, 1500, '/')\">"),
        "- {type_text: Name, text: Ada}",
        True,
        ["Ada"],
    ),
    "confirmation that is taken back": Case(
        form("say('Saved'); await post('/api?delay=300'); say('Doublon')"), ADA % "{text: Saved, exact: true}", False
    ),
    "login page in a good answer": Case(form(saves("/whole-login")), ADA % "Saved", False),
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
    "text stands alone": Case(form("say('Saved. Thanks')"), SAVE % "{text: Saved, exact: true}", True),
    "text is negated": Case(form("say('Nicht gespeichert')"), SAVE % "{text: Gespeichert, exact: true}", False),
    "value is sent": Case(form("post('/api')"), ADA % "{sends: Ada}", True, ["Ada"]),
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
    "change without words": Case(form("out.className = 'open'"), SAVE % "{changed: true}", True),
    "no change": Case(form(""), SAVE % "{changed: true}", False),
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
    "box from a value": Case(
        BOXES, "- {set_checked: Go, checked: '是'}\n- {set_checked: C, checked: 'no'}\n- click: Send", True, ["Go,on"]
    ),
    "group of boxes": Case(
        BOXES,
        "- {choose: {role: checkbox, group: Skills}, options: 'Go; Rust'}\n- click: Send",
        True,
        ["Go,Rust,on"],
    ),
    "unknown box": Case(BOXES, "- {choose: {role: checkbox, group: Skills}, options: Java}", False, []),
    "cell, position and count": Case(
        GRID,
        "- {type_text: {role: textbox, row: Nut, column: Max}, text: '7', submit: true}\n"
        "- click: {role: button, label: Go, position: first}\n"
        "- click: {role: button, label: 1 item, any_number: true}",
        True,
        ["Nut max 7", "Bolt", "basket"],
    ),
    "calendar": Case(CALENDAR, "- {pick_date: '2031-05-09', field: Day}", True, ["2031-05-09"]),
    "part of the address": Case(
        form("history.pushState(0, '', '/orders/A7/edit')") + "<button onclick=post('/api')>Send</button>",
        SAVE % "{}" + "- {read: id, url: '/orders/{{id}}'}\n- {type_text: Name, text: '{{id}}'}\n- click: Send",
        True,
        ["A7"],
    ),
    "whole option": Case(form(GOOD, select("New York", "York")), YORK, True, ["1"]),
    "only a longer option": Case(form(GOOD, select("Leeds", "New York")), YORK, False, []),
    "two options with one label": Case(form(GOOD, select("Leeds", "York", "York")), YORK, False, []),
    "decorated option in a list": Case(form(GOOD, dropdown("New York", "York (UK)")), YORK, True, ["York (UK)"]),
    "an option that has become the value is gone": Case(
        form(GOOD, dropdown("York")),
        "- click: {role: combobox, label: City}\n- {click: {role: option, label: York}, then: {gone: York}}",
        True,
    ),
    "a box with its input's role": Case(form(GOOD, TWIN_ROLES), YORK, True, ["York"]),
    "a choice that moves out of its input": Case(
        form(GOOD, TWIN_ROLES),
        "- {type_text: {role: combobox, label: City}, text: York}\n- click: {role: option, label: York}\n"
        + SAVE % "Saved",
        True,
        ["York"],
    ),
    "a switch in a shadow root": Case(
        form(GOOD, SLOTTED_SWITCH),
        "- {click: {role: switch}, then: {checked: true}}\n" + SAVE % "Saved",
        True,
        ["true"],
    ),
    "a date that is completed while it is typed": Case(
        form(GOOD, COMPLETES_DATE),
        "- {type_text: {label: Name, widget: keys}, text: '2031-03-14'}\n" + SAVE % "Saved",
        True,
        ["2031-03-14"],
    ),
    "a header in a table of its own": Case(
        SPLIT_TABLE,
        "- {type_text: {role: textbox, row: Nut, column: Max}, text: '7', submit: true}",
        True,
        ["Nut max 7"],
    ),
    "choices from before": Case(form(GOOD, CHIPS), YORK.replace("York", "[York, Leeds]"), True, ["Leeds,York"]),
    "wrapped content of a cell": Case(
        "<table><tr><th>Part<th>Min<tr><td>Nut<td><div><div onclick=log(innerText)>2</div></div></table>",
        "- click: {tag: div, row: Nut, column: Min}",
        True,
        ["2"],
    ),
    "a change that the typing made": Case(
        "<input aria-label=Name oninput='out.hidden = false'><p id=out hidden>Some hints",
        "- {type_text: Name, text: Ada, submit: true, then: {changed: true}}",
        True,
    ),
    "two options in a list": Case(form(GOOD, dropdown("York", "York")), YORK, False, []),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_replay_and_the_exported_test_agree(bench, case):
    bench.web.add("/error.json", json.dumps({"ok": False}), {"Content-Type": "application/json"})
    bench.serve("<input aria-label=User><input type=password aria-label=Password>", "/login")
    bench.web.add("/whole-login", "<title>Log in</title><input name=user><input type=password>")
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
    bench.write("steps:\n- wait: 0.5\n" + ADA % "Saved")  # the very first beat cannot be told from a late write
    bench.replays()
    bench.run_export()
    assert {"Ada", "beat"} == set(bench.seen)


def test_a_click_that_posts_to_the_heartbeats_address_is_still_judged(bench):
    on_save = "await new Promise(go => setTimeout(go, 300)); " + saves("/live?status=500")
    bench.serve(form(on_save) + "<script>setInterval(() => post('/live', 'beat'), 100)</script>")
    bench.write("steps:\n" + SAVE % "Saved")
    assert "HTTP 500" in bench.replay().reason
    with pytest.raises(AssertionError, match="500"):
        bench.run_export()


def test_relative_dates_filters_empty_values_and_named_downloads(bench):
    bench.web.add("/r.csv", b"a,b", {"Content-Disposition": "attachment; filename=r.csv"})
    bench.serve("<input aria-label=From onchange=log(value)><a href=/r.csv>Report</a>" + select("Leeds", "York"))
    bench.write("""variables: {first: '{{@today|start of year}}', city: ''}
steps:
- {type_text: From, text: '{{first|%d.%m.}} {{@tomorrow|-1 day|%Y}}', submit: true}
- {select_option: City, options: '{{city}}'}
- {click: Report, save_as: 'report {{first|%m}}'}""")
    bench.run_export()
    assert bench.seen == [f"01.01. {date.today().year}"]
    assert Path("downloads/report 01.csv").read_text() == "a,b"
    assert "date.today()" in Path("test_flow.py").read_text(encoding="utf-8")
    bench.agree(["01.01. 2040"], variables={"@today": "2040-06-01"})
