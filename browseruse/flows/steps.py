"""The steps of a flow. Each is named after its tool, and its first key holds the tool's main argument."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, FiniteFloat, PrivateAttr, model_validator

from browseruse.core.messages import Json
from browseruse.flows.parts import Column, Condition, Expectation, Name, Part, Selector, Several, Words
from browseruse.guards.redact import placeholder

NUMBER = r"[-+]?\d*\.?\d+"
KINDS: dict[str, type[Step]] = {}  # each kind of step by its first key; a subclass of Step adds itself


class Step(Part):
    """The keys that any step takes."""

    tool: ClassVar[str]
    # For a step that is a browser tool: the tool's argument that the first key holds, unless that is a selector.
    main_argument: ClassVar[str] = ""

    then: Expectation = Expectation()
    optional: bool = False  # skipped if its target is not there
    timeout: float | None = Field(default=None, gt=0, le=3600)
    repeatable: bool = False  # what it sends changes nothing, as a search does not, so a retry is safe
    save_as: Words | None = None  # the name for the file that it downloads
    read_back: bool = True  # the field that it sets must still hold that value when the form is sent

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "tool" in vars(cls):
            KINDS[cls.tool] = cls

    @property
    def main(self) -> Any:
        """The value of its first key."""
        return getattr(self, self.tool)

    @property
    def target(self) -> Selector | None:
        """The element that it acts on."""
        return self.main if isinstance(self.main, Selector) else None

    place = target  # its earlier name

    @property
    def gives(self) -> str | None:
        """The name of the value that it reads."""
        return None

    @property
    def bodies(self) -> list[list[Step]]:
        """The lists of steps within it."""
        return []

    def own_texts(self) -> Iterator[str]:
        """Yield the texts that may hold variables, apart from those of the steps within it."""
        return self.texts()

    def written(self) -> Json:
        """Return the step as it stands in the file: its tool first, and the keys of any step last."""
        keys = self.model_dump(exclude_defaults=True)
        main = keys.pop(self.tool, None)
        common = {key: keys.pop(key) for key in Step.model_fields if key in keys}
        return {self.tool: main, **keys, **common}

    def __str__(self) -> str:
        if isinstance(self.main, Expectation):
            return " ".join([self.tool, *(f'"{text}"' for text in self.main.texts())])
        return self.tool if self.main is None else f"{self.tool} {self.main}"


class Pointing(Step):
    """A step that may name a position within its target."""

    x: FiniteFloat | None = None
    y: FiniteFloat | None = None


class Click(Pointing):
    tool = "click"
    click: Selector
    button: Literal["left", "right", "middle"] = "left"
    count: int = Field(default=1, ge=1, le=3)
    keys: str = ""


class Hover(Pointing):
    tool = "hover"
    hover: Selector


class Drag(Pointing):
    tool = "drag"
    drag: Selector
    to: Selector | None = None
    dx: FiniteFloat = 0
    dy: FiniteFloat = 0
    via: str = Field(default="", pattern=rf"^(\s*{NUMBER},{NUMBER}\b)*\s*$")


class SelectText(Step):
    tool = "select_text"
    main_argument = "text"
    select_text: Words


class TypeText(Step):
    tool = "type_text"
    type_text: Selector
    text: str
    submit: bool = False
    if_empty: Literal["clear", "keep"] = "clear"  # what an empty value does to the field
    several: bool = False  # the value lists any number of texts, and each is entered by itself, as tags are
    whole: bool = False  # a suggestion may add to the text, but not make another of it

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.submit and self.if_empty == "keep":
            raise ValueError("with `if_empty: keep` the step may be skipped, so submit in a step of its own")
        return self


class SelectOption(Step):
    tool = "select_option"
    select_option: Selector
    options: Several[str]
    several: bool = False  # a value lists any number of options, and they are all that stays chosen


class SetChecked(Step):
    """Put a checkbox, switch or toggle button into a state, whatever it is in now."""

    tool = "set_checked"
    set_checked: Selector
    checked: str = "yes"


class Choose(Step):
    """Tick the listed boxes of a group, and clear its others."""

    tool = "choose"
    choose: Selector  # fits every box of the group
    options: Several[str]

    @model_validator(mode="after")
    def _check(self) -> Self:
        box = self.choose
        if not (box.group or box.section or box.row_words or box.column):
            raise ValueError("it clears other boxes, so it needs their group, as in {role: checkbox, group: Skills}")
        return self


class PickDate(Step):
    """Click a day in a calendar, after going to its month."""

    tool = "pick_date"
    pick_date: Words
    field: Selector | None = None  # opens the calendar, unless that is on the page already
    in_shown_month: bool = False  # the value is only a day's number, in the month that the calendar shows

    @model_validator(mode="after")
    def _check_field(self) -> Self:
        if self.in_shown_month and self.field:
            raise ValueError("`in_shown_month` needs a calendar that is open: click its field in a step before")
        return self

    @property
    def target(self) -> Selector | None:
        return self.field


class UploadFile(Step):
    tool = "upload_file"
    upload_file: Selector
    path: Words
    several: bool = False  # the value lists any number of files


class PressKey(Step):
    tool = "press_key"
    main_argument = "key"
    press_key: str


class Goto(Step):
    tool = "goto"
    main_argument = "url"
    goto: Words  # a path is on the origin where the flow started


class GoBack(Step):
    tool = "go_back"
    go_back: None = None


class SwitchTab(Step):
    tool = "switch_tab"
    main_argument = "tab"
    switch_tab: int = Field(ge=0)


class Scroll(Step):
    tool = "scroll"
    scroll: Literal["up", "down", "left", "right", "top", "bottom"]
    within: Selector | None = None
    times: int = Field(default=1, ge=1)
    until: Selector | None = None  # in place of `times`: as often as it takes


class Wait(Step):
    tool = "wait"
    main_argument = "seconds"
    wait: float = Field(ge=0, le=60)


class Expect(Step):
    tool = "expect"
    expect: Expectation


class AnswerDialog(Step):
    tool = "answer_dialog"
    answer_dialog: Literal["accept", "dismiss"]
    text: str | None = None


class HandOver(Step):
    tool = "hand_over"
    main_argument = "why"
    hand_over: str


class ExtractText(Step):
    tool = "extract_text"
    extract_text: Name  # of the value
    query: str | None = None

    @property
    def gives(self) -> str | None:
        return self.extract_text


class Read(Step):
    tool = "read"
    read: Name
    text: str | None = None  # the words around it: "Your order number is {{order}}."
    row: Words | None = None
    column: Words | None = None
    field: Selector | None = None
    heading: int | None = Field(default=None, ge=1)  # which of the page's headings
    url: Words | None = None  # a part of the page's address: "/orders/{{order}}"
    changes: bool = False  # the step before makes the page show a new value here, which is waited for

    @property
    def gives(self) -> str | None:
        return self.read

    @model_validator(mode="after")
    def _check(self) -> Self:
        ways = [way for way in (self.text, self.row, self.field, self.heading, self.url) if way]
        if (self.row is None) != (self.column is None) or len(ways) != 1:
            raise ValueError("read takes one of text, row with column, field, heading and url")
        hole = placeholder(self.read)
        if self.text and (self.text.count(hole) != 1 or self.text.strip() == hole):
            raise ValueError(f'text must hold {hole} once, with the words around it, as in "Total: {hole}"')
        if self.url and (self.url.count(hole) != 1 or self.url.startswith(hole)):
            raise ValueError(f'url must hold {hole} once, after what stands before it, as in "/orders/{hole}"')
        return self


class Call(Step):
    """A tool of the user's own."""

    tool = "call"
    call: str
    arguments: Json = Field(default={})
    into: Name | None = None  # names its result, for later steps

    @property
    def gives(self) -> str | None:
        return self.into


class Block(Step):
    """A step that holds other steps."""

    body_fields: ClassVar[tuple[str, ...]] = ("steps",)

    steps: list[Step]

    @property
    def bodies(self) -> list[list[Step]]:
        return [self.steps]

    def own_texts(self) -> Iterator[str]:
        return self.model_copy(update=dict.fromkeys(self.body_fields, ())).texts()

    def written(self) -> Json:
        keys = super().written()
        for name, body in zip(self.body_fields, self.bodies, strict=True):
            key = type(self).model_fields[name].alias or name
            if key in keys:
                keys[key] = [step.written() for step in body]
        return keys


class If(Block):
    tool = "if"
    body_fields = ("steps", "otherwise")
    condition: Condition = Field(alias="if")
    otherwise: list[Step] = Field(default=[], alias="else")

    @property
    def main(self) -> Condition:
        return self.condition

    @property
    def bodies(self) -> list[list[Step]]:
        return [self.steps, self.otherwise]


class ReadList(Step):
    """Reads every item of a table or a list, over all its pages."""

    tool = "read_list"
    read_list: Name
    columns: dict[Words, Column] = Field(min_length=1)
    items: Words | None = None  # a CSS selector, for a list without headers
    section: Words | None = None  # the heading above it
    next: Selector | None = None  # the control that brings more
    limit: int | None = Field(default=None, ge=1)  # only the first so many items are wanted
    empty: Words | None = None  # what the page shows in place of a list without items

    @property
    def gives(self) -> str | None:
        return self.read_list

    def written(self) -> Json:
        keys = super().written()
        for name, column in keys["columns"].items():
            if column.keys() == {"header"}:
                keys["columns"][name] = column["header"]
        return keys

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, column in self.columns.items():
            if bool(column.header) == bool(self.items):
                raise ValueError(f"the column {name} needs a header, or else the list needs `items`, but not both")
        return self


class ForEach(Block):
    """Plays its steps for each item of a list that was read. They name the item's values as `{{list.column}}`."""

    tool = "for_each"
    for_each: Name
    where: dict[str, str] = Field(default={})  # the value that an item must have in each of these columns

    def written(self) -> Json:
        keys = super().written()
        keys["steps"] = keys.pop("steps")
        return keys


class RunFlow(Step):
    """Plays the steps of another file, which is read when this flow is."""

    tool = "run_flow"
    run_flow: Words  # a path, from the folder of this flow's file
    _opening: list[Step] = PrivateAttr(default=[])
    _steps: list[Step] = PrivateAttr(default=[])
    _file: Path | None = PrivateAttr(default=None)

    @property
    def bodies(self) -> list[list[Step]]:
        """The `goto` to the other flow's `url`, if it has one, and then that flow's steps."""
        return [self._opening, self._steps]

    @property
    def file(self) -> Path | None:
        """The other flow's file, once it has been read."""
        return self._file

    def include(self, file: Path, url: str | None, steps: list[Step]) -> None:
        """Take in what the other file holds."""
        self._file = file
        self._opening = [Goto(goto=url)] if url else []
        self._steps = steps


def walk(steps: Iterable[Step]) -> Iterator[Step]:
    """Yield each step, and then the steps within it, in the order of the file."""
    for step in steps:
        yield step
        for body in step.bodies:
            yield from walk(body)
