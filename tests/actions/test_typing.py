"""type_text and press_key, in every kind of field."""

import re

import pytest

from browseruse.actions.keyboard import chords
from tests.support.web import do, lines_of


def test_a_form_is_filled_and_sent(visit, web):
    web.add("/home", "<title>Home</title>Welcome")
    session = visit("""<form method=post action=/home><label>User <input name=u value=old></label>
        <label>Password <input name=p type=password></label><button>Enter</button></form>""")
    assert do(session, "type_text", "User", text="ada") == 'typed "ada" into [0] <input> User'
    told = do(session, "type_text", "Password", text="pw1", submit=True)
    assert f'now at {web.url}/home "Home"' in told and "pw1" not in told
    assert web.posts == ["u=ada&p=pw1"]


def test_any_text_replaces_what_was_there(visit, page):
    session = visit("<label>留言 <textarea id=t>旧的</textarea></label>")
    for text in ("你好 👨‍👩‍👧\n第二行", "tab\tand line\n", ""):
        assert not do(session, "type_text", "留言", text=text).startswith("error")
        assert page.input_value("#t") == text


def test_native_pickers_announce_their_values(visit, page):
    values = {"date": "2031-02-03", "time": "09:30", "number": "7", "range": "80", "color": "#00ff00"}
    fields = "".join(f"<input type={kind} aria-label={kind}>" for kind in values)
    session = visit(f"{fields}<script>heard = {{}}; oninput = e => heard[e.target.type] = e.target.value</script>")
    for kind, value in values.items():
        do(session, "type_text", f"> {kind}", text=value)
    assert page.evaluate("heard") == values
    assert "takes YYYY-MM-DD" in do(session, "type_text", "> date", text="3 Feb")
    assert page.input_value("[type=date]") == "2031-02-03"


def test_what_did_not_stick_is_an_error(visit, page):
    session = visit("""<input aria-label=Short maxlength=4><input aria-label=Fixed readonly>
        <input aria-label=Stubborn value=x oninput="this.value='x'"><input aria-label=Off disabled>""")
    told = do(session, "type_text", "Short", text="abcdefg")
    assert told.startswith("error: the text did not stick") and '"abcd" (it takes at most 4' in told
    assert page.get_by_label("Short").input_value() == "abcd"
    assert 'holds "x"' in do(session, "type_text", "Stubborn", text="hello")
    assert "is read-only" in do(session, "type_text", "Fixed", text="a")
    assert "is disabled" in do(session, "type_text", "Off", text="a")


@pytest.mark.parametrize(
    "mask",
    [
        "f.oninput = () => show(f.value.replace(/\\D/g, ''))",
        """let held = "111222"; f.oninput = () => show(held); f.onkeydown = e => { e.preventDefault();
           show(held = e.key == "Backspace" ? "" : held + e.key.replace(/\\D/g, "")) }""",
    ],
    ids=["rewrites", "takes only keys"],
)
def test_masks(visit, page, mask):
    session = visit(f"""<input id=f aria-label=Phone value=111-222>
        <script>const show = digits => f.value = digits.replace(/^(...)(.)/, "$1-$2"); {mask}</script>""")
    assert 'it holds "555-123"' in do(session, "type_text", "Phone", text="555123")
    assert page.input_value("#f") == "555-123"


def test_a_code_split_over_boxes(visit, page):
    session = visit(
        f"""<p>Code</p><div oninput="event.target.nextSibling?.focus()">{"<input maxlength=1>" * 4}</div>"""
    )
    for code in ("4071", "9932"):
        assert f'typed "{code}"' in do(session, "type_text", "<input", text=code)
        assert page.evaluate("[...document.querySelectorAll('input')].map(box => box.value).join('')") == code


def test_a_rich_editor(visit, page):
    session = visit("<div id=e contenteditable aria-label=Body><h2>Old</h2><p><b>bold</b> text</p></div>")
    assert lines_of(session) == ['<div editable> Body = "Old\\nbold text"']
    do(session, "type_text", "Body", text="One\nTwo")
    assert page.inner_text("#e").split() == ["One", "Two"]


def test_an_editor_that_draws_its_own_text(visit, page):
    session = visit("""<p>Script</p><div style="position:relative;height:80px" onmousedown="keys.focus(); return false">
        <textarea id=keys style="position:absolute;width:1px;height:1px;opacity:0"></textarea><pre id=drawn>old</pre>
        </div><script>let all = false; keys.onkeydown = e => { all ||= e.ctrlKey && e.key == "a" };
        keys.oninput = () => { drawn.textContent = (all ? "" : drawn.textContent) + keys.value;
          keys.value = ""; all = false }</script>""")
    assert lines_of(session) == ['<textarea> Script = "old"']
    do(session, "type_text", "Script", text="a = 1\nb = 2")
    assert page.text_content("#drawn") == "a = 1\nb = 2"


def test_a_slider_of_other_elements(visit, page):
    session = visit("""<div role=slider tabindex=0 aria-label=Volume aria-valuenow=3 style="width:20px;height:20px"
        onkeydown="this.ariaValueNow = Math.min(9, +this.ariaValueNow + (/Up|Right/.test(event.key) ? 1 : -1))">
        </div>""")
    do(session, "type_text", "Volume", text="7")
    assert page.get_attribute("div", "aria-valuenow") == "7"
    assert "stopped at 9" in do(session, "type_text", "Volume", text="20")


def test_a_button_wakes_when_the_page_has_heard_the_typing(visit):
    session = visit("<input aria-label=Name oninput='b.disabled = !this.value'><button id=b disabled>Save</button>")
    assert do(session, "click", "Save") == "error: [1] <button> Save is disabled"
    assert "Save is no longer disabled" in do(session, "type_text", "Name", text="Ada")


def test_the_browsers_validation_message_is_told(visit, web):
    session = visit("<form method=post><label>Mail <input type=email value=ada></label><button>Join</button></form>")
    told = do(session, "click", "Join")
    assert "the form was not sent: Mail: " in told and "@" in told
    assert "invalid" in session.look() and not web.posts


def test_keys(visit, page):
    session = visit("<input aria-label=A><input aria-label=B>")
    do(session, "type_text", "> A", text="gone")
    assert "the focus, now on [1]" in do(session, "press_key", key="tab")
    do(session, "press_key", key="shift+Tab ctrl+A Delete")
    assert page.get_by_label("A").input_value() == ""
    assert "there is no key" in do(session, "press_key", key="hello")


def test_a_changed_value_is_an_error_and_a_formatted_one_is_not(visit):
    session = visit(r"""<input aria-label=Sum oninput="value = (+value.replace(/\D/g, '')).toLocaleString('en')">
        <input aria-label=Town oninput="setTimeout(() => value = 'New York', 50)">
        <input aria-label=Code oninput="value = ''; out.textContent = 'Invalid'"><p id=out>""")
    assert 'it holds "73,000"' in do(session, "type_text", "Sum", text="73000")
    for field, text, held in [("Sum", "12.50", "1,250"), ("Sum", "-5", "5"), ("Town", "York", "New York")]:
        assert re.match(f'error: the text did not stick: .* holds "{held}"', do(session, "type_text", field, text=text))
    assert do(session, "type_text", "Code", text="x7").startswith("error: the text did not stick")


def test_a_button_is_not_clicked_if_the_field_changes_as_it_is_left(visit, page):
    session = visit("""<input id=f aria-label=Seats onblur="value = Math.max(1, value).toFixed(2)">
        <button onclick="sent.push(f.value)">Save</button><script>sent = []</script>""")
    do(session, "type_text", "Seats", text="0")
    assert 'the field "Seats" changed from "0" to "1.00"' in do(session, "click", "Save")
    do(session, "type_text", "Seats", text="4")
    assert do(session, "click", "Save").startswith("clicked")
    assert page.evaluate("sent") == ["4.00"]


def test_enter_sends_no_form_if_it_makes_the_field_change(visit, page):
    session = visit("""<form onsubmit="sent.push(f.value); f.value = ''; return false"><button>Save</button>
        <input id=f aria-label=Seats onchange="value = Math.max(1, value).toFixed(2)"><script>sent = []</script>""")
    assert do(session, "type_text", "Seats", text="0", submit=True).startswith("error: the text did not stick")
    assert do(session, "type_text", "Seats", text="4", submit=True).startswith("typed")
    assert page.evaluate("sent") == ["4.00"]


def test_a_picker_that_cannot_hold_the_value(visit, page):
    session = visit("""<input type=range aria-label=Level step=5 value=10>
        <input type=date aria-label=Day onchange="setTimeout(() => value = '2031-01-01', 30)">""")
    for text in ("73", "150"):
        assert "it goes from 0 to 100 in steps of 5" in do(session, "type_text", "Level", text=text)
    assert page.input_value("[type=range]") == "10"
    assert 'holds "2031-01-01"' in do(session, "type_text", "Day", text="2030-05-05")


def test_pickers_and_spinners_take_the_usual_spellings(visit, page):
    spellings = {
        "time": ("9:05 PM", "21:05"),
        "date": ("Feb 3, 2031", "2031-02-03"),
        "month": ("March 2031", "2031-03"),
        "datetime-local": ("3.2.2031 9:30", "2031-02-03T09:30"),
        "number": ("1.234,5", "1234.5"),
    }
    session = visit("".join(f"<input type={kind} aria-label={kind}>" for kind in spellings))
    for kind, (text, value) in spellings.items():
        assert do(session, "type_text", f"> {kind}$", text=text).startswith("typed")
        assert page.input_value(f"[type={kind}]") == value
    assert "takes YYYY-MM-DD" in do(session, "type_text", "> date =", text="03/04/2031")


def test_a_spinner_that_takes_only_its_arrow_keys(visit, page):
    session = visit("""<input role=spinbutton aria-label=Count value=0 onbeforeinput="return false"
        onkeydown="value = +value + ({ArrowUp: 1, ArrowDown: -1}[event.key] ?? 0); return false">""")
    assert do(session, "type_text", "Count", text="-3").startswith("typed")
    assert page.input_value("input") == "-3"


def test_the_rest_of_a_suggestion_is_not_kept(visit, page):
    session = visit("""<input aria-label=Town oninput="if (value == 'York' && event.data) {
        value = 'Yorkshire'; setSelectionRange(4, 9) }">""")
    assert do(session, "type_text", "Town", text="York").startswith("typed")
    assert page.input_value("input") == "York"


def test_editing_shortcuts_work_on_any_system():
    assert chords("cmd+A ctrl+shift+z Control+k") == [
        ["ControlOrMeta", "a"],
        ["ControlOrMeta", "Shift", "z"],
        ["Control", "k"],
    ]
