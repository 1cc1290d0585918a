"""Whether an action submitted something, and what the page said in answer."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect, InvalidField, Message, MessageSource
from browseruse.core.messages import Json
from browseruse.snapshots.page import Snapshot

MAX_TOASTS = 3
MAX_MESSAGES = 10


@dataclass
class PageAnswers:
    """What `messages.js` and `watch.js` reported while an action settled."""

    earlier_texts: set[str] = field(default_factory=set)  # the messages that were there before the action
    messages: list[Json] = field(default_factory=list)
    glimpses: dict[str, Json] = field(default_factory=dict)  # texts that were shown for a moment
    complaints: list[str] = field(default_factory=list)  # the browser's validation messages
    invalid_fields: list[Json] = field(default_factory=list)
    form_submitted: bool = False
    press_was_held: bool = False
    press_slipped: bool = False
    copied: str = ""  # to the clipboard
    printed: str = ""  # what the page asked to print, if anything
    shows_pdf: bool = False

    def add(self, report: Json) -> None:
        self.messages += report["messages"]
        self.glimpses.update({glimpse["text"]: glimpse for glimpse in report["glimpses"]})
        for label, message in report["complaints"]:
            self.complaints.append(f"{label}: {message}" if label else message)
        self.invalid_fields += report["invalidFields"]
        self.form_submitted |= report["formSubmitted"]
        self.press_was_held |= report["pressWasHeld"]
        self.press_slipped |= report["pressSlipped"]
        self.copied = report["copied"] or self.copied
        self.printed = report["printed"] or self.printed
        self.shows_pdf = report["showsPdf"]

    def forget_state(self) -> None:
        """Drop what describes the page at an earlier moment, before a new round of reports."""
        self.messages = []
        self.invalid_fields = []


def is_press(action: Action) -> bool:
    """Whether this is the kind of action by which a form is sent."""
    match action:
        case actions.Click():
            return action.button == "left"
        case actions.TypeText():
            return action.submit
        case actions.PressKey():
            return bool(re.search(r"(?i)enter|return|space|\+s$|^\s$", action.key))
        case actions.AnswerDialog():
            return action.accept
    return action.may_submit


def has_submitted(action: Action, effect: Effect, answers: PageAnswers, after: Snapshot) -> bool:
    """Whether the action sent something, or tried to. A refusal on the page counts only after such an action."""
    if not is_press(action):
        return bool(effect.writes) and not isinstance(action, actions.TypeText)
    if effect.writes or answers.complaints:
        return True
    if effect.navigated:
        return False  # a link or a search, whose page may show errors that are no answer to it
    if answers.form_submitted:
        return True
    if isinstance(action, actions.Click) and effect.target and effect.target.role != "button":
        return False
    new_elements = [after.elements[index] for index in effect.changes.new_elements]
    new_controls = [element for element in new_elements if element.role != "link"]
    has_opened_something = len(new_controls) > 1 or any(each.role != "button" for each in new_controls)
    return not has_opened_something and "expanded" not in effect.states


def page_messages(answers: PageAnswers, before: Snapshot, after: Snapshot, repeated: set[str]) -> list[Message]:
    """Return the messages that the action brought up.

    One that stood on the page before is a banner and no answer, unless it is among the `repeated` refusals.
    """
    banners = answers.earlier_texts - repeated
    messages: dict[str, Message] = {}
    for each in answers.messages:
        is_part_of_another = any(each["text"] in text for text in messages)
        if each["text"] not in banners and not is_part_of_another:
            messages[each["text"]] = Message(each["text"], MessageSource(each["source"]), each["isError"])
    standing = list(messages.values())[:MAX_MESSAGES]
    validation = [Message(text, MessageSource.VALIDATION) for text in answers.complaints]
    return [*standing, *_toasts(answers, before, after), *validation]


def invalid_fields(effect: Effect, answers: PageAnswers) -> list[InvalidField]:
    """Return the fields that the action left invalid."""
    fields = answers.invalid_fields
    if not effect.navigation.new_document:
        # A form that empties itself after success may mark its required fields. That is no refusal.
        fields = [each for each in fields if not each["wasEmptied"]]
        fields = [each for each in fields if each["isInSubmittedForm"] or not each["wasInvalid"]]
    elif any(write.redirect for write in effect.writes) and all(each["isEmpty"] for each in fields):
        fields = []  # a blank form for the next record
    labels = dict.fromkeys(each["label"] for each in fields)
    return [InvalidField(label) for label in labels]


def _toasts(answers: PageAnswers, before: Snapshot, after: Snapshot) -> list[Message]:
    if not answers.glimpses:
        return []
    earlier_words = " ".join(line.words for line in before.lines)
    page_words = " ".join([earlier_words, *(line.words for line in after.lines)])
    toasts = []
    for text, glimpse in answers.glimpses.items():
        # Word by word, since a line of the snapshot may be cut or joined differently.
        is_on_the_page = all(word in page_words for word in re.findall(r"\w+", text))
        if not is_on_the_page:
            source = MessageSource(glimpse.get("source", MessageSource.TOAST))
            toast = Message(text, source, glimpse.get("isError", False), faded=True)
            if glimpse["successor"] not in earlier_words:
                toast.replaced_by = glimpse["successor"]
            toasts.append(toast)
    return toasts[-MAX_TOASTS:]
