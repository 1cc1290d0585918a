"""Flows on pages with the habits of whole applications: wikis, workbenches and consoles for an API."""

import pytest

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
        """<button onclick="log('saved')">Save</button><p>Due in 4 years</p><p>% Done:</p><p>Hours % Done</p>"""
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


def test_a_list_is_read_only_after_a_late_search_has_filtered_it(bench):
    bench.serve("""<input type=search aria-label=Search id=box>
        <table><tr><th>Name<th>Team<tr><td>Ada<td>sales<tr><td>Bo<td>billing<tr><td>Cy<td>sales</table><script>
        const filter = () => document.querySelectorAll("tr:has(td)").forEach((row) => {
            if (!row.innerText.includes(box.value)) row.remove() });
        box.oninput = () => setTimeout(filter, 1500)</script>""")
    steps = "[{type_text: Search, text: sales}, {read_list: people, columns: {name: Name}}]"
    bench.path.write_text(f"version: 2\nurl: {bench.web.url}/\nsteps: {steps}")
    assert bench.replay().output == {"people": [{"name": "Ada"}, {"name": "Cy"}]}


def test_a_switch_that_saves_itself_may_say_so_in_an_alert(bench):
    bench.serve("""<label><input type=checkbox id=box> Active</label><script>box.onchange = async () => {
        await fetch("/limit", {method: "POST"});
        document.body.insertAdjacentHTML("beforeend", "<p role=alert>Limit updated</p>") }</script>""")
    bench.serve("ok", "/limit")
    bench.record([call("click", "Active")])
    assert bench.replay().status == "done"


def test_saving_warns_of_a_tag_that_was_typed_and_not_sent(bench):
    bench.serve("""<input aria-label=Name id=title><input role=combobox aria-label=Tag>
        <button onclick="fetch('/add', {method: 'POST', body: document.querySelector('#title').value})">Add</button>""")
    bench.serve("ok", "/add")
    tag = call("type_text", "Tag", text="design", submit=True)
    script = [call("type_text", "Name", text="colour"), tag, call("click", "> Add")]
    result = bench.record(script, variables={"name": "colour", "tag": "design"})
    assert any("{{tag}} was typed into a dropdown" in warning for warning in result.flow_warnings)


def test_a_condition_is_decided_only_after_a_late_search(bench):
    bench.serve("""<input type=search aria-label=Search id=box><p id=found>Nothing yet</p>
        <script>box.oninput = () => setTimeout(() => found.innerHTML = "<a href=/ada>Ada</a>", 1500)</script>""")
    steps = "[{type_text: Search, text: Ada}, {if: {has: {role: link, label: Ada}}, steps: [{extract_text: page}]}]"
    bench.path.write_text(f"version: 2\nurl: {bench.web.url}/\nsteps: {steps}")
    assert "Ada" in bench.replay().output["page"]
