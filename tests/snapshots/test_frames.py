"""Frames and shadow trees are read in place, and acted in."""

import pytest

from tests.support.web import do, lines_of

FORM = """<input aria-label=Code><button onclick="this.after('Got ' + this.previousSibling.value)">Send</button>"""


def fill_in(session):
    do(session, "type_text", "Code", text="42")
    return do(session, "click", "Send")


@pytest.mark.parametrize("style", ["", "border:30px solid;padding:40px;margin-top:900px", "transform:scale(.6)"])
def test_a_frame_within_a_frame_of_another_origin(visit, web, style):
    web.add("/inner", FORM)
    web.add("/outer", '<p>Outer</p><iframe src="{url}/inner" style="border:9px solid;padding:20px"></iframe>')
    session = visit(f'<iframe title=Pay src="{{other}}/outer" width=500 height=300 style="{style}"></iframe>After')
    assert lines_of(session) == ["(frame Pay)", "Outer", '<input type="text"> Code', "<button> Send", "After"]
    assert 'new text: "Got 42"' in fill_in(session)


def test_frames_with_no_address_and_frames_that_come_late(visit):
    session = visit(f"""<iframe srcdoc="<p>Inline</p>"></iframe><button id=more>More</button><script>
        more.onclick = () => setTimeout(() => {{
          document.body.appendChild(document.createElement("iframe")).contentDocument.body.innerHTML = `{FORM}`;
        }}, 200)</script>""")
    assert "Inline" in lines_of(session)
    assert "new elements" in do(session, "click", "More")
    assert "Got 42" in fill_in(session)


def test_a_frame_that_never_loads_holds_nothing_up(visit):
    session = visit(f'<iframe title=Advert src="{{other}}/slow?delay=600000"></iframe>{FORM}')
    assert lines_of(session)[0].startswith("(frame Advert: ")
    assert "Got 42" in fill_in(session)


def test_a_hidden_frame_is_left_out_and_a_covered_one_not_offered(visit):
    session = visit("""<iframe hidden srcdoc="Secret"></iframe><iframe srcdoc="<button>Under</button>"></iframe>
        <div style="position:fixed;inset:0"><button>Over</button></div>""")
    assert lines_of(session)[1:] == ["Under", "<button> Over"]


@pytest.mark.parametrize(
    "html",
    [
        f"<div id=h></div><script>h.attachShadow({{mode: 'open'}}).innerHTML = `{FORM}`</script>",
        f"<div id=h></div><script>h.attachShadow({{mode: 'closed'}}).innerHTML = `{FORM}`</script>",
        f"<x-a><template shadowrootmode=closed><p><template shadowrootmode=closed>{FORM}</template></template></x-a>",
    ],
    ids=["open", "closed", "declarative"],
)
def test_shadow_roots(visit, html):
    assert 'new text: "Got 42"' in fill_in(visit(html))


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_slots_give_labels_and_order(visit, page, mode):
    session = visit(f"""<x-card><template shadowrootmode={mode}>
          <label><slot name=label></slot><input></label><button onclick="saved=1"><slot></slot></button></template>
        Save<b slot=label>Town</b><i slot=nowhere>Unslotted</i></x-card>""")
    assert lines_of(session) == ['<input type="text"> Town', "<button> Save"]
    do(session, "click", "Save")
    assert page.evaluate("saved") == 1
