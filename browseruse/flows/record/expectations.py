"""Choosing what should follow a step from what did follow it.

The signs must hold on another day, with other counters and other values, and must not hold when a form is refused.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from browseruse.core.actions import ACTIONS_BY_TOOL
from browseruse.core.effect import Effect, MessageSource
from browseruse.core.judge import was_accepted
from browseruse.core.text import contains_words, normalize, stands_alone
from browseruse.flows.addresses import has_numbers_at_stars, path_fits, path_of, path_pattern, with_owners_starred
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.locate.texts import (
    dialog_texts,
    error_texts,
    has_opened_a_question,
    has_whole_text,
    new_remarks,
    original_stem,
    replacement_of,
    texts_of,
)
from browseruse.flows.parts import Expectation
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Click, Drag, Step, TypeText
from browseruse.flows.variables import fill, names_in
from browseruse.flows.wording import CONFIRMATION, TROUBLE, cells_of, is_stable, stable_part
from browseruse.guards.redact import placeholder
from browseruse.snapshots.lines import Text
from browseruse.snapshots.page import Snapshot

MAX_MESSAGE_LINES = 4  # more new lines than these are content, not a message
MAX_MESSAGE_CELLS = 2
MAX_MESSAGE_LENGTH = 200
TOGGLE_ROLES = ("checkbox", "radio", "switch")
LONG_NUMBER = re.compile(r"\d{7}")  # it may be a random id, which has no letter only by chance
LOOKUP = re.compile(r"(?i)\b(?:search|filter|find|query|look ?up|sort(?! ?(?:order|key|code)))\b|搜索|查询|查找|筛选")


@dataclass
class _Sign:
    """A text that could show that a step has worked. Its qualities are listed by their weight."""

    confirms: bool  # it reads like a confirmation, or the page marks it as a message
    stays: bool
    has_variable: bool
    is_heading: bool
    text: str


@dataclass
class Change:
    """What one action did. All of it has been redacted."""

    effect: Effect
    before: list[str]  # the texts of the page
    after: Snapshot
    templater: Templater
    texts_around: Callable[[str], list[str]]  # returns those of each place on the page that may show a text

    def expectation(self, step: Step) -> Expectation:
        """Return the step's `then`, apart from what it sends."""
        effect = self.effect
        then = self._of_the_browser()
        may_submit = _may_submit(step)
        if not (may_submit or step.target) or then.tab == "closed" or not self.after.places:
            return then
        if effect.url.startswith("http") and path_of(effect.url) != path_of(effect.url_before):
            then.url = self._path(step)
            then.numbered = bool(effect.writes) and "*" in then.url and has_numbers_at_stars(then.url, effect.url)
            then.numbered = then.numbered and not LONG_NUMBER.search(path_of(effect.url))
        if isinstance(step, Click) and self._note_toggle(step, then):
            # A switch may save itself, and say so in an alert.
            then.alert = bool(effect.writes and effect.messages_from(MessageSource.ALERT_ROLE))
            return then
        follows_link = step.target and step.target.role == "link" and effect.url != effect.url_before
        if may_submit and not (then.download or follows_link or self.is_lookup(step)):
            self._note_confirmation(step, then)
        if then.url and not (then.text or effect.writes) and self.is_lookup(step):
            then.text = self._values_in_headings()
        if not then.text and effect.submitted:
            may_say_more = effect.writes and not then.is_specific and self.is_lookup(step)
            has_alert = effect.messages_from(MessageSource.ALERT_ROLE)
            has_remark = effect.writes and not then.is_specific and new_remarks(effect, self.templater.values.values())
            then.alert = bool(has_alert or has_remark or may_say_more)
        if effect.writes and any(map(names_in, then.text)) and has_opened_a_question(effect, self.after):
            then.alert = True
        if not (then.text or then.url) and (effect.navigated or effect.writes or effect.appeared):
            then.login_page = is_login_page(self.after) and not isinstance(step, TypeText)
        return then

    def message(self) -> str:
        """Return the stable words of what the page said in answer, if it said anything."""
        signs = list(self._signs())
        return max(signs, key=_weight).text if signs else ""

    def is_lookup(self, step: Step) -> bool:
        """Whether the step is a search, which shows whatever the site holds that day."""
        target = step.target
        if target and (target.role == "searchbox" or LOOKUP.search(target.label or "")):
            return True
        earlier_parts = _query_parts(self.effect.url_before)  # what was there already names the page
        query = "&".join(part for part in _query_parts(self.effect.url) if part not in earlier_parts)
        return any(contains_words(query, self.templater.values[name]) for name in self.templater.used)

    def _values_in_headings(self) -> list[str]:
        """A search may jump to its only hit. That must be the record that was asked for, and not a near match."""
        headings = [line.text for line in self.after.lines if isinstance(line, Text) and line.heading]
        values = self.templater.values
        named = [name for name in self.templater.used if any(contains_words(text, values[name]) for text in headings)]
        return [placeholder(name) for name in sorted(named)]

    def _of_the_browser(self) -> Expectation:
        effect = self.effect
        tab = effect.tab if effect.tab in ("opened", "closed") else None
        then = Expectation.model_validate({"status": effect.status, "tab": tab})
        if effect.downloads:
            stem = self.templater.shown(original_stem(effect.downloads[0]))
            is_fixed = is_stable(stem) and not names_in(stem)
            then.download = (stem if is_fixed else "*") + effect.downloads[0].suffix
        dialogs = dialog_texts(effect)
        if dialogs:
            then.dialog = stable_part(self.templater.said(dialogs[0]))
        return then

    def _note_toggle(self, step: Click, then: Expectation) -> bool:
        """If the click set a box or a toggle button, note the state that it wants, and return True."""
        effect = self.effect
        if not effect.target or effect.navigated or effect.target.index not in self.after.elements:
            return False
        target = self.after.elements[effect.target.index]
        own_changes = [each for each in effect.changes.alterations if each.name == target.name]
        was_toggled = any("pressed" in each.gained_states + each.lost_states for each in own_changes)
        if target.role not in TOGGLE_ROLES and not was_toggled:
            return False
        if step.count == 1 and step.button == "left":
            then.checked = "checked" in target.states or "pressed" in target.states
        return True

    def _note_confirmation(self, step: Step, then: Expectation) -> None:
        effect = self.effect
        sign = self.message()
        then.text = [sign] if sign else []
        then.exact = bool(sign and effect.writes) and self._stands_alone(sign)
        has_left_the_page = then.url and not path_fits(then.url, effect.url_before)
        if then.tab or has_left_the_page or CONFIRMATION.search(sign):
            return
        then.gone = [] if sign else self._gone(step)
        has_changed = effect.appeared or (effect.vanished and not then.gone)
        then.changed = bool(has_changed) and not error_texts(effect, [])

    def _stands_alone(self, sign: str) -> bool:
        """Whether the page shows the sign with no other word beside it, in each place where a replay may find it."""
        text = fill(sign, self.templater.values | self.templater.item)
        if replacement_of(text, self.effect):
            return False
        messages = [message.text for message in self.effect.messages]
        lines = [*texts_of(self.after), *messages, *self.effect.toasts]
        places = [line for line in lines if contains_words(line, text)]
        return bool(places) and all(stands_alone([place], text) for place in places)

    def _signs(self) -> Iterator[_Sign]:
        earlier_text = normalize(" \n ".join(self.before))
        texts = [line for line in self.after.lines if isinstance(line, Text)]
        steady_lines = [line for line in texts if not (line.remark or line.restless or line.covered)]
        new_lines = [line for line in steady_lines if normalize(line.text) not in earlier_text]
        are_few = len(new_lines) <= MAX_MESSAGE_LINES
        for line in [*new_lines, *(Text(text=toast) for toast in self.effect.toasts)]:
            cells = cells_of(line.text)
            if not are_few and len(cells) > MAX_MESSAGE_CELLS:
                continue
            for cell in cells:
                sign = self._sign_in(cell, line, are_few)
                if sign and normalize(fill(sign.text, self.templater.values | self.templater.item)) not in earlier_text:
                    yield sign

    def _sign_in(self, cell: str, line: Text, are_few: bool) -> _Sign | None:
        templater = self.templater
        template = templater.said(cell)
        has_confirming_word = bool(CONFIRMATION.search(template)) and len(cell) < MAX_MESSAGE_LENGTH
        if templater.used and not names_in(template):
            template = re.sub(r"[:：] .*", "", template)  # what follows a colon is an answer to the values
        text = stable_part(template)
        if not text or "(image: " in cell or TROUBLE.search(template):
            return None
        is_more_than_a_status_word = are_few or line.heading or " " in text or not text.isascii()
        confirms = (has_confirming_word and is_more_than_a_status_word) or self._is_marked_as_message(cell)
        stays = line.text not in self.effect.toasts
        stands_out = are_few or (line.heading and not templater.used)
        is_short_line = len(cells_of(line.text)) <= MAX_MESSAGE_CELLS
        if confirms or (stays and stands_out and is_short_line):
            return _Sign(confirms, stays, bool(names_in(text)), line.heading, text)
        return None

    def _is_marked_as_message(self, cell: str) -> bool:
        """Whether the text is in an alert or a status region that a write brought up, in whatever language."""
        if not self.effect.writes or cell.endswith(("…", "...")):
            return False
        alerts = self.effect.messages_from(MessageSource.ALERT_ROLE)
        statuses = [each for each in self.effect.messages_from(MessageSource.STATUS_ROLE) if not each.faded]
        return any(cell in each.text and not each.is_error for each in [*alerts, *statuses])

    def _path(self, step: Step) -> str:
        pattern = path_pattern(self.effect.url, self.templater.values.values())
        if self.templater.used and self.effect.writes:
            pattern = with_owners_starred(pattern, self.effect.url_before)
        target_varies = step.target and any(self.templater.variables_in(text) for text in step.target.texts())
        if target_varies and "*" not in pattern and not isinstance(step, TypeText):
            return re.sub(r"[^/]+(/?)$", r"*\1", pattern)  # another value's link leads to another page
        return pattern

    def _gone(self, step: Step) -> list[str]:
        """A form that was accepted goes away with its button, and a deleted row with its name."""
        if not step.target or step.target.position:
            return []
        sign = step.target.row[0] if step.target.row else step.target.label
        if not sign or sign.startswith("(") or not is_stable(sign) or not re.search(r"\w", sign):
            return []
        text = fill(sign, self.templater.values)
        if has_whole_text(texts_of(self.after), text):
            return []
        if self.after.partial and has_whole_text(self.texts_around(text), text):
            return []
        return [sign]


def values_sent(effect: Effect, typed: dict[str, str]) -> list[str] | None:
    """Return `then.sends`: the templates, of those `typed` by their texts, that the action's writes carried.

    `effect` must not have been redacted. Return None if the action is no submission.
    """
    writes = [write for write in effect.writes if was_accepted(write)]
    if not writes or not effect.submitted:
        return None
    payloads = [write.payload for write in writes if write.payload]
    return [template for template, text in typed.items() if any(payload.holds(text) for payload in payloads)]


def _may_submit(step: Step) -> bool:
    if isinstance(step, TypeText):
        return step.submit
    action = ACTIONS_BY_TOOL.get(step.tool)
    return isinstance(step, Drag) or (action is not None and action.may_submit)


def _query_parts(url: str) -> list[str]:
    return url.partition("?")[2].replace("+", " ").split("&")


def _weight(sign: _Sign) -> tuple[bool, ...]:
    return sign.confirms, sign.stays, sign.has_variable, sign.is_heading
