"""Lists, loops and included flows: the exported test reads and does what a replay does."""

from pathlib import Path

import pytest

INVOICES = [("A-1", "Unpaid"), ("A-2", "Paid"), ("A-3", "Unpaid")]
READ = "steps:\n- {read_list: invoices, columns: {number: Number, state: State}, next: Next}\n"


def page_of(invoices, below):
    rows = "".join(
        f"<tr><td>{number}<td>{state}<td><button onclick=\"log('{number}')\">Pay</button>" for number, state in invoices
    )
    return f"<table><tr><th>Number<th>State<th></tr>{rows}</table>{below}"


def test_each_item_that_qualifies_is_done_once_through_an_included_flow(bench):
    bench.serve(page_of(INVOICES[:2], "<a href=/2>Next</a>"))
    bench.serve(page_of(INVOICES[2:], ""), "/2")
    Path("pay.yaml").write_text("steps:\n- click: {role: button, label: Pay, row: '{{invoices.number}}'}")
    bench.write(READ + "- {for_each: invoices, where: {state: Unpaid}, steps: [run_flow: pay.yaml]}")
    read = bench.replays().output
    assert bench.seen == ["A-1", "A-3"]
    assert bench.run_export() == read == {"invoices": [{"number": number, "state": s} for number, s in INVOICES]}
    assert bench.seen == ["A-1", "A-3"]


@pytest.mark.parametrize(
    ("below", "said"),
    [
        ("<a href=/?status=500>Next</a>", "HTTP 500"),
        ("<p>Showing 1-3 of 40", "there are 40 items"),
        ("<button>Show more</button>", "goes on behind 'Show more'"),
    ],
    ids=["broken page", "total", "unnamed control"],
)
def test_a_short_list_fails_both(bench, below, said):
    bench.serve(page_of(INVOICES, below))
    bench.write(READ)
    assert bench.replay(timeout=2).status == "failed"
    with pytest.raises(AssertionError, match=said):
        bench.run_export()


def test_cards_that_grow_by_a_button(bench):
    bench.serve("""<div id=all></div><button id=more onclick=add()>Show more</button><script>let n = 0;
      function add() { all.innerHTML += `<div class=card><h3>Tea ${++n}</h3><p>Price: $${n}.50</div>`;
        more.hidden = n == 3 } add()</script>""")
    bench.write("""steps:
- read_list: teas
  items: div.card
  next: Show more
  columns: {name: {selector: h3}, price: {selector: p, pattern: 'Price: {}'}}""")
    teas = [{"name": f"Tea {number}", "price": f"${number}.50"} for number in (1, 2, 3)]
    assert bench.replays().output == bench.run_export() == {"teas": teas}


def test_a_list_that_could_not_be_fetched_is_no_empty_list(bench):
    bench.serve("<table><tr><th>Name</table><script>fetch('/data?status=500')</script>")
    bench.write("steps: [{read_list: people, columns: {name: Name}}]")
    with pytest.raises(AssertionError, match="HTTP 500"):
        bench.run_export()
