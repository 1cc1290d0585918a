import asyncio
import os
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import pytest
from playwright.sync_api import Page
from pydantic import BaseModel

from browseruse import tool
from browseruse.core.errors import SetupError
from browseruse.core.messages import ToolCall
from browseruse.core.toolbox import Toolbox
from browseruse.tools.functions import tool_of


def told(function, folder=None, **arguments):
    made = tool_of(function, None, folder)
    return Toolbox([made]).call(ToolCall(made.name, arguments)).outcome.text


class Parcel(BaseModel):
    grams: int


@tool
def postage(parcel: Parcel, speed: Literal["slow", "fast"] = "slow", json: Annotated[bool, "As JSON"] = False):
    """What it costs to post a parcel."""
    price = parcel.grams * (2 if speed == "fast" else 1)
    return {"分": price} if json else price


def test_the_model_is_told_the_docstring_and_the_types():
    assert postage(Parcel(grams=3)) == 3
    assert tool_of(postage, None).schema()["function"] == {
        "name": "postage",
        "description": "What it costs to post a parcel.",
        "parameters": {
            "type": "object",
            "properties": {
                "parcel": {"type": "object", "properties": {"grams": {"type": "integer"}}, "required": ["grams"]},
                "speed": {"type": "string", "enum": ["slow", "fast"], "default": "slow"},
                "json": {"type": "boolean", "description": "As JSON", "default": False},
            },
            "required": ["parcel"],
        },
    }


def test_arguments_are_checked_and_results_become_text():
    assert told(postage, parcel={"grams": "4"}, speed=None) == "4"
    assert told(postage, parcel={"grams": 4}, speed="fast", json=True) == '{"分":8}'
    assert told(postage, parcel={"grams": 4}, speed="warp").startswith("error: bad arguments for postage")


def test_an_exception_is_an_error_message_and_a_long_result_is_trimmed():
    def count(to: int):
        """Count."""
        return "\n".join(map(str, range(to // to, to)))

    assert told(count, to=0) == "error: ZeroDivisionError: integer division or modulo by zero"
    long = told(count, to=10_000)
    assert len(long) < 6000
    assert long.endswith("read_more(part=2) reads on)")


def test_async_tools_share_a_loop():
    async def loop_id(fail: bool = False):
        """Say which loop."""
        await asyncio.sleep(0)
        if fail:
            raise KeyError("gone")
        return id(asyncio.get_running_loop())

    assert told(loop_id) == told(loop_id)
    assert told(loop_id, fail=True) == "error: KeyError: 'gone'"


def test_methods_and_partial_functions():
    class Shelf:
        def __init__(self, name):
            self.name = name

        @tool(name="shelf_label", cache=True)
        def label(self, key: str = "secret"):
            """The label."""
            return f"{self.name} {key}"

    assert [told(Shelf(name).label) for name in "ab"] == ["a secret", "b secret"]
    fixed = partial(Shelf("c").label, key="mine")
    assert tool_of(fixed, None).schema()["function"]["parameters"]["properties"] == {}
    assert told(fixed, key="other") == "c mine"


@pytest.mark.parametrize("kind", [Path, str])
def test_a_cache_goes_by_the_arguments_and_by_a_files_time(tmp_path, kind):
    calls, file = [], tmp_path / "a.txt"

    @tool(cache=True)
    def head(path: kind, size: int = 3):
        """The start of a file."""
        calls.append(path)
        return Path(path).read_text()[:size]

    assert told(head, path=str(file)).startswith("error: FileNotFoundError")
    file.write_text("first")
    assert [told(head, path=str(file)), told(head, path=str(file), size=3), len(calls)] == ["fir", "fir", 2]
    assert told(head, path=str(file), size=2) == "fi"
    file.write_text("other")
    os.utime(file, (1, 1))
    assert told(head, path=str(file)) == "oth"


def test_paths_are_taken_within_the_folder(tmp_path):
    def sizes(paths: list[Path]):
        """Sizes of files."""
        return [path.stat().st_size for path in paths]

    (tmp_path / "a.txt").write_text("abc")
    assert told(sizes, tmp_path, paths=["a.txt"]) == "[3]"
    assert "outside the folder" in told(sizes, tmp_path, paths=["a.txt", "../b.txt"])


def undocumented(a: int): ...


def untyped(a):
    """A."""


def opaque(lock: asyncio.Lock):
    """A."""


async def async_page(page: Page):
    """A."""


@tool(cache=True)
def cached_page(page: "Page"):
    """A."""


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (undocumented, "needs a docstring"),
        (untyped, "parameter a of the tool untyped needs a type"),
        (opaque, "a type that a model cannot fill in"),
        (async_page, "plain def"),
        (cached_page, "cannot have cache"),
        (lambda: 1, "cannot be a tool's name"),
    ],
)
def test_a_function_that_cannot_be_a_tool_is_refused(function, said):
    with pytest.raises(SetupError, match=said):
        tool_of(function, None)
