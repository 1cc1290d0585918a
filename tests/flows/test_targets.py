"""Targets whose words or make-up would otherwise be lost between recording and replay."""

from tests.flows.kit import call

INBOX = """<div onclick="log('opened')">Ada wrote about the plans for the analytical engine and its cards, {}</div>
<div onclick="log('other')">Grace wrote about a moth that was found in one of the relays, {}</div>"""


def test_a_date_in_a_long_label_may_change(bench):
    bench.serve(INBOX.format("Fri 10:42", "Thu 9:00"))
    bench.record([call("click", "Ada")])
    bench.serve(INBOX.format("Dec 3", "Dec 2"))
    assert bench.replay().status == "done"
    assert bench.seen == ["opened"]


def test_a_drawing_that_listens_is_a_target_beside_its_shapes(bench):
    dots = "<circle cx=10 cy=10 r=4 /><circle cx=90 cy=90 r=4 />"
    bench.serve(f"<svg width=100 height=100 onclick='log(event.offsetX)'>{dots}</svg>")
    bench.record([call("click", "<svg", x=50, y=50)])
    assert bench.replay().status == "done"
    assert bench.seen == ["50"]
