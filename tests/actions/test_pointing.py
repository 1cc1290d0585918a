"""Clicking, hovering, dragging and scrolling, and never on the wrong thing."""

import re

from tests.support.web import do, index_of, lines_of

ROWS = "".join(f"<li><span>{name}</span> <button>Drop</button>" for name in ("Ada", "Bob", "Cy"))
LIST = f"<ul id=list>{ROWS}</ul><script>hit = []; onclick = e => hit.push(e.target.parentNode.innerText)</script>"


def test_a_click_that_does_nothing_says_so(visit):
    assert do(visit("<button>Dud</button>"), "click", "Dud") == "clicked [0] <button> Dud; nothing changed"


def test_right_double_and_placed_clicks(visit, page):
    session = visit("""<p ondblclick="this.after('Editing')">Draft</p>
        <p oncontextmenu="this.after('Menu'); return false">File</p>
        <canvas aria-label=Map onclick="at = [event.offsetX, event.offsetY]"></canvas>""")
    assert '"Editing"' in do(session, "click", "Draft", count=2)
    assert '"Menu"' in do(session, "click", "File", button="right")
    do(session, "click", "Map", x=30, y=100)
    assert page.evaluate("at") == [30, 100]


def test_a_menu_of_two_levels_opened_by_hovering(visit, page):
    session = visit("""<style>li ul {display:none} li:hover > ul {display:block}</style>
        <ul><li>Shop<ul><li>Tools<ul><li><a href=#saws>Saws</a></ul></ul></ul>""")
    assert "Tools" not in session.look()
    do(session, "hover", "Shop")
    do(session, "hover", "Tools")
    do(session, "click", "Saws")
    assert page.url.endswith("#saws")


def test_a_target_under_a_sticky_header(visit, page):
    session = visit("""<header style="position:sticky;top:0;height:120px;background:#fff" onclick="hit='header'">Top
        </header><p style="height:400px"></p><button id=b onclick="hit='button'">Go</button>
        <p style="height:2000px">""")
    page.evaluate("scrollTo(0, b.offsetTop - 40)")
    do(session, "click", "Go")
    assert page.evaluate("hit") == "button"


def test_an_animated_modal_hides_its_twin_behind(visit, page):
    session = visit("""<style>@keyframes in {from {translate: 0 -300px; opacity: 0}}</style>
        <button onclick="m.hidden = false">Delete</button><div id=m hidden style="position:fixed;inset:0">
        <p style="margin:200px;animation:in .3s"><button onclick="sure = true">Delete</button></div>""")
    do(session, "click", "Delete")
    do(session, "click", "Delete")
    assert page.evaluate("sure")


def test_native_drag_and_drop(visit, page):
    session = visit("""<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
        <div id=bin style="height:99px" ondragover="return false"
          ondrop="this.append(window[event.dataTransfer.getData('text')]); return false">Done</div>""")
    assert "nothing changed" not in do(session, "drag", "draggable> Card", to="droppable> Done")
    assert page.evaluate("card.parentNode.id") == "bin"


def test_a_drag_that_needs_movement_in_between(visit, page):
    session = visit("""<style>p {cursor:grab;user-select:none}</style><div id=l><p>A<p>B<p>C</div><script>let held, n;
        l.onpointerdown = e => { held = e.target; n = 0 }; l.onpointermove = () => n++;
        l.onpointerup = e => n > 4 && e.target.after(held)</script>""")
    assert 'it moved to position 3 of 3, after "C"' in do(session, "drag", "> A", to="> C")
    assert page.inner_text("#l").split() == ["B", "C", "A"]


def test_a_virtual_list_in_a_scroller_of_its_own(visit, page):
    session = visit("""<div id=box style="height:200px;overflow:auto"><div id=rows style="box-sizing:border-box;
        height:2000px"></div></div><script>(box.onscroll = () => { const first = Math.floor(box.scrollTop / 40);
        rows.style.paddingTop = first * 40 + "px"; rows.innerHTML = [0, 1, 2, 3, 4, 5].map(n =>
          `<div style="height:40px"><button onclick="got=${first + n}">Row ${first + n}</button></div>`).join("") })()
        </script>""")
    assert "scrollable more-below" in lines_of(session)[0]
    seen = set()
    for on in ("scrollable", "Row", None):
        seen |= set(re.findall(r"Row (\d+)", session.look()))
        assert do(session, "scroll", on, direction="down").startswith("scrolled down")
    assert seen == set(map(str, range(14)))
    do(session, "click", "Row 15")
    assert page.evaluate("got") == 15
    assert "at the end already" in [do(session, "scroll", direction="top") for _ in range(2)][1]


def test_a_target_that_has_gone_is_not_replaced_by_its_neighbour(visit, page):
    session = visit(LIST)
    first = index_of(session, "Drop")
    page.evaluate("list.firstChild.remove()")
    assert "is no longer on the page" in session.perform("click", index=first).text
    assert "there is no element [99]" in session.perform("click", index=99).text
    assert page.evaluate("hit") == []


def test_a_node_that_is_reused_for_another_row_is_not_clicked(visit, page):
    session = visit(LIST)
    first = index_of(session, "Drop")
    page.evaluate("list.querySelector('span').textContent = 'Zed'")
    assert 'now stands for "Drop Zed"' in session.perform("click", index=first).text
    assert page.evaluate("hit") == []


def test_copied_wiped_and_forged_attributes_steer_nothing(visit, page):
    session = visit(LIST)
    first = index_of(session, "Drop")
    page.evaluate("""() => {
        list.prepend(list.firstChild.cloneNode(true)); list.querySelector("span").textContent = "Copy";
        setInterval(() => list.querySelectorAll("button").forEach((button, n) =>
          n == 1 ? button.removeAttribute("data-bread-id") : button.setAttribute("data-bread-id", 0)), 5) }""")
    session.perform("click", index=first)
    assert page.evaluate("hit") == ["Ada Drop"]


def test_a_position_outside_an_ordinary_control_is_ignored(visit, page):
    session = visit("<a href=#next>Next</a><canvas aria-label=Map></canvas><p onclick='hit = 1'>Row</p>")
    assert "were ignored" in do(session, "click", "Row", x=260, y=320)
    assert page.evaluate("hit") == 1
    assert "x and y lie outside it, and were ignored" in do(session, "click", "Next", x=260, y=320)
    assert page.url.endswith("#next")
    assert "is only 300 by 150 pixels" in do(session, "click", "Map", x=260, y=320)
