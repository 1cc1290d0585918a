"""Forms that behave otherwise with a replay's values than with the recorded ones."""

from pathlib import Path

import pytest

from tests.flows.kit import call

JSON = {"Content-Type": "application/json"}
NAME = call("type_text", "Name", text="{{name}}")
VALUE = call("type_text", "Value", text="{{value}}")
ENTER = call("press_key", key="Enter")
SAVE = call("click", "Save")
SHIPPING = "<label>Shipping <select name=ship id=ship><option>Standard<option>Express<option>Pickup</select></label>"
CHOOSE_SHIPPING = call("select_option", "Shipping", options=["{{value}}"])


def form(fields="", script="", after_saving="out.innerText = 'Order saved'"):
    return f"""<form id=f><label>Name <input name=who id=who></label>{fields}<button>Save</button></form>
    <div id=out role=status></div><script>
    const post = (url, body) => fetch(url, {{method: "POST", body}});
    f.onsubmit = async (event) => {{
      event.preventDefault();
      await post("/orders", new URLSearchParams(new FormData(f)));
      {after_saving}
    }};
    {script}</script>"""


def record_then_replay(bench, script, recorded=None, replayed=None, **options):
    """The name is Desk, and then Lamp. `recorded` and `replayed` are the other value."""
    values = {} if recorded is None else {"value": recorded}
    bench.record(script, variables={"name": "Desk", **values}, **options)
    values = {} if recorded is None else {"value": replayed}
    return bench.replay(variables={"name": "Lamp", **values}, timeout=1)


def orders(bench):
    return [body for body in bench.seen if body.startswith("who=")]


COMBOBOX = """<label>Value <input id=c role=combobox></label><input type=hidden name=id id=picked>
  <ul id=list role=listbox></ul>"""
SUGGEST = """const all = ["Ada Byron (Bath)", "Joann Leeds", "Ann Lee"];
  const pick = (option) => { picked.value = all.indexOf(c.value = option.innerText); list.innerHTML = "" };
  c.oninput = () => {
    const found = all.filter((each) => each.toLowerCase().includes(c.value.toLowerCase()));
    list.innerHTML = (found.length ? found : NOTHING).map((each) => `<li role=option>${each}`).join("");
  };
  list.onclick = (event) => pick(event.target);
  c.onkeydown = (event) => {
    if (event.key == "Enter" && c.value && list.firstChild) { event.preventDefault(); pick(list.firstChild) }
  }"""


def test_enter_does_not_pick_another_name_than_the_typed_one(bench):
    bench.serve(form(COMBOBOX, SUGGEST.replace("NOTHING", "[]")))
    result = record_then_replay(bench, [NAME, VALUE, ENTER, SAVE], "Ada Byron", "Ann Lee")
    assert 'from "Ann Lee" to "Joann Leeds"' in result.reason
    with pytest.raises(AssertionError, match="Joann Leeds"):
        bench.run_export(variables={"value": "Ann Lee"})
    assert orders(bench) == []


def test_enter_with_nothing_to_pick_does_not_send_the_form_twice(bench):
    bench.serve(form(COMBOBOX, SUGGEST.replace("NOTHING", "[]")))
    result = record_then_replay(bench, [NAME, VALUE, ENTER, SAVE], "Ada Byron", "Nobody")
    assert "has sent the form" in result.reason
    assert result.doubts
    assert len(orders(bench)) == 1
    bench.replays(variables={"name": "Lamp", "value": ""})
    assert orders(bench) == ["who=Lamp&id="]


@pytest.mark.parametrize("offer", ['Add "${c.value}"', "Create new customer: ${c.value}"])
def test_an_offer_to_create_it_is_not_the_option(bench, offer):
    bench.serve(form(COMBOBOX, SUGGEST.replace("NOTHING", f"[`{offer}`]")))
    result = record_then_replay(bench, [NAME, VALUE, call("click", "option.*Ada"), SAVE], "Ada Byron", "Bo Chan")
    assert "not on the page" in result.reason
    assert orders(bench) == []


TAGS = "<span id=chips></span><label>Value <input id=t></label>"
ADD_TAG = """t.onkeydown = (event) => {
  if (event.key != "Enter" || !t.value) return;
  event.preventDefault();
  if (t.value.length > 2) chips.innerHTML += `<b>${t.value}</b> <input type=hidden name=tag value="${t.value}">`;
  t.value = "";
}"""


def test_an_empty_tag_presses_no_enter(bench):
    bench.serve(form(TAGS, ADD_TAG))
    bench.record([NAME, VALUE | {"submit": True}, SAVE], variables={"name": "Desk", "value": "urgent"})
    bench.agree(["who=Desk"], variables={"value": ""})


def test_an_empty_value_still_clears_a_filter(bench):
    bench.serve("<input aria-label=Filter value=old onchange=log(`filter=${value}`)>" + form())
    bench.write("""variables: {filter: ''}
steps:
  - {type_text: Filter, text: '{{filter}}', submit: true}
  - {click: Save, then: {text: Order saved, sends: []}}""")
    bench.replays()
    assert bench.seen == ["filter=", "who="]


def test_an_upload_is_not_blamed_for_the_hint_of_another_field(bench):
    Path("a.pdf").write_text("small")
    fields = "<label>File <input type=file></label><p id=hint class=error></p>"
    bench.serve(form(fields, "f.oninput = () => hint.innerText = who.value ? '' : 'Name is required'"))
    steps = [call("upload_file", "File", path="a.pdf"), NAME, SAVE]
    assert record_then_replay(bench, steps, options={"files": ["a.pdf"]}).status == "done"
    assert bench.flow.steps[0].tool == "upload_file"


def test_a_tag_that_the_page_drops_is_noticed(bench):
    bench.serve(form(TAGS, ADD_TAG))
    tags = [call("type_text", "Value", text=tag, submit=True) for tag in ("urgent", "export")]
    result = record_then_replay(bench, [NAME, *tags, SAVE], "urgent, export", "EU, retail")
    assert 'has not taken "EU"' in result.reason


CHECK = "<button type=button id=check>Check</button>"
FIELD = "<label>Value <input name=v id=v></label>"
MENU = """<div id=box role=combobox tabindex=0 aria-label=Currency onclick="menu.hidden = false">USD</div>
  <ul id=menu role=listbox hidden onclick="box.innerText = event.target.innerText; hidden = true">
  <li role=option>USD<li role=option>EUR<li role=option>GBP</ul>"""
CHANGED_LATER = {
    "a text that a POST has carried": (
        form(
            FIELD + CHECK, "check.onclick = async () => { await post('/q', v.value); v.value = Math.min(20, v.value) }"
        ),
        [NAME, VALUE, call("click", "Check"), SAVE],
        ("15", "35"),
        'from "35" to "20"',
    ),
    "a select after a POST": (
        form(SHIPPING + CHECK, "check.onclick = async () => { await post('/q'); ship.selectedIndex &= 2 }"),
        [NAME, CHOOSE_SHIPPING, call("click", "Check"), SAVE],
        ("Pickup", "Express"),
        'from "Express" to "Standard"',
    ),
    "a dropdown that was clicked": (
        form(MENU, "who.oninput = () => { if (who.value == 'Lamp') box.innerText = 'USD' }"),
        [call("click", "combobox"), call("click", "option.*EUR"), NAME, SAVE],
        ("EUR", "GBP"),
        'from "GBP" to "USD"',
    ),
}


@pytest.mark.parametrize(("html", "script", "values", "reason"), CHANGED_LATER.values(), ids=CHANGED_LATER)
def test_a_field_is_read_back_until_its_form_is_sent(bench, html, script, values, reason):
    bench.serve(html)
    assert reason in record_then_replay(bench, script, *values).reason
    assert orders(bench) == []
    bench.replays()


def test_a_field_is_read_back_after_the_server_has_drawn_the_form_anew(bench):
    page = f"""<form method=post action=/orders><label>Name <input name=who></label>{SHIPPING}
      <label>Country <select name=country onchange="form.action = '/again'; form.submit()">
      <option>-<option>France</select></label><button>Save</button></form>"""
    bench.serve(page)
    bench.serve(page.replace(">Pickup", " selected>Pickup").replace(">France", " selected>France"), "/again")
    bench.serve("<h1>Order saved</h1>", "/orders")
    script = [CHOOSE_SHIPPING, call("select_option", "Country", options=["France"]), NAME, SAVE]
    assert 'from "Express" to "Pickup"' in record_then_replay(bench, script, "Pickup", "Express").reason


@pytest.mark.parametrize(
    ("on_large_file", "reason"),
    [
        ("alert_.innerText = 'Zu groß'", "Zu groß"),
        ("const data = new FormData(); data.append('f', one); post('{other}/bucket?status=400', data)", "HTTP 400"),
    ],
    ids=["by the page", "by a storage service"],
)
def test_a_file_that_is_turned_down_stops_the_form(bench, on_large_file, reason):
    Path("a.pdf").write_text("small")
    Path("b.pdf").write_text("large" * 100)
    bench.web.add("/bucket", "", {"Access-Control-Allow-Origin": "*"})
    fields = "<label>Value <input type=file id=file></label><p id=alert_ role=alert class=error></p>"
    script = f"file.onchange = () => {{ const one = file.files[0]; if (one.size > 99) {{ {on_large_file} }} }}"
    bench.serve(form(fields, script))
    steps = [NAME, call("upload_file", "Value", path="a.pdf"), SAVE]
    assert reason in record_then_replay(bench, steps, "a.pdf", "b.pdf", options={"files": ["a.pdf"]}).reason
    with pytest.raises(AssertionError, match=reason):
        bench.run_export(variables={"value": "b.pdf"})
    assert orders(bench) == []


def test_a_question_about_a_duplicate_is_not_the_new_row(bench):
    answer = "who.value == 'Lamp' ? ask.showModal() : rows.insertRow().insertCell().innerText = who.value"
    rest = """<table id=rows><tr><td>Chair<tr><td>Lamp</table>
      <dialog id=ask><p>Lamp gibt es schon.</p><button>Trotzdem</button><button>Abbrechen</button></dialog>"""
    bench.serve(form(after_saving=answer) + rest)
    assert "asks a question" in record_then_replay(bench, [NAME, SAVE]).reason


def redirecting_form(to):
    return f"""<form method=post onsubmit="action = '/orders?redirect=' + {to}">
      <label>Name <input name=who></label><button>Save</button></form>"""


def test_a_page_about_duplicates_is_not_the_new_records_page(bench):
    bench.serve("<h1>Desk</h1>", "/orders/17")
    bench.serve("<h1>Lamp</h1>", "/orders/duplicates")
    bench.serve(redirecting_form("(who.value == 'Lamp' ? '/orders/duplicates' : '/orders/17')"))
    assert "/orders/duplicates" in record_then_replay(bench, [NAME, SAVE]).reason
    bench.run_export()
    with pytest.raises(AssertionError, match="the address is not"):
        bench.run_export(variables={"name": "Lamp"}, timeout=0.5)


COMPLAINT = "<p role=alert class=error>The e-mail could not be sent.</p>"


def test_a_complaint_after_an_answer_of_success_is_no_refusal(bench):
    bench.web.add("/orders", '{"success": true}', JSON)
    bench.serve(form(after_saving=f"out.innerHTML = who.value == 'Lamp' ? '{COMPLAINT}' : 'Order saved'"))
    assert record_then_replay(bench, [NAME, SAVE]).doubts


def test_a_complaint_above_the_form_for_the_next_record_is_no_refusal(bench):
    page = redirecting_form("'/' + who.value")
    bench.serve(page)
    bench.serve("<p role=alert>Order saved</p>" + page, "/Desk")
    bench.serve(COMPLAINT + page, "/Lamp")
    assert record_then_replay(bench, [NAME, SAVE]).doubts


@pytest.mark.parametrize(
    ("content_type", "answer"),
    [
        ("text/html", '{"success": false}'),
        ("text/plain", "ERROR: duplicate"),
        ("application/xml", "<result><status>error</status></result>"),
    ],
)
def test_an_error_with_a_good_status_is_known_whatever_its_type(bench, content_type, answer):
    bench.web.add("/orders", answer, {"Content-Type": content_type})
    bench.serve(form())
    bench.write("steps: [{type_text: Name, text: Lamp}, {click: Save, then: Order saved}]")
    assert "answered with an error" in bench.replay().reason
