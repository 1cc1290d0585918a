"""The browser tools as a model is told of them. Every word here is sent on every step, so they are few."""

from __future__ import annotations

import copy
from functools import cache
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from browseruse.core.messages import Json
from browseruse.core.tool import Arguments, portable_schema

MAX_TEXT = 100_000
WAIT_FOR_TEXT = 10.0
Labels = Annotated[list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class Action(Arguments):
    """The arguments of a browser tool. The docstring of each subclass is the description that the model reads."""

    tool: ClassVar[str]
    always_changes: ClassVar[bool] = False  # if it works, it has changed something, whatever the page shows
    is_input: ClassVar[bool] = True  # it operates the page, so the requests that follow may be writes
    uses_pointer: ClassVar[bool] = False  # its target must not be covered
    sets_value: ClassVar[bool] = False  # it sets a field, which a replay reads back before the form is sent
    may_submit: ClassVar[bool] = False  # it can send a form, so fields are read back before and refusals count after

    note: str = ""  # what the model wants to remember of the page
    reason: str = ""  # why it makes the call, for the caption of a demo

    @classmethod
    def parameters(cls, reasons: bool) -> Json:
        """Return the JSON Schema for the model, without the bounds that it need not be told."""
        schema = copy.deepcopy(_schema_of(cls))
        properties = schema["properties"]
        properties["note"] = properties.pop("note")  # after the tool's own arguments
        reason = properties.pop("reason")
        if reasons:
            properties["reason"] = reason | {"description": "Why, in a few words"}
        for each in properties.values():
            for keyword in ("default", "minimum", "maximum", "maxLength", "minItems"):
                each.pop(keyword, None)
        return schema


@cache  # every session, and so every row of a batch, lists the tools
def _schema_of(action: type[Action]) -> Json:
    return portable_schema(action.model_json_schema())


class Aimed(Action):
    """An action on the element with the number `index`."""

    index: int


class Click(Aimed):
    """Click. x, y: pixels within the element. keys: held, such as Shift."""

    tool = "click"
    may_submit = True
    uses_pointer = True
    button: Literal["left", "right", "middle"] = "left"
    count: int = Field(default=1, ge=1, le=3)
    x: float | None = None
    y: float | None = None
    keys: str = ""


class TypeText(Aimed):
    """Replace the value of a field, editor or slider. submit presses Enter."""

    tool = "type_text"
    sets_value = True
    always_changes = True
    text: str = Field(max_length=MAX_TEXT)
    submit: bool = False


class SelectOption(Aimed):
    """Choose in a dropdown or list, by label."""

    tool = "select_option"
    sets_value = True
    always_changes = True
    options: Labels
    several: SkipJsonSchema[bool] = False  # for flows: even a single option takes the place of all that is chosen


class PressKey(Action):
    """Press keys, such as Enter, Control+a or `Tab Tab`."""

    tool = "press_key"
    may_submit = True
    key: str


class Hover(Aimed):
    """Rest the pointer on an element."""

    tool = "hover"
    uses_pointer = True
    is_input = False
    x: float | None = None
    y: float | None = None


class Drag(Aimed):
    """Drag (from x, y within it) onto to_index, and/or by dx, dy pixels. via: offsets on the way, as `9,0 9,9`."""

    tool = "drag"
    uses_pointer = True
    to_index: int | None = None
    x: float | None = None
    y: float | None = None
    dx: float = 0
    dy: float = 0
    via: str = Field(default="", max_length=2000)


class SelectText(Action):
    """Highlight text, to copy or format it. For a long passage: `first words … last words`."""

    tool = "select_text"
    always_changes = True
    text: str = Field(max_length=2000)


class Goto(Action):
    """Open a URL."""

    tool = "goto"
    is_input = False
    url: str


class GoBack(Action):
    """Go back."""

    tool = "go_back"
    is_input = False


class SwitchTab(Action):
    """Switch to a tab."""

    tool = "switch_tab"
    is_input = False
    tab: int


class Scroll(Action):
    """Scroll the page, or the box around index."""

    tool = "scroll"
    is_input = False
    always_changes = True
    direction: Literal["down", "up", "left", "right", "top", "bottom"]
    index: int | None = None


class ExtractText(Action):
    """Read the whole page, or its rows and passages that match query."""

    tool = "extract_text"
    is_input = False
    query: str = ""


class Wait(Action):
    """Wait some seconds, or until text newly appears."""

    tool = "wait"
    is_input = False
    seconds: float | None = Field(default=None, ge=0, le=60)
    text: str = ""

    @property
    def longest(self) -> float:
        if self.seconds is not None:
            return self.seconds
        return WAIT_FOR_TEXT if self.text else 1


class UploadFile(Aimed):
    """Give a file to a file field, an upload button or a drop zone."""

    tool = "upload_file"
    sets_value = True
    uses_pointer = True
    always_changes = True
    path: str


class AnswerDialog(Action):
    """Accept or decline the open dialog. text answers a prompt."""

    tool = "answer_dialog"
    may_submit = True
    always_changes = True
    accept: bool
    text: str | None = None


class HandOver(Action):
    """Ask the person at the screen to do what only they can, such as a captcha or a second factor."""

    tool = "hand_over"
    why: str


ACTIONS: tuple[type[Action], ...] = (
    Click,
    TypeText,
    SelectOption,
    PressKey,
    Hover,
    Drag,
    SelectText,
    Goto,
    GoBack,
    SwitchTab,
    Scroll,
    ExtractText,
    Wait,
    UploadFile,
    AnswerDialog,
    HandOver,
)
ACTIONS_BY_TOOL = {action.tool: action for action in ACTIONS}
