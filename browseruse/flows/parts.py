"""The parts that steps are made of: a `Selector` for an element, and an `Expectation` for what should follow."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

T = TypeVar("T")
FIELDS = {"textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider"}  # the roles that hold a value
KEYS_WITHOUT_VARIABLES = ("selector", "kind", "position", "if_empty")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _unwrap_single(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


Several = Annotated[list[T], BeforeValidator(_as_list), PlainSerializer(_unwrap_single)]  # one needs no brackets
Name = Annotated[str, Field(pattern=r"^\w+$")]
Words = Annotated[str, Field(pattern=r"\S")]


class Part(BaseModel):
    """The base of everything in a flow file."""

    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, defer_build=True, validate_by_name=True, serialize_by_alias=True
    )
    short: ClassVar[str] = ""  # the key that a bare text stands for

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        if cls.short and isinstance(value, str | list):
            return {cls.short: value}
        return value

    def rewritten(self, change: Callable[[str, str], str]) -> Self:
        """Return a copy with `change(key, text)` in place of each text that may hold variables."""

        def visit(key: str, value: Any) -> Any:
            if isinstance(value, Part):
                return value.rewritten(change)
            if isinstance(value, dict):
                return {inner_key: visit("", each) for inner_key, each in value.items()}
            if isinstance(value, list):
                return [visit(key, each) for each in value]
            if isinstance(value, str) and key not in KEYS_WITHOUT_VARIABLES:
                return change(key, value)
            return value

        return self.model_copy(update={key: visit(key, value) for key, value in self})

    def texts(self) -> Iterator[str]:
        """Yield each text that may hold variables."""
        found: list[str] = []

        def collect(_key: str, text: str) -> str:
            found.append(text)
            return text

        self.rewritten(collect)
        return iter(found)


class Selector(Part):
    """Describes one element as a person would. The element must match every key that is given."""

    short = "label"

    role: str | None = None
    tag: str | None = None
    label: str | None = None
    label_has: Words | None = None  # whole words within its label
    label_part: Words | None = None  # a part of its label that punctuation sets apart
    frame: Several[str] = []
    row: Several[Words] = []  # other cells of its row, list item or card
    row_has: Words | None = None
    row_part: Words | None = None
    row_column: Words | None = None  # the header above the cell that has the first of those
    section: str | None = None
    group: Words | None = None  # the legend or title of its group of boxes or radio buttons
    column: Words | None = None  # the header above its cell
    position: Literal["first", "last"] | None = None  # among the matches in a list, however many there are
    any_number: bool = False  # the numbers in its label are counts or totals, which may differ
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
        if not (self.role or self.tag or self.label_words or self.name or self.href):
            raise ValueError("a target needs a label, a role or a tag")
        if (self.nth is None) != (self.of is None) or (self.nth or 0) > (self.of or 0):
            raise ValueError("nth goes with of, the number of twins, as in {nth: 2, of: 3}")
        if self.nth and self.position:
            raise ValueError("a target takes nth or position, not both")
        return self

    @property
    def label_words(self) -> str:
        """What is given of its label, by whichever key."""
        return self.label or self.label_has or self.label_part or ""

    @property
    def row_words(self) -> list[str]:
        """What is given of its row, by whichever keys."""
        return [words for words in (*self.row, self.row_has, self.row_part) if words]

    def __str__(self) -> str:
        words = []
        if self.role or self.tag:
            words.append(self.role or f"<{self.tag}>")
        if self.label:
            words.append(f'"{self.label}"')
        context = {
            "with": self.label_has or self.label_part,
            "named": self.name,
            "to": self.href,
            "in the row": " | ".join(self.row),
            "in a row with": self.row_has or self.row_part,
            "in the column": self.column,
            "in the group": self.group,
            "under": self.section,
            "in the frame": " > ".join(self.frame),
        }
        words += [f'{how} "{text}"' for how, text in context.items() if text]
        if self.position:
            words.append(f"(the {self.position})")
        if self.nth:
            words.append(f"({self.nth} of {self.of})")
        return " ".join(words)


class Expectation(Part):
    """What should follow a step. Every key that is given must hold."""

    short = "text"

    tab: Literal["opened", "closed"] | None = None
    url: str | None = None  # the path; * is any run of characters within a segment
    numbered: bool = False  # each segment of `url` that is a * stands for a number
    status: int | None = None  # an HTTP error that is meant
    text: Several[Words] = []
    exact: bool = False  # each text stands alone, so that "Not saved" does not pass for "Saved"
    gone: Several[Words] = []
    checked: bool | None = None
    dialog: str | None = None  # part of its message
    download: str | None = None  # the file's name, with *
    changed: bool = False  # the page changes, and not by showing an error
    sends: Several[str] | None = None  # the site accepts a write, which carries each of these values
    refused: bool = False  # the site refuses the submission, and that is meant
    alert: bool = False  # an alert that is not styled as an error may appear
    login_page: bool = False  # a login page may appear

    def __bool__(self) -> bool:
        return bool(self.model_dump(exclude_defaults=True))

    @property
    def is_specific(self) -> bool:
        """Whether it names something that the page or the browser shows only when the step has worked."""
        return bool(self.text or self.gone or self.url or self.tab or self.download or self.dialog is not None)


class Condition(Part):
    """What an `if` step asks of the page, or of a value. It takes one of `has`, `missing`, `text` and `value`."""

    has: Selector | None = None
    missing: Selector | None = None
    text: Words | None = None
    value: str | None = None
    equals: str | None = Field(default=None, alias="is")

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [each for each in (self.has, self.missing, self.text, self.value) if each is not None]
        if len(given) != 1 or (self.value is None) != (self.equals is None):
            raise ValueError("a condition takes one of has, missing, text, and value with is")
        return self

    def __str__(self) -> str:
        if self.has:
            return f"the page has {self.has}"
        if self.missing:
            return f"the page lacks {self.missing}"
        return f'the page shows "{self.text}"' if self.text else f'"{self.value}" is "{self.equals}"'


class Likeness(Part):
    """What a column's values are like. It finds them again when a page's classes or wrappers have changed."""

    kind: Literal["words", "number", "price", "date", "email"] = "words"
    tag: str = ""  # of their element, unless that is a div or a span
    nth: int = Field(default=1, ge=1)  # among an item's parts of that kind and tag
    of: int = Field(default=1, ge=1)


class Column(Part):
    """Where each item of a list has one of its values."""

    short = "header"

    header: Words | None = None  # of a table's column
    selector: Words | None = None  # CSS, within the cell or the item
    label: Words | None = None  # the text that stands before the value
    nth: int | None = Field(default=None, ge=1)  # among the elements that the selector matches
    of: int | None = Field(default=None, ge=1)
    take: Literal["text", "own_text", "href", "checked"] = "text"
    pattern: str | None = Field(default=None, pattern=r"\{\}")  # {} is the value within the text, and * is any text
    like: Likeness | None = None
    optional: bool = False  # it is no failure if every item lacks it

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.nth is None) != (self.of is None) or (self.nth or 0) > (self.of or 0):
            raise ValueError("nth goes with of, the number of matches, as in {nth: 2, of: 3}")
        return self
