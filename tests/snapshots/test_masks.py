"""Only a secret is red on these pages, and only other text is blue."""

import pytest

from browseruse.actions.screenshot import screenshot
from browseruse.snapshots.drawing import MASK_INK
from tests.support.pictures import picture_of, where
from tests.support.web import do

SECRET = "tiger&lily 4471"
STYLE = "<style>* { font: bold 30px sans-serif; color: red } i { color: blue } input { width: 400px }</style>"
PLACES = {
    "in a sentence": "<i>😀 Yours is </i>tiger&amp;lily 4471<i> today</i>",
    "across elements": "<b>tiger&amp;</b><u>lily 4471</u>",
    "wrapped": "<p style='width: 160px'>tiger&amp;lily 4471</p>",
    "URL-encoded": "tiger%26lily%204471",
    "cut short": "tiger&amp;lily 4<i>…</i>",
    "in a field": "<input value='tiger&amp;lily 4471'>",
    "in a text area": "<textarea cols=30>tiger&amp;lily 4471</textarea>",
    "in a list": "<select><option>tiger&amp;lily 4471</select>",
    "generated": "<style>p::after { content: 'tiger&lily 4471' }</style><p></p>",
    "in a closed shadow root": "<div><template shadowrootmode=closed>tiger&amp;lily 4471</template></div>",
    "in another origin's frame": "<iframe src='{other}/inner' style='margin: 90px; border: 0'></iframe>",
    "in a scaled frame": "<iframe src='/inner' style='margin: 190px; scale: 1.5; border-color: gray'></iframe>",
    "in a drawing": "<svg width=400><text y=50 fill=red>tiger&amp;lily 4471</text></svg>",
    "behind a modal": "tiger&amp;lily 4471<dialog id=d style='border: 0'></dialog>"
    "<style>::backdrop { background: none }</style><script>d.showModal()</script>",
}


def red(png):
    return where(picture_of(png), "red", 40)


@pytest.mark.parametrize("html", PLACES.values(), ids=PLACES)
def test_a_secret_is_painted_over_and_the_rest_is_not(visit, page, web, html):
    web.add("/inner", STYLE + "tiger&amp;lily 4471")
    session = visit(f"{STYLE}<div><i>Welcome</i></div>{html}", secrets={"PIN": SECRET})
    assert red(page.screenshot())
    masked = screenshot(session)
    assert not red(masked)
    assert where(picture_of(masked), "blue")


def test_a_secret_that_moves_is_still_covered(visit):
    moving = "<style>@keyframes go { to { translate: 600px } } p { width: 400px; animation: go 60s linear }</style>"
    assert not red(screenshot(visit(f"{STYLE}{moving}<p>tiger&amp;lily 4471</p>", secrets={"PIN": SECRET})))


def test_a_code_that_was_typed_into_split_boxes_is_covered(visit, page):
    box = "<input aria-label=Digit maxlength=1 style='width: 40px' oninput='this.nextElementSibling?.focus()'>"
    session = visit(STYLE + f"<div>{box * 6}</div>", secrets={"PIN": "447190"})
    do(session, "type_text", "Digit", text="{{PIN}}")
    assert red(page.screenshot()) and not red(screenshot(session))


def test_without_secrets_nothing_is_painted(visit):
    assert not where(picture_of(screenshot(visit(STYLE + "tiger&amp;lily 4471"))), MASK_INK, 0)
