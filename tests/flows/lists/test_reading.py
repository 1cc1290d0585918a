"""`read_list` on each kind of list: all of it is read, or it is a failure."""

import pytest
from pydantic import BaseModel

from browseruse import Agent, ScriptedModel
from browseruse.flows.lists.patterns import pattern_for, value_in
from tests.flows.kit import DONE, call

DATA = "<script>const all = [...Array(25).keys()].map(n => ['P' + n, n % 3 + ' kg']);</script>"
PARCELS = [[f"P{n}", f"{n % 3} kg"] for n in range(25)]
IN_PLACE = """<h1>Parcels</h1><table><thead><tr><th>Id<th>Weight<tbody id=rows></table>
<nav class=pager><button onclick="show(at - 1)">Previous</button>
<button id=next onclick="show(at + 1)">Next</button></nav>
<script>let at; async function show(page) {
  const answer = await fetch('/?' + (page == 1 ? FAULT : ''));
  if (!answer.ok) return void (next.hidden = true);
  at = page;
  rows.innerHTML = all.slice(10 * at, 10 * at + 10).map(row => `<tr><td>${row[0]}<td>${row[1]}`).join('');
  next.disabled = at == 2;
} show(0)</script>"""
ENDLESS = """<ul id=list></ul><div id=end style="height:9px"></div><script>let n = 0;
new IntersectionObserver(async ([entry]) => {
  if (!entry.isIntersecting) return;
  await fetch('/');
  for (const row of all.slice(n, n += 10))
    list.insertAdjacentHTML('beforeend', `<li style="height:150px"><b>${row[0]}</b> ${row[1]}`);
}).observe(end)</script>"""
VIRTUAL_EQUAL = """<div id=box style="height:150px;overflow:auto"><div id=all style="height:1200px;position:relative">
</div></div><script>(box.onscroll = () => {
  const top = Math.floor(box.scrollTop / 30), shown = [...Array(7).keys()].map(n => n + top).filter(n => n < 40);
  all.innerHTML = shown.map(n =>
    `<p style="position:absolute;margin:0;top:${n * 30}px"><b>P${n >> 4}</b> <i>1</i>`).join('');
})()</script>"""
SPANS = """<table><thead><tr><th rowspan=2>Team<th colspan=2>Units<tr><th>Q1<th>Q2<tbody>
<tr><td rowspan=2>Red<td>1<td>2<tr><td>3<td>4<tr><td colspan=3>Others<tr><td>Total<td>7<td>9
<tr><td>Blue<td colspan=2>none<tr><td>Blue<td colspan=2>none<tr><th>Total<th>11<td>15</table>"""
PINNED = """<div role=grid style="display:flex">
<div><div role=row><div role=columnheader>Name</div></div>
<div role=row><div role=gridcell>Ada</div></div><div role=row><div role=gridcell>Bo</div></div></div>
<div><div role=row><div role=columnheader>City</div></div>
<div role=row><div role=gridcell>York</div></div><div role=row><div role=gridcell>Oslo</div></div></div></div>"""
SPLIT = """<div><div><table width=300><tr><th>Name<th>City</table></div>
<div><table width=300><tr><td>Ada<td>York<tr><td>Bo<td>Oslo</table></div></div>"""
DIVS = """<style>.row { display: flex } .row div { width: 99px }</style><div class="row head"><div>Name</div>
<div>City</div></div><div class=row><div>Ada</div><div>York</div></div>
<div class=row><div>Bo</div><div>Oslo</div></div>"""
FLAT = """<div style="display:grid;grid-template-columns:99px 99px"><b>Name</b><b>City</b>
<span>Ada</span><span>York</span><span>Bo</span><span>Oslo</span></div>"""
SHADOW = """<div id=host></div><script>host.attachShadow({mode: 'open'}).innerHTML =
'<p><b>Ada</b> <i>York</i></p><p><b>Bo</b> <i>Oslo</i></p>'</script>"""
FRAME = '<iframe srcdoc="<table><tr><th>Name<th>City<tr><td>Ada<td>York<tr><td>Bo<td>Oslo</table>"></iframe>'
WRAPPED = """<div class=line><div class=card><h3>Ada</h3><dl><dt>Age<dd>36<dt>City<dd>York</dl></div></div>
<div class=line><div class=card><h3>Bo</h3><dl><dt>City<dd>Oslo</dl></div></div>"""
STATES = """<ul><li><input type=checkbox checked><a href=/a>Ada</a> <span class=paid>Paid</span>
<small>3 days · York</small>
<li><input type=checkbox><a href=/b>Bo</a> <span class=due>Due</span> <small>1 day · New York</small></ul>"""
CARDS = """<h1>Kettles</h1><div id=shelf><div class=card><h3>Tall</h3><span class=price>$4.00</span></div>
<div class=card><h3>Wide</h3><span class=note>Soon</span></div>
<div class=card><h3>Red</h3><span class=price>$6.00</span>
<span class=note>New</span></div></div>"""
REDESIGNED = """<main><h1>Kettles</h1><section>
<div class=x1><div><h3>Old</h3></div>
<p><span class=x2>$1.00</span></div>
<div class=x1><div><h3>Big</h3></div><p><span class=x3>Soon</span></div></section></main>"""
PEOPLE = [["Ada", "York"], ["Bo", "Oslo"]]
NO_ROWS = "<table><tr><th>Name<th>City</table>"
TABLE = "<h1>People</h1><table><tr><th>Name<th>City<tr><td>Ada<td>York</table>"
READ = "steps:\n  - {read_list: list, columns: {name: Name, city: City}, section: People, next: Next}\n"


def read(first, more=None, **arguments):
    return call("read_list", more, name="list", columns=list("abcde"[: len(first)]), first=first, **arguments)


def rows_of(result):
    return [list(item.values()) for item in result.output["list"]]


@pytest.mark.parametrize(
    ("html", "more", "rows"),
    [
        pytest.param(DATA + IN_PLACE.replace("FAULT", "''"), "Next", PARCELS, id="in place"),
        pytest.param(DATA + ENDLESS, None, PARCELS, id="endless"),
        pytest.param(VIRTUAL_EQUAL, None, [[f"P{n // 16}", "1"] for n in range(40)], id="virtual"),
        pytest.param(
            SPANS,
            None,
            [["Red", "1", "2"], ["Red", "3", "4"], ["Total", "7", "9"], ["Blue", "none", ""], ["Blue", "none", ""]],
            id="spans",
        ),
        pytest.param(PINNED, None, PEOPLE, id="pinned"),
        pytest.param(SPLIT, None, PEOPLE, id="split"),
        pytest.param(DIVS, None, PEOPLE, id="divs"),
        pytest.param(FLAT, None, PEOPLE, id="flat"),
        pytest.param(SHADOW, None, PEOPLE, id="shadow"),
        pytest.param(FRAME, None, PEOPLE, id="frame"),
        pytest.param(WRAPPED, None, PEOPLE, id="wrapped"),
    ],
)
def test_every_item_is_read_from_one_example(bench, html, more, rows):
    bench.serve(html)
    assert rows_of(bench.record([read(rows[0], more)])) == rows
    assert rows[0][0] in bench.page.content() or html == SHADOW
    assert [step.tool for step in bench.flow.steps] == ["read_list"]


SLOW_ENDLESS = ENDLESS.replace("fetch('/')", "fetch('/?delay=40')").replace("n += 10", "n += 5")
ON_SCROLL = """<ul id=list></ul><script>let n = 0, isBusy = false, hasMissedIt = false;
function add() {
  for (const row of all.slice(n, n += 13))
    list.insertAdjacentHTML('beforeend', `<li style="height:150px"><b>${row[0]}</b> ${row[1]}`);
}
add();
onscroll = () => { if (n < all.length && scrollY + innerHeight >= document.body.scrollHeight) AT_END }</script>"""


@pytest.mark.parametrize(
    "html",
    [
        pytest.param(SLOW_ENDLESS.replace("height:150px", "height:450px"), id="an observer and a slow server"),
        pytest.param(ON_SCROLL.replace("AT_END", "hasMissedIt ? add() : hasMissedIt = true"), id="a missed scroll"),
        pytest.param(ON_SCROLL.replace("AT_END", "isBusy ||= setTimeout(add, 1300)"), id="a long timer"),
    ],
)
def test_a_list_that_grows_by_scrolling_is_not_cut_short(bench, html):
    bench.serve(DATA + html)
    bench.write("steps: [{read_list: list, items: li, columns: {name: {selector: b}}}]")
    assert rows_of(bench.replays()) == [[name] for name, _ in PARCELS]
    assert len(bench.run_export()["list"]) == len(PARCELS)


def test_a_value_may_be_a_box_an_address_a_state_or_part_of_a_text(bench):
    url = bench.serve(STATES)
    bench.record([read(["yes", "Ada", "/a", "Paid", "York"])])
    assert rows_of(bench.replays()) == [
        ["yes", "Ada", url + "a", "Paid", "York"],
        ["no", "Bo", url + "b", "Due", "New York"],
    ]


def test_cards_outlast_new_classes_and_wrappers_but_not_a_lost_column(bench):
    bench.serve(CARDS)
    assert rows_of(bench.record([read(["Tall", "$4.00"])])) == [["Tall", "$4.00"], ["Wide", ""], ["Red", "$6.00"]]
    bench.serve(REDESIGNED)
    assert rows_of(bench.replays()) == [["Old", "$1.00"], ["Big", ""]]
    bench.serve(CARDS.replace("class=price", "class=price hidden"))
    assert "has the column b" in bench.replay().reason
    bench.serve("<h1>Kettles</h1><p>No kettles yet.")
    assert rows_of(bench.replays(timeout=0.2)) == []


def test_columns_are_found_by_their_headers(bench):
    bench.write(READ)
    bench.serve("<table><tr><th>City ▲<th>Age<th>Name<tr><td>York<td>36<td>Ada<tfoot><tr><td>All<td>36<td>1</table>")
    assert bench.replays().output == {"list": [{"name": "Ada", "city": "York"}]}


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (TABLE.replace("City", "Town"), 'no column "City"'),
        (TABLE + "<button>Next</button>", "brought no more items"),
        (TABLE + "<a href='/?status=500'>Next</a>", "HTTP 500"),
        (TABLE + "<a href=/login>Next</a>", "login page"),
        (TABLE + "<button>Load more</button>", "seems to go on"),
        (TABLE + "<p>Showing 1 to 1 of 57 entries", "57 items"),
        (TABLE + "<button>Weitere laden</button>", "seems to go on"),
        (TABLE + "<p>Showing the first 1 of 57", "57 items"),
        (TABLE + "<b>1</b> <a href=/page/2/>2</a>", "HTTP 404"),
        (NO_ROWS + "<p role=alert class=error>Datenbank nicht erreichbar", "Datenbank"),
        (NO_ROWS + "<script>fetch('/data?status=500')</script>", "HTTP 500"),
        (NO_ROWS + "<script>fetch('{other}/data?status=500', {mode: 'no-cors'})</script>", "HTTP 500"),
        (TABLE + "<p>Loading…", "still loading"),
        ("<h1>People</h1><p>The list could not be fetched.", "not on the page"),
    ],
)
def test_a_short_list_is_never_done(bench, html, reason):
    bench.write(READ)
    bench.serve(html)
    bench.serve("<input aria-label=User><input type=password aria-label=Password>", "/login")
    result = bench.replay(timeout=2 if "href" in html or "fetch" in html else 0.5)
    assert result.status == "failed"
    assert reason in result.reason
    assert result.output == {}


def test_a_run_whose_list_broke_off_is_not_done(page, web):
    url = web.add("/", DATA + IN_PLACE.replace("FAULT", "'status=503'"))
    result = Agent(page, model=ScriptedModel([read(PARCELS[0], "Next"), DONE])).run("List them", url)
    assert result.status == "failed"
    assert "after 10 items" in result.reason and "503" in result.reason


def test_a_limit_fills_the_callers_model(page, web):
    class Parcel(BaseModel):
        a: str
        b: int

    class Parcels(BaseModel):
        parcels: list[Parcel]

    url = web.add("/", DATA + IN_PLACE.replace("FAULT", "''"))
    model = ScriptedModel([read(["P0", "0"], "Next", limit=12), DONE])
    result = Agent(page, model=model).run("List twelve", url, output=Parcels)
    assert result.output == Parcels(parcels=[Parcel(a=f"P{n}", b=n % 3) for n in range(12)])


def test_items_without_an_element_of_their_own_are_not_read_as_one(page, web):
    model = ScriptedModel([read(["Ada", "York"]), DONE])
    Agent(page, model=model).run("List them", web.add("/", "<dl><dt>Ada<dd>York<dt>Bo<dd>Oslo</dl>"))
    assert "no element holds those of just one item" in model.views[1]


def test_an_example_that_fits_no_list_or_two_says_what_would_help(page, web):
    url = web.add("/", TABLE + TABLE.replace("People", "Staff"))
    model = ScriptedModel([read(["Ada", "Rome"]), read(["Ada", "York"]), DONE])
    Agent(page, model=model).run("List them", url)
    assert 'does not show "Rome"' in model.views[1]
    assert '1 items under "People"; 1 items under "Staff"' in model.views[2]


@pytest.mark.parametrize(
    ("text", "value", "other", "expected"),
    [("$4.00", "4.00", "Free", "Free"), ("Ada · York", "York", "Bo", ""), ("Ada\nYork", "Ada", "Bo Li\nOslo", "Bo Li")],
)
def test_a_pattern_never_gives_a_neighbours_value(text, value, other, expected):
    assert value_in(other, pattern_for(text, value, [])) == expected


def test_heal_finds_a_renamed_column(bench):
    bench.write(READ)
    bench.serve(TABLE.replace("City", "Town"))
    result = bench.replays(heal=True, timeout=0.5, model=ScriptedModel([call("read_list", first=["Ada", "York"])]))
    assert rows_of(result) == [["Ada", "York"]]
    assert bench.flow.steps[0].columns["city"].header == "Town"
