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
