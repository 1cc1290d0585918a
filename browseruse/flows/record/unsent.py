"""Noticing a typed value that never reached the site, such as a tag that Enter did not add.

A replay checks that a request carries a value only if the recorded one did. So it could not notice this itself.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

from browseruse.core.effect import Effect
from browseruse.core.judge import was_accepted
from browseruse.core.payload import MIN_MENTION_LENGTH, Payload
from browseruse.core.text import contains_words
from browseruse.core.values import parse_date
from browseruse.flows.locate.login_page import is_password_field
from browseruse.flows.parts import FIELDS
from browseruse.flows.record.bindings import action_texts
from browseruse.flows.record.expectations import LOOKUP
from browseruse.flows.steps import PressKey, Step, TypeText, walk
from browseruse.flows.variables import names_in
from browseruse.snapshots.lines import Element, Text
from browseruse.snapshots.page import Snapshot

NUMERIC_DAY = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}\b")
TIMESTAMP = re.compile(r"-?\d{9,13}")
ENCODED = re.compile(r"[A-Za-z\d+/]{22}|\ufffd")  # a hash, base64, or bytes that are no text


@dataclass
class _Typed:
    step: TypeText
    text: str
    times_shown: int  # before it was typed
    is_offered: bool = False  # a suggestion has it
    is_taken: bool = False  # the page has shown that it took it
    effects: list[Effect] = field(default_factory=list)  # of the typing, and of all that followed


class UnsentValues:
    """Follows each typed text until a request carries it or the page shows it."""

    def __init__(self) -> None:
        self._typed: list[_Typed] = []

    def note_typed(self, step: TypeText, text: str, element: Element | None, before: Snapshot) -> None:
        """Follow a text, unless it is a search, which need not be sent, or a password, which may be hashed."""
        if not element or not text.strip() or is_password_field(element):
            return
        if element.role != "searchbox" and not LOOKUP.search(element.label):
            self._typed.append(_Typed(step, text, _times_shown(text, before)))

    def note_action(self, step: Step, effect: Effect, after: Snapshot) -> None:
        """Take in an action, which has not been redacted. Call it after `note_typed` for the same one."""
        for typed in self._typed:
            typed.effects.append(effect)
            if typed.is_taken:
                continue
            was_offered = typed.is_offered
            typed.is_offered = _is_offered(typed.text, after)
            was_picked = was_offered and not typed.is_offered and isinstance(step, PressKey)
            if was_picked and any(contains_words(each.value, typed.text) for each in after.elements.values()):
                typed.is_taken = True
            elif step is typed.step and not (typed.step.submit or effect.navigated):
                typed.is_taken = bool(effect.changes.lost_lines and _times_shown(typed.text, after))  # it filters
            else:
                earlier = 0 if effect.navigated else typed.times_shown
                is_said = any(contains_words(message.text, typed.text) for message in effect.messages)
                typed.is_taken = is_said or _times_shown(typed.text, after) > earlier

    def lost_steps(self) -> list[TypeText]:
        """Return the steps whose text a later submission left out, and that nothing else shows to have counted."""
        return [typed.step for typed in self._typed if not typed.is_taken and self._was_left_out(typed)]

    def stranded_steps(self) -> list[TypeText]:
        """Return the steps after which nothing was sent, although the run ended by pressing a button of their form."""
        stranded = []
        for typed in self._typed:
            last = typed.effects[-1] if typed.effects else Effect()
            has_answered = last.requests or last.appeared or last.messages or last.downloads or last.copied
            has_sent = any(request.may_write for effect in typed.effects[1:] for request in effect.requests)
            has_left = any(effect.navigated for effect in typed.effects)
            is_button = bool(last.target and last.target.role == "button")
            if is_button and last.submitted and last.form_remains and not (has_answered or has_sent or has_left):
                stranded.append(typed.step)
        return stranded

    def _was_left_out(self, typed: _Typed) -> bool:
        submissions = [effect for effect in typed.effects if effect.submitted]
        if not any(was_accepted(write) for effect in submissions for write in effect.writes):
            return False
        payloads = []
        for effect in typed.effects:
            for request in effect.requests:
                if request.may_write and not (request.payload and request.payload.is_readable):
                    return False
                is_for_suggestions = effect is typed.effects[0] and not (effect.submitted or request.may_write)
                if not is_for_suggestions:
                    payloads.append(request.payload or Payload(request.url, b""))
        if any(_may_hold(payload, typed.text) for payload in payloads):
            return False
        is_plain = any(payload.mentions(other.text) for payload in payloads for other in self._typed)
        return is_plain or not any(
            ENCODED.search(each) for payload in payloads if payload.body for each in payload.fields
        )


def variables_only_in(lost: list[Step], steps: list[Step]) -> list[str]:
    """Return the variables that these steps enter, and on which no other step of the flow acts."""
    in_lost = names_acted_on(lost)
    in_all = names_acted_on([step for step in walk(steps) if not step.bodies])
    return [name for name in dict.fromkeys(in_lost) if in_lost.count(name) >= in_all.count(name) > 0]


def names_acted_on(steps: list[Step]) -> list[str]:
    """Return the name of each placeholder in these steps, apart from those in their `then`."""
    return [name for step in steps for text in action_texts(step) for name in names_in(text)]


def _may_hold(payload: Payload, value: str) -> bool:
    """Whether a request has `value` in some form that a page could have given it: a slug, cents or a timestamp."""
    if payload.mentions(value) or payload.holds(value):
        return True
    if parse_date(value) or NUMERIC_DAY.match(value):
        year = max(re.findall(r"\d+", value), key=len)
        return any(year in each or TIMESTAMP.fullmatch(each) for each in payload.fields)
    wanted = _bare(value)
    if len(wanted) < MIN_MENTION_LENGTH:
        return any(wanted == _bare(each) for each in payload.fields)
    return any(wanted in _bare(each) for each in payload.fields)


def _bare(text: str) -> str:
    """Return only the letters and digits, without accents and without the zeros at either end."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.sub(r"[\W_]", "", letters).strip("0")


def _times_shown(text: str, page: Snapshot) -> int:
    """Return how many lines have the text, apart from fields and their suggestions."""
    texts = [line.text for line in page.lines if isinstance(line, Text)]
    texts += [each.label for each in page.elements.values() if each.role not in (*FIELDS, "option")]
    return sum(contains_words(each, text) for each in texts)


def _is_offered(text: str, page: Snapshot) -> bool:
    return any(each.role == "option" and contains_words(each.label, text) for each in page.elements.values())
