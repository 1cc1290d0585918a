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


def test_an_option_keeps_its_group_and_a_click_drops_an_ignored_position(bench):
    bench.serve("""<select id=s aria-label=Town><optgroup label=Maine><option value=me>Portland</optgroup>
        <optgroup label=Oregon><option value=or>Portland</optgroup></select>
        <button onclick="log(s.value); this.after('Saved')">Save</button>""")
    bench.record([call("select_option", "Town", options=["Oregon > Portland"]), call("click", "Save", x=260, y=320)])
    assert "260" not in bench.path.read_text().partition("steps:")[2]
    bench.agree(["or"])
