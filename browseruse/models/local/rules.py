"""What the built-in model may do next. It is too small to choose freely, so the rules leave it a few sensible moves.

The rules know how forms and links work in general, and nothing about any site.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from urllib.parse import urljoin

from browseruse.core.text import same_label
from browseruse.models.local.moves import DONE, GIVE_UP, Move, Step, label_in_tasks, moves_on, typed_texts
from browseruse.models.local.reading import Element, Page
from browseruse.models.local.wording import best_sentence, is_question, keywords, quotations

MAX_ELEMENTS = 20
SUBMIT_WORDS = {"submit", "confirm", "finish", "send"}


class Rules:
    """The rules, applied to a task, the current page, the steps so far and the names of the tools on offer."""

    def __init__(self, task: str, page: Page, steps: list[Step], tools: Collection[str]) -> None:
        self.task = task
        self.page = page
        self._steps = steps
        self._tools = tools
        self._successful_steps = [step for step in steps if not step.failed]
        self._typed_texts = typed_texts(self._successful_steps)
        self._task_words = keywords(task)
        # The words of the task that no step has dealt with yet.
        self._remaining_words = self._task_words - keywords(" ".join(step.move.line for step in self._successful_steps))
        self._available = [element for element in page.elements if self._is_available(element)]
        self._mentioned = self._find_mentioned()

    def moves(self) -> list[Move]:
        """Return the moves to choose from. There is at least one."""
        moves = self._address_moves()
        if not moves:
            moves = self._form_moves()
        if not moves:
            moves = self._browsing_moves()
        offered = [move for move in moves if move.tool in self._tools]
        return offered or [GIVE_UP]

    def evidence(self) -> str:
        """Return the sentence of the page that says most about the task, or "" if there is none."""
        if len(self._remaining_words) > 1 or is_question(self.task):
            sentence = best_sentence(self.page.text, self._remaining_words)
            if sentence:
                return sentence
        return best_sentence(self.page.text, self._task_words)

    def _address_moves(self) -> list[Move]:
        """A URL in the task is opened first. If a page is open already, the task must start by asking for that."""
        if self._steps or "goto" not in self._tools:
            return []
        opening_words = r"^(?:go to|open|visit) " if self.page.elements else ""
        found = re.search(rf"{opening_words}(https?://\S*[\w/])", self.task, re.IGNORECASE)
        if not found or found[1].rstrip("/") == self.page.url.rstrip("/"):
            return []
        return [Move(f"browser: go to {found[1]}", "goto", {"url": found[1]})]

    def _form_moves(self) -> list[Move]:
        """A form is filled in from the top, and submitted before anything else is done."""
        last_edited = self._last_edited_field()
        required = self._blank_required_fields()
        mentioned = [element for element in self._mentioned if element.is_field]
        if last_edited is None:
            if self._form_was_refused(required):
                return [GIVE_UP]  # a second try would be a guess
            if not required or not (mentioned or self._task_led_to_this_form()):
                return []

        for element in required:
            if element in self._available:
                moves = self._moves_on([element])
                if moves:
                    return moves
        moves = self._moves_on(mentioned)
        if moves or last_edited is None:
            return moves
        return self._moves_on(self._unmentioned_field()) + self._submit_moves(last_edited)

    def _last_edited_field(self) -> Element | None:
        """Return the field that the last step edited, if that was on this page."""
        if not self._successful_steps:
            return None
        step = self._successful_steps[-1]
        if step.move.edits_a_field and step.page.url == self.page.url:
            return step.move.element
        return None

    def _blank_required_fields(self) -> list[Element]:
        """On a page with a password field, every text field counts as required."""
        has_password = any("password" in element.traits for element in self.page.elements)
        fields = []
        for element in self.page.elements:
            is_required = "required" in element.traits or (has_password and element.role == "textbox")
            if is_required and element.is_blank:
                fields.append(element)
        return fields

    def _form_was_refused(self, blank_required_fields: list[Element]) -> bool:
        """Return whether a field that was filled in before is now blank or invalid."""
        invalid_fields = [element for element in self.page.elements if "invalid" in element.traits]
        for element in blank_required_fields + invalid_fields:
            if element not in self._available and not element.is_locked:
                return True
        return False

    def _task_led_to_this_form(self) -> bool:
        """Return whether earlier steps came here, some of the task is left, and no element of the task leads on."""
        leads_on = any(self._whole_label_is_in_task(element) for element in self._mentioned)
        return bool(self._successful_steps) and bool(self._remaining_words) and not leads_on

    def _submit_moves(self, last_edited: Element) -> list[Move]:
        buttons = [element for element in self._available if element.role == "button"]
        moves = self._moves_on([button for button in buttons if button in self._mentioned])
        if moves:
            return moves
        can_press_enter = last_edited.role == "textbox" and "press_key" in self._tools
        if can_press_enter and (last_edited.is_search or not buttons):
            return [Move(f"{last_edited.name}: press Enter", "press_key", {"key": "Enter"})]
        return self._moves_on(buttons) or [DONE]

    def _browsing_moves(self) -> list[Move]:
        """Go where the task's words lead. `done` needs an earlier step, and nothing of the task left to press."""
        done_was_refused = bool(self._steps) and self._steps[-1].failed and self._steps[-1].move is DONE
        if is_question(self.task) and not done_was_refused and self._page_has_the_answer():
            return [DONE]

        if not self._successful_steps:
            moves = self._moves_on(self._mentioned + self._unmentioned_field())
            if moves:
                return moves
            return self._moves_on([element for element in self._available if not element.is_search])

        # A form may end with a page on which to review it.
        if self._typed_texts and not any(element.is_blank for element in self.page.elements):
            buttons = [element for element in self._available if element.role == "button"]
            moves = self._moves_on([button for button in buttons if keywords(button.label) & SUBMIT_WORDS])
            if moves:
                return moves

        moves = self._moves_on(self._mentioned)
        only_links_are_left = all(element.role == "link" for element in self._mentioned)
        if only_links_are_left and not done_was_refused and not is_question(self.task):
            moves.append(DONE)
        return moves

    def _page_has_the_answer(self) -> bool:
        """Return whether one sentence holds at least half of the question's remaining words."""
        sentence = best_sentence(self.page.text, self._remaining_words)
        found = keywords(sentence) & self._remaining_words
        return bool(found) and 2 * len(found) >= len(self._remaining_words)

    def _is_available(self, element: Element) -> bool:
        """Return whether an element can be used, and has not been used yet."""
        if element.is_locked:
            return False
        times_used = sum(1 for step in self._steps if step.move.element and step.move.element.name == element.name)
        namesakes = [other for other in self.page.elements if other.name == element.name]
        if element.is_field:  # fields with one label are filled in from the top
            return times_used <= namesakes.index(element)

        # Of links or buttons with one label, only the one whose preceding text fits the task best is offered.
        best = max(namesakes, key=lambda other: len(self._remaining_words & keywords(other.text_before)))
        links_to_this_page = element.href not in ("", "#") and urljoin(self.page.url, element.href) == self.page.url
        is_logo = element.href == "/" and "home" not in self._remaining_words  # tasks often hold the site's name
        submits_new_values = element.role == "button" and bool(self._steps) and self._steps[-1].move.edits_a_field
        is_repeat = times_used > 0 and not submits_new_values
        return element is best and not (links_to_this_page or is_logo or is_repeat)

    def _find_mentioned(self) -> list[Element]:
        """Return the available elements that the task refers to, in the order of the page."""
        untyped_quotations = [text for text in quotations(self.task) if text not in self._typed_texts]
        quoted = []
        sharing_a_word = []
        for element in self._available:
            if any(same_label(element.label, text) for text in untyped_quotations):
                quoted.append(element)
            if self._remaining_words & keywords(" ".join([label_in_tasks(element), *element.options])):
                sharing_a_word.append(element)

        fields = [element for element in quoted + sharing_a_word if element.is_field]
        clickable = self._best_to_click(quoted, sharing_a_word)
        return [element for element in self._available if element in fields or element in clickable]

    def _best_to_click(self, quoted: list[Element], sharing_a_word: list[Element]) -> list[Element]:
        """A label in quotes outranks one that is in the task in full, and that outranks one that shares a word."""
        quoted = [element for element in quoted if not element.is_field]
        if quoted:
            return quoted
        candidates = [element for element in sharing_a_word if not element.is_field]
        in_full = [element for element in candidates if self._whole_label_is_in_task(element)]
        if in_full:
            return in_full
        if self._successful_steps:  # after the first step, one shared word is too little to go on
            return [element for element in candidates if len(keywords(element.label) & self._task_words) > 1]
        return candidates

    def _whole_label_is_in_task(self, element: Element) -> bool:
        return keywords(element.label) <= self._task_words

    def _unmentioned_field(self) -> list[Element]:
        """Return the first other empty text field, if the task has words that no label accounts for."""
        label_words = keywords(" ".join(element.label for element in self._mentioned))
        if not self._remaining_words - label_words:
            return []
        for element in self._available:
            if element.role == "textbox" and element.is_blank and element not in self._mentioned:
                return [element]
        return []

    def _moves_on(self, elements: list[Element]) -> list[Move]:
        moves = []
        for element in elements[:MAX_ELEMENTS]:
            moves += moves_on(element, self.task, self._successful_steps)
        return [move for move in moves if move.tool in self._tools]
