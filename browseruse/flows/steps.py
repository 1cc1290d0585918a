"""The steps of a flow. Each is named after its tool, and its first key holds the tool's main argument."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, PlainSerializer, model_validator

from browseruse.core.messages import Json

T = TypeVar("T")
Several = Annotated[  # one may be written without the brackets
    list[T],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    PlainSerializer(lambda values: values[0] if len(values) == 1 else values),
]
FIELDS = {"textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider"}
NUMBER = r"[-+]?\d*\.?\d+"
Name = Annotated[str, Field(pattern=r"^\w+$")]
Words = Annotated[str, Field(pattern=r"\S")]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)
    short: ClassVar[str] = ""  # the key that a bare text stands for

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        return {cls.short: value} if cls.short and isinstance(value, str | list) else value

    def rewritten(self, change: Callable[[str, str], str]) -> Self:
        """A copy with `change(key, text)` in place of each text that may hold variables."""

        def visit(key: str, value: Any) -> Any:
            if isinstance(value, Part):
                return value.rewritten(change)
            if isinstance(value, dict):
                return {inner: visit("", each) for inner, each in value.items()}
            if isinstance(value, list):
                return [visit(key, each) for each in value]
            return change(key, value) if isinstance(value, str) and key not in ("selector", "kind") else value

        return self.model_copy(update={key: visit(key, value) for key, value in self})

    def texts(self) -> Iterator[str]:
        found: list[str] = []
        self.rewritten(lambda _, text: found.append(text) or text)  # type: ignore[func-returns-value]
        return iter(found)


class Selector(Part):
    """An element, as a person would describe it. All that is given must hold."""

    short = "label"

    role: str | None = None
    tag: str | None = None
    label: str | None = None
    label_has: Words | None = None  # whole words within its label
    frame: Several[str] = []
    row: Several[Words] = []  # other cells of its row, list item or card
    row_has: Words | None = None
    section: str | None = None
    name: str | None = None  # a field's name attribute
    href: str | None = None
    nth: int | None = Field(default=None, ge=1)  # among twins that nothing else tells apart
    of: int | None = Field(default=None, ge=1)
    # The rest is for export alone, where plain Playwright needs more than a person does.
    selector: str | None = None  # leads to it alone
    kind: str | None = None  # a selector in place of its role and label
    widget: Literal["keys", "editor", "slider", "list", "drop"] | None = None  # fill and select_option would not do
    shadow: Literal["closed"] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.role or self.tag or self.label or self.label_has or self.name or self.href):
            raise ValueError("a target needs a label, a role or a tag")
        if (self.nth is None) != (self.of is None) or (self.nth or 0) > (self.of or 0):
            raise ValueError("nth goes with of, the number of twins, as in {nth: 2, of: 3}")
        return self

    def __str__(self) -> str:
        words = [self.role or (self.tag and f"<{self.tag}>"), self.label and f'"{self.label}"']
        context = {
            "with": self.label_has,
            "named": self.name,
            "to": self.href,
            "in the row": " | ".join(self.row),
            "in a row with": self.row_has,
            "under": self.section,
            "in the frame": " > ".join(self.frame),
        }
        words += [f'{how} "{text}"' for how, text in context.items() if text]
        return " ".join(filter(None, [*words, f"({self.nth} of {self.of})" if self.nth else ""]))


class Expectation(Part):
    """What should follow a step. All that is given must hold."""

    short = "text"

    tab: Literal["opened", "closed"] | None = None
    url: str | None = None  # the path; * is any run of characters within a segment
    status: int | None = None  # an HTTP error that is meant
    text: Several[Words] = []
    gone: Several[Words] = []
    checked: bool | None = None
    dialog: str | None = None  # part of its message
    download: str | None = None  # the file's name, with *
    changed: bool = False  # the page changes, and not by showing an error

    def __bool__(self) -> bool:
        return bool(self.model_dump(exclude_defaults=True))


class Step(Part):
    tool: ClassVar[str]

    then: Expectation = Expectation()
    optional: bool = False  # skipped if its target is not there
    timeout: float | None = Field(default=None, gt=0, le=3600)

    @property
    def place(self) -> Selector | None:
        main = getattr(self, self.tool)
        return main if isinstance(main, Selector) else None

    @property
    def gives(self) -> str | None:
        """The name of the value that it reads."""
        return getattr(self, "read", None) or getattr(self, "extract_text", None) or getattr(self, "into", None)

    def written(self) -> Json:
        """As it stands in the file."""
        keys = self.model_dump(exclude_defaults=True)
        last = {key: keys.pop(key) for key in Step.model_fields if key in keys}
        return {self.tool: keys.pop(self.tool, None), **keys, **last}

    def __str__(self) -> str:
        main = getattr(self, self.tool)
        main = " ".join(f'"{text}"' for text in main.texts()) if isinstance(main, Expectation) else main
        return self.tool if main is None else f"{self.tool} {main}"


class Pointing(Step):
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
    select_text: Words


class TypeText(Step):
    tool = "type_text"
    type_text: Selector
    text: str
    submit: bool = False


class SelectOption(Step):
    tool = "select_option"
    select_option: Selector
    options: Several[str]


class UploadFile(Step):
    tool = "upload_file"
    upload_file: Selector
    path: Words


class PressKey(Step):
    tool = "press_key"
    press_key: str


class Goto(Step):
    tool = "goto"
    goto: Words  # a path is on the origin where the flow started


class GoBack(Step):
    tool = "go_back"
    go_back: None = None


class SwitchTab(Step):
    tool = "switch_tab"
    switch_tab: int = Field(ge=0)


class Scroll(Step):
    tool = "scroll"
    scroll: Literal["up", "down", "left", "right", "top", "bottom"]
    within: Selector | None = None
    times: int = Field(default=1, ge=1)
    until: Selector | None = None  # in place of `times`: as often as it takes


class Wait(Step):
    tool = "wait"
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
    hand_over: str


class ExtractText(Step):
    tool = "extract_text"
    extract_text: Name  # of the value
    query: str | None = None


class Read(Step):
    tool = "read"
    read: Name
    text: str | None = None  # the words around it: "Your order number is {{order}}."
    row: Words | None = None
    column: Words | None = None
    field: Selector | None = None
    heading: int | None = Field(default=None, ge=1)  # which of the page's headings

    @model_validator(mode="after")
    def _check(self) -> Self:
        ways = sum(map(bool, (self.text, self.row, self.field, self.heading)))
        if (self.row is None) != (self.column is None) or ways != 1:
            raise ValueError("read takes one of text, row with column, field and heading")
        hole = f"{{{{{self.read}}}}}"
        if self.text and (self.text.count(hole) != 1 or self.text.strip() == hole):
            raise ValueError(f'text must hold {hole} once, with the words around it, as in "Total: {hole}"')
        return self


class Call(Step):
    """A tool of the user's own."""

    tool = "call"
    call: str
    arguments: Json = {}
    into: Name | None = None  # names its result, for later steps


KINDS: dict[str, type[Step]] = {
    kind.tool: kind for kind in [*Pointing.__subclasses__(), *Step.__subclasses__()] if kind is not Pointing
}
