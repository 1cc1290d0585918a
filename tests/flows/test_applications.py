"""Flows on pages with the habits of whole applications: wikis, workbenches and consoles for an API."""

import pytest

from browseruse.core.errors import SetupError
from browseruse.flows.wording import stable_part
from tests.flows.kit import call


def test_a_nameless_button_at_the_top_of_a_shadow_root(bench):
    bench.serve("""<x-tool id=cut></x-tool><x-tool id=copy></x-tool><script>for (const tool of [cut, copy]) {
        tool.attachShadow({mode: "open"}).innerHTML = `<button><i title=${tool.id}>+</i></button>`;
        tool.onclick = () => log(tool.id) }</script>""")
    bench.record([call("click", "copy")])
    bench.agree(["copy"])


def test_saving_a_page_that_the_query_names_is_no_search(bench):
    bench.serve("""<a href="/wiki?id=maps&do=edit">Edit</a>""")
    bench.serve(
        """<script>document.write(location.search.includes("edit")
        ? `<form><input type=hidden name=id value=maps><textarea aria-label=Text></textarea><button>Save</button>`
        : "<p>Page saved")</script>""",
        "/wiki",
    )
    script = [call("click", "Edit"), call("type_text", "Text", text="All about maps"), call("click", "Save")]
    bench.record(script, "Write about {{page}}", variables={"page": "maps"})
    assert bench.flow.steps[-1].then.text == ["Page saved"]


def test_what_a_dialog_covers_is_not_its_message(bench):
    bench.serve("""<select aria-label=Kind><option>Code</select><button onclick="box.showModal()">Save</button>
        <dialog id=box><button>Rename</button></dialog>""")
    bench.record([call("click", "Save")])
    assert bench.flow.steps[0].then.text == []


def test_a_short_id_is_read_afresh_though_a_sample_has_one_too(bench):
    html = """<h2>Answer</h2><pre>{\n"id": %s,\n"size": 3\n}</pre><h2>Sample</h2><pre>{\n"id": 0,\n"size": 0\n}</pre>
        <input aria-label=id id=one><input aria-label=Copies id=two>
        <button onclick="log(one.value + ' ' + two.value)">Go</button>"""
    bench.serve(html % 7)
    bench.record([call("type_text", "> id", text="7"), call("type_text", "Copies", text="3"), call("click", "Go")])
    bench.serve((html % 8).replace('"size": 3', '"size": 4'))
    bench.agree(["8 3"])


def test_twins_are_told_apart_by_words_that_only_one_has_near(bench):
    def panel(name, more):
        return f"""<div><p>Parameters</p><p>{name}</p><button onclick="log('{name}')">Execute</button>{more}</div>"""

    bench.serve(panel("add", f"<p>{'An answer. ' * 90}</p>") + panel("change", ""))
    bench.record([call("click", r"\[1\]")])
    bench.serve(panel("add", "") + panel("change", ""))
    bench.agree(["change"])


def test_a_field_in_a_table_is_known_by_the_heading_over_it(bench):
    def form(name):
        field = f"<input aria-label=User onchange=\"log('{name}')\">"
        return f"<div><h2>{name}</h2><table><tr><td>{field}</table></div>"

    bench.serve(form("Find user") + form("Add user"))
    bench.record([call("type_text", r"\[1\]", text="ada"), call("press_key", key="Tab")])
    assert bench.flow.steps[0].target.section == "Add user"
    bench.agree(["Add user"])


def test_a_message_whose_words_only_the_layout_parts(bench):
    bench.serve("""<button onclick="log('x'); cell.innerHTML = '<div>Book</div><div>added</div>'">Add</button>
        <table><tr><td id=cell></table>""")
    bench.record([call("click", "Add")])
    assert bench.flow.steps[0].then.text == ["Book added"]
    bench.agree(["x"])


def test_the_requests_of_the_last_step_are_not_cut_off(bench):
    bench.serve("<button onclick=\"this.remove(); fetch('/?delay=600').then(() => log('saved'))\">Save</button>")
    bench.record([call("click", "Save")])
    bench.agree(["saved"])


@pytest.mark.parametrize("age", ["now", "3s ago", "12 min. ago", "2 hours ago"])
def test_the_age_of_a_new_row_is_no_sign(age):
    assert stable_part(age) == ""


def test_twins_in_long_panels_are_known_by_the_buttons_that_opened_them(bench):
    def panel(name):
        body = f"<p>Parameters</p><button onclick=\"log('{name}')\">Execute</button>"
        return f"<div><button aria-expanded=true>{name}</button><div>{body}</div>{'An answer. ' * 90}</div>"

    bench.serve(panel("List") + panel("Add"))
    bench.record([call("click", r"\[3\]")])
    bench.serve(panel("Add") + panel("Change") + panel("List"))
    bench.agree(["Add"])


def test_a_closing_word_that_ends_a_label_is_no_value_to_read(bench):
    bench.serve(
        """<button onclick="log('saved')">Save</button>
        <p>Due in 4 years</p><p>% Done:</p><p>Hours % Done</p><p>Done</p>"""
    )
    bench.record([call("click", "Save"), {"tool": "done", "answer": "Done."}])
    assert [step.tool for step in bench.flow.steps] == ["click"]


def test_a_new_record_may_be_shown_under_another_owner(bench):
    bench.serve("""<input aria-label=Ticket id=ticket><button>Log</button><script>
        document.querySelector("button").onclick = async () => {
            await fetch("/hours", {method: "POST", body: ticket.value});
            history.pushState(0, "", `/teams/${ticket.value == 33 ? "shop" : "lab"}/hours`);
            document.body.innerHTML = "<p>Hours saved" }</script>""")
    bench.serve("ok", "/hours")
    bench.record([call("type_text", "Ticket", text="33"), call("click", "Log")], variables={"ticket": "33"})
    assert bench.flow.steps[-1].then.url == "/teams/*/hours"


def test_a_switch_that_saves_itself_may_say_so_in_an_alert(bench):
    bench.serve("""<label><input type=checkbox id=box> Active</label><script>box.onchange = async () => {
        await fetch("/limit", {method: "POST"});
        document.body.insertAdjacentHTML("beforeend", "<p role=alert>Limit updated</p>") }</script>""")
    bench.serve("ok", "/limit")
    bench.record([call("click", "Active")])
    assert bench.replay().status == "done"


def test_a_value_that_the_recording_never_sent_cannot_be_changed(bench):
    bench.serve("""<input aria-label=Filter><input aria-label=Name id=title><input aria-label=Price id=price>
        <input aria-label=Due id=due><input aria-label=Settings id=json><input role=combobox aria-label=Tag>
        <input aria-label=Owner onchange="chip.textContent = this.value"><p id=chip></p>
        <button id=add>Add</button><script>add.onclick = () => fetch("/add", {method: "POST", body: JSON.stringify({
            slug: document.querySelector("#title").value.replace(" ", "-"), cents: price.value * 100, owner: 7,
            due: Date.parse(due.value), settings: JSON.parse(json.value)})})</script>""")
    bench.serve("ok", "/add")
    values = {"filter": "open", "name": "deep blue", "price": "12.50", "due": "2031-03-14", "settings": "[true, null]"}
    values |= {"owner": "Ada", "tag": "design"}
    script = [call("type_text", name.title(), text=text, submit=name == "tag") for name, text in values.items()]
    result = bench.record([*script, call("click", "> Add")], variables=values)
    assert (bench.flow.unsent, bench.flow.steps[-1].then.sends) == (["tag"], ["{{name}}", "{{settings}}"])
    assert any("tag was typed" in warning for warning in result.flow_warnings)
    with pytest.raises(SetupError, match="delete `unsent`"):
        bench.replay(variables={"tag": "sales"})


LATE_SEARCH = """<input type=search aria-label=Search id=box><p id=hint>Type a team</p>
<table><tr><th>Name<th>Team<tr><td>Bo<td>billing<tr><td>Ada<td>sales<tr><td>Cy<td>sales</table><script>
async function filter() {
    await fetch("/?delay=500");
    for (const row of document.querySelectorAll("tr:has(td)")) if (!row.innerText.includes(box.value)) row.remove();
}
let timer;
box.oninput = () => { hint.hidden = true; clearTimeout(timer); timer = setTimeout(() => setTimeout(filter, 600), 1500) }
</script>"""


@pytest.mark.parametrize(
    "step", ["{read_list: found, columns: {name: Name}}", "{if: {text: Bo}, steps: [], else: [{extract_text: found}]}"]
)
def test_a_late_search_is_waited_for(bench, step):
    bench.serve(LATE_SEARCH)
    bench.write(f"steps: [{{type_text: Search, text: sales}}, {step}]")
    found = str(bench.replays().output["found"])
    assert "Ada" in found and "Bo" not in found


def test_a_switch_is_known_by_the_text_beside_it(bench):
    bench.serve("""<div><div><span>Active</span></div><div><div><label style="padding: 9px; background: teal">
        <input type=checkbox checked hidden onchange="log(this.checked)"></label></div></div></div><input>""")
    bench.record([call("click", "checkbox")], variables={"active": "no"})
    assert bench.flow.steps[0].checked == "{{active}}"


def test_a_loop_leaves_no_read_of_a_number_in_its_first_item(bench):
    bench.serve("""<button id=load>Load</button><table id=goods></table><script>load.onclick = async () => {
        await fetch("/batch", {method: "POST"});
        goods.innerHTML = "<tr><th>Name<th>Action" + ["Tea 104", "Mug 117"].map((name) =>
            `<tr><td>${name}<td><button onclick="log('${name}')">Delete</button>`).join("") }</script>""")
    bench.serve("ok", "/batch")
    reading = call("read_list", name="goods", columns=["name"], first=["Tea 104"])
    bench.record([call("click", "Load"), reading, call("click", "Delete"), call("for_each", name="goods")])
    assert [step.tool for step in bench.flow.steps] == ["click", "read_list", "for_each"]


def test_a_pager_of_icons_without_names(bench):
    bench.serve("""<div><table id=rows></table><div><button></button><button></button><span id=place></span>
        <button onclick="show(at + 1)"></button><button onclick="show(3)"></button></div></div>
        <a href=# onclick="show(3); this.remove()">Last</a><script>
        function show(page) {
            window.at = page;
            rows.innerHTML = `<tr><th>Name<th>Page<tr><td>Ada ${page}<td>${page}<tr><td>Bo ${page}<td>${page}`;
            place.textContent = `Page ${page} of 3`;
            document.querySelectorAll("button").forEach((each, n) => each.disabled = page == (n < 2 ? 1 : 3));
        }
        show(1)</script><style>button { width: 30px; height: 30px }</style>""")
    bench.write("steps: [{read_list: people, columns: {name: Name}, next: {role: button}}]")
    assert len(bench.replays().output["people"]) == 6
    bench.write("steps: [{read_list: people, columns: {name: Name}, next: Last}]")
    assert "skipped a page" in bench.replay().reason


def test_a_pager_that_only_turns_its_number_is_believed_unless_the_page_counts_its_items(bench):
    html = """<p>%s people</p><table><tr><th>Name<tr><td>Ada<tr><td>Bo<tr><td>Cy</table>
        <span id=place>Page 1 of 3</span><button onclick="place.textContent = 'Page 2 of 3'">Next</button>"""
    bench.write("steps: [{read_list: people, columns: {name: Name}, next: Next, timeout: 2}]")
    bench.serve(html % 3)
    assert len(bench.replays().output["people"]) == 3
    bench.serve(html % 9)
    assert bench.replay().status == "failed"


def test_an_item_is_named_whole_though_its_name_has_a_variable_and_a_number(bench):
    rows = "".join(f"<tr><td><a href=#>{name}</a><td>sales" for name in ("sales-15", "north-19"))
    bench.serve(f"""<table><tr><th>Name<th>Team{rows}</table><p id=note></p><script>onclick = ({{target}}) => {{
        log(target.text); note.textContent = `Archived ${{target.text}}` }}</script>""")
    reading = call("read_list", name="jobs", columns=["name"], first=["sales-15"])
    bench.record([reading, call("click", "sales-15"), call("for_each", name="jobs")], variables={"team": "sales"})
    assert bench.seen == ["sales-15", "north-19"]


def test_a_select_that_adds_a_field_and_goes_blank_is_a_menu(bench):
    bench.serve("""<select aria-label="Add filter"
        onchange="box.innerHTML = `<label>${value} <input></label>`; value = ''">
        <option><option>Tracker</select><p id=box></p>""")
    bench.record([call("select_option", "Add filter", options=["Tracker"]), call("type_text", "> Tracker", text="Bug")])
    bench.replays()


def test_a_recording_whose_last_button_did_nothing_takes_no_other_values(bench):
    bench.serve("<input aria-label=Name><button>Save</button>")
    bench.record([call("type_text", "Name", text="Ada"), call("click", "Save")], variables={"name": "Ada"})
    assert bench.flow.unsent == ["name"]


@pytest.mark.parametrize("steps", ["[{click: Save, then: {sends: []}}]", "[{click: Save}, {click: Save}]"])
def test_a_submit_button_that_slips_from_under_the_pointer_is_pressed_once(bench, steps):
    bench.serve("""<form onsubmit="log('saved'); return false" onmousedown="list.hidden = true" style="height: 500px">
        <p id=list style="height: 200px">Tags</p><button>Save</button></form>""")
    bench.write(f"steps: {steps}")
    bench.replays()
    assert bench.seen == ["saved"]


def test_a_button_that_slips_is_not_clicked_again_if_the_press_alone_sends_late(bench):
    bench.serve("""<form onsubmit="return false" onmousedown="list.hidden = true" style="height: 500px">
        <p id=list style="height: 200px">Tags</p>
        <button onmousedown="setTimeout(log, 1200, 'saved')">Save</button></form>""")
    bench.write("steps: [{click: Save, then: {sends: []}}, {wait: 0.5}]")
    bench.replays()
    assert bench.seen == ["saved"]


def test_what_a_search_shows_during_a_wait_is_not_expected_of_other_values(bench):
    bench.serve("""<input type=search aria-label=Find
        oninput="setTimeout(() => out.innerText = value == 'Ada' ? 'Nobody found' : value, 1500)"><p id=out>""")
    bench.record([call("type_text", "Find", text="Ada"), call("wait", seconds=2)], variables={"name": "Ada"})
    assert [step.tool for step in bench.flow.steps] == ["type_text", "wait"]


def test_a_code_that_is_spread_over_several_boxes_is_sent(bench):
    box = "<input aria-label=Digit{} maxlength=1 oninput='nextElementSibling.focus()'>"
    send = "log([...document.querySelectorAll('input')].map(each => each.value).join(''))"
    bench.serve("".join(box.format(number) for number in range(4)) + f'<button onclick="{send}">Send</button>')
    bench.write("steps: [{type_text: Digit0, text: '4711'}, {click: Send, then: {sends: '4711'}}]")
    bench.replays()
    assert bench.seen == ["4711"]


def test_a_stand_in_is_not_read_when_the_request_for_the_value_has_failed(bench):
    bench.serve("<p>Balance: 0.00</p><script>fetch('/balance?status=500')</script>")
    bench.write("steps: [{read: balance, text: 'Balance: {{balance}}'}]")
    result = bench.replay()
    assert (result.status, result.output) == ("failed", {})
    assert "HTTP 500" in result.reason


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("<input name=note aria-label=Note>", "Zoë"),
        ("<div contenteditable role=textbox aria-label=Note oninput='note.value = innerHTML'></div>", "a & b\nc"),
    ],
    ids=["in Latin-1", "as an editor's lines"],
)
def test_a_value_is_known_in_the_request(bench, field, value):
    hidden = "" if "<input" in field else "<input type=hidden name=note id=note>"
    bench.serve(f"<form method=post action=/ok accept-charset=iso-8859-1>{field}{hidden}<button>Save</button></form>")
    bench.serve("<h1>Thank you</h1>", "/ok")
    bench.record([call("type_text", "Note", text="Ada"), call("click", "Save")], variables={"note": "Ada"})
    assert bench.flow.steps[-1].then.sends == ["{{note}}"]
    bench.replays(variables={"note": value})
    bench.run_export(variables={"note": value})
