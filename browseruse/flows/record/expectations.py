"""Choosing what should follow a step from what did follow it.

The signs must hold on another day, with other counters and other values, and must not hold when a form is refused.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from browseruse.core.effect import Effect
from browseruse.flows.addresses import path_fits, path_of, path_pattern
from browseruse.flows.play.expectations import alarms, dialog_messages, is_there, texts_of
from browseruse.flows.steps import AnswerDialog, Click, Drag, Expectation, PressKey, Step, TypeText
from browseruse.flows.variables import Templater, fill, mentions, names_in
from browseruse.flows.wording import CONFIRMATION, TROUBLE, cells_of, fold, is_steady, steady_part
from browseruse.snapshots.lines import Text
from browseruse.snapshots.page import Snapshot

FEW = 4  # more new lines than these are content, not a message
LONGEST_MESSAGE = 200
LOOKUP = re.compile(r"(?i)\b(?:search|filter|find|query|look ?up|sort)\b|搜索|查询|查找|筛选")


@dataclass
class Change:
    """What one action did. All of it has been redacted."""

    effect: Effect
    before: list[str]  # the texts of the page
    after: Snapshot
    templater: Templater
    everything: Callable[[], list[str]]  # the texts of all the page afterwards, which costs a reading

    def expectation(self, step: Step) -> Expectation:
        effect, place = self.effect, step.place
        then = Expectation.model_validate({"status": effect.status, "tab": effect.tab.replace("switched", "") or None})
        then.download = self._file() if effect.downloads else None
        if said := dialog_messages(effect):
            then.dialog = steady_part(self.templater.shown(said[0]))
        submits = isinstance(step, Click | PressKey | AnswerDialog | Drag) or (
            isinstance(step, TypeText) and step.submit
        )
        if not (submits or place) or then.tab == "closed" or not self.after.places:
            return then
        if effect.url.startswith("http") and path_of(effect.url) != path_of(effect.url_before):
            then.url = self._path(step)
        target = self.after.elements.get(effect.target.index) if effect.target and not effect.navigated else None
        if isinstance(step, Click) and target and target.role in ("checkbox", "radio", "switch"):
            then.checked = "checked" in target.states if step.count == 1 and step.button == "left" else None
            return then
        follows_link = bool(place and place.role == "link" and effect.url != effect.url_before)
        if not submits or then.download or follows_link or self._is_lookup(step):
            return then

        sign = self.message()
        then.text = [sign] if sign else []
        if not (then.tab or CONFIRMATION.search(sign)) and (not then.url or path_fits(then.url, effect.url_before)):
            then.gone = [] if sign else self._gone(step)
            then.changed = bool(effect.appeared or (effect.vanished and not then.gone)) and not alarms(effect, [])
        return then

    def message(self) -> str:
        """The steady words of what the page said in answer, if it said anything."""
        old, templater, toasts = fold(" \n ".join(self.before)), self.templater, self.effect.toasts
        texts = (each for each in self.after.lines if isinstance(each, Text))
        lines = [each for each in texts if not (each.remark or each.restless or each.covered)]
        new = [line for line in lines if fold(line.text) not in old]
        few, signs = len(new) <= FEW, []
        for line in [*new, *(Text(text=toast) for toast in toasts)]:
            cells = cells_of(line.text)
            for cell in cells if few or len(cells) <= 2 else []:
                template = templater.shown(cell)
                confirms = bool(CONFIRMATION.search(template)) and len(cell) < LONGEST_MESSAGE
                if templater.used and not names_in(template):
                    template = re.sub(r"[:：] .*", "", template)  # what follows a colon is an answer to the values
                sign, passing = steady_part(template), line.text in toasts
                if (
                    not sign
                    or "(image: " in cell
                    or TROUBLE.search(template)
                    or fold(fill(sign, templater.values)) in old
                ):
                    continue
                confirms = confirms and (few or line.heading or " " in sign or not sign.isascii())
                if confirms or (not passing and len(cells) <= 2 and (few or (line.heading and not templater.used))):
                    signs.append(((confirms, not passing, bool(names_in(sign)), line.heading), sign))
        return max(signs, key=lambda sign: sign[0])[1] if signs else ""

    def _path(self, step: Step) -> str:
        pattern = path_pattern(self.effect.url, self.templater.values.values())
        varies = step.place and any(set(names_in(text)) & set(self.templater.values) for text in step.place.texts())
        if varies and "*" not in pattern and not isinstance(step, TypeText):
            return re.sub(r"[^/]+(/?)$", r"*\1", pattern)  # another value's link leads to another page
        return pattern

    def _file(self) -> str:
        file = self.effect.downloads[0]
        stem = self.templater.shown(re.sub(r" \(\d+\)$", "", file.stem))
        return (stem if is_steady(stem) and not names_in(stem) else "*") + file.suffix

    def _is_lookup(self, step: Step) -> bool:
        """A search shows whatever the site holds that day."""
        effect, place, templater = self.effect, step.place, self.templater
        now, was = (url.partition("?")[2].replace("+", " ").split("&") for url in (effect.url, effect.url_before))
        query = "&".join(part for part in now if part not in was)  # what was there already names the page
        asked = any(mentions(query, templater.values[name]) for name in templater.used)
        return asked or bool(place and (place.role == "searchbox" or LOOKUP.search(place.label or "")))

    def _gone(self, step: Step) -> list[str]:
        """A form that was taken goes away with its button, and a deleted row with its name."""
        place = step.place
        sign = place and (place.row[0] if place.row else place.label)
        if not sign or sign.startswith("(") or not is_steady(sign) or not re.search(r"\w", sign):
            return []
        text = fill(sign, self.templater.values)
        there = is_there(text, texts_of(self.after)) or (self.after.partial and is_there(text, self.everything()))
        return [] if there else [sign]
