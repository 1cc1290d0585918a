"""What a page and an effect say, as recording and playing both read it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from browseruse.core.effect import Effect, MessageSource
from browseruse.core.text import contains_words, normalize
from browseruse.flows.parts import Expectation
from browseruse.flows.wording import TROUBLE, cells_of, stable_part
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

MAX_MESSAGE_CELLS = 2  # a line with more cells is a row of data
MAX_REMARK_LINES = 3


def texts_of(snapshot: Snapshot) -> list[str]:
    """Return the page's lines of text and the labels of its elements. What was typed is left out."""
    return [line.label if isinstance(line, Element) else line.text for line in snapshot.lines]


def shows(lines: list[str], text: str) -> bool:
    """Whether the text stands in these lines. It may span several, as a sentence with a link in it does."""
    return contains_words(" ".join(lines), text)


def has_whole_text(lines: list[str], text: str) -> bool:
    """Whether the text is the whole of a label, a line or a cell."""
    wanted = normalize(text)
    return any(wanted == normalize(each) for line in lines for each in [line, *cells_of(line)])


def dialog_texts(effect: Effect) -> list[str]:
    return [each.text for each in effect.messages_from(MessageSource.DIALOG) if each.dialog_type != "beforeunload"]


def replacement_of(text: str, effect: Effect) -> str:
    """Return the new text that the page has put in the place of this one, as when it takes a confirmation back."""
    for message in effect.messages:
        if contains_words(message.text, text) and message.replaced_by:
            return message.replaced_by
    return ""


def error_texts(effect: Effect, values: Iterable[str]) -> list[str]:
    """Return the texts that an action brought up which read like errors."""
    return reading_like_errors([*effect.appeared, *effect.toasts, *dialog_texts(effect)], values)


def reading_like_errors(texts: list[str], values: Iterable[str]) -> list[str]:
    """Return the texts that hold a word of trouble. One that only echoes such a word from the values does not count."""
    echoes = [value for value in values if TROUBLE.search(value)]
    errors = []
    for text in texts:
        own_words = text
        for echo in echoes:
            own_words = own_words.replace(echo, "")
        if len(cells_of(text)) <= MAX_MESSAGE_CELLS and TROUBLE.search(own_words):
            errors.append(text)
    return errors


def new_remarks(effect: Effect, values: Iterable[str]) -> list[str]:
    """Return the few short texts that an action added to its page, unless they only echo a value or give a number."""
    if effect.changes.new_lines > MAX_REMARK_LINES:
        return []
    echoes = [value for value in values if value.strip()]
    texts = [text for text in effect.changes.new_texts if len(cells_of(text)) <= MAX_MESSAGE_CELLS]
    return [text for text in texts if stable_part(text) and not any(contains_words(text, echo) for echo in echoes)]


def only_echoes(then: Expectation, values: Iterable[str]) -> bool:
    """Whether all that a step expects is to see its own values, which a warning about a duplicate shows too."""
    known = {normalize(value) for value in values}
    return bool(then.text) and not (then.url or then.gone) and all(normalize(text) in known for text in then.text)


def has_opened_a_question(effect: Effect, after: Snapshot) -> bool:
    """Whether the action has put a layer over the page, with buttons to choose from."""
    new_elements = [after.elements[index] for index in effect.changes.new_elements if index in after.elements]
    return sum(each.floating and each.role == "button" for each in new_elements) > 1


def original_stem(download: Path) -> str:
    """Return the stem that the site gave a file, without the number that tells it from an earlier download."""
    return re.sub(r" \(\d+\)$", "", download.stem)
