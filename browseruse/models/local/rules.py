"""What the built-in model may do next. It is too small to choose freely, so the rules leave it a few sensible moves.

They know how forms and links work in general, and nothing about any site.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from browseruse.models.base import Json
from browseruse.models.local.reading import Element, Page

MOST_ELEMENTS = 20
LONGEST_SPAN = 6  # words; longer text must be in quotes
FIELDS = ("textbox", "select", "checkbox")
_FILLER = """a an and are as at be by do does for from i in into is it me my of on or please that the then this to use
    using was what when where which who how with you your click press enter type select choose go open find"""
FILLER = set(_FILLER.split())
_SYNONYMS = {"login": r"(log|sign)(ged|ed)?[ -]?(in|on)(to)?", "logout": r"(log|sign)(ged|ed)?[ -]?(out|off)"}
_QUOTES = re.compile(r'"([^"]+)"|“([^”]+)”|(?<!\w)\'(.+?)\'(?!\w)')
_QUESTION = re.compile(r"(?i)\?|\b(what|when|where|which|who|how|tell me)\b")


@dataclass
class Move:
    """`subject: action` is how the model reads and writes it."""

    subject: str
    action: str
    tool: str
    arguments: Json = field(default_factory=dict)
    element: Element | None = None

    @property
    def line(self) -> str:
        return f"{self.subject}: {self.action}"

    @property
    def edits(self) -> bool:
        return self.element is not None and self.element.role in FIELDS and self.tool != "press_key"


@dataclass
class Step:
    """A move that was made, and where."""

    move: Move
    page: Page
    failed: bool = False


def allowed_moves(task: str, page: Page, steps: list[Step], tools: Collection[str]) -> list[Move]:
    """The moves to choose from. With none, the model has to give up."""
    wanted = words(task)
    made = [step for step in steps if not step.failed]
    unsent = _unsent_edits(page, made)
    fresh = list(_fresh_elements(wanted, page, steps))
    related = [each for each in fresh if wanted & words(f"{each.label} {each.href.partition('?')[0]}")]

    def moves_on(elements: list[Element]) -> list[Move]:
        return [move for each in elements[:MOST_ELEMENTS] for move in _moves(each, task, steps) if move.tool in tools]

    if "goto" in tools and not steps and (address := _address(task, page)):
        return [Move("browser", f"go to {address}", "goto", {"url": address})]

    # A form is filled in from the top, and sent before anything else is done.
    has_password = any("password" in each.traits for each in page.elements)
    blank = [each for each in page.elements if _is_blank(each) and (has_password or "required" in each.traits)]
    on_form = bool(unsent) or (bool(blank) and (bool(made) or any(each.role in FIELDS for each in related)))
    if on_form and (first := next(filter(None, (moves_on([each]) for each in fresh if each in blank)), None)):
        return first
    if unsent:
        asked = moves_on([each for each in related if each.role in FIELDS])
        return asked or _ways_to_send(unsent[-1], fresh, related, tools) or _done(tools)

    moves = moves_on(related)
    last = steps[-1] if steps else None
    refused = last is not None and last.failed and last.move.tool == "done"
    answered = bool(_QUESTION.search(task)) and len(wanted & words(evidence(task, page))) >= min(2, len(wanted))
    unfinished = on_form or any(each.role == "button" for each in related)
    if (made or answered) and not refused and not unfinished:
        return moves + _done(tools)
    if on_form:  # it came back, or asks for what the task does not give
        return moves_on([each for each in related if each.role == "button" and not blank])
    controls = [each for each in fresh if each in related or each.role in FIELDS]
    return moves_on(controls if related else fresh) if not made else moves


def evidence(task: str, page: Page) -> str:
    """The sentence on the page that has the most words of the task, if any has one."""
    wanted = words(task)
    sentences = [sentence for line in page.text for sentence in re.split(r"(?<=[.!?]) (?=[A-Z])", line)]
    best = max(sentences, key=lambda sentence: len(wanted & words(sentence)), default="")
    return best[:300] if wanted & words(best) else ""


def words(text: str) -> set[str]:
    text = text.lower()
    for word, spellings in _SYNONYMS.items():
        text = re.sub(rf"\b{spellings}\b", word, text)
    return {word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", text) if word not in FILLER}


def spans(task: str) -> list[str]:
    """What may be typed: each quotation in the task, and each short run of its other words."""
    found = ["".join(quotation) for quotation in _QUOTES.findall(task)]
    for clause in re.split(r"[,;:.!?](?:\s|$)|[()]", _QUOTES.sub("(", task)):
        tokens = clause.split()
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + LONGEST_SPAN, len(tokens)) + 1):
                if tokens[start] not in FILLER and tokens[end - 1] not in FILLER:
                    found.append(" ".join(tokens[start:end]))
    return list(dict.fromkeys(found))


def _moves(element: Element, task: str, steps: list[Step]) -> Iterator[Move]:
    def move(action: str, tool: str, **arguments: object) -> Move:
        return Move(element.name, action, tool, {"index": element.index, **arguments}, element)

    if element.role == "select":
        named = [option for option in element.options if re.search(rf"(?i)(?<!\w){re.escape(option)}(?!\w)", task)]
        for option in named or spans(task):  # a long list is not shown whole
            yield move(f'choose "{option}"', "select_option", options=[option])
    elif element.role == "textbox":
        for text in _texts(element, task):
            yield move(f'type "{text}"', "type_text", text=text)
        if "focu" in words(task):
            yield move("click", "click")
    elif element.role != "other":
        yield move("click", "click")


def _texts(element: Element, task: str) -> list[str]:
    """The spans that suit a field. Its own label is no value for it."""
    quoted = ["".join(quotation) for quotation in _QUOTES.findall(task)]
    shapes = {"email": r"\S+@\S+", "number": r"[-\d.]+", "password": r"\S+"}
    shape = next((shape for kind, shape in shapes.items() if kind in element.traits), ".+")
    label = words(element.label)
    return [
        text
        for text in spans(task)
        if text in quoted
        or re.fullmatch(r"\{\{\w+\}\}", text)
        or (re.fullmatch(shape, text) and words(text) and not (words(text.split()[0]) <= label))
    ]


def _fresh_elements(wanted: set[str], page: Page, steps: list[Step]) -> Iterator[Element]:
    """Those not used yet. Of buttons or links with one label, only the one whose context fits the task best."""
    here = [step.move.element for step in steps if step.page.url == page.url and step.move.element]
    anywhere = {step.move.subject for step in steps}
    for element in page.elements:
        twins = [other for other in page.elements if other.name == element.name]
        if element.role in FIELDS:
            used = sum(other.name == element.name for other in here) > twins.index(element)
        else:
            best = max(twins, key=lambda twin: len(wanted & words(twin.context)))
            sends = element.role == "button" and bool(steps) and steps[-1].move.edits
            used = element is not best or (element.name in anywhere and not sends)
        if not used and not element.traits & {"disabled", "readonly"}:
            yield element


def _unsent_edits(page: Page, made: list[Step]) -> list[Element]:
    edited: list[Element] = []
    for step in made:
        edited = [*edited, step.move.element] if step.move.element and step.move.edits else []
    return edited if edited and made[-1].page.url == page.url else []


def _ways_to_send(edited: Element, fresh: list[Element], related: list[Element], tools: Collection[str]) -> list[Move]:
    buttons = [each for each in fresh if each.role == "button"] if "click" in tools else []
    named = [each for each in buttons if each in related]
    if not named and edited.role == "textbox" and "press_key" in tools and (not buttons or "search" in edited.traits):
        return [Move(edited.name, "press Enter", "press_key", {"key": "Enter"}, edited)]
    chosen = (named or buttons)[:MOST_ELEMENTS]
    return [Move(each.name, "click", "click", {"index": each.index}, each) for each in chosen]


def _is_blank(element: Element) -> bool:
    if element.role == "checkbox":
        return "required" in element.traits and "checked" not in element.traits and "radio" not in element.traits
    if element.role == "select":
        return "required" in element.traits and element.value in ("", *element.options[:1])
    return element.role == "textbox" and not element.value and "search" not in element.traits


def _address(task: str, page: Page) -> str | None:
    """Where the task says to start, unless the browser is there."""
    lead = "" if not page.elements else r"^(?:go to|open|visit) "
    named = re.search(rf"(?i){lead}(https?://\S*[\w/])", task)
    return named[1] if named and named[1].rstrip("/") != page.url.rstrip("/") else None


def _done(tools: Collection[str]) -> list[Move]:
    return [Move("task", "done", "done")] if "done" in tools else []
