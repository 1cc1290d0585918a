"""Recording from real mouse and key events. The person is as fast as the browser's protocol allows."""

from pathlib import Path

import pytest

from browseruse import Settings
from browseruse.actions.session import Session
from browseruse.browser.connection import connection_to
from browseruse.flows.record.hand.recording import HandRecording
from browseruse.flows.record.hand.windows import PAGES_OWN_BACK_SECONDS
from tests.support.person import Person


@pytest.fixture
def record(bench):
    def record(work, **options):
        """Record what `work(person)` does, save the flow, and return its warnings."""
        page = bench.context.new_page()
        with Session(page, settings=Settings(), secrets=options.get("secrets", ())) as session:
            recording = HandRecording(session, bench.web.url + "/", options.get("variables"))
            working = connection_to(page).runner.start(lambda: work(Person(page)))
            working.add_done_callback(lambda _: recording.stop())
            recording.run()
            flow = recording.flow()
            print(flow.to_yaml(), bench.seen, recording.review(flow))
            connection_to(page).runner.wait(working.done, 5)
            working.result(0)
            flow.save(bench.path)
            return recording.review(flow).warnings

    return record


def tools_of(flow):
    return [step.tool for step in flow.walk()]


FORM = """<h1>New user</h1><p id=help>Fill in every field.</p><button id=dead type=button>Nothing</button>
<form method=post action=/saved>
<label>Name <input name=name></label> <label>Password <input name=password type=password></label>
<label>Team <select name=team><option>Sales<option>Support<option>Support desk<option>Union</select></label>
<label><input type=checkbox name=admin> Admin</label> <label>Note <input name=note></label>
<button>Save</button></form>"""


def test_fast_input_reaches_the_page_once_and_in_order(bench, record, monkeypatch):
    bench.serve(FORM)
    bench.serve("<h1>User saved</h1>", "/saved")

    def work(person):
        person.click("#help")
        person.click("#dead")
        person.click("[name=name]")
        person.type("Adx")
        person.press("Backspace", "a", "Tab")
        person.type("k9-plum")
        person.press("Tab", "ArrowDown", "Home")
        person.type_without_pause("Support d")
        person.click("[name=admin]")
        person.click("[name=note]")
        person.type("Hi, there")
        person.press("Enter")

    record(work, variables={"name": "Ada"})
    assert bench.seen == ["name=Ada&password=k9-plum&team=Support+desk&admin=on&note=Hi%2C+there"]
    assert tools_of(bench.flow) == ["type_text", "type_text", "select_option", "click", "type_text"]
    assert "k9-plum" not in bench.path.read_text()
    assert "{{name}}" in bench.flow.steps[-1].then.sends
    monkeypatch.setenv("PASSWORD", "other-pw")
    bench.replays(variables={"name": "Bo"})
    assert bench.seen == ["name=Bo&password=other-pw&team=Support+desk&admin=on&note=Hi%2C+there"]


def test_letters_typed_into_a_closed_dropdown_make_one_word_however_late_the_page_hears_of_them(bench, record):
    bench.serve(
        "<select aria-label=Language autofocus><option>Dutch<option>Finnish<option>French<option>Romanian</select>"
    )
    record(lambda person: person.type_without_pause("Fr", lambda: person.page.wait_for_timeout(1100)))
    assert [step.options for step in bench.flow.steps] == [["French"]]


def test_frames_tabs_back_and_a_typed_address(bench, record):
    frames = "<iframe title=Near src=/near></iframe><iframe title=Far src={other}/far></iframe>"
    bench.serve(f"<p style='height:80px'><a href=/popup target=_blank>Open</a></p>{frames}")
    for name in ("near", "far", "popup", "typed"):
        bench.serve(
            f"<input aria-label=Word><button onclick=\"log('{name} ' + this.previousSibling.value)\">Go</button>",
            f"/{name}",
        )

    def work(person):
        page = person.page
        for number, title in ((2, "Near"), (4, "Far")):
            frame = page.frame_locator(f"[title={title}]")
            person.click("input", frame)
            person.type(title)
            person.click("button", frame)
            person.read_on_bar(f"{number}. Click")
        with page.context.expect_page() as opened:
            person.click("a")
        in_popup = Person(opened.value)
        in_popup.read_on_bar("5. Click")
        in_popup.click("button")
        in_popup.read_on_bar("6. Click")
        page.goto(bench.web.url + "/typed")
        person.read_on_bar("8. Open")
        person.click("button")
        person.read_on_bar("9. Click")
        page.wait_for_timeout(1000 * PAGES_OWN_BACK_SECONDS)
        page.go_back()
        person.read_on_bar("10. Go back")

    record(work)
    done = ["near Near", "far Far", "popup ", "typed "]
    assert bench.seen == done
    assert tools_of(bench.flow)[-4:] == ["switch_tab", "goto", "click", "go_back"]
    bench.replays()
    assert bench.seen == done


WIDGETS = """<style>
#more ul { display: none; position: absolute; margin: 0 } #more:hover ul { display: block }</style>
<div id=more style="width: 200px">More<ul><li><button id=archive onclick="log('archive')">Archive</button></ul></div>
<p style="margin-top: 60px">
<button id=colour role=combobox aria-label=Colour onmousedown="list.hidden = false">Choose</button>
<div id=list role=listbox hidden onmousedown="log(event.target.textContent); this.remove()">
<div role=option>Red</div><div role=option id=blue>Blue</div></div>
<p><button id=attach onclick="const field = Object.assign(document.createElement('input'), {type: 'file'});
  field.onchange = () => log(field.files[0].name); field.click()">Attach</button>
<button id=rename onclick="log(prompt('New name?'))">Rename</button>
<a id=report href=/report.csv download>Report</a>"""


def test_menus_dropdowns_uploads_dialogs_and_downloads(bench, record):
    bench.serve(WIDGETS)
    bench.web.add("/report.csv", b"a,b", {"Content-Type": "text/csv"})
    Path("cv.txt").write_text("cv")

    def work(person):
        page = person.page
        page.hover("#more")
        person.click("#archive")
        person.click("#colour")
        person.click("#blue")
        person.read_on_bar("4. Click")
        with page.expect_file_chooser() as chooser:
            person.click("#attach")
        chooser.value.set_files("cv.txt")
        person.read_on_bar("5. Upload")
        with page.expect_event("dialog") as dialog:
            person.click("#rename")
        dialog.value.accept("Plan")
        person.read_on_bar("7. Accept")
        person.click("#report")

    record(work, variables={"colour": "Blue"})
    assert bench.seen == ["archive", "Blue", "cv.txt", "Plan"]
    assert bench.flow.steps[-1].then.download == "report.csv"
    bench.replays(variables={"colour": "Red"})
    assert bench.seen == ["archive", "Red", "cv.txt", "Plan"]


def test_the_bar_under_a_strict_policy_and_above_a_modal_dialog(bench, record):
    policy = {"Content-Security-Policy": "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"}
    bench.web.add("/", "<form method=post action=/saved><label>Name <input name=name></label></form>", policy)
    bench.web.add("/open.js", "document.querySelector('dialog').showModal()", {"Content-Type": "text/javascript"})
    answer = "<dialog><h1>Thank you</h1><p>Order number: <b>A-17</b></p></dialog><script src=/open.js></script>"
    bench.web.add("/saved", answer, policy)

    def work(person):
        page = person.page
        person.click("input")
        person.type("Ada\n")
        person.read_on_bar("1. Type “Ada” in “Name”, Enter")
        assert page.get_by_text("Undo").count() == page.get_by_role("button").count() == 0
        assert not page.evaluate("find('Undo')")
        for _ in range(2):
            person.use_bar("Expect")
            person.read_on_bar("Click a text")
            person.click("h1")
        person.use_bar("Undo")
        person.use_bar("Read")
        person.read_on_bar("Click the value")
        person.click("b")
        person.use_bar("OK")
        person.use_bar("Variable")
        person.use_bar("Name: Ada")
        person.read_on_bar("Type a name")
        person.type("who\n")
        person.use_bar("Finish")

    assert record(work) == []
    assert tools_of(bench.flow) == ["type_text", "expect", "read"]
    assert bench.flow.steps[0].then.sends == ["{{who}}"]
    assert bench.replays(variables={"who": "Bo"}).output == {"order_number": "A-17"}
    assert bench.seen == ["name=Bo"]


def test_a_page_cannot_forge_steps(bench, record):
    bench.serve(
        "<input aria-label=Name><select><option>A<option>B</select><button onclick=\"log('paid')\">Pay</button>"
    )
    forge = """() => {
      document.querySelector("input").focus();
      document.execCommand("insertText", false, "forged");
      document.querySelector("select").dispatchEvent(new Event("input", {bubbles: true}));
      for (const type of ["pointerdown", "pointerup", "click"])
        document.querySelector("button").dispatchEvent(new PointerEvent(type, {bubbles: true}));
      return [typeof browseruseReport, typeof hand];
    }"""

    def work(person):
        assert person.page.evaluate(forge) == ["undefined", "undefined"]
        person.click("button")

    record(work)
    assert bench.seen == ["paid", "paid"]
    assert tools_of(bench.flow) == ["click"]


def invoices(rows, more=""):
    button = (
        "<button onclick=\"log(this.closest('tr').cells[0].textContent); this.replaceWith('Reminded')\">Remind</button>"
    )
    body = "".join(f"<tr><td>{number}<td>{state}<td>{button}" for number, state in rows)
    return f"<table><thead><tr><th>Number<th>State<th>Action<tbody>{body}</table>{more}"


def test_a_list_and_a_job_for_each_item(bench, record):
    bench.serve(invoices([("A-1", "Paid"), ("A-2", "Open"), ("A-3", "Open")], "<a href=/second>Next</a>"))
    bench.serve(invoices([("A-4", "Open"), ("A-5", "Paid")]), "/second")

    def work(person):
        person.use_bar("List")
        person.read_on_bar("Click each value")
        person.click("text=A-1")
        person.click("text=Paid")
        person.read_on_bar("Click each value that you want of one item. So far: A-1 | Paid")
        person.use_bar("That is all")
        person.read_on_bar("If the list goes on")
        person.click("a")
        person.use_bar("OK")
        person.read_on_bar("1. Read the list")
        person.click("tr:has-text('A-2') button")
        person.read_on_bar("2. Click")
        person.use_bar("For each")
        person.use_bar("state is Open")

    record(work)
    assert bench.seen == ["A-2"]
    result = bench.replays()
    assert bench.seen == ["A-2", "A-3", "A-4"]
    assert result.output["items"][-1] == {"number": "A-5", "state": "Paid"}


def test_enter_in_text_areas_a_drag_and_a_click_that_cannot_be_replayed(bench, record):
    bench.serve("""<textarea id=notes aria-label=Notes></textarea>
    <textarea id=chat aria-label=Chat onkeydown="if (event.key === 'Enter') {
      event.preventDefault(); log(notes.value + '|' + this.value); this.value = '' }"></textarea>
    <p id=card draggable=true>Card</p>
    <div id=bin ondragover="return false" ondrop="log('dropped'); card.hidden = true" style="height: 60px">Bin</div>
    <p id=plain>Plain words</p>
    <script>addEventListener("click", (event) => event.target === plain && log("plain"))</script>""")

    def work(person):
        person.click("#notes")
        person.type("one\ntwo")
        person.click("#chat")
        person.type("hi\n")
        person.read_on_bar("2. Type “hi” in “Chat”, Enter")
        person.page.drag_and_drop("#card", "#bin", force=True, steps=4)
        person.read_on_bar("3. Drag")
        person.click("#plain")

    warnings = record(work)
    assert bench.seen == ["one\ntwo|hi", "dropped", "plain"]
    assert "a click changed the page, but was not recorded" in warnings[0]
    assert bench.flow.steps[-1].to.label == "Bin"
    bench.replays()
    assert bench.seen == ["one\ntwo|hi", "dropped"]


def test_a_pages_own_addresses_a_double_click_and_a_window_closed_while_typing(bench, record):
    bench.serve("""<button id=route onclick="history.pushState(0, '', '/inbox'); log('route')">Inbox</button>
    <a href=#sent onclick="setTimeout(() => history.replaceState(0, '', '/sent'))">Sent</a>
    <p id=mail ondblclick="log('opened')">First mail</p><label>Reply <input></label>""")

    def work(person):
        person.click("#route")
        person.click("a")
        person.click("#mail", click_count=2)
        person.click("input")
        person.type("Hi")
        person.read_on_bar("4. Typing in “Reply”")
        person.page.wait_for_function("document.querySelector('input').value === 'Hi'")
        person.page.close()

    record(work)
    assert bench.seen == ["route", "opened"]
    assert tools_of(bench.flow) == ["click", "click", "click", "type_text"]
    bench.replays()
    assert bench.seen == ["route", "opened"]
