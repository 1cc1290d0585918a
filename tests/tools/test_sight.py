import json
import os

import pytest
from PIL import Image

from browseruse import Agent
from browseruse.models.replies import images_of
from browseruse.models.scripted import ScriptedModel
from browseruse.snapshots.drawing import INKS
from tests.support.pictures import picture_of, surrounds, where
from tests.support.provider import Provider, Server, error

BUTTON = "<button style='position: absolute; left: 300px; top: 200px; width: 100px; height: 40px'>Pay</button>"
CHART = """<div style="height: 2000px"></div><canvas aria-label=Chart width=200 height=100></canvas><script>
const chart = document.querySelector("canvas"), pen = chart.getContext("2d");
pen.fillStyle = "#0f0", pen.fillRect(150, 60, 20, 20);
chart.onclick = (event) => document.title = `${event.offsetX},${event.offsetY}`</script>"""
DONE = {"tool": "done", "answer": "Seen"}
CATS = {"tool": "describe", "answer": "Cats on a sofa.", "objects": ["2 cats", "1 sofa"]}


def pictures(request):
    return [picture_of(url) for message in request["messages"] for url in images_of(message)]


@pytest.fixture
def play(page, web):
    def play(html, *steps, **options):
        model = ScriptedModel([*steps, DONE])
        result = Agent(page, model=model, tools=["sight"], **options).run("Look", web.add("/", html))
        assert result.status == "done"
        return model, result

    return play


def test_vision_sends_a_numbered_screenshot_once_through_the_real_client(cli, web):
    model = ScriptedModel([{"tool": "screenshot"}, {"tool": "click", "on": "Pay"}, DONE])
    with Provider(model) as provider:
        run = cli("run", "Look", "--url", web.add("/", BUTTON), "--vision", env=provider.env)
    assert run.returncode == 0, run.stderr
    before, [picture], after = map(pictures, provider.requests)
    assert before == after == []
    assert surrounds(where(picture, INKS[0]), (300, 200, 400, 240))


def test_the_tools_are_offered_only_on_request(page):
    model = ScriptedModel([DONE])
    Agent(page, model=model).run("Look")
    assert not {"screenshot", "describe_image"} & {tool["function"]["name"] for tool in model.requests[0]["tools"]}


def test_a_place_in_an_elements_picture_is_where_a_click_lands(play, page):
    click_the_green = {"tool": "click", "on": "Chart", "x": 160, "y": 70}
    model, _ = play(CHART, {"tool": "screenshot", "on": "Chart"}, click_the_green)
    [picture] = pictures(model.requests[1])
    assert (picture.size, where(picture, "#0f0")) == ((200, 100), (150, 60, 170, 80))
    assert page.title() == "160,70"


def test_numbers_can_be_left_out_and_a_secret_cannot(play):
    html = BUTTON + "<h1 style='color: red'>tiger-4471</h1>"
    model, _ = play(html, {"tool": "screenshot", "numbers": False}, secrets={"PIN": "tiger-4471"})
    [picture] = pictures(model.requests[1])
    assert not where(picture, INKS[0]) and not where(picture, "red", 40)


def test_describe_image_asks_about_an_image_of_the_page_and_counts_the_tokens(play, web, tmp_path):
    Image.new("RGB", (120, 80), "#0f0").save(tmp_path / "cats.png")
    web.add("/cats.png", (tmp_path / "cats.png").read_bytes(), {"Content-Type": "image/png"})
    call = {"tool": "describe_image", "on": "<img", "question": "Which animals?"}
    model, result = play("<img src=/cats.png alt=Photo>", call, CATS)
    [picture] = pictures(model.requests[1])
    assert (picture.size, where(picture, "#0f0")) == ((120, 80), (0, 0, 120, 80))
    assert "Which animals?" in model.views[1]
    assert "Cats on a sofa.\nObjects: 2 cats, 1 sofa" in model.views[2]
    assert result.steps[0].usage.tokens > result.steps[0].acts[0].outcome.usage.tokens > 0


def test_a_photo_is_sent_upright_and_small_with_no_browser(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSERUSE_BROWSER", os.devnull)
    exif = Image.Exif()
    exif[0x0112] = 6  # on its side
    Image.new("RGB", (4000, 2000), "#0f0").save(tmp_path / "cats.jpg", exif=exif)
    model = ScriptedModel([{"tool": "describe_image", "path": "cats.jpg"}, CATS, DONE])
    assert Agent(model=model, tools=["sight"], folder=tmp_path).run("Look").status == "done"
    assert [picture.size for picture in pictures(model.requests[1])] == [(784, 1568)]


def test_mistakes_go_back_to_the_model(play, tmp_path):
    (folder := tmp_path / "given").mkdir()
    (folder / "notes.png").write_text("no picture")
    Image.new("RGB", (9, 9)).save(tmp_path / "private.png")
    files = [{"tool": "describe_image", "path": name} for name in ("notes.png", "gone.png", "../private.png")]
    model, result = play(BUTTON, {"tool": "screenshot", "index": 99}, *files, folder=folder)
    told = [step.acts[0].outcome.text for step in result.steps[:4]]
    for text, cause in zip(told, ["no element [99]", "not an image", "not a file", "outside"], strict=True):
        assert text.startswith("error:") and cause in text
    assert not any(map(pictures, model.requests))


def test_a_model_that_refuses_images_is_not_left_to_invent_a_description(page, web):
    def respond(path, body):
        if "image_url" in json.dumps(body):
            return error(400, "This model does not support image input.")
        asked_to_describe = body["tools"][0]["function"]["name"] == "describe"
        return Provider(ScriptedModel([CATS]) if asked_to_describe else model).respond(path, body)

    model = ScriptedModel([{"tool": "describe_image"}, DONE])
    with Server(respond) as server:
        agent = Agent(page, model="blind", base_url=server.url, api_key="none", tools=["sight"])
        result = agent.run("Look", web.add("/", BUTTON))
    assert result.steps[0].acts[0].outcome.text.startswith("error: the model could not look at the image")
