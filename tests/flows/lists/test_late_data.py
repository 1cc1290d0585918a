"""Applications that get their data late, in several requests, or not at all."""

import pytest

JSON = {"Content-Type": "application/json"}
TABLE = """<table><thead><tr><th>Order<th>State</thead><tbody id=rows></tbody></table><script>
const ids = (from, to) => Array.from({length: to - from}, (_, n) => from + n + 1);
const row = (n, state = "Open") => `<tr><td>A-${n}<td>${state}</tr>`;
const show = (from, to) => rows.innerHTML = ids(from, to).map((n) => row(n)).join("");
const json = (answer) => answer.ok ? answer.json() : Promise.reject();
const get = (url = "/api?delay=150") => fetch(url).then(json);
const query = (url = "/api?delay=150", variables = {}) =>
  fetch(url, {method: "POST", body: JSON.stringify({query: "query { orders }", variables})}).then(json);
const lazily = () => import("/chunk.js?delay=200");
let page = 0;
</script><p id=note></p>"""
READ = "  - {read_list: orders, columns: {order: Order, state: State}, next: Next}\n"
NEXT = "<button id=next>Next</button>"


def play(bench, script, steps=READ, html=""):
    bench.web.add("/api", "{}", JSON)
    bench.web.add("/errors", '{"data": null, "errors": [{"message": "Timeout"}]}', JSON)
    bench.web.add("/chunk.js", "export default 1", {"Content-Type": "text/javascript"})
    bench.serve(f"{TABLE}{html}<script>(async () => {{ {script} }})()</script>")
    bench.write(f"steps:\n{steps}")
    return bench.replay()


def paged(on_next):
    return f"show(0, 5); next.onclick = async () => {{ page++; next.disabled = true; {on_next} }}"


def redrawn(rows):
    draw = f"const draw = () => rows.innerHTML = ids(0, 5 + 5 * page).{rows}.join('');"
    return draw + "draw(); next.onclick = () => { page++; next.disabled = true; draw() }"


WHOLE_LISTS = {
    "a lazy route": ("await lazily(); await get('/api?delay=1200'); show(0, 10)", ""),
    "a cached list": ("await lazily(); show(0, 3); await get(); show(0, 10)", ""),
    "a cursor": ("for (const n of ids(0, 10)) { await get(`/api?delay=60&after=${n}`); show(0, n) }", ""),
    "placeholders": ("rows.innerHTML = '<tr><td>Loading...<td>'.repeat(3); setTimeout(show, 600, 0, 10)", ""),
    "a number that turns before the rows": (
        "note.innerText = 'Page 1 of 2';"
        + paged("note.innerText = 'Page 2 of 2'; await rows.animate({opacity: [1, 0]}, 200).finished; show(5, 10)"),
        NEXT,
    ),
    "old rows that fade out": (
        paged("""const old = [...rows.children];
          rows.insertAdjacentHTML("beforeend", ids(5, 10).map(n => row(n)).join(""));
          for (const each of old) each.animate({opacity: [1, 0]}, 200).onfinish = () => each.remove()"""),
        NEXT,
    ),
    "a last row that loads more when it is seen": (
        """show(0, 5);
        rows.insertAdjacentHTML("beforeend", "<tr id=end><td>Loading...<td>");
        rows.firstChild.style.height = "2000px";
        new IntersectionObserver(([entry]) => entry.isIntersecting && show(0, 10)).observe(end)""",
        "",
    ),
    "a poll that never ends": ("show(0, 10); for (let n = 0; ; n++) await get(`/api?delay=300&after=${n}`)", ""),
    "more rows on top": (redrawn("reverse().map((n) => row(n))"), NEXT),
    "more rows, and one has changed": (redrawn("map((n) => row(n, n == 2 && page ? 'Sent' : 'Open'))"), NEXT),
}


@pytest.mark.parametrize(("script", "html"), WHOLE_LISTS.values(), ids=WHOLE_LISTS)
def test_each_item_is_read_once(bench, script, html):
    result = play(bench, script, html=html)
    assert result.status == "done", result.reason
    assert sorted(item["order"] for item in result.output["orders"]) == sorted(f"A-{n}" for n in range(1, 11))


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("await query('/errors')", "answered with an error"),
        (paged("await query('/errors'); show(0, 0)"), "answered with an error"),
        (paged("rows.innerHTML = row(6, ''); await get('/api?status=500')"), "HTTP 500"),
    ],
    ids=["first page", "next page", "cells of the next page"],
)
def test_a_list_with_a_page_that_failed_is_not_done(bench, script, reason):
    assert reason in play(bench, script, html=NEXT).reason


@pytest.mark.parametrize(("address", "reason"), [("/api?status=500", "HTTP 500"), ("/errors", "with an error")])
def test_a_filter_by_graphql_that_failed_gives_no_list(bench, address, reason):
    script = f"show(0, 5); q.oninput = () => query('{address}', {{name: q.value}})"
    steps = "  - {type_text: Order, text: A-1}\n" + READ
    assert reason in play(bench, script, steps, "<input id=q aria-label=Order>").reason


UNLESS_THERE = "  - {if: {missing: {role: link, label: York}}, steps: [click: Create]}\n"
CREATE = """<button onclick="log('create')">Create</button>"""


@pytest.mark.parametrize(
    "start",
    [
        "await lazily()",
        "await query(undefined, {n: 1}); await query(undefined, {n: 2})",
        "await new Promise((go) => setTimeout(go, 350))",
    ],
    ids=["a lazy route", "a third query", "a timer"],
)
def test_a_record_that_is_on_its_way_is_not_created_again(bench, start):
    script = f"{start}; await query('/api?delay=600'); note.innerHTML = '<a href=/york>York</a>'"
    assert play(bench, script, UNLESS_THERE, CREATE).status == "done"
    assert "create" not in bench.seen


def test_a_query_that_failed_does_not_show_that_a_record_is_missing(bench):
    assert "with an error" in play(bench, "await query('/errors')", UNLESS_THERE, CREATE).reason
    assert "create" not in bench.seen


def test_a_read_waits_for_a_lazy_route(bench):
    script = "await lazily(); note.innerText = 'Sum: 0.00'; await get(); note.innerText = 'Sum: 99.00'"
    assert play(bench, script, "  - {read: sum, text: 'Sum: {{sum}}'}").output == {"sum": "99.00"}


def test_an_item_whose_details_did_not_load_is_not_taken_for_the_one_before(bench):
    script = """rows.innerHTML = ids(0, 3).map((n) => `<tr><td><button>A-${n}</button><td>Open`).join("");
      rows.onclick = async ({target}) => {
        await get(target.innerText == "A-2" ? "/api?status=404" : "/api");
        note.innerText = "Order " + target.innerText;
      }"""
    loop = "  - {for_each: orders, steps: [click: {role: button, label: '{{orders.order}}'}, click: Refund]}"
    result = play(bench, script, READ + loop, """<button onclick="log(note.innerText)">Refund</button>""")
    assert [item.status for item in result.items] == ["done", "failed", "done"]
    assert bench.seen == ["Order A-1", "Order A-3"]
