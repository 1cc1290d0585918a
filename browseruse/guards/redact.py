"""Take secrets out of text, however a page has encoded or shortened them.

Hiding is separate from filling in. The exact value of a secret is shown as its placeholder, `{{NAME}}`, which stands
for the same text when it is typed. Anything less exact (a part, another case, an encoding) is shown as the mark
`{{hidden-NAME}}`, which is never filled in and cannot be typed.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum
from typing import Any, NamedTuple, TypeVar, cast

from pydantic import BaseModel

from browseruse.guards.decoding import decodings, lower_same_length

T = TypeVar("T")

MIN_PIECE = 6  # this many characters of a secret in a row are hidden
MIN_PREFIX = 3  # and so are this many of its first characters, before an ellipsis
HIDDEN_MARK = re.compile(r"\{\{\s*hidden-(\w+)\s*\}\}", re.IGNORECASE)
NOT_IN_FILE_NAMES = re.compile(r'[<>:"|?*/\\~]')  # the browser replaces these in the name of a download
ELLIPSIS = re.compile(r"…|\.\.\.|\*\*|••")
WORD_OR_HOST = re.compile(r"@?[a-z]{1,10}(?:\.[a-z]+)*[ .]?")
ELEMENT_NUMBER = r"(?<=\[)\d+(?=\] <)"


def placeholder(name: str) -> str:
    """Return `{{name}}`, which is replaced by the secret's value when it is typed."""
    return "{{" + name + "}}"


def hidden_mark(name: str) -> str:
    """Return `{{hidden-name}}`, which stands for hidden text and is never filled in."""
    return "{{hidden-" + name + "}}"


class Span(NamedTuple):
    """The place in a text where a secret, or a part of one, was found."""

    start: int
    end: int
    name: str


@dataclass
class _Piece:
    """Characters of a secret, found in a decoded text."""

    start: int
    end: int
    text: str
    ellipsis: str  # the one that follows it, if any
    is_whole: bool


@dataclass
class _Spelling:
    """One way in which a page may write a secret."""

    text: str  # in lower case
    name: str
    used: bool = False
    page_words: set[str] = field(default_factory=set)  # pieces that pages showed before the secret was used
    known_pieces: set[str] = field(default_factory=set)  # pieces that the user or the model wrote

    def pieces_in(self, text: str) -> Iterator[_Piece]:
        """Yield each stretch of a decoded `text` that is made of this spelling's characters."""
        for start, end in [*self._long_runs(text), *self._short_prefixes(text)]:
            ellipsis = ELLIPSIS.match(text, end)
            found = text[start:end]
            yield _Piece(start, end, found, ellipsis[0] if ellipsis else "", is_whole=self.text in found)

    def is_known(self, piece: _Piece) -> bool:
        """Return whether the user or the model wrote this piece, so that hiding it would keep nothing from them."""
        return not piece.is_whole and any(piece.text + piece.ellipsis in known for known in self.known_pieces)

    def is_page_word(self, piece: _Piece) -> bool:
        """Return whether the piece is an ordinary word that pages showed before the secret was typed.

        With the secret "password123", the label "Password" is no echo.
        """
        if piece.is_whole or piece.ellipsis or not WORD_OR_HOST.fullmatch(piece.text):
            return False
        word = piece.text.strip(" .@")
        if not self.used:
            self.page_words.add(word)
        return word in self.page_words

    def _long_runs(self, text: str) -> list[tuple[int, int]]:
        width = min(MIN_PIECE, len(self.text))
        starts: set[int] = set()
        for offset in range(len(self.text) - width + 1):
            starts.update(_find_all(text, self.text[offset : offset + width]))
        runs: list[tuple[int, int]] = []
        for start in sorted(starts):
            if runs and start < runs[-1][1]:
                runs[-1] = (runs[-1][0], start + width)
            else:
                runs.append((start, start + width))
        return runs

    def _short_prefixes(self, text: str) -> Iterator[tuple[int, int]]:
        for length in range(MIN_PREFIX, min(MIN_PIECE, len(self.text))):
            for start in _find_all(text, self.text[:length]):
                if ELLIPSIS.match(text, start + length):
                    yield start, start + length


Selection = Callable[[_Spelling, _Piece], bool]


class Redactor:
    """Hides secrets. Call it with a text, or with any nest of containers, dataclasses and pydantic models."""

    def __init__(self) -> None:
        self._spellings: dict[str, _Spelling] = {}
        self._names_by_value: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def __call__(self, value: T) -> T:
        """Return a copy of `value` with no secret in it."""
        return self._redact(value, _is_echo, self._placeholder_if_exact)

    def hide(self, value: str, name: str, *, used: bool = False, typable: bool = True) -> None:
        """Hide `value` from now on.

        Call it again with `used` when the value is typed, since a page can echo it only after that. Turn `typable`
        off if typing `{{name}}` gives some other text, as it does for the key of one-time codes.
        """
        if typable:
            self._names_by_value.setdefault(value, name)
        for form in _written_forms(value):
            text = re.sub(" +", " ", lower_same_length(form.strip()))
            spelling = self._spellings.setdefault(form, _Spelling(text, name))
            if used:
                spelling.used = True

    def add_known_text(self, text: str) -> None:
        """Stop hiding what `text`, written by the user or the model, happens to share with a secret.

        With the password "Summer2024!x9", the title "Summer2024 sale" then stays as it is in the task, in the history
        and on the page. A whole secret is still hidden, and so is any piece longer than the one that was written.
        """
        for decoded in decodings(self.keep_as_written(text)):
            for spelling in self._spellings.values():
                for piece in spelling.pieces_in(decoded.text):
                    spelling.known_pieces.add(piece.text + piece.ellipsis)

    def keep_as_written(self, value: T) -> T:
        """Redact what the model or the user wrote, for the history or a saved flow.

        Only a whole secret is hidden, and always by a mark, so the result has no placeholder that they did not write.
        """
        return self._redact(value, _is_whole, _always_mark)

    def to_match(self, wanted: str, value: T) -> T:
        """Redact page text so that it can be compared with `wanted`, a label or an expected text from a flow."""
        if HIDDEN_MARK.search(wanted):
            return self(value)
        if any(placeholder(spelling.name) in wanted for spelling in self._spellings.values()):
            # Older flows hold `{{NAME}}` for inexact echoes too. The result is only compared, and never typed.
            return self._redact(value, _is_not_page_word, _always_placeholder)
        return value

    def spans(self, text: str) -> list[Span]:
        """Return the places in `text` that must be hidden, in order."""
        return self._find(text, _is_echo)

    def _redact(self, value: T, select: Selection, replacement: Callable[[str, str], str]) -> T:
        def redact_text(text: str) -> str:
            parts = []
            position = 0
            for span in self._find(text, select):
                parts.append(text[position : span.start])
                parts.append(replacement(text[span.start : span.end], span.name))
                position = span.end
            parts.append(text[position:])
            return "".join(parts)

        if not self._spellings:
            return value
        return cast(T, _map_texts(value, redact_text))

    def _find(self, text: str, select: Selection) -> list[Span]:
        spans = []
        for decoded in decodings(text):
            for spelling in self._spellings.values():
                for piece in spelling.pieces_in(decoded.text):
                    if select(spelling, piece):
                        spans.append(Span(decoded.offsets[piece.start], decoded.offsets[piece.end], spelling.name))
        if not spans:
            return []
        for ours in re.finditer(self._our_own_text(), text):
            spans = [span for span in spans if span.start < ours.start() or span.end > ours.end()]
        return _merge_overlapping(spans)

    def _our_own_text(self) -> str:
        """Return a pattern for what is never a secret: element numbers, placeholders and marks."""
        patterns = [ELEMENT_NUMBER]
        for name in {spelling.name for spelling in self._spellings.values()}:
            patterns += [re.escape(placeholder(name)), re.escape(hidden_mark(name))]
        return "|".join(patterns)

    def _placeholder_if_exact(self, found: str, name: str) -> str:
        if found in self._names_by_value:
            return placeholder(self._names_by_value[found])
        return hidden_mark(name)


def _is_whole(spelling: _Spelling, piece: _Piece) -> bool:
    return piece.is_whole


def _is_not_page_word(spelling: _Spelling, piece: _Piece) -> bool:
    return not spelling.is_page_word(piece)


def _is_echo(spelling: _Spelling, piece: _Piece) -> bool:
    return not spelling.is_page_word(piece) and not spelling.is_known(piece)


def _always_mark(found: str, name: str) -> str:
    return hidden_mark(name)


def _always_placeholder(found: str, name: str) -> str:
    return placeholder(name)


def _written_forms(value: str) -> list[str]:
    forms = [value, NOT_IN_FILE_NAMES.sub("_", value)]
    # If the secret itself looks escaped, decoding an echo undoes its escapes along with the page's.
    forms += [decoded.text for decoded in decodings(value) if len(decoded.text) > MIN_PREFIX]
    if len(value) >= MIN_PIECE:
        forms.append(base64.b64encode(value.encode()).decode().rstrip("="))
    return [form for form in forms if form.strip()]


def _merge_overlapping(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Return a copy of `value` with `change` applied to each text in it, at any depth."""
    if isinstance(value, Enum):
        return value
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: _map_texts(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_map_texts(item, change) for item in value)
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: _map_texts(item, change) for name, item in value})
    if is_dataclass(value) and not isinstance(value, type):
        names = [each.name for each in fields(value) if each.init]
        return replace(value, **{name: _map_texts(getattr(value, name), change) for name in names})
    return value


def _find_all(text: str, part: str) -> Iterator[int]:
    position = text.find(part)
    while position >= 0:
        yield position
        position = text.find(part, position + 1)
