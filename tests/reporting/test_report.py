import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browseruse import Agent
from browseruse.cli import main
from browseruse.core.events import Watcher
from browseruse.models.replies import text_of
from browseruse.models.scripted import ScriptedModel
from browseruse.snapshots.drawing import TARGET_INK
from tests.support.pictures import picture_of, surrounds, where
from tests.support.provider import Provider

VERSION_1 = Path(__file__).with_name("version-1.jsonl")
REPORT = Path("report.html")
PAGE = """<style>
button { position: absolute; left: 600px; top: 200px; width: 100px; height: 40px; background: #0f0 }</style>
<input aria-label=Code oninput="said.textContent = value"> <h1 id=said style="color: red"></h1>
<button onclick="this.remove(), said.append('Paid')">Pay</button>"""
PAY, DONE = {"tool": "click", "on": "Pay", "reason": "The bill is due."}, {"tool": "done", "answer": "Settled"}
HOSTILE = """</pre></title></style>"'><img src=/taken onerror=alert(1)><script>alert(1)</script>{{ 7*7 }}"""


@pytest.fixture
def play(page, web):
    def play(*steps, html=PAGE, task="Settle the bill", report=REPORT, **options):
        model = ScriptedModel(steps)
        return model, Agent(page, model=model, **options).run(task, web.add("/", html), report=report)

    return play


def shots(page):
    return [picture_of(each.get_attribute("src")) for each in page.locator(".shot img").all()]


def test_it_shows_the_run_and_exactly_what_the_model_was_sent(play, open_report):
    model, result = play({"tool": "click", "index": 99}, PAY, DONE)
    page = open_report(REPORT)
    expect(page.locator("h1")).to_have_text("Settle the bill")
    expect(page.locator(".status, .answer")).to_have_text(["done", "Settled"])
    expect(page.locator("dd")).to_contain_text(["3", " s", f"{result.usage.tokens:,}", "$0.00"])
    wrong, paid, _ = steps = page.locator(".steps > li").all()
    expect(wrong).to_contain_text("What went wrong")
    expect(paid.locator(".target, .call, .aside")).to_have_text(["1 Pay button", "click(index=1)", "The bill is due."])
    expect(paid.locator(".result")).to_have_text(result.steps[1].acts[0].outcome.text)
    [picture] = shots(paid)  # from before the click, which takes the button away
    assert surrounds(where(picture, TARGET_INK, 30), where(picture, "#0f0", 30), by=40)
    for step, request in zip(steps, model.requests, strict=True):
        shown = step.locator("pre").all_text_contents()
        assert all(text_of(message) in shown for message in request["messages"] if text_of(message))
        assert json.loads(shown[-2]) == request["tools"]
    assert page.asked_for == [page.url]
    page.reload()
    expect(page.locator(".steps pre:visible")).to_have_count(0)


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_hostile_and_long_text_stays_text_and_fits(play, open_report, width):
    text = HOSTILE + "W" * 300
    html = "<button>{}</button>".format(text.replace("<", "&lt;"))
    steps = [
        {"tool": "click", "index": 0, "reason": text},
        {"tool": text, text: text},
        {"tool": "done", "answer": text},
    ]
    play(*steps, html=html, task=text)
    page = open_report(REPORT, width)
    expect(page.locator("h1, .answer, .aside")).to_have_text([text] * 3)
    expect(page.locator(".target")).to_contain_text("<img src=/taken")
    expect(page.locator("script, [onerror], img:not([src^='data:image/jpeg'])")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    words, shot = (page.locator(f".steps {part}").first.bounding_box() for part in (".words", ".shot"))
    assert (shot["x"] > words["x"]) == (width == 1280)  # beside the words, or under them
    page.locator(".steps .shot").first.click()
    assert page.locator(".steps .shot img").first.bounding_box()["width"] >= 900
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_secret_is_in_neither_the_words_nor_the_pictures(play, open_report):
    typing = {"tool": "type_text", "on": "Code", "text": "{{PIN}}"}
    play(typing, PAY, {"tool": "done", "answer": "tiger-4471"}, secrets={"PIN": "tiger-4471"}, record=True)
    for file in (REPORT, *Path(".browseruse").iterdir()):
        assert "tiger-4471" not in file.read_text(encoding="utf-8")
    page = open_report(REPORT)
    expect(page.locator(".answer")).to_have_text("{{PIN}}")
    before, echoed = shots(page)[1:3]
    assert not where(echoed, "red", 40) and where(echoed.crop((0, 40, 300, 120)), "#3a3f52")
    assert not where(before.crop((0, 40, 300, 120)), "#3a3f52")


def test_the_overlay_is_not_in_its_pictures(page, web, open_report):
    Agent(page, model=ScriptedModel([PAY, DONE])).run("Pay", web.add("/", PAGE), report=REPORT, slow=0.01)
    assert [where(each.crop((0, 600, 1280, 720)), "black", 100) for each in shots(open_report(REPORT))] == [None] * 3


def test_a_stopped_or_interrupted_run_has_one_too(play, open_report):
    class CtrlC(Watcher):
        def stepped(self, step):
            raise KeyboardInterrupt

    _, result = play(PAY, DONE, max_steps=1)
    expect(open_report(REPORT).locator(".status, .answer")).to_have_text(["stopped", result.reason])
    with pytest.raises(KeyboardInterrupt):
        play(PAY, DONE, watchers=[CtrlC()])
    expect(open_report(REPORT).locator(".answer, .call")).to_have_text(["interrupted", "click(index=1)"])


def test_made_later_from_the_newest_record_it_is_the_same(play):
    play(DONE, record=True, report=None)
    play(PAY, DONE, record=True)
    assert main(["report", "-o", "later.html"]) == 0
    later, first = (re.sub("<time.*", "", Path(name).read_text(encoding="utf-8")) for name in ("later.html", REPORT))
    assert later == first


@pytest.mark.parametrize("screenshots", [False, True])
def test_a_record_keeps_screenshots_on_request(play, open_report, screenshots):
    play(PAY, DONE, record=True, report=None, screenshots=screenshots)
    assert main(["report"]) == 0
    page = open_report(REPORT)
    expect(page.locator(".shot")).to_have_count(3 * screenshots)
    expect(page.get_by_text("BROWSERUSE_SCREENSHOTS")).to_have_count(int(not screenshots))


def test_a_version_1_record_always_opens(open_report):
    """The file is as version 1 wrote it. Never make it anew."""
    assert main(["report", str(VERSION_1)]) == 0
    page = open_report(REPORT)
    expect(page.locator("h1, .answer")).to_have_text(
        ["Log in as alice with password {{PASSWORD}}", "Signed in as alice"]
    )
    expect(page.locator(".call b")).to_have_text(["click", "type_text", "type_text", "click", "done"])
    expect(page.locator(".steps > li").first).to_contain_text("[1] <a> Login → /login")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [640] * 6


def test_a_killed_runs_record_shows_how_far_it_came(open_report):
    whole = VERSION_1.read_bytes()
    Path("killed.jsonl").write_bytes(whole[: whole.index(b'{"event": "replied", "step": 2') + 40])
    assert main(["report", "killed.jsonl"]) == 0
    page = open_report(REPORT)
    expect(page.locator(".status, .call b")).to_have_text(["unfinished", "click"])
    expect(page.locator(".steps > li").last).to_contain_text("The model did not answer.")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [([], "there is no record in .browseruse"), (["gone.jsonl"], "cannot read"), (["a", "-o", "a"], "would overwrite")],
)
def test_mistakes_are_named_and_lose_nothing(capsys, words, complaint):
    shutil.copy(VERSION_1, "a")
    assert main(["report", *words]) == 2
    assert complaint in capsys.readouterr().err
    assert Path("a").read_bytes() == VERSION_1.read_bytes()


def test_verbose_shows_live_what_the_record_holds(cli_in_process, web):
    model = ScriptedModel([{"tool": "type_text", "on": "Code", "text": "{{PIN}}"}, DONE])
    with Provider(model) as provider:
        env = provider.env | {"PIN": "tiger-4471"}
        run = cli_in_process("run", "Enter the code", "--url", web.add("/", PAGE), "--secret", "PIN", "-v", env=env)
    [record] = Path(".browseruse").iterdir()
    entries = list(map(json.loads, record.read_text(encoding="utf-8").splitlines()))
    assert [each["event"] for each in entries] == ["started", *["asked", "replied", "acted", "stepped"] * 2, "ended"]
    _, asked, replied, acted, *_ = entries
    assert asked["messages"] == provider.requests[0]["messages"] and replied["raw"]["id"] == "chatcmpl-1"
    for part in (
        *map(text_of, asked["messages"]),
        json.dumps(replied["raw"]),
        json.dumps(acted["arguments"]),
        acted["result"],
    ):
        assert part in run.stderr
    assert "tiger-4471" not in run.stderr + run.stdout
