"""Habits of whole applications: drawing themselves late, redrawing fields, status bars and overlays."""

import pytest

from tests.support.web import do, lines_of

SCRIPT = {"Content-Type": "text/javascript"}


def test_a_page_that_draws_itself_late_is_waited_for(visit, web):
    web.add("/app.js", "setTimeout(() => document.body.innerHTML = '<button>New file</button>', 1200)", SCRIPT)
    assert lines_of(visit("<body><script src=/app.js></script>")) == ["<button> New file"]


def test_a_splash_screen_is_waited_out(visit, web):
    web.add("/app.js", "setTimeout(() => splash.remove(), 1200)", SCRIPT)
    html = "<button>New file</button><div id=splash style='position: fixed; inset: 0'></div>"
    assert lines_of(visit(html + "<script src=/app.js></script>")) == ["<button> New file"]


def test_a_change_and_then_a_fresh_list_from_the_same_address_are_no_polling(visit):
    session = visit("""<button onclick="add()">Add</button><script>async function add() {
        for (const method of ["POST", "GET", "GET"]) await (await fetch("/?delay=150", {method})).text();
        document.body.append("One folder") }</script>""")
    assert 'new text: "One folder"' in do(session, "click", "Add")


def test_text_that_arrives_once_is_no_clock(visit, page):
    session = visit("<p id=message></p><p id=clock>0</p>")
    session.look()
    page.evaluate("() => { message.append('2 users added'); clock.textContent = 1 }")
    assert {line.text: line.restless for line in session.read(whole=True).lines} == {"2 users added": False, "1": True}


@pytest.mark.parametrize(
    ("later", "told"),
    [("this.value = wanted", 'chose "Markdown" in'), ("0", "error: [0] <select> Kind did not keep the choice")],
)
def test_a_select_that_shows_its_choice_only_when_it_is_next_drawn(visit, later, told):
    session = visit(f"""<select aria-label=Kind onchange="const wanted = this.value; this.value = 'Code';
        setTimeout(() => {later}, 30)"><option>Code<option>Markdown</select>""")
    assert do(session, "select_option", "Kind", options=["Markdown"]).startswith(told)


def test_what_an_overlay_frees_is_not_new(visit):
    session = visit("""<button>Open</button><button>Save</button><div style="position: fixed; inset: 0">
        <button onclick="this.parentNode.remove(); document.body.append(Object.assign(
            document.createElement('button'), {textContent: 'Undo'}))">Close</button></div>""")
    assert do(session, "click", "Close") == "clicked [0] <button> Close; the overlay is gone; new elements: [3]"


def test_the_furniture_of_a_workbench(visit):
    session = visit("""<div role=toolbar aria-label="Top bar" tabindex=0 style="height: 30px"></div>
        <ul><li><input value=Untitled> <span>3s ago</span></ul>
        <div title="2 terminals are open"><div role=button>2 <svg width=9 height=9></svg></div></div>
        <button title="5 May">5</button>""")
    assert lines_of(session) == [
        '<input type="text"> = "Untitled"',
        "3s ago",
        '<div role="button"> 2 terminals are open',
        "<button> 5",
    ]


def test_a_listing_in_a_cell_ends_its_line(visit):
    session = visit("<table><tr><td><h5>Body</h5><pre>{\n}</pre><div>Headers</div></table>")
    assert lines_of(session) == ["# Body", "{", "}", "Headers"]


def test_an_empty_list_that_fills_has_neither_moved_nor_been_renamed(visit):
    session = visit("""<button onclick="files.innerHTML = '<li><a href=/a>Notes</a>'">Add</button>
        <ul id=files class=files ondrop=0 style="height: 90px"></ul>""")
    assert do(session, "click", "Add") == "clicked [0] <button> Add; new elements: [2]"
