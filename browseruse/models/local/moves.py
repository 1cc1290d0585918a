"""The moves of the built-in model, and those that can be made on one element."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from browseruse.core.messages import Json
from browseruse.models.local.reading import Element, Page
from browseruse.models.local.wording import follows_label, keywords, phrases, quotations, starts_with_label

_VALUE_PATTERNS = {"email": r"\S+@\S+", "number": r"[-\d.]+", "password": r"\S+"}  # by the input's type
_PLACEHOLDER = re.compile(r"\{\{\w+\}\}")


@dataclass
class Move:
    """A tool call that the model may choose. `line` is how the model reads and writes it."""

    line: str
    tool: str
    arguments: Json = field(default_factory=dict)
    element: Element | None = None

    @property
    def edits_a_field(self) -> bool:
        """Whether the move changes a value of a form."""
        return self.element is not None and self.element.is_field


@dataclass
class Step:
    """A move that was made, and the page that it was made on."""

    move: Move
    page: Page
    failed: bool = False


DONE = Move("task: done", "done")
GIVE_UP = Move("task: give up", "done", {"success": False})


def moves_on(element: Element, task: str, successful_steps: list[Step]) -> list[Move]:
    """Return the moves on an element that fit the task: options to choose, texts to type, or a click."""
    if element.role == "select":
        options = [option for option in element.options if _is_in_task(option, task)]
        if not options and "more" in element.traits:
            options = _texts_for(element, task, successful_steps)
        return [_move(element, f'choose "{option}"', "select_option", options=[option]) for option in options]
    if element.role == "textbox":
        texts = _texts_for(element, task, successful_steps)
        return [_move(element, f'type "{text}"', "type_text", text=text) for text in texts]
    if element.role == "other":
        return []
    return [_move(element, "click", "click")]


def typed_texts(steps: list[Step]) -> list[str]:
    """Return the texts that these steps typed."""
    return [step.move.arguments["text"] for step in steps if "text" in step.move.arguments]


def label_in_tasks(element: Element) -> str:
    """Return the words by which a task may refer to an element."""
    return "search look filter" if element.is_search else element.label


def _move(element: Element, action: str, tool: str, **arguments: object) -> Move:
    return Move(f"{element.name}: {action}", tool, {"index": element.index, **arguments}, element)


def _is_in_task(option: str, task: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(option)}(?!\w)", task, re.IGNORECASE))


def _texts_for(element: Element, task: str, successful_steps: list[Step]) -> list[str]:
    """Return the phrases of the task that suit a field. Each hint narrows them, unless it would leave none."""
    quoted = quotations(task)
    texts = [text for text in phrases(task) if _suits(element, text, text in quoted)]

    labelled = [text for text in texts if follows_label(task, label_in_tasks(element), text)]
    if labelled:
        labelled_and_quoted = [text for text in labelled if text in quoted]
        return labelled_and_quoted or labelled

    typed = typed_texts(successful_steps)
    previous_element = successful_steps[-1].move.element if typed else None
    if previous_element and "password" in previous_element.traits and "password" in element.traits:
        return [typed[-1]]  # a sign-up form asks for the password twice

    typed_words: set[str] = set()
    for text in typed:
        typed_words |= keywords(text)
    unused = [text for text in texts if not keywords(text) & typed_words]
    return unused or texts


def _suits(element: Element, text: str, is_quoted: bool) -> bool:
    if not is_quoted and starts_with_label(text, label_in_tasks(element)):
        return False
    if _PLACEHOLDER.fullmatch(text) or (is_quoted and "password" in element.traits):
        return True
    for input_type, pattern in _VALUE_PATTERNS.items():
        if input_type in element.traits:
            return bool(re.fullmatch(pattern, text))
    return True
