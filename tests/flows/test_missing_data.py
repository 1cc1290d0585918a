"""A page whose data has not come still shows something: the old list, or a stand-in for a value."""

import pytest

from browseruse import Agent, ScriptedModel
from tests.flows.kit import call

TOWNS = """<input id=q aria-label=Town><button onclick="ask(`ADDRESS`)">Filter</button>
  <table><tr><th>Town<th>Size<tbody id=rows><tr><td>Bath<td>1<tr><td>York<td>2</table><script>
  async function ask(address) {
    const answer = await fetch(address);
    if ((await answer.text()) == "[]" && answer.ok) rows.firstChild.remove();
  }</script>"""
FILTER = """steps:
  - {type_text: Town, text: York}
  - click: Filter
  - {read_list: towns, columns: {town: Town}}"""
JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("/find?q=${q.value}&status=400", "HTTP 400"),
        ("/broken?q=${q.value}", "answered with an error"),
        ("/find?q=${q.value}&redirect=/sorry", "/sorry"),
        ("/find?status=500", "HTTP 500"),
    ],
)
def test_the_list_from_before_a_search_that_failed_is_not_its_result(bench, address, reason):
    bench.web.add("/find", "[]", JSON)
    bench.web.add("/broken", '{"error": "no index"}', JSON)
    bench.serve("Sorry", "/sorry")
    bench.serve(TOWNS.replace("ADDRESS", address))
    bench.write(FILTER)
    assert reason in bench.replay().reason
    with pytest.raises(AssertionError, match=reason):
        bench.run_export()


def test_a_search_may_succeed_at_its_second_try_and_an_extra_may_be_missing(bench):
    bench.web.add("/find", "[]", JSON)
    asks = "fetch('/hints?status=404'); ask('/find?q=York&status=503').then(() => ask('/find?q=York'))"
    bench.serve(TOWNS.replace("ask(`ADDRESS`)", asks))
    bench.write(FILTER)
    assert bench.replays().output == bench.run_export() == {"towns": [{"town": "York"}]}


def test_a_model_is_not_given_the_list_from_before_a_search_that_failed(bench, page):
    url = bench.serve(TOWNS.replace("ADDRESS", "/find?q=${q.value}&status=500"))
    reading = call("read_list", name="towns", columns=["town"], first=["Bath"])
    script = [call("type_text", "Town", text="York"), call("click", "Filter"), reading]
    result = Agent(page, model=ScriptedModel(script), max_steps=3).run("List the towns called York", url)
    outcome = result.steps[2].acts[0].outcome
    assert not outcome.ok
    assert "HTTP 500" in outcome.text


READ = "steps:\n- {read: total, text: 'Total: {{total}}'}"


@pytest.mark.parametrize("stand_in", ["—", "Lädt…"])
def test_a_read_waits_for_the_value_that_replaces_a_stand_in(bench, stand_in):
    bench.serve(f"<p>Total: <b id=out>{stand_in}</b><script>setTimeout(() => out.innerText = 12, 1200)</script>")
    bench.write(READ)
    assert bench.replays().output == bench.run_export() == {"total": "12"}


def test_a_dash_that_stays_is_the_value_but_a_word_of_progress_is_not(bench):
    bench.write(READ)
    bench.serve("<p>Total: —")
    assert bench.replays(timeout=1).output == bench.run_export(timeout=1) == {"total": "—"}
    bench.serve("<p>Total: Lädt…")
    assert "Lädt…" in bench.replay(timeout=1).reason
    with pytest.raises(AssertionError, match="Lädt…"):
        bench.run_export(timeout=1)


def test_a_read_after_a_search_that_failed_gives_no_value(bench):
    bench.web.add("/broken", '{"error": "no index"}', JSON)
    bench.serve(TOWNS.replace("ADDRESS", "/broken?q=${q.value}") + "<p>Total: 0.00")
    bench.write(READ.replace("steps:", "steps:\n- {type_text: Town, text: York}\n- click: Filter"))
    assert "answered with an error" in bench.replay().reason
    with pytest.raises(AssertionError, match="answered with an error"):
        bench.run_export()


UNLESS_THERE = """variables: {town: York}
steps:
  - if: {missing: {role: link, label: '{{town}}'}}
    steps: [click: Create]"""
CREATE = """<ul><li><a href=/bath>Bath</a><li>Hull</ul><p><button onclick="log('create')">Create</button></p>"""


@pytest.mark.parametrize("pager", ["<p>Page 1 of 3", "<p>1-10 of 57", "<p>51-57 of 57"])
def test_a_record_that_may_be_on_another_page_is_not_created_again(bench, pager):
    bench.serve(CREATE + pager)
    bench.write(UNLESS_THERE)
    assert "other pages" in bench.replay().reason
    assert bench.seen == []
    with pytest.raises(AssertionError, match="other pages"):
        bench.run_export()
    assert bench.seen == []
    bench.replays(variables={"town": "Bath"})


@pytest.mark.parametrize(
    "pager",
    [
        "<p>Page 1 of 1<aside>Showing 5 of 120 events</aside>",
        "<nav class=pagination><button disabled>Next</button></nav>",
        "<nav class=pager><a href=/t2 rel=next>Next ticket</a></nav><p class='pager wizard'><button>Next</button>",
    ],
)
def test_a_record_that_the_only_page_lacks_is_created(bench, pager):
    bench.serve(CREATE + pager)
    bench.write(UNLESS_THERE)
    bench.agree(["create"])


LOAD_MORE = """<button onclick="fetch('/').then(() => outerHTML = '<a href=/york>York</a>')">Load more</button>"""


@pytest.mark.parametrize("pager", ["<a href=/page/2>2</a>", LOAD_MORE], ids=["link", "button"])
def test_a_record_is_looked_for_on_the_further_pages(bench, pager):
    bench.serve(CREATE + pager)
    bench.serve(CREATE.replace("Bath", "York"), "/page/2")
    bench.write(UNLESS_THERE)
    bench.agree([])
    bench.agree(["create"], variables={"town": "Leeds"})


def test_a_record_is_looked_for_on_the_earlier_pages_too(bench):
    bench.serve(CREATE + "<nav class=pager><a href=/first>Previous</a></nav>")
    bench.serve(CREATE.replace("Bath", "York"), "/first")
    bench.write(UNLESS_THERE)
    bench.agree([])


def test_an_extra_that_fails_beside_the_data_stops_nothing(bench):
    bench.web.add("/find", "[]", JSON)
    bench.serve(TOWNS.replace("ask(`ADDRESS`)", "fetch('/me?status=401'); ask('/find')"))
    bench.write(FILTER)
    assert bench.replays().output == {"towns": [{"town": "York"}]}


def test_a_further_page_that_fails_decides_no_condition(bench):
    bench.serve(CREATE + "<a href=/page/2>2</a>")
    bench.write(UNLESS_THERE)
    assert "HTTP 404" in bench.replay().reason
    with pytest.raises(AssertionError, match="HTTP 404"):
        bench.run_export()


def test_a_search_that_failed_before_a_wait_decides_no_condition(bench):
    bench.serve(TOWNS.replace("ADDRESS", "/find?status=500") + CREATE)
    bench.write(UNLESS_THERE.replace("steps:\n", "steps:\n  - click: Filter\n  - wait: 0.1\n", 1))
    assert "HTTP 500" in bench.replay().reason
    with pytest.raises(AssertionError, match="HTTP 500"):
        bench.run_export()
