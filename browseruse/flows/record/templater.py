"""Turning the texts of a run into those of a flow, with a placeholder wherever a variable's value stood."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from urllib.parse import quote, quote_plus, urlsplit

from browseruse.core.text import simplified_for, whole_value_pattern
from browseruse.core.values import same_value
from browseruse.flows.filters import parse_yes_or_no
from browseruse.flows.record import respelling
from browseruse.flows.record.bindings import Binding, action_texts
from browseruse.flows.record.naming import HOLDS_NAME, NAMED_BY_MODEL, FieldClues, name_score
from browseruse.flows.steps import Step
from browseruse.flows.variables import BRACES, PLACEHOLDER, fill, names_in
from browseruse.guards.redact import placeholder

MIN_ECHO_LENGTH = 3  # one or two characters amid others are chance
SHORT_WORDS = {"An", "As", "At", "By", "Do", "Go", "Hi", "If", "In", "Is", "It", "My", "On", "So", "To", "Up", "We"}
SENTENCE_START = re.compile(r"(^|[.!?] )$")
ORIGIN = re.compile(r"\w+://[^/]*")

Spelling = tuple[str, str]  # a text, and the placeholder that gives it


class Templater:
    """The inverse of `fill`. Call `begin` before each action, and `end` with the step that was made of it."""

    def __init__(self, values: Mapping[str, str], secrets: Collection[str] = (), task: str = "") -> None:
        self.values = dict(values)
        self.secrets = secrets
        self.task = task
        self.used: list[str] = []  # the variables that have been typed or chosen so far
        self.made: list[str] = []  # the names of the values that the site made during the run
        self.named: Collection[str] = ()  # the variables that the model has named for this action
        self.field = FieldClues()  # of this action
        self.bindings: list[Binding] = []
        self.start_url = ""
        self.item: dict[str, str] = {}  # the values that name the item of a list which the run is working on
        self._pending: list[Binding] = []

    def begin(self, field: FieldClues) -> None:
        """Begin an action on this field."""
        self.field = field
        self._pending = []

    def end(self, step: Step) -> None:
        """Note why each variable is in the step."""
        text = "\n".join(action_texts(step))
        found = {each.templates[0]: each for each in self._pending if each.templates[0] in text}
        for match in PLACEHOLDER.finditer(text):
            name = match[1]
            if name in self.values and match[0] not in found:
                equal = [other for other, value in self.values.items() if _is_equal(value, self.values[name])]
                rivals = [other for other in equal if other != name and self.score(other) >= self.score(name)]
                if name in self.named or name in self.made:
                    rivals = []
                templates = [match[0].replace(name, other, 1) for other in [name, *rivals]]
                found[match[0]] = Binding(fill(match[0], self.values), templates, self.score(name) >= HOLDS_NAME)
        for binding in found.values():
            binding.step = step
            self.bindings.append(binding)
        self.begin(FieldClues())

    def score(self, name: str) -> int:
        """Return how clearly the present field is that of this variable."""
        return NAMED_BY_MODEL if name in self.named else name_score(name, self.field, self.task)

    def typed(self, text: str, field: str = "") -> str:
        """Return the template for a text that was typed or chosen in the field with this label.

        Of two variables with one value, the field gets the one that it is called like.
        """
        if field and not self.field.texts:
            self.field = FieldClues(field)
        template = self.whole(text)
        if template is None:
            names = [name for name in self._ranked() if name not in self.made or len(self.values[name]) > 2]
            spellings = [(self.values[name], placeholder(name)) for name in names]
            template = self._replace(text, spellings + self._respellings(text))
        for name in self.variables_in(template):
            if name not in self.used:
                self.used.append(name)
        return template

    def whole(self, text: str) -> str | None:
        """Return the placeholder for a text that is one value, in any spelling, or a part of a date; or else None."""
        if any(name in self.named for name in names_in(text)):
            return None
        weights: dict[str, tuple[int, bool]] = {}
        for name in self._ranked():
            value = self.values[name]
            if name in self.made and len(value) < MIN_ECHO_LENGTH:
                continue
            score = 2 * self.score(name)
            part = respelling.date_part(name, value, text, self.field)
            if part:
                weights[part] = (score + 2 * HOLDS_NAME - 1, False)  # the field asks for just this
            for template in self._whole_templates(name, text):
                weights[template] = (score, _is_equal(value, text))
        if not weights:
            return None
        best = max(weights.values())
        templates = [template for template, weight in weights.items() if weight == best]
        is_named = best[0] >= 2 * HOLDS_NAME - 1
        self._pending.append(Binding(text, templates, is_named))
        return templates[0]

    def shown(self, text: str) -> str:
        """Return the template for a text that the page showed. Pages change the case and spacing of what they echo."""
        return self._replace(text, self._echoes(text, self._ranked()), re.IGNORECASE)

    def said(self, text: str) -> str:
        """Return the template for a message. Its numbers are about to be cut off, so an item's name is found first."""
        names = [(value, placeholder(name)) for name, value in self.item.items() if len(value) >= MIN_ECHO_LENGTH]
        return self._replace(text, self._echoes(text, self._ranked()) + names, re.IGNORECASE)

    def label(self, text: str) -> str:
        """Return the template for a text by which an element is found. A button Yes is no variable's value."""
        names = [name for name in self._ranked() if not self._is_answer(name) or self.score(name)]
        made = [(self.values[name], placeholder(name)) for name in self.made]
        return self._replace(text, self._echoes(text, names) + made + self._respellings(text), re.IGNORECASE)

    def url(self, url: str) -> str:
        """Return the template for a URL. The folders of the start URL stay, even if one is called like a value."""
        spellings = []
        for name in self._ranked():
            value = self.values[name]
            if value and url.rstrip("/") == value.rstrip("/"):
                return placeholder(name)
            forms = (value, quote(value), quote(value, safe=""), quote_plus(value))
            spellings += [(form, placeholder(name)) for form in forms]
        for text, template in self._respellings(url):
            spellings += [(form, template) for form in (text, quote(text, safe=""), quote_plus(text))]
        origin = ORIGIN.match(url)
        fixed_length = origin.end() if origin else 0
        fixed_length += self._length_of_start_folders(url[fixed_length:])
        return url[:fixed_length] + self._replace(url[fixed_length:], spellings)

    def variables_in(self, template: str) -> list[str]:
        """Return the names in a template that are not those of secrets."""
        return [name for name in names_in(template) if name in self.values]

    def _ranked(self) -> list[str]:
        """Return the names, first those that the field is called like, and then those not yet used."""
        return sorted(self.values, key=lambda name: (-self.score(name), name in self.used))

    def _is_answer(self, name: str) -> bool:
        value = self.values[name]
        return value.isalpha() and parse_yes_or_no(value) is not None

    def _whole_templates(self, name: str, text: str) -> list[str]:
        value = self.values[name]
        is_equal = _is_equal(value, text)
        choice = respelling.yes_or_no_choice(name, value, text, self.field)
        if choice and (self.field.is_radio or not is_equal) and (self._is_answer(name) or self.score(name)):
            return [choice]
        if is_equal:
            return [placeholder(name)]
        templates = respelling.spellings_of(name, value, self.field).get(text)
        if templates:
            return templates
        is_respelled = value.strip() and text.strip() and same_value(value, text)
        is_amid_words = re.search(whole_value_pattern(value), text) if is_respelled else None
        if is_respelled and not is_amid_words and not self._respellings(text):
            return [placeholder(name)]  # such as a phone number. The field is read back, so it must take it as given
        return []

    def _echoes(self, text: str, names: list[str]) -> list[Spelling]:
        spellings = []
        for name in names:
            value = self.values[name]
            is_whole = len(value) >= MIN_ECHO_LENGTH or not value.isascii() or value == text
            if is_whole or self._echoes_short_name(name, text):
                spellings.append((" ".join(value.split()), placeholder(name)))
        return spellings

    def _echoes_short_name(self, name: str, text: str) -> bool:
        """Return whether a value such as "Di" or "UK" was entered, and stands once within the text in just that case.

        A value in lower case, such as "to", is too common to be an echo. So is "To" at the start of a sentence.
        """
        value = self.values[name]
        if name not in self.used or len(value) < 2 or not value[0].isupper() or self._is_answer(name):
            return False
        matches = list(re.finditer(whole_value_pattern(value), text, re.IGNORECASE))
        if len(matches) != 1 or matches[0][0] != value:
            return False
        return value not in SHORT_WORDS or not SENTENCE_START.search(text[: matches[0].start()])

    def _respellings(self, text: str) -> list[Spelling]:
        """Return the other spellings of the dates and numbers that `text` holds, escaped or not."""
        spellings = []
        for name in self._ranked():
            for spelling, templates in respelling.spellings_of(name, self.values[name], self.field).items():
                is_there = spelling in text or quote(spelling, safe="") in text or quote_plus(spelling) in text
                if not is_there or len(spelling) < respelling.MIN_NUMBER_LENGTH or name in self.made:
                    continue
                spellings.append((spelling, templates[0]))
                if len(templates) > 1:
                    self._pending.append(Binding(spelling, templates))
        return spellings

    def _length_of_start_folders(self, path: str) -> int:
        folders = urlsplit(self.start_url).path.rstrip("/") + "/"
        ends = [slash.end() for slash in re.finditer("/", folders)]
        return max((end for end in ends if path.startswith(folders[:end])), default=0)

    def _replace(self, text: str, spellings: list[Spelling], flags: re.RegexFlag = re.NOFLAG) -> str:
        """Replace each spelling by its placeholder, the longest first, and escape the text's own braces."""
        spellings = [(spelling, template) for spelling, template in spellings if spelling.strip()]
        spellings.sort(key=lambda each: -len(each[0]))
        patterns = [f"({whole_value_pattern(spelling)})" for spelling, _ in spellings]

        def replacement(match: re.Match[str]) -> str:
            if match.lastindex and match.lastindex > 1:  # the first group is that of PLACEHOLDER
                _, template = spellings[match.lastindex - 2]
                return template
            is_meant = match[1] in self.secrets or match[1] in self.named
            return match[0] if is_meant else BRACES + match[0][2:]

        pattern = simplified_for(text, "|".join([PLACEHOLDER.pattern, *patterns]))
        return re.sub(pattern, replacement, text, flags=flags)


def _is_equal(value: str, text: str) -> bool:
    return value.casefold() == text.casefold()
