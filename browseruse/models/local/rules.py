"""What the built-in model may do next. It is too small to choose freely, so the rules leave it a few sensible moves.

They know how forms and links work in general, and nothing about any site.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from urllib.parse import urljoin

from browseruse.core.messages import Json
from browseruse.core.text import same_label
from browseruse.models.local.reading import Element, Page
from browseruse.models.local.wording import best_sentence, follows, is_question, opens_with, quotations, spans, words

MOST_ELEMENTS = 20
SENDING = {"submit", "confirm", "finish", "send"}
SHAPES = {"email": r"\S+@\S+", "number": r"[-\d.]+", "password": r"\S+"}


@dataclass
class Move:
    """`line` is how the model reads and writes it."""

    line: str
    tool: str
    arguments: Json = field(default_factory=dict)
    element: Element | None = None

    @property
    def edits(self) -> bool:
        return self.element is not None and self.element.is_field


@dataclass
class Step:
    """A move that was made, and where."""

    move: Move
    page: Page
    failed: bool = False


DONE = Move("task: done", "done")
GIVE_UP = Move("task: give up", "done", {"success": False})


class Rules:
    """The rules, applied to one moment of a run."""

    def __init__(self, task: str, page: Page, steps: list[Step], tools: Collection[str]) -> None:
        self.task, self.page, self.steps, self.tools = task, page, steps, tools
        self.made = [step for step in steps if not step.failed]
        self.typed = [step.move.arguments["text"] for step in self.made if "text" in step.move.arguments]
        self.left = words(task) - words(" ".join(step.move.line for step in self.made))  # not yet taken care of
        self.fresh = list(self._fresh())
        self.named = self._named()

    def moves(self) -> list[Move]:
        """The moves to choose from: at least one."""
        moves = self._go_to() or self._on_a_form() or self._elsewhere()
        return [move for move in moves if move.tool in self.tools] or [GIVE_UP]

    def evidence(self) -> str:
        """What the page says about the task."""
        asked = best_sentence(self.page.text, self.left) if len(self.left) > 1 or is_question(self.task) else ""
        return asked or best_sentence(self.page.text, words(self.task))

    def _go_to(self) -> list[Move]:
        lead = r"^(?:go to|open|visit) " if self.page.elements else ""
        named = re.search(rf"(?i){lead}(https?://\S*[\w/])", self.task)
        if not named or self.steps or "goto" not in self.tools or named[1].rstrip("/") == self.page.url.rstrip("/"):
            return []
        return [Move(f"browser: go to {named[1]}", "goto", {"url": named[1]})]

    def _on_a_form(self) -> list[Move]:
        """A form is filled in from the top, and sent before anything else is done."""
        edits = takewhile(lambda step: step.move.edits and step.page.url == self.page.url, reversed(self.made))
        unsent = [step.move.element for step in edits if step.move.element]
        has_password = any("password" in each.traits for each in self.page.elements)
        needed = [
            each
            for each in self.page.elements
            if each.is_blank and ("required" in each.traits or (has_password and each.role == "textbox"))
        ]
        asked = [each for each in self.named if each.is_field]
        if not unsent:
            rejected = needed + [each for each in self.page.elements if "invalid" in each.traits]
            if any(each not in self.fresh and not each.is_locked for each in rejected):
                return [GIVE_UP]  # a second try would be a guess
            leads_on = any(words(each.label) <= words(self.task) for each in self.named)
            if not (needed and (asked or (self.made and self.left and not leads_on))):
                return []
        for element in needed:
            if element in self.fresh and (moves := self._on([element])):
                return moves
        return self._on(asked) or (self._on(self._spare_field()) + self._send(unsent[0]) if unsent else [])

    def _send(self, edited: Element) -> list[Move]:
        buttons = [each for each in self.fresh if each.role == "button"]
        named = self._on(each for each in buttons if each in self.named)
        if edited.role == "textbox" and "press_key" in self.tools and not named and (edited.is_search or not buttons):
            return [Move(f"{edited.name}: press Enter", "press_key", {"key": "Enter"})]
        return named or self._on(buttons) or [DONE]

    def _elsewhere(self) -> list[Move]:
        """Go where the task's words lead. `done` needs something done first, and nothing left to press."""
        refused = bool(self.steps) and self.steps[-1].failed and self.steps[-1].move is DONE
        found = words(best_sentence(self.page.text, self.left)) & self.left
        if is_question(self.task) and not refused and found and 2 * len(found) >= len(self.left):
            return [DONE]
        if not self.made:
            return self._on(self.named + self._spare_field()) or self._on(e for e in self.fresh if not e.is_search)
        if self.typed and not any(each.is_blank for each in self.page.elements):  # a last page, to review the form
            last = self._on(each for each in self.fresh if each.role == "button" and words(each.label) & SENDING)
            if last:
                return last
        unfinished = refused or is_question(self.task) or any(each.role != "link" for each in self.named)
        return self._on(self.named) + ([] if unfinished else [DONE])

    def _fresh(self) -> Iterator[Element]:
        """The elements not used yet. Of buttons or links with one label, only that whose context fits the task best."""
        used = [step.move.element.name for step in self.steps if step.move.element]
        after_edit = bool(self.steps) and self.steps[-1].move.edits
        for element in self.page.elements:
            twins = [other for other in self.page.elements if other.name == element.name]
            if element.is_field:
                spent = used.count(element.name) > twins.index(element)
            else:
                best = max(twins, key=lambda twin: len(self.left & words(twin.context)))
                leads_here = element.href not in ("", "#") and self.page.url == urljoin(self.page.url, element.href)
                logo = element.href == "/" and "home" not in self.left  # a site's name is often among a task's words
                repeated = element.name in used and not (element.role == "button" and after_edit)
                spent = element is not best or leads_here or logo or repeated
            if not spent and not element.is_locked:
                yield element

    def _named(self) -> list[Element]:
        """Those that the task calls for. A label that is in the task in full outranks those that share a word."""
        untyped = [text for text in quotations(self.task) if text not in self.typed]
        quoted = [each for each in self.fresh if any(same_label(each.label, text) for text in untyped)]
        shared = [each for each in self.fresh if self.left & words(" ".join([_called(each), *each.options]))]
        clickable = [each for each in shared if not each.is_field]
        whole = [each for each in clickable if words(each.label) <= words(self.task)]
        if self.made:  # one word in common is no reason to wander on
            clickable = [each for each in clickable if len(words(each.label) & words(self.task)) > 1]
        best = [each for each in quoted if not each.is_field] or whole or clickable
        return [each for each in self.fresh if each in best or (each.is_field and each in shared + quoted)]

    def _spare_field(self) -> list[Element]:
        """The first empty text field, while the task has words that no label accounts for."""
        spare = self.left - words(" ".join(each.label for each in self.named))
        empty = [each for each in self.fresh if each.role == "textbox" and each.is_blank and each not in self.named]
        return empty[:1] if spare else []

    def _on(self, elements: Iterable[Element]) -> list[Move]:
        moves = [move for element in islice(elements, MOST_ELEMENTS) for move in self._moves_on(element)]
        return [move for move in moves if move.tool in self.tools]

    def _moves_on(self, element: Element) -> Iterator[Move]:
        def move(action: str, tool: str, **arguments: object) -> Move:
            return Move(f"{element.name}: {action}", tool, {"index": element.index, **arguments}, element)

        if element.role == "select":
            named = [each for each in element.options if re.search(rf"(?i)(?<!\w){re.escape(each)}(?!\w)", self.task)]
            for option in named or (self._texts(element) if "more" in element.traits else []):
                yield move(f'choose "{option}"', "select_option", options=[option])
        elif element.role == "textbox":
            for text in self._texts(element):
                yield move(f'type "{text}"', "type_text", text=text)
        elif element.role != "other":
            yield move("click", "click")

    def _texts(self, element: Element) -> list[str]:
        """The spans of the task that suit a field, narrowed by each hint that leaves some."""
        quoted = quotations(self.task)
        shape = next((shape for kind, shape in SHAPES.items() if kind in element.traits), ".+")
        texts = [
            text
            for text in spans(self.task)
            if re.fullmatch(shape + r"|\{\{\w+\}\}", text) or (text in quoted and "password" in element.traits)
            if text in quoted or not opens_with(text, _called(element))
        ]
        labelled = [text for text in texts if follows(self.task, _called(element), text)]
        if labelled:
            return [text for text in labelled if text in quoted] or labelled
        previous = self.made[-1].move.element if self.typed else None
        if previous and "password" in previous.traits & element.traits:  # asked for twice
            return self.typed[-1:]
        unused = [text for text in texts if not any(words(text) & words(typed) for typed in self.typed)]
        return unused or texts


def _called(element: Element) -> str:
    """The words by which a task may call for it."""
    return "search look filter" if element.is_search else element.label
