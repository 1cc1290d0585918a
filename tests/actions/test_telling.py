"""What a model is told of an action: what moved, what is new, and which numbers still hold."""

import pytest

from browseruse.actions.spellings import spell_for_input
from browseruse.core.messages import ToolCall
from browseruse.core.tool import Tool
from browseruse.core.toolbox import Toolbox
from browseruse.tools.mcp_client import AnyArguments
from tests.support.web import do, index_of

BOARD = """<style>li {cursor:grab} ul {min-height:60px} * {user-select:none}</style>
    <div style="display:flex" id=board></div>
    <div id=pin style="position:absolute;left:400px;top:200px;cursor:move">Pin</div><p style="cursor:grab">Stuck</p>
    <script>const lists = {Open: ["Ant", "Bee", "Cat"], Done: ["Dog"]}; let held;
    const draw = () => board.innerHTML = Object.entries(lists).map(([name, items]) =>
      `<div><h3>${name}</h3><ul>${items.map(item => `<li>${item}</li>`).join("")}</ul></div>`).join("");
    const listOf = item => Object.values(lists).find(items => items.includes(item));
    onpointerdown = e => held = e.target;
    onpointermove = e => { if (e.buttons && held === pin) pin.style.left = pin.offsetLeft + e.movementX + "px" };
    onpointerup = ({target}) => { if (held.localName !== "li") return;
      const from = listOf(held.innerText), to = listOf(target.innerText);
      from.splice(from.indexOf(held.innerText), 1);
      to.splice(to.indexOf(target.innerText) + 1, 0, held.innerText); draw() };
    draw()</script>"""


def test_a_drag_tells_what_moved_and_where(visit):
    session = visit(BOARD)
    assert 'it moved to position 3 of 3, after "Cat"' in do(session, "drag", "Ant", to="Cat")
    assert 'it moved into "Done", to position 2 of 2, after "Dog"' in do(session, "drag", "Bee", to="Dog")
    assert "it moved 80 px left" in do(session, "drag", "Pin", dx=-80)
    assert do(session, "drag", "Stuck", dx=50).endswith("it is still where it was")


def test_new_lines_are_quoted_and_what_is_left_out_is_counted(visit):
    session = visit("""<script>add = (n, html) => document.body.insertAdjacentHTML("beforeend",
        Array.from({length: n}, (_, i) => html.replaceAll("#", i)).join(""))</script>
        <button onclick="add(20, '<div>Line # of the report, which is long enough</div>')">Report</button>
        <button onclick="for (const box of document.querySelectorAll('input')) box.checked = true">All</button>
        <button onclick="add(900, '<p><a href=/#>Page #</a>')">Links</button>
        <button onclick="add(5, '<li>Order # <button>Ship</button>')">Orders</button>"""
        + "".join(f"<input type=checkbox aria-label=Box{n}>" for n in range(5)))  # fmt: skip
    told = do(session, "click", "Report")
    assert 'new text: "Line 0 of the report, which is long enough", "Line 1 ' in told
    assert told.endswith('"Line 7 of the report, which is long enough" and 12 more lines')
    assert do(session, "click", "All").endswith("Box2 is now checked; 2 more changed")
    assert do(session, "click", "Orders").endswith("5 new lines in a list; new elements: [9] to [13]")
    assert do(session, "click", "Links").endswith(", and maybe more out of view")


def test_an_element_that_is_drawn_again_keeps_its_number_only_where_that_is_certain(visit, page):
    session = visit("""<div id=app></div><script>let title = "Team 1", names = ["Ada", "Bob", "Cy", "Cy"];
        let id = 1, who = "Al";
        (draw = () => app.innerHTML = `<div>${title}</div><ul>${names.map(name =>
          `<li>${name} <button onclick="hit = '${name}'">Drop</button>`).join("")}</ul>
          <input aria-label=Payee value=${who}><button data-id=${id}>Pay</button>
          <button onclick="draw()">Reload</button>`)()</script>""")

    def numbers_after(script):
        page.evaluate(f"{script}; draw()")
        return list(session.read(whole=True).elements)

    assert do(session, "click", "Reload").endswith(
        "nothing changed; drawn again with new numbers: [7] [8]"
    )  # the twins
    assert numbers_after("names = ['Zed', 'Bob', 'Ada', 'Cy', 'Cy']") == [9, 1, 0, 10, 11, 4, 5, 6]
    page.evaluate("names = ['Ada', 'Zed']; draw()")
    assert "no longer on the page" in session.perform("click", index=1).text
    assert session.perform("click", index=0).ok
    assert page.evaluate("hit") == "Ada"
    before = numbers_after("")
    assert [index in before for index in numbers_after("id = 2")] == [True, True, True, False, True]
    before = numbers_after("")
    assert [index in before for index in numbers_after("who = 'Jo'")] == [True, True, False, False, False]
    before = numbers_after("")
    assert not set(before) & set(numbers_after("title = 'Team 2'"))


def test_a_wait_takes_only_text_that_is_new(visit):
    session = visit("""<p>Press Start, and it will be ready in <span id=left>9</span> s.</p><input aria-label=Find>
        <button onclick="left.textContent = 8">Tick</button><button onclick="out.textContent = 'Ready'">Start</button>
        <button onclick="out.textContent = 'Busy'; setTimeout(() => out.textContent = 'Ready', 50)">Again</button>
        <p id=out></p>""")
    assert "was there already" in do(session, "wait", text="ready", seconds=0)
    do(session, "click", "Tick")
    assert "was there already" in do(session, "wait", text="ready", seconds=0)
    do(session, "type_text", "Find", text="parcel")
    assert do(session, "wait", text="parcel", seconds=0) == 'error: "parcel" did not appear in 0 s'
    do(session, "click", "> Start")
    do(session, "wait", seconds=0)
    assert do(session, "wait", text="ready", seconds=0) == 'saw "ready"'  # it came with the click
    assert "was there already" in do(session, "wait", text="ready", seconds=0)
    do(session, "click", "Again")
    assert do(session, "wait", text="ready", seconds=0) == 'saw "ready"'


@pytest.mark.parametrize(
    ("typed", "held"),
    [
        *[(text, "21:30") for text in ("9:30 PM", "9.30pm", "930pm", "2130", "21h30", "21.30 Uhr", "晚上9点半")],
        *[(text, "09:00") for text in ("9 a.m.", "9a", "9 o'clock", "9h", "0900 hrs", "9時")],
        ("noon", "12:00"),
        ("Midnight", "00:00"),
        ("12:05 AM", "00:05"),
        *[(text, text) for text in ("9", "2575", "soon")],
    ],
)
def test_a_time_field_takes_the_usual_spellings(typed, held):
    assert spell_for_input(typed, "time") == held


def test_spinners_and_fields_with_chips(visit, page):
    session = visit("""<input aria-label=Guests role=spinbutton readonly value=1
          onkeydown="this.value = +this.value + ({ArrowUp: 1, ArrowDown: -1}[event.key] ?? 0)">
        <input aria-label=Offset role=spinbutton oninput="this.value = this.value.replace(/[^-0-9.]/g, '')">
        <div style="border:1px solid"><b>red</b> <b>blue</b> <input aria-label=Tags style="border:0" value=gr
          onkeydown="if (event.key == '!' || event.key == 'Backspace' && !this.selectionStart)
            this.previousElementSibling.remove()">
        </div>""")
    assert do(session, "type_text", "Guests", text="3") == 'typed "3" into [0] <input> Guests'
    assert do(session, "type_text", "Offset", text="−12,5").endswith('it holds "-12.5"')
    do(session, "type_text", "Tags", text="green")
    assert page.locator("b").count() == 2
    assert 'it no longer holds "blue"' in do(session, "type_text", "Tags", text="!")


def test_a_tab_that_is_opened_empty_for_a_later_download_is_closed(visit, web):
    web.add("/list.csv", b"a,b", {"Content-Type": "text/csv", "Content-Disposition": "attachment"})
    session = visit("""<button onclick="const tab = window.open('');
        fetch('/?delay=400').then(() => tab.location = '/list.csv')">Export</button>""")
    assert do(session, "click", "Export").endswith("list.csv")
    assert len(session.tabs.open) == 1


def test_a_note_is_offered_by_each_browser_tool_and_is_kept_from_other_tools(visit):
    assert all("note" in tool.parameters["properties"] for tool in visit("").tools())
    echo = Tool("echo", "", AnyArguments, lambda call: str(dict(call)), parameters={"properties": {"a": {}}})
    memo = Tool("memo", "", AnyArguments, lambda call: str(dict(call)), parameters={"properties": {"note": {}}})
    toolbox = Toolbox([echo, memo])
    act = toolbox.call(ToolCall("echo", {"a": 1, "note": "x"}))
    assert (act.outcome.text, act.call.arguments["note"]) == ("{'a': 1}", "x")
    assert toolbox.call(ToolCall("memo", {"note": "x"})).outcome.text == "{'note': 'x'}"


def test_an_answer_by_websocket_is_waited_for(visit, page):
    def serve(socket):
        socket.on_message(lambda message: socket.send("received"))
        sockets.append(socket)

    sockets = []
    page.route_web_socket("**/quotes", serve)
    page.expose_function("answer", lambda: sockets[0].send("42 euros"))
    session = visit("""<button onclick="socket.send('quote'); fetch('/').then(() => delay(answer, 500))">Quote</button>
        <script>const socket = new WebSocket("ws://" + location.host + "/quotes");
        const delay = (then, ms) => { AbortSignal.timeout(ms).onabort = () => then() };
        socket.onmessage = ({data}) => data === "received" || document.body.append(data)</script>""")
    assert do(session, "click", "Quote").endswith('new text: "42 euros"')
    assert index_of(session, "Quote") == 0


def test_an_enter_that_sends_nothing_is_told(visit):
    session = visit("<input aria-label=Name><button>Save</button>")
    assert do(session, "type_text", "Name", text="Ada", submit=True).endswith("Enter had no visible effect")
