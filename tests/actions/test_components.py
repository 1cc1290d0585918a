"""The ways in which component libraries build their widgets."""

import pytest

from tests.support.web import do, lines_of

OPENS = """<div id=list hidden onclick="shown.textContent = event.target.textContent; list.hidden = true">
    <p role=option>Chile<p role=option>Peru (+51)</div>"""


@pytest.mark.parametrize("way", ["opacity:0;width:100%", "width:2px", "left:-9999px", "width:100%;background:none"])
def test_a_dropdown_that_hides_its_input_behind_a_face(visit, page, way):
    session = visit(f"""<label for=f>Land</label>
        <div style="position:relative;border:1px solid;width:200px" onclick="list.hidden = false"><span id=shown>Mali
        </span><input id=f role=combobox readonly style="position:absolute;left:0;border:0;{way}"></div>{OPENS}""")
    assert lines_of(session) == ['<input type="text" role="combobox" readonly> Land = "Mali"']
    assert do(session, "select_option", "Land", options=["Peru"]) == 'chose "Peru" in [0] <input> Land'
    assert page.inner_text("#shown") == "Peru (+51)"
    assert 'It has "Chile", "Peru (+51)"' in do(session, "select_option", "Land", options=["Per"])


def test_words_kept_for_screen_readers_are_not_on_a_face(visit):
    session = visit("""<div style="position:relative;border:1px solid;width:200px">Mali
        <span style="position:absolute;clip:rect(0,0,0,0)">9 results</span>
        <input role=combobox aria-label=Land style="position:absolute;clip:rect(0,0,0,0)"></div>""")
    assert lines_of(session) == ['<input type="text" role="combobox"> Land = "Mali"']


def test_a_select_that_a_widget_has_replaced_gives_it_its_label(visit):
    session = visit(f"""<label for=s>Land</label><div id=shown role=combobox onclick="list.hidden = false">Mali</div>
        <select id=s tabindex=-1 style="position:absolute;opacity:0"><option>Mali</select>{OPENS}""")
    assert lines_of(session) == ['<div role="combobox"> Land = "Mali"']
    do(session, "select_option", "Land", options=["Chile"])
    assert lines_of(session) == ['<div role="combobox"> Land = "Chile"']


def test_an_option_far_down_a_virtual_list(visit, page):
    session = visit("""<button id=b onclick="box.hidden = false; box.onscroll()">Year</button>
        <div id=box hidden style="height:120px;overflow:hidden"><div id=rows style="box-sizing:border-box;height:600px"
          onclick="year = event.target.textContent; box.hidden = true"></div></div>
        <script>box.onscroll = () => { const first = Math.floor(box.scrollTop / 30);
          rows.style.paddingTop = first * 30 + "px";
          rows.innerHTML = [0, 1, 2, 3, 4].map(n => `<div style="height:30px">${2000 + first + n}</div>`).join("") }
        </script>""")
    do(session, "select_option", "Year", options=["2013"])
    assert page.evaluate("year") == "2013"


def test_several_options_leave_exactly_those_chosen_and_the_list_is_closed(visit):
    session = visit("""<div id=box role=combobox aria-label=Tags onclick="list.hidden = false">a, b</div>
        <div id=list hidden style="position:fixed;inset:0">
        <p role=option aria-selected=true>a<p role=option aria-selected=true>b<p role=option aria-selected=false>c</div>
        <script>onkeydown = e => list.hidden = e.key == "Escape";
        list.onclick = ({target}) => { target.ariaSelected = target.ariaSelected != "true";
          box.textContent = [...list.querySelectorAll("[aria-selected=true]")].map(p => p.textContent).join(", ") }
        </script>""")
    do(session, "select_option", "Tags", options=["b", "c"])
    assert lines_of(session) == ['<div role="combobox"> Tags = "b, c"']
    do(session, "select_option", "Tags", options=["a"])
    assert lines_of(session) == ['<div role="combobox"> Tags = "a, b, c"']


def test_a_range_hidden_in_its_handle(visit, page):
    session = visit("""<span style="display:block;width:20px;height:20px"><input type=range aria-label=Volume value=5
        style="position:absolute;clip:rect(0,0,0,0)" oninput="heard = this.value"></span>""")
    assert lines_of(session) == ['<input type="range"> Volume = "5"']
    do(session, "type_text", "Volume", text="30")
    assert page.evaluate("heard") == "30"


def test_keys_do_not_go_to_the_field_that_had_the_focus_before(visit, page):
    session = visit("""<input aria-label=Name><p onmousedown="return false">Card</p>
        <div id=s role=slider tabindex=0 aria-label=Price aria-valuenow=0 style="width:20px;height:20px"></div><script>
        s.onmousedown = () => {}; const steps = {ArrowRight: 1, ArrowLeft: -1, PageUp: 100, PageDown: -100};
        s.onkeydown = e => s.ariaValueNow = +s.ariaValueNow + (steps[e.key] ?? 0)</script>""")
    do(session, "type_text", "Name", text="Ada")
    assert "does not take text" in do(session, "type_text", "Card", text="oops")
    do(session, "type_text", "Price", text="695")
    assert (page.input_value("input"), page.get_attribute("#s", "aria-valuenow")) == ("Ada", "695")


def test_a_switch_is_named_by_the_text_after_it(visit):
    session = visit("""<p style="display:flex"><button role=switch aria-checked=true class=is-checked
        style="width:40px"></button><span>Wi-Fi</span></p>""")
    assert lines_of(session)[0] == '<button role="switch" checked> Wi-Fi'


def test_an_editor_that_restores_its_caret_after_the_focus(visit, page):
    session = visit("""<div id=e contenteditable aria-label=Body
        onfocus="setTimeout(() => getSelection().collapse(e.firstChild, 0), 150)"
        onkeydown="if (event.key == 'a' && !window.ready) return false">old</div>
        <script>e.addEventListener("focus", () => setTimeout(() => ready = true, 150))</script>""")
    do(session, "type_text", "Body", text="new")
    assert page.inner_text("#e") == "new"


def test_code_is_pasted_into_an_editor_that_would_indent_it(visit, page):
    session = visit("""<p>Code</p><div style="position:relative;height:90px"><div>1<br>2</div><pre id=drawn>a\nb</pre>
        <textarea style="position:absolute;top:0;width:1px;height:1px;opacity:0"
          oninput="drawn.textContent = this.value.replaceAll('\\n', '\\n  ')"
          onpaste="drawn.textContent = event.clipboardData.getData('text/plain'); return false"></textarea></div>""")
    assert lines_of(session) == ['<textarea> Code = "a\\nb"']
    do(session, "type_text", "Code", text="if x:\n  y")
    assert page.text_content("#drawn") == "if x:\n  y"


def test_a_grid_is_read_as_it_is_shown_and_its_cells_can_be_edited(visit, page):
    row = """<div role=row style="position:absolute;display:flex;gap:9px;transform:translateY({}px)">
        <div role=gridcell tabindex=-1>{}</div><span style="width:5px;cursor:col-resize"></span></div>"""
    session = visit(f"""<button aria-sort=descending>Name</button>
        <div role=grid style="height:99px">{row.format(60, "Ada")}{row.format(0, "Cy")}{row.format(30, "Bob")}</div>
        <script>ondblclick = ({{target: cell}}) => {{ cell.innerHTML = "<input>"; cell.firstChild.focus();
          cell.firstChild.onchange = e => saved = e.target.value }}</script>""")
    cells = [f'<div role="gridcell"> {name}' for name in ("Cy", "Bob", "Ada")]
    assert lines_of(session) == ["<button descending> Name", *cells]
    do(session, "type_text", "Bob", text="Rob", submit=True)
    assert page.evaluate("saved") == "Rob"


def test_an_empty_column_can_be_dragged_to(visit, page):
    session = visit("""<style>.column {min-height:60px} .column p {cursor:grab;user-select:none}</style>
        <h3>To do</h3><div class=column><p id=card>Wash</p></div><h3>Done</h3><div class=column id=done></div>
        <script>onpointerup = e => e.target.closest(".column").append(card)</script>""")
    do(session, "drag", "Wash", to="droppable> Done")
    assert page.inner_text("#done") == "Wash"


def test_an_outlined_box_is_a_place_to_drop_only_beside_things_to_drag(visit):
    session = visit("""<p id=card role=button>Card</p><div style="height:60px;border:1px dashed">Van</div>""")
    assert lines_of(session)[1] == "Van"
    session.page.evaluate("card.ariaRoleDescription = 'draggable'")
    assert lines_of(session)[1] == "<div droppable> Van"


def test_panels_labels_and_ornaments_get_no_numbers(visit):
    session = visit("""<div role=tabpanel tabindex=0>Text</div><label id=l onclick="">Land</label>
        <div><i style="cursor:pointer;pointer-events:none">arrow</i></div>""")
    assert lines_of(session) == ["Text", "Land", "arrow"]


CHIPS = """<div style="border:1px solid;width:220px" onclick="draw(true)"><span id=chips></span>
    <input id=q role=combobox aria-label=Tags style="border:0;width:30px"></div><div id=list role=listbox></div>
    <script>chosen = ["Apple", "Banana"];
    function draw(open) {
      chips.innerHTML = chosen.map(c => `<span><span>${c}</span><i data-chip=${c}>×</i></span>`).join("");
      const offered = ["Apple", "Banana", "Cherry"].filter(c => open && !chosen.includes(c));
      list.innerHTML = offered.map(c => `<p role=option>${c}`).join("");
    }
    chips.onclick = e => { chosen = chosen.filter(c => c != e.target.dataset.chip); e.stopPropagation(); draw() };
    list.onclick = e => { chosen.push(e.target.textContent); q.value = ""; draw() };
    q.onkeydown = e => { if (e.key == "Backspace" && !q.value) chosen.pop(); draw(true) };
    draw()</script>"""


def test_typing_beside_chips_removes_none(visit, page):
    session = visit(CHIPS)
    for text in ("", "Che"):
        assert do(session, "type_text", "Tags", text=text).startswith("typed")
    assert page.evaluate("[...chosen, q.value]") == ["Apple", "Banana", "Che"]


def test_chips_that_the_list_leaves_out_are_kept_or_removed(visit, page):
    assert do(visit(CHIPS), "select_option", "Tags", options=["Cherry", "Banana"]).startswith("chose")
    assert page.evaluate("chosen") == ["Banana", "Cherry"]


def test_a_menu_of_ticks_that_closes_on_each_click(visit, page):
    item = "<p role=menuitemcheckbox aria-checked={}>{}"
    session = visit(f"""<button onclick="m.hidden = false">Tags</button><div id=m role=menu hidden
        onclick="event.target.ariaChecked = event.target.ariaChecked != 'true'; hidden = true">
        {item.format("true", "a")}{item.format("true", "b")}{item.format("false", "c")}</div>
        <script>onkeydown = () => m.hidden = true</script>""")
    do(session, "select_option", "Tags", options=["b", "c"])
    assert page.evaluate("[m.hidden, ...[...m.children].map(p => p.ariaChecked)]") == [True, "false", "true", "true"]


@pytest.mark.parametrize("mark", ["class=x-placeholder", "data-placeholder", "style=color:#999"])
def test_a_placeholder_is_no_value(visit, mark):
    session = visit(f"""<div role=combobox aria-label=Land><span {mark}>Pick one</span></div>
        <div style="border:1px solid"><span {mark}>Any</span>
        <input role=combobox aria-label=Town style="border:0"></div>
        <select aria-label=Size><option value="" disabled selected>Choose</select>""")
    assert lines_of(session) == [
        '<div role="combobox" placeholder="Pick one"> Land',
        '<input type="text" role="combobox" placeholder="Any"> Town',
        '<select placeholder="Choose"> Size',
    ]


def test_a_date_in_segments_that_are_transparent_while_empty(visit, page):
    segment = "<span role=spinbutton contenteditable aria-label={} aria-valuemax={} aria-valuetext=Empty>--</span>"
    parts = "/".join(segment.format(*each) for each in [("Tag", 31), ("Monat", 12), ("Jahr", 9999)])
    session = visit(f"""<div role=group><div id=d style="opacity:0">{parts}</div></div><script>let keys;
        d.addEventListener("focusin", () => {{ keys = ""; d.style.opacity = 1 }});
        d.onkeydown = e => {{ e.target.textContent = Math.min(keys += e.key, e.target.ariaValueMax); return false }}
        </script>""")
    assert lines_of(session)[0] == '<span role="spinbutton" editable> Tag'
    assert do(session, "type_text", "Tag", text="2031-03-14").startswith("typed")
    do(session, "type_text", "Monat", text="5")
    assert page.inner_text("#d") == "14/5/2031"
    assert 'Tag holds "31"' in do(session, "type_text", "Tag", text="45")


def test_content_is_not_taken_for_a_label(visit):
    session = visit("""<ul><li>Buy milk</ul><input name=a><p role=status>Saved</p><input name=b>
        <p>Phone</p><input name=c aria-describedby=help><p id=help>With area code</p><input name=d>""")
    assert [line.partition(">")[2] for line in lines_of(session) if line.startswith("<")] == ["", "", " Phone", ""]


def test_a_grid_with_a_pinned_column_is_read_row_by_row(visit):
    def part(column, *texts):
        rows = ""
        for number, text in enumerate(texts, start=1):
            cell = "role=columnheader" if number == 1 else "role=gridcell tabindex=-1"
            rows += f"<div role=row aria-rowindex={number}><div {cell} aria-colindex={column}>{text}</div></div>"
        return f"<div>{rows}</div>"

    session = visit(f"<div role=grid style=display:flex>{part(1, 'Name', 'Ada', 'Bo')}{part(2, 'Sum', 7, 9)}</div>")
    assert lines_of(session)[2:] == [
        '<div role="gridcell" row="1" column="Name"> Ada',
        '<div role="gridcell" column="Sum"> 7',
        '<div role="gridcell" row="2" column="Name"> Bo',
        '<div role="gridcell" column="Sum"> 9',
    ]
    assert session.perform("click", index=3).effect.target.row == ["Bo"]


def test_a_terminal_gets_each_key_once(visit, page):
    session = visit("""<div style="position:relative;height:80px"><pre id=screen1>$ </pre>
        <textarea aria-label="Terminal input" style="position:absolute;top:0;width:1px;height:1px;opacity:0"
          onpaste="screen1.append(event.clipboardData.getData('text/plain'))"
          onkeydown="screen1.append(event.key); return false"></textarea></div>""")
    assert do(session, "type_text", "Terminal", text="ls -l").startswith("typed")
    assert page.text_content("#screen1") == "$ ls -l"


@pytest.mark.parametrize(("selects", "told"), [("true", "typed"), ("false", "error: the text did not stick")])
def test_an_editor_with_an_edit_context_is_read_back_whole(visit, selects, told):
    session = visit(f"""<div style="position:relative;height:60px"><pre id=drawn>old</pre>
        <div id=keys role=textbox aria-label=Rule tabindex=0 style="position:absolute;top:0;width:90px;height:19px">
        </div></div><script>keys.textContent = ""; keys.editContext = new EditContext(); let text = "old";
        keys.onpaste = e => {{ text = ({selects} ? "" : text + "\\n") + e.clipboardData.getData("text/plain");
          drawn.textContent = text.split("\\n").pop(); return false }};
        keys.oncopy = e => e.clipboardData.setData("text/plain", text)</script>""")
    assert do(session, "type_text", "Rule", text="a\nb").startswith(told)


def test_a_canvas_application_is_operated_through_its_accessibility_tree(visit, page):
    session = visit("""<span role=button aria-label="Enable access" onclick="tree.hidden = false; remove()"
        style="position:absolute;left:-1px;width:1px;height:1px"></span>
        <canvas><button onclick="zoomed = true">Zoom</button></canvas>
        <div id=tree hidden style="position:absolute;top:20px;color:transparent">Timer<p role=button>Start</div>
        <p style="color:transparent">Not drawn""")
    do(session, "click", "Enable access")
    do(session, "click", "<button> Zoom")
    assert page.evaluate("zoomed")
    assert lines_of(session)[1:] == ["Timer", '<p role="button"> Start', "<button> Zoom"]
