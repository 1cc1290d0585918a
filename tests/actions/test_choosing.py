"""Selects, dropdowns built of other elements, checkboxes and pickers."""

import pytest

from tests.support.web import do, lines_of


def test_native_selects(visit, page):
    options = "".join(f"<option>Guinea {n}" for n in range(200))
    session = visit(f"""<select id=one aria-label=Land>{options}<option>Guinea<option disabled>Mu</select>
        <select id=many aria-label=Tags multiple><option selected>a<option>b<option>c</select>""")
    assert "(+189 more)" in session.look()
    do(session, "select_option", "Land", options=["Guinea"])
    do(session, "select_option", "Tags", options=["b", "c"])
    assert page.evaluate("[one.value, ...[...many.selectedOptions].map(o => o.value)]") == ["Guinea", "b", "c"]
    assert 'has no option "z". It has "a", "b", "c"' in do(session, "select_option", "Tags", options=["z"])
    assert "disabled" in do(session, "select_option", "Land", options=["Mu"])


def test_a_dropdown_whose_options_come_from_a_search(visit, page):
    session = visit("""<select hidden></select><span id=box role=combobox tabindex=0 aria-label=City>None</span><script>
        box.onclick = () => {
          document.body.insertAdjacentHTML("beforeend", "<div id=pop><input id=q><ul id=found></ul></div>");
          q.focus();
          q.oninput = () => fetch("/?delay=150").then(() => found.innerHTML = ["Bern", "Bernau", "Oslo"]
            .filter(city => city.includes(q.value)).map(city => `<li role=option>${city}`).reverse().join(""));
          found.onmouseup = e => { box.textContent = e.target.textContent; pop.remove() };
        }</script>""")
    assert do(session, "select_option", "City", options=["Bern"]).startswith('chose "Bern"')
    assert page.inner_text("#box") == "Bern"
    assert do(session, "select_option", "City", options=["Rome"]).startswith("error")


def test_suggestions_that_follow_keys_and_close_on_blur(visit, page):
    session = visit("""<input id=q aria-label=Airport><div id=list></div><script>let timer;
        q.onkeyup = () => { clearTimeout(timer); timer = setTimeout(() => {
          list.innerHTML = `<div>${q.value}bon</div><div>${q.value}more</div>` }, 250) };
        q.onblur = () => list.innerHTML = "";
        list.onmousedown = e => picked = q.value = e.target.textContent</script>""")
    assert "new elements" in do(session, "type_text", "Airport", text="Lis")
    assert 'holds "Lismore"' in do(session, "click", "Lismore")
    assert page.evaluate("picked") == "Lismore"


def test_a_read_only_field_with_a_calendar(visit, page):
    session = visit("""<label>Day <input id=f readonly onclick="cal.hidden = false"></label><div id=cal hidden>
        <span class=next-month onclick="month.textContent = 'June'"><svg width=14 height=14></svg></span>
        <b id=month>May</b><div id=days><span class=day>1</span> <span class=day>2</span></div></div>
        <script>days.onclick = e => { f.value = e.target.textContent + " " + month.textContent; cal.hidden = true }
        </script>""")
    assert "read-only" in do(session, "type_text", "Day", text="2 June")
    assert 'new text: "June"' in do(session, "click", "next month")
    assert 'holds "2 June"' in do(session, "click", "> 2$")
    assert page.input_value("#f") == "2 June"


@pytest.mark.parametrize("way", ["display:none", "opacity:0;position:absolute", "position:absolute;left:-999px"])
def test_a_checkbox_hidden_behind_its_label(visit, page, way):
    session = visit(f"<input id=c type=checkbox style='{way}'><label for=c>News</label>")
    assert lines_of(session) == ['<input type="checkbox"> News']
    assert "is now checked" in do(session, "click", "News")
    assert page.is_checked("#c")


def test_two_options_with_one_label_in_a_select(visit, page):
    session = visit("""<select id=s aria-label=Town><option>New York<option>Rye<option>Rye
        <option value=us>USA<option value=us>USA<optgroup label=Maine><option value=me>Portland</optgroup>
        <optgroup label=Oregon><option value=or>Portland</optgroup></select>""")
    told = do(session, "select_option", "Town", options=["Portland"])
    assert 'none was chosen. Say which: "Maine > Portland", "Oregon > Portland"' in told
    assert 'Say which: "Rye #1", "Rye #2"' in do(session, "select_option", "Town", options=["rye"])
    assert 'has no option "York"' in do(session, "select_option", "Town", options=["York"])
    assert page.evaluate("s.selectedIndex") == 0
    for label, position in [("Oregon > Portland", 6), ("Rye #2", 2), ("USA", 3)]:
        do(session, "select_option", "Town", options=[label])
        assert page.evaluate("s.selectedIndex") == position


def test_two_options_with_one_label_in_a_dropdown(visit, page):
    session = visit("""<div id=box role=combobox aria-label=Town onclick="list.hidden = false; ariaExpanded = true">
        None</div><div id=list role=listbox hidden onclick="picked = event.target.id; hidden = true">
        <div role=group aria-label=Maine><p role=option id=me>Portland</div>
        <b>Oregon</b><p role=option id=or>Portland<p role=option>C++</div><script>picked = null</script>""")
    assert '"Maine > Portland", "Oregon > Portland"' in do(session, "select_option", "Town", options=["Portland"])
    assert 'has no option "C"' in do(session, "select_option", "Town", options=["C"])
    assert page.evaluate("picked") is None
    do(session, "select_option", "Town", options=["Oregon > Portland"])
    assert page.evaluate("picked") == "or"


def test_a_dropdown_that_keeps_its_old_choice(visit):
    session = visit("""<div role=combobox aria-label=Plan onclick="list.hidden = false">Free</div>
        <div id=list hidden onclick="hidden = true"><p role=option>Free<p role=option>Team</div>""")
    assert 'did not keep the choice: it holds "Free"' in do(session, "select_option", "Plan", options=["Team"])


def test_a_checkbox_in_a_clipped_span(visit, page):
    session = visit("""<label><span style="position:absolute;clip-path:inset(50%)"><input id=c type=checkbox></span>
        Billable</label>""")
    assert "is now checked" in do(session, "click", "Billable")
    assert page.is_checked("#c")


def test_fields_under_the_calendar_of_the_field_before(visit, page):
    session = visit("""<p><input aria-label=Day onfocus="cal.hidden = false" onblur="cal.hidden = true"></p>
        <div id=cal hidden style="position:absolute;width:500px;height:70px;background:#eee">Mon Tue</div>
        <p><select aria-label=Who><option>All<option>Staff</select><input id=n aria-label=Note onclick="">
        <button>Save</button>""")
    do(session, "type_text", "Day", text="2031-01-01")
    assert "> Save" not in session.look()
    do(session, "select_option", "Who", options=["Staff"])
    do(session, "type_text", "Day", text="2031-01-02")
    do(session, "type_text", "Note", text="Tea")
    assert (page.input_value("select"), page.input_value("#n")) == ("Staff", "Tea")
