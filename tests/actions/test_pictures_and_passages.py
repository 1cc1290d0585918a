"""Things that have no words, drawing, selecting text, and fields that cannot be read back."""

import pytest

from tests.support.web import do

FLAT = "<style>body { margin: 0 }</style>"


def elements(session):
    return [line.partition("] ")[2] for line in session.look().splitlines() if line.startswith("[")]


def test_shapes_and_swatches_tell_their_colour_and_place(visit):
    session = visit(f"""{FLAT}<svg width=200 height=100 style="display: block; font: 20px monospace">
        <circle cx=30 cy=40 r=10 fill=navy onclick=0 /><rect x=60 width=30 height=20 fill=gold onclick=0 /></svg>
        <div style="width: 20px; height: 20px; background: #f99; cursor: pointer"></div>
        <canvas width=80 height=60></canvas>""")
    assert elements(session) == [
        '<circle at="20,30" size="20x20"> (dark blue)',
        '<rect at="60,0" size="30x20"> (yellow)',
        '<div at="0,100" size="20x20"> (light red)',
        '<canvas at="0,120" size="80x60">',
    ]


def test_a_drag_passes_its_offsets_and_reports_the_move(visit):
    session = visit(f"""{FLAT}<svg width=200 height=200><rect id=dot width=20 height=20 fill=red /></svg><script>
        passed = new Set(); let held;
        dot.onmousedown = () => (held = true); onmouseup = () => (held = false);
        onmousemove = ({{ x, y }}) => held && passed.add(`${{x}},${{y}}`) &&
          (dot.setAttribute("x", x - 10), dot.setAttribute("y", y - 10));
        </script>""")
    assert "moved to 60,30" in do(session, "drag", on="rect", via="90,0 90,90", dx=60, dy=30)
    assert {"100,10", "100,100"} <= set(session.page.evaluate("[...passed]"))
    assert do(session, "drag", on="rect", via="90 0").startswith("error: write via as offsets")


def test_a_drag_onto_an_item_goes_past_its_middle(visit):
    session = visit("""<p id=a style="cursor: grab; height: 40px">A</p><p id=b style="cursor: grab; height: 40px">B</p>
        <script>onmouseup = ({ y }) => y > b.offsetTop + 20 && y < b.offsetTop + 40 && b.after(a)</script>""")
    do(session, "drag", on="> A", to="> B")
    assert session.page.inner_text("body").split() == ["B", "A"]


@pytest.mark.parametrize(
    ("text", "selected"),
    [("brown fox", "brown fox"), ("The quick … (1+1) dogs.", "The quick brown fox meets (1+1) dogs.")],
)
def test_select_text_crosses_markup(visit, text, selected):
    session = visit("<p>Before.</p><p>The quick <b>brown</b>\n fox meets (1+1) dogs.</p><p hidden>brown fox</p>")
    assert do(session, "select_text", text=text) == f'selected "{selected}"'
    assert session.page.evaluate("getSelection().toString()") == selected


def test_select_text_prefers_the_focused_field_and_never_guesses(visit):
    session = visit("<p>one two, one</p><div contenteditable id=editor>one more</div>")
    assert do(session, "select_text", text="one").startswith("error: 3 places read so")
    assert do(session, "select_text", text="three") == 'error: the page has no text "three"'
    do(session, "click", on="editable")
    do(session, "select_text", text="one")
    do(session, "press_key", key="Control+b")
    assert session.page.inner_html("#editor") == "<b>one</b> more"


def test_a_terminal_gets_each_key_once(visit):
    session = visit("""<input id=keys style="position: absolute; left: -999px">
        <div id=shell style="margin-top: 80px" onclick="keys.focus()">$ </div>
        <script>keys.onkeydown = ({ key }) => (shell.append(key[1] ? `<${key}>` : key), keys.value = "", true)
        </script>""")
    assert not do(session, "type_text", on=r"\$", text="ls", submit=True).startswith("error")
    assert session.page.inner_text("#shell") == "$ ls<Enter>"


def test_a_label_is_not_taken_from_a_sentence_a_table_or_another_field(visit):
    session = visit("""<div>Type your answer below.</div><input><table><tr><td>Language<td>French</table><input>
        <div><label><input type=checkbox> Agree</label></div><textarea></textarea><div>City</div><input>""")
    assert [line.partition(">")[2].strip() for line in elements(session)] == ["", "", "Agree", "", "City"]


def test_a_dialog_that_listens_for_dismissal_is_no_element(visit):
    session = visit("""<label>Search <input></label>
        <div role=dialog aria-label=Details tabindex=-1 onmousedown=0 style="position: fixed; inset: 0">
        <label for=name>New name</label><input id=name><button>Save</button></div>""")
    assert elements(session) == ['<input type="text"> New name', "<button> Save"]
    assert session.look().count("Search") == 1
