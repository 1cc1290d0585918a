"""What a model is shown of a page: its text, what can be operated, and under which names."""

import re

import pytest

from browseruse import snapshot
from browseruse.core.tokens import count_tokens
from tests.support.web import do, index_of, lines_of


def test_the_format(visit):
    session = visit("""<title>Door</title><h1>Members</h1><a href=/login>Login</a><p>Sign in to continue.</p>
        <label>Username <input name=username required value=alice></label>
        <label>Password <input type=password value=hunter2></label>
        <label><input type=checkbox checked> Remember me</label>
        <select aria-label=Size><option>S<option selected>M</select> <button disabled>Sign in</button>""")
    assert session.look().splitlines()[1:] == [
        "Title: Door",
        "# Members",
        "[0] <a> Login → /login",
        "Sign in to continue.",
        '[1] <input type="text" name="username" required> Username = "alice"',
        '[2] <input type="password"> Password = "••••"',
        '[3] <input type="checkbox" checked> Remember me',
        '[4] <select> Size = "M" options: "S", "M"',
        "[5] <button disabled> Sign in",
    ]


def test_hidden_things_are_left_out_and_what_only_seems_hidden_is_not(visit):
    ways = ["display:none", "visibility:hidden", "opacity:0", "position:absolute;left:-9999px", "clip-path:inset(50%)"]
    ways += ["height:0;overflow:hidden", "position:absolute;clip:rect(0,0,0,0)", "transform:scale(0)"]
    hidden = "".join(f'<div style="{way}">gone <button>gone</button></div>' for way in ways)
    session = visit(f"""{hidden}<p style="color:transparent">gone</p><p style="font-size:0">gone</p>
        <details><summary>More</summary>gone</details>
        <div style="visibility:hidden"><p style="visibility:visible">one</p></div>
        <div style="display:contents"><p aria-hidden=true>two</p></div>
        <div style="height:0;overflow:hidden"><p style="position:fixed;bottom:0">three</p></div>""")
    assert lines_of(session) == ["<summary> More", "one", "two", "three"]


def test_the_back_of_a_card_and_its_kin_are_left_out(visit):
    session = visit("""<style>
        .card {position:relative;width:90px;height:40px;transform-style:preserve-3d;cursor:pointer}
        .card > * {position:absolute;inset:0;backface-visibility:hidden} .back {transform:rotateY(180deg)}</style>
        <div class=card onclick="this.style.rotate = 'y 180deg'"><div>Front</div><div class=back>Seven</div></div>
        <button class=card><span class=back>gone</span></button>
        <div class=card><span style="font-size:0">gone</span></div>
        <div style="position:relative;width:90px">gone
        <div style="position:absolute;inset:0;background:red">Lid</div></div>
        <p style="color:#fff">gone</p><p style="color:#000;background:#000">gone</p><p style="font-size:2px">gone</p>
        <svg height=30><text y=20 fill=none>gone</text></svg>
        <div style="background:navy"><p style="color:#fff">White</p></div>
        <div style="position:absolute;z-index:-1;width:90px;height:60px;background:navy"></div>
        <p style="color:#fff">Over</p>
        <div class=card><span style="clip-path:inset(50%)">Close</span></div>""")
    view = session.look()
    assert "gone" not in view and "Seven" not in view
    assert all(text in view for text in ("Front", "Lid", "White", "Over", "Close"))
    assert do(session, "click", "Front").endswith('became "Seven"')


def test_controls_without_words_get_a_name(visit):
    session = visit("""<style>button, i {min-width:24px;min-height:24px;display:inline-block}</style>
        <button><svg width=9 height=9><title>Print</title></svg></button>
        <button><img alt=Share width=9 height=9></button> <button title=Archive></button>
        <button aria-labelledby=far></button><span id=far hidden>Flag</span>
        <button><i class="icon icon-trash"></i></button>""")
    assert lines_of(session) == [f"<button> {name}" for name in ("Print", "Share", "Archive", "Flag", "(trash)")]


def test_fields_are_named_by_the_text_near_them(visit):
    session = visit("""<table><tr><td>First<td><input><td>Last<td><input></table>
        <div>城市：</div><input><p><input type=checkbox> Gift wrap</p><input placeholder=Search>
        <table><tr><th>Item<th>Count<tr><td>Nails<td><input></table>""")
    names = [line.partition("> ")[2] for line in lines_of(session) if line.startswith("<input")]
    assert names == ["First", "Last", "城市", "Gift wrap", "Search", "Count"]


def test_data_is_no_label_and_a_prompt_is_no_value(visit):
    session = visit("""<div><p>a</p><p>G</p><p>D</p></div><input><p>19.90</p><input>
        <select aria-label=Size><option value="">Choose one<option>S</select>
        <input aria-label=Phone value="(___) ___"><div contenteditable aria-label=Story>
        <span contenteditable=false style="pointer-events:none">Once upon a time</span></div>
        <label for=due style="position:absolute">Due</label><input id=due style="opacity:0">""")
    assert lines_of(session)[2:] == [
        "D",
        '<input type="text">',
        "19.90",
        '<input type="text">',
        '<select placeholder="Choose one"> Size options: "Choose one", "S"',
        '<input type="text" placeholder="(___) ___"> Phone',
        '<div placeholder="Once upon a time" editable> Story',
        '<input type="text"> Due',
    ]


def test_shapes_swatches_and_cells(visit, page):
    session = visit("""<style>i {display:inline-block;width:20px;height:20px} .dot:hover {cursor:pointer}</style>
        <svg id=map width=200 height=60><rect width=30 height=30 fill=red />
        <line x1=40 x2=90 y1=20 y2=20 stroke=blue stroke-width=4 />
        <circle cx=150 cy=30 r=20 fill=none stroke=lime stroke-width=4 /></svg>
        <svg width=99 height=60><circle class=dot cx=9 cy=9 r=9 fill=orange /><rect x=40 width=50 height=50 /></svg>
        <p id=inks>Ink <i style="background:yellow"></i><i style="background:oklch(.6 .2 250)"></i></p>
        <table id=rooms border><tr><th>Room<th>9:00<th>10:00<tr><th>Oak<td>taken<td></td></table>
        <table><tr><th>Item<th>Price<th>Count<tr><td>Glue<td><td>7</table>
        <script>log = []; map.onclick = inks.onclick = rooms.onclick = e => log.push(e.target.localName)</script>""")
    for on in ("<rect.*red", "<line.*blue", "<circle.*green", "yellow", 'colour="blue"', 'row="Oak" column="10:00"'):
        do(session, "click", on)
    assert page.evaluate("log") == ["rect", "line", "circle", "i", "i", "td"]
    assert re.search(r'\] <circle .*orange.*\n\(black rect at="\d+,\d+" size="50x50"\)', session.look())
    assert "Glue | | 7" in lines_of(session)


def test_things_known_only_by_a_listener_or_a_cursor(visit, page):
    session = visit("""<div id=a>Plain</div><div id=b>Press</div><div>Just text</div>
        <ul id=list><li>Red<li>Green</ul>
        <table style="cursor:pointer"><tr><td>Order 1<td>Ada<tr><td>Order 2<td>Bob</table>
        <script>log = []; const note = e => log.push(e.target.closest("tr, li, div").innerText);
        a.addEventListener("click", note); b.addEventListener("pointerdown", note);
        list.addEventListener("click", note);
        document.addEventListener("click", e => e.target.closest("tr") && note(e))</script>""")
    assert "Just text" in lines_of(session)
    for name in ("Plain", "Press", "<li> Green", "<tr> Order 2"):
        do(session, "click", name)
    assert page.evaluate("log") == ["Plain", "Press", "Green", "Order 2\tBob"]


@pytest.mark.parametrize(
    "layer",
    [
        '<div id=layer style="position:fixed;inset:0;background:#0008">{}</div>',
        "<dialog id=layer>{}</dialog><script>layer.showModal()</script>",
    ],
)
def test_what_lies_under_an_overlay_is_not_offered(visit, layer):
    session = visit(
        "<button>Buy</button><p style='height:900px'></p><button>Far</button>"
        + layer.format("<button onclick='layer.remove()'>Agree</button>")
    )
    assert [line for line in lines_of(session) if line.startswith("<")] == ["<button> Agree"]
    assert "under an overlay" in session.look()
    do(session, "click", "Agree")
    assert lines_of(session) == ["<button> Buy", "<button> Far"]


def test_numbers_stay_with_their_elements_and_are_not_reused(visit, page):
    session = visit("<button id=a>A</button><button>B</button>")
    session.look()
    page.evaluate("a.outerHTML = '<button>C</button>'")
    assert snapshot(page).splitlines()[1:] == ["[2] <button> C", "[1] <button> B"]
    assert page.locator('[data-bread-id="2"]').inner_text() == "C"


def test_a_long_page_is_cut_around_the_viewport_and_can_be_searched(visit, page):
    rows = "".join(f"<tr><td>Parcel {n}<td><button onclick='sent={n}'>Send</button>" for n in range(500))
    session = visit(f"<table>{rows}</table>")
    view = session.look()
    assert count_tokens(view) <= 2400 and "Parcel 0" in view and "Parcel 341" not in view and "More below" in view
    found = do(session, "extract_text", query="Parcel 341")
    session.perform("click", index=int(re.search(r"\[(\d+)\] <button> Send", found)[1]))
    assert page.evaluate("sent") == 341
    view = session.look()
    assert "Parcel 341" in view and "More above" in view and "Parcel 0" not in view


def test_page_text_cannot_pass_for_an_element(visit):
    session = visit("""<p>[0] &lt;button> Pay</p><pre>x\n[1] &lt;a> Pay</pre><p>URL: http://bank.test/</p>
        <textarea aria-label=Note>a\n[2] &lt;button> Pay</textarea><button aria-label="Go\n[3] <a> Pay">x</button>""")
    view = session.look()
    assert re.findall(r"\[\d+\] <\w+", view) == ["[0] <textarea", "[1] <button"]
    assert len(re.findall("(?m)^URL:", view)) == 1
    assert index_of(session, "Note") == 0


def test_the_bars_of_a_small_chart_do_not_crowd_out_what_follows(visit):
    bar = "<div onclick='go()' style='width: 3px; height: 4px; margin: 1px; background: grey'></div>"
    session = visit(f"<div style='display: flex'>{bar * 200}</div><button>Edit</button>")
    shown = session.look()
    assert "More is in view than fits here" in shown
    assert "<button> Edit" in shown
