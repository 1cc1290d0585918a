"""A variable for every kind of control: record once, and replay with other values."""

from pathlib import Path

import pytest

from browseruse import ScriptedModel
from browseruse.core.errors import SetupError
from tests.flows.kit import call

SAVE = call("click", "Save")


def form(fields, script=""):
    """A page whose Save button logs the form's values, as `name=value&name=value`."""
    send = "log([...new FormData(f)].map(([key, value]) => key + '=' + (value.name ?? value)).join('&'))"
    return f'<form id=f>{fields}<p><button type=button onclick="{send}">Save</button></form><script>{script}</script>'


def group(legend, kind, *labels, ticked=""):
    inputs = []
    for label in labels:
        state = "checked" if label == ticked else ""
        inputs.append(f"<label><input type={kind} name={legend[:2]} value={label} {state}>{label}</label>")
    return f"<fieldset><legend>{legend}</legend>{''.join(inputs)}</fieldset>"


def test_boxes_and_radios_follow_their_variables_even_if_the_run_left_them_alone(bench):
    bench.serve(
        form(
            "<label><input type=checkbox name=r>Works remotely</label>"
            "<label><input type=checkbox name=n>Newsletter</label>"
            "<label><input type=checkbox name=t>I accept the terms</label>"
            + group("Smoker", "radio", "Yes", "No", ticked="No")
            + group("Skills", "checkbox", "Excel", "French", "SQL")
        )
    )
    clicks = [call("click", "Works", variable="home"), *(call("click", on) for on in ("terms", "Excel", "SQL"))]
    values = {"home": "yes", "newsletter": "no", "smoker": "no", "skills": "Excel, SQL"}
    bench.record([*clicks, SAVE], variables=values)
    bench.replays(variables={"home": "0", "newsletter": "是", "smoker": "TRUE", "skills": "French"})
    assert bench.seen == ["n=on&t=on&Sm=Yes&Sk=French"]
    bench.replays(variables=dict.fromkeys(values, ""))
    assert bench.seen == ["t=on&Sm=No"]
    with pytest.raises(SetupError, match="neither yes nor no"):
        bench.replay(variables={"home": "sometimes"})


def test_a_box_that_the_site_turns_back_stops_the_form_and_a_renamed_one_is_healed(bench):
    fields = "<label><input type=checkbox name=r id=r>%s</label><label>Name <input name=n oninput='%s'></label>"
    bench.serve(form(fields % ("Remote", "r.checked = true")))
    bench.write("steps:\n- {set_checked: Remote, checked: '{{remote}}'}\n- {type_text: Name, text: Bo}\n- click: Save")
    assert "turned" in bench.replay(variables={"remote": "no"}).reason
    assert bench.seen == []

    bench.serve(form(fields % ("From home", "")))
    bench.replays(variables={"remote": "no"}, heal=True, model=ScriptedModel([call("click", "home")]), timeout=0.3)
    assert bench.seen == ["n=Bo"]
    assert bench.flow.steps[0].written()["checked"] == "{{remote}}"


def test_several_choices_files_and_empty_cells(bench):
    bench.serve(
        form(
            "<label>Skills <select name=s multiple><option>Excel<option>French<option>SQL</select></label>"
            "<label>Receipts <input type=file name=u multiple></label><label>Note <input name=n value=old></label>"
        )
    )
    for name in "abcd":
        Path(f"{name}.txt").write_text(name)
    uploads = [call("upload_file", "Receipts", path=name) for name in ("a.txt", "b.txt")]
    script = [call("select_option", "Skills", options=["{{skills}}"]), *uploads, call("type_text", "Note", text="Hi")]
    values = {"skills": "Excel, SQL", "receipts": "a.txt; b.txt", "note": "Hi"}
    bench.record([*script, SAVE], variables=values, options={"files": ["a.txt", "b.txt"]})
    bench.replays(variables={"skills": "French", "receipts": "c.txt; d.txt; a.txt"})
    assert bench.seen == ["s=French&u=c.txt&u=d.txt&u=a.txt&n=Hi"]
    bench.replays(variables=dict.fromkeys(values, ""))
    assert bench.seen == ["u=&n="]


CALENDAR = """let month = 2;
function draw(by = 0) {
  month += by;
  const first = new Date(Date.UTC(2031, month, 1));
  const caption = first.toLocaleDateString('en-US', {month: 'long', year: 'numeric', timeZone: 'UTC'});
  const arrow = (text, by) => `<button type=button onclick="draw(${by})">${text}</button>`;
  const head = arrow('«', -12) + arrow('‹', -1) + caption + arrow('›', 1) + arrow('»', 12);
  cal.innerHTML = `<div>${head}</div><div></div>`;
  for (let n = 0; n < 42; n++) {
    const day = new Date(Date.UTC(2031, month, n - 4));
    const cell = Object.assign(document.createElement('button'), {type: 'button', textContent: day.getUTCDate()});
    cell.disabled = day.getUTCDate() == 13;
    const slip = day.getUTCDate() == 20 ? 864e5 : 0;
    const text = new Date(day - slip).toLocaleDateString('en-GB', {timeZone: 'UTC'});
    cell.onclick = () => { d.value = text; cal.innerHTML = '' };
    cal.lastChild.append(cell);
  }
}"""


def test_a_calendar_goes_to_the_month_and_never_takes_another_day(bench):
    bench.serve(form("<label>Visit <input id=d name=d readonly onclick='draw()'></label><div id=cal></div>", CALENDAR))
    script = [call("click", "Visit"), call("click", "›"), call("click", "15"), SAVE]
    bench.record(script, variables={"day": "2031-04-15"})
    assert [step.tool for step in bench.flow.steps] == ["pick_date", "click"]
    bench.replays(variables={"day": "2031-01-02"})
    assert bench.seen == ["d=02/01/2031"]
    for day, why in (("2031-03-13", "does not offer"), ("2031-03-20", "19/03/2031")):
        assert why in bench.replay(variables={"day": day}, timeout=0.5).reason
        assert bench.seen == []


def test_a_day_number_is_found_in_a_calendar_that_spells_out_its_dates(bench):
    spelled = CALENDAR.replace("cell.disabled", "cell.ariaLabel = day.toUTCString().slice(0, 16); cell.disabled")
    spelled = spelled.replace("append(cell);", "append(cell); if (n == 9) cell.after(echo.cloneNode(true));")
    spelled += "const echo = Object.assign(document.createElement('i'), {ariaLive: 'polite', textContent: 5});"
    bench.serve(form("<label>Visit <input id=d name=d readonly onclick='draw()'></label><div id=cal></div>", spelled))
    bench.record([call("click", "Visit"), call("click", "14 Mar"), SAVE], variables={"day": "14"})
    bench.agree(["d=02/03/2031"], variables={"day": "2"})
    with pytest.raises(SetupError, match="not the day of a month"):
        bench.replay(variables={"day": "32"})


def test_a_date_in_parts_a_respelled_number_and_a_slider(bench):
    months = "".join(f"<option>{name}" for name in ("January", "February", "December"))
    bench.serve(
        form(
            f"<label>Day <input name=d></label><label>Month <select name=m>{months}</select></label>"
            "<label>Year <input name=y value=2031></label><label>Price <input name=p></label>"
            "<label>Volume <input type=range name=v value=3 max=9></label>"
        )
    )
    script = [call("type_text", "Day", text="4"), call("select_option", "Month", options=["December"])]
    script += [call("type_text", "Price", text="1,840.50"), call("drag", "Volume", dx=300)]
    bench.record([*script, SAVE], variables={"date": "2031-12-04", "price": "1840.5", "volume": "9"})
    bench.replays(variables={"date": "2033-02-17", "price": "96", "volume": "2"})
    assert bench.seen == ["d=17&m=February&y=2033&p=96.00&v=2"]


def test_equal_values_are_told_apart_by_the_model_or_else_refused(bench):
    bench.serve(form("<label>One <input name=x></label><label>Two <input name=y></label>"))
    values = {"adults": "2", "children": "2"}
    result = bench.record([call("type_text", on, text="2") for on in ("One", "Two")] + [SAVE], variables=values)
    assert any("adults and children" in warning for warning in result.flow_warnings)
    with pytest.raises(SetupError, match="where adults and children went"):
        bench.replay(variables={"adults": "1"})

    script = [call("type_text", "One", text="2"), call("type_text", "Two", text="{{adults}}"), SAVE]
    bench.record(script, variables=values)
    bench.replays(variables={"adults": "1", "children": "5"})
    assert bench.seen == ["x=5&y=1"]


GRID = """<div role=grid><div role=row><span role=columnheader>Item</span> <span role=columnheader>Stock</span>
<span role=columnheader>Order</span></div><div id=box style="height:120px;overflow:auto" onscroll="draw()">
<div id=rows style="height:1200px;position:relative"></div></div></div><script>
function draw() {
  const first = Math.floor(box.scrollTop / 30);
  const cell = (column, n) => `<span role=gridcell tabindex=0 onclick="log('${column} ${n}')">${n + 100}</span>`;
  const row = (n) => `<div role=row style="position:absolute;top:${n * 30}px">
    <span role=gridcell>Part ${n}</span> ${cell('Stock', n)} ${cell('Order', n)}</div>`;
  rows.innerHTML = [0, 1, 2, 3, 4].map((n) => row(first + n)).join('');
}
draw()</script>"""


def test_a_cell_is_found_by_its_row_and_column_after_scrolling(bench):
    bench.serve(GRID)
    bench.record([call("click", "100")], task="Open the stock of {{item}}", variables={"item": "Part 0"})
    assert bench.flow.steps[0].target.column == "Stock"
    bench.replays(variables={"item": "Part 17"})
    assert bench.seen == ["Stock 17"]


def test_a_number_that_the_site_made_is_read_from_its_address(bench):
    def serve(number):
        button = f"<button onclick=\"log('new'); location = '/tickets/{number}'\">Create</button>"
        bench.serve(button)
        bench.serve("<h1>Ticket</h1>", f"/tickets/{number}")
        bench.serve(f"<button onclick=\"log('closed {number}')\">Close</button>", f"/tickets/{number}/edit")

    serve(7)
    bench.record([call("click", "Create"), call("goto", url="/tickets/7/edit"), call("click", "Close")])
    serve(8)
    bench.replays()
    assert bench.seen == ["new", "closed 8"]


def test_the_first_stays_a_position_and_a_count_is_no_name(bench):
    def serve(*names):
        rows = "".join(f"<tr><td>{name}<td><button onclick=\"log('{name}')\">Approve</button>" for name in names)
        bench.serve(f"<button onclick=\"log('tab')\">Inbox <span>{len(names)}</span></button><table>{rows}</table>")

    serve("Ada", "Bo")
    bench.record([call("click", "Inbox"), call("click", "Approve")], task="Approve the first request")
    serve("Cy", "Bo", "Ada")
    bench.replays()
    assert bench.seen == ["tab", "Cy"]


def test_an_address_that_a_variable_picked_is_saved_as_its_link(bench):
    bench.serve("<ul><li><a href=/users/17>Ada</a><li><a href=/users/18>Bo</a></ul>")
    for number in (17, 18):
        bench.serve(f"<button onclick=\"log('{number}')\">Lock</button>", f"/users/{number}")
    bench.record([call("goto", url="/users/17"), call("click", "Lock")], variables={"name": "Ada"})
    bench.replays(variables={"name": "Bo"})
    assert bench.seen == ["18"]


def test_a_text_or_box_that_only_resembles_a_variable_stays_fixed(bench):
    add_tag = "if (event.key == 'Enter') { event.preventDefault(); all.value += this.value + '/'; "
    add_tag += "chips.append(this.value + ' '); this.value = '' }"
    bench.serve(
        form(
            "<label>Seats <input name=s></label><label>Fee <input name=e></label>"
            "<label><input type=checkbox name=a checked>Active</label>"
            "<label><input type=checkbox name=d>Active directory</label><input type=hidden id=all name=t>"
            f'<p><span id=chips></span><input aria-label=Tags onkeydown="{add_tag}"></p>'
        )
    )
    script = [call("type_text", "Seats", text="5"), call("type_text", "Fee", text="5.00"), call("click", "directory")]
    script += [call("type_text", "Tags", text=tag, submit=True) for tag in ("red", "big")]
    task = "Book {{seats}} with a fee of 5.00, and tick the directory"
    bench.record([*script, SAVE], task, variables={"seats": "5", "active": "yes", "tags": "red, big"})
    bench.replays(variables={"seats": "8", "active": "no", "tags": "new"})
    assert bench.seen == ["s=8&e=5.00&d=on&t=new/"]


def test_a_value_that_the_task_spells_out_is_still_the_variable(bench):
    links = "".join(f"<button onclick=\"log('{name}')\">{name}</button>" for name in ("Ada", "Bob"))
    bench.serve(f"<label>Name <input></label>{links}")
    bench.record(
        [call("type_text", "Name", text="Ada"), call("click", "<button.*Ada")], "Find Ada", variables={"name": "Ada"}
    )
    bench.replays(variables={"name": "Bob"})
    assert bench.seen == ["Bob"]
