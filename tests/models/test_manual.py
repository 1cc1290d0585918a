import re
import tempfile
from io import StringIO
from pathlib import Path

import pytest

from browseruse.core.errors import ModelError
from browseruse.models.manual import ManualModel
from tests.models.kit import PNG, TASK, TOOLS, converse, made

CLICK = [("click", {"index": 3})]


def typing(text):
    screen = StringIO()
    return ManualModel(StringIO(text), screen), screen


@pytest.mark.parametrize(
    ("line", "calls"),
    [
        ("click 3", CLICK),
        ("Click [3];", CLICK),
        ("click index=3\r", CLICK),
        ("click(3)", CLICK),
        ('click {"index": 3}', CLICK),
        ('{"tool": "click", "index": 3}', CLICK),
        ('[{"name": "click", "arguments": {"index": 3}}, {"tool": "go_back"}]', [*CLICK, ("go_back", {})]),
        ('type_text 2 "a; \\"b\\"\\n" submit=true', [("type_text", {"index": 2, "text": 'a; "b"\n', "submit": True})]),
        ("type_text 2 007; click 3", [("type_text", {"index": 2, "text": "007"}), *CLICK]),
        ("type_text 2 {{PASSWORD}}", [("type_text", {"index": 2, "text": "{{PASSWORD}}"})]),
        ("type_text 2 'C:\\new'", [("type_text", {"index": 2, "text": "C:\\new"})]),
        ('type_text 2 ""', [("type_text", {"index": 2, "text": ""})]),
        ("type_text 2 O'Brien", [("type_text", {"index": 2, "text": "O'Brien"})]),
        ("goto http://localhost/?a=b", [("goto", {"url": "http://localhost/?a=b"})]),
        ("select_option 4 Red", [("select_option", {"index": 4, "options": ["Red"]})]),
        ('select_option 4 Red "Sky blue"', [("select_option", {"index": 4, "options": ["Red", "Sky blue"]})]),
        ('select_option 4 ["Red", "Tan"]', [("select_option", {"index": 4, "options": ["Red", "Tan"]})]),
        ("wait 0.5", [("wait", {"seconds": 0.5})]),
        ('done "没有" success=false', [("done", {"answer": "没有", "success": False})]),
    ],
)
def test_ways_to_type_a_call(line, calls):
    assert made(typing(line + "\n")[0].complete(TASK, TOOLS)) == calls


@pytest.mark.parametrize(
    ("typo", "told"),
    [
        ("clik 3", "Did you mean click?"),
        ("click", "index is missing. Usage: click INDEX [button=left|right]"),
        ("click Login", "index cannot be 'Login'"),
        ("click 3 middle", "button cannot be 'middle'"),
        ("click 3 buton=left", "there is no argument buton"),
        ("done all is well", "put quotes around"),
        ('go_back; done "oops', "closing quote is missing"),
        ('{"index": 3}', "not a call"),
        ("help", "Does type_text."),
    ],
)
def test_a_typo_is_asked_again(typo, told):
    model, screen = typing(f"{typo}\n\nclick 3\n")
    assert made(model.complete(TASK, TOOLS)) == CLICK
    assert told in screen.getvalue().partition("\n> ")[2]


def test_only_what_is_new_is_shown():
    model, screen = typing("click 3\n" * 3)
    history = list(TASK)
    converse(model, 2, history)
    assert [screen.getvalue().count(text) for text in ("Use the browser.", "--- tools ---", "<a> Login")] == [1, 1, 2]
    converse(model, 1, history, TOOLS[:2])
    assert screen.getvalue().count("--- tools ---") == 2


def test_images_are_saved_and_terminal_codes_are_not_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    model, screen = typing("go_back\n")
    parts = [{"type": "text", "text": "\x1b[2JPage"}, {"type": "image_url", "image_url": {"url": PNG}}]
    model.complete([{"role": "user", "content": parts}], TOOLS)
    assert Path(re.search(r"image: (.*\.png)", screen.getvalue())[1]).read_bytes().startswith(b"\x89PNG")
    assert "\x1b" not in screen.getvalue()


def test_the_end_of_input_gives_up():
    model, _ = typing("")
    assert model.complete(TASK, TOOLS).calls[0].arguments["success"] is False
    with pytest.raises(ModelError, match="input ended"):
        model.complete(TASK, TOOLS)
