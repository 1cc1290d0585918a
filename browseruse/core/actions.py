"""The browser tools as a model is told of them. Every word here is sent on every step, so they are few."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from browseruse.core.messages import Json
from browseruse.core.tool import Arguments, portable_schema

MOST_TEXT = 100_000
WAIT_FOR_TEXT = 10.0
Labels = Annotated[list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class Action(Arguments):
    tool: ClassVar[str]
    leaves: ClassVar[bool] = False  # it may take what is shown out of sight, so `note` is offered

    note: str = ""
    reason: str = ""

    @classmethod
    def parameters(cls, reasons: bool) -> Json:
        schema = portable_schema(cls.model_json_schema())
        own = schema["properties"]
        note, reason = own.pop("note"), own.pop("reason") | {"description": "Why, in a few words"}
        own |= ({"note": note} if cls.leaves else {}) | ({"reason": reason} if reasons else {})
        for each in own.values():
            for unsaid in ("default", "minimum", "maximum", "maxLength", "minItems"):
                each.pop(unsaid, None)
        return schema


class Aimed(Action):
    index: int


class Click(Aimed):
    """Click. x, y: pixels within the element. keys: held, such as Shift."""

    tool, leaves = "click", True
    button: Literal["left", "right", "middle"] = "left"
    count: int = Field(default=1, ge=1, le=3)
    x: float | None = None
    y: float | None = None
    keys: str = ""


class TypeText(Aimed):
    """Replace the value of a field, editor or slider. submit presses Enter."""

    tool, leaves = "type_text", True
    text: str = Field(max_length=MOST_TEXT)
    submit: bool = False


class SelectOption(Aimed):
    """Choose in a dropdown or list, by label."""

    tool = "select_option"
    options: Labels


class PressKey(Action):
    """Press keys, such as Enter, Control+a or `Tab Tab`."""

    tool = "press_key"
    key: str


class Hover(Aimed):
    """Rest the pointer on an element."""

    tool = "hover"
    x: float | None = None
    y: float | None = None


class Drag(Aimed):
    """Drag (from x, y within it) onto to_index, and/or by dx, dy pixels. via: offsets on the way, as `9,0 9,9`."""

    tool = "drag"
    to_index: int | None = None
    x: float | None = None
    y: float | None = None
    dx: float = 0
    dy: float = 0
    via: str = Field(default="", max_length=2000)


class SelectText(Action):
    """Highlight text, to copy or format it. For a long passage: `first words … last words`."""

    tool = "select_text"
    text: str = Field(max_length=2000)


class Goto(Action):
    """Open a URL."""

    tool, leaves = "goto", True
    url: str


class GoBack(Action):
    """Go back."""

    tool, leaves = "go_back", True


class SwitchTab(Action):
    """Switch to a tab."""

    tool, leaves = "switch_tab", True
    tab: int


class Scroll(Action):
    """Scroll the page, or the box around index."""

    tool, leaves = "scroll", True
    direction: Literal["down", "up", "left", "right", "top", "bottom"]
    index: int | None = None


class ExtractText(Action):
    """Read the whole page, or its rows and passages that match query."""

    tool = "extract_text"
    query: str = ""


class Wait(Action):
    """Wait some seconds, or until text appears."""

    tool = "wait"
    seconds: float | None = Field(default=None, ge=0, le=60)
    text: str = ""

    @property
    def longest(self) -> float:
        return self.seconds if self.seconds is not None else WAIT_FOR_TEXT if self.text else 1


class UploadFile(Aimed):
    """Give a file to a file field, an upload button or a drop zone."""

    tool = "upload_file"
    path: str


class AnswerDialog(Action):
    """Accept or decline the open dialog. text answers a prompt."""

    tool = "answer_dialog"
    accept: bool
    text: str | None = None


class HandOver(Action):
    """Ask the person at the screen to do what only they can, such as a captcha or a second factor."""

    tool = "hand_over"
    why: str


ACTIONS: tuple[type[Action], ...] = (
    *(Click, TypeText, SelectOption, PressKey, Hover, Drag, SelectText, Goto, GoBack, SwitchTab, Scroll),
    *(ExtractText, Wait, UploadFile, AnswerDialog, HandOver),
)
