import io
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageGrab, ImageSequence

from browseruse import Agent
from browseruse.actions.session import Session
from browseruse.core.errors import SetupError
from browseruse.core.events import ActionStarted
from browseruse.core.settings import Settings
from browseruse.models.scripted import ScriptedModel
from browseruse.reporting.outputs import attach_outputs
from browseruse.snapshots.drawing import MASK_INK, TARGET_INK
from browseruse.tasks.run import run_task
from tests.support.pictures import BOX_INK, CAPTION_INK, picture_of, surrounds, where

PAGE = """<style>
button { position: absolute; left: 600px; width: 100px; height: 40px; background: #0f0; border: 0 }</style>
<a href="/next">Next</a> <input aria-label="Name"> <p id="said"></p>
<button style="top: 200px" onclick="said.textContent = 'Paid'">Pay</button>"""
PAY = {"tool": "click", "on": "Pay", "reason": "The bill is due."}
DONE = {"tool": "done", "answer": "Settled"}


def play(session, steps, see=lambda: None, **shows):
    """Run the steps. Return the model, and what `see` gave just before each input."""
    model = ScriptedModel(steps)
    seen = []
    with attach_outputs(session, **shows) as outputs, session.events.on(ActionStarted, lambda _: seen.append(see())):
        result = run_task(session, model, "Settle it", reasons=outputs.shows_reasons)
    assert result.status == "done", result.reason
    assert [act.outcome.text for step in result.steps for act in step.acts if not act.outcome.ok] == []
    return model, seen


def drawn(session, selector):
    script = "(api, selector) => [...api.overlay.layer.querySelectorAll(selector)].map((each) => each.textContent)"
    return session.evaluate(script, selector)


def test_a_headed_window_shows_the_boxes_the_target_and_the_caption(display, monkeypatch, web):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    screens = []

    def watched():  # on a thread of its own, since this one may hold pytest's Playwright
        with Session(settings=Settings.load(headed=True)) as session:

            def see():
                for _ in range(100):
                    if where(screen := ImageGrab.grab(xdisplay=display), TARGET_INK):
                        return screen
                    session.sleep(0.1)

            session.open(web.add("/", PAGE))
            screens.extend(play(session, [PAY, DONE], see, slow=0.05)[1])

    with ThreadPoolExecutor(1) as thread:
        thread.submit(watched).result()
    [screen] = screens
    button = where(screen, "#0f0")
    assert surrounds(where(screen, TARGET_INK), button)
    assert where(screen.crop((0, button[3] + 300, screen.width, screen.height)), CAPTION_INK, 2)


def test_with_no_display_it_says_so(cli_in_process):
    run = cli_in_process("demo", "--scripted", "--headed", env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1].startswith("error: there is no display")


def test_the_numbers_are_the_snapshots_and_the_caption_has_the_reason(visit):
    session = visit(PAGE)
    parts = (".box:not([hidden]) .number", ".target", ".caption > *")
    model, [(numbers, target, caption)] = play(
        session, [PAY, DONE], lambda: [drawn(session, p) for p in parts], slow=0.01
    )
    assert sorted(numbers) == re.findall(r"(?m)^\[(\d+)\]", model.views[0]) == ["0", "1", "2"]
    assert (target, caption) == (["2"], ["click[2] Pay", "The bill is due."])
    assert "reason" in model.requests[0]["tools"][0]["function"]["parameters"]["properties"]


def test_the_pointer_ends_on_the_target(visit):
    session = visit(PAGE)
    script = "(api) => api.overlay.layer.querySelector('.pointer').style.translate"
    assert play(session, [PAY, DONE], lambda: session.evaluate(script), slow=0.01)[1] == ["650px 220px"]


def test_the_model_sees_the_same_with_it_as_without(visit, page):
    steps = [
        PAY,
        {"tool": "hover", "on": "Name"},
        {"tool": "extract_text"},
        {"tool": "scroll", "direction": "down"},
        DONE,
    ]
    plain, _ = play(visit(PAGE + "<p style=height:200vh>"), steps)
    shown, _ = play(visit(PAGE + "<p style=height:200vh>"), steps, slow=0.01)
    assert shown.views == plain.views
    assert "Paid" in shown.views[1]
    assert page.evaluate("[...document.documentElement.children].map(each => each.localName)") == ["head", "body"]


def test_it_takes_no_click_and_no_focus(visit, page):
    session = visit(
        "<button style='position: fixed; inset: 0; width: 100%; height: 100%' onclick='hit = true'>Pay</button>"
    )
    with attach_outputs(session, slow=0.01):
        run_task(session, ScriptedModel([DONE]), "Settle it")
        assert where(picture_of(page.screenshot()).crop((630, 665, 650, 675)), CAPTION_INK)
        page.mouse.click(640, 670)  # as a person would, on the caption
    assert page.evaluate("window.hit")
    session = visit("<input id=typing autofocus>")
    play(session, [{"tool": "click", "index": 0}, {"tool": "press_key", "key": "a"}, DONE], slow=0.01)
    assert page.input_value("#typing") == "a"


def test_it_shows_above_a_modal_under_a_strict_policy(visit, page, web):
    session = visit("Start")
    web.add("/open.js", b"document.querySelector('dialog').showModal()", {"Content-Type": "text/javascript"})
    policy = {"Content-Security-Policy": "default-src 'self'; require-trusted-types-for 'script'"}
    session.open(web.add("/strict", "<dialog><button>Pay</button></dialog><script src=/open.js></script>", policy))
    _, [picture] = play(session, [PAY, DONE], lambda: picture_of(page.screenshot()), slow=0.01)
    assert where(picture, TARGET_INK, 0) and where(picture, CAPTION_INK, 0)


def test_a_caption_is_text_and_holds_no_secret(visit):
    session = visit(PAGE, secrets={"PIN": "tiger-4471"})
    call = {"tool": "type_text", "on": "Name", "text": "{{PIN}}", "reason": "<img src=x> tiger-4471"}
    _, [caption] = play(session, [call, DONE], lambda: drawn(session, ".caption > *"), slow=0.01)
    assert caption == ['type_text[1] Name  ·  text="{{PIN}}"', "<img src=x> {{PIN}}"]


def test_step_waits_for_enter_before_the_input(visit, web, monkeypatch, capsys):
    class Keyboard(io.StringIO):
        def readline(self):
            visits.append(f"{web.url}/next" in web.visits)
            return super().readline()

    visits = []
    monkeypatch.setattr("sys.stdin", Keyboard("\n"))
    back = {"tool": "go_back"}
    play(visit(PAGE), [{"tool": "click", "on": "Next"}, back, PAY, DONE], step=True)
    assert visits == [False, True]  # at the end of the input, it asks no more
    assert "Next: click [0] Next. Press Enter." in capsys.readouterr().err


def test_slow_sets_the_pause_before_an_input(visit, monkeypatch):
    session, pauses = visit(PAGE), []
    monkeypatch.setattr(session, "sleep", pauses.append)
    assert play(session, [PAY, DONE], lambda: pauses[-1], slow=7)[1] == [7]


def test_a_gif_shows_the_run_and_no_secret(visit, tmp_path):
    session = visit(PAGE + "<h1 style='color: #f80'>tiger-4471</h1>", secrets={"PIN": "tiger-4471"})
    play(session, [PAY, DONE], video=tmp_path / "new" / "run.gif")
    with Image.open(tmp_path / "new" / "run.gif") as gif:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    assert len(frames) > 10 and frames[0].size == (1280, 720)
    assert where(frames[0], BOX_INK) and any(where(frame, TARGET_INK) for frame in frames)
    assert all(where(frame, MASK_INK) and not where(frame, "#f80") for frame in frames)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("name", ["-run.mp4", "run.WEBM"])
def test_ffmpeg_makes_a_film(visit, page, tmp_path, name):
    page.set_viewport_size({"width": 721, "height": 301})
    play(visit(PAGE), [PAY, DONE], video=name, slow=0.1)
    first = ["ffmpeg", "-i", tmp_path / name, "-frames:v", "1", "-f", "image2pipe", "-c:v", "png", "-"]
    assert where(picture_of(subprocess.run(first, capture_output=True, check=True).stdout), "#0f0", 30)


@pytest.mark.parametrize(
    ("shows", "complaint"),
    [
        ({"video": "run.avi"}, "must end in .gif, .mp4 or .webm"),
        ({"video": "run.mp4"}, "needs ffmpeg"),
        ({"video": "taken/run.gif"}, "cannot write taken.run.gif"),
        ({"report": "."}, "it is a folder"),
        ({"slow": -1}, "from 0 to 60 seconds"),
        ({"slow": float("nan")}, "from 0 to 60 seconds"),
    ],
)
def test_a_bad_choice_is_refused_before_the_run(tmp_path, monkeypatch, shows, complaint):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "taken").write_text("a file")
    model = ScriptedModel([DONE])
    with pytest.raises(SetupError, match=complaint):
        Agent(model=model).run("Settle it", **shows)
    assert not model.requests
