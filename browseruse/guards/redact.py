"""The one place that takes secrets out of text, however a page has encoded or shortened them."""

from __future__ import annotations

import base64
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from pydantic import BaseModel

T = TypeVar("T")
Span = tuple[int, int]

PIECE = 6  # this many characters of a secret in a row count as the secret
STUB = 3  # and so do this many of its first, before an ellipsis
ESCAPE = re.compile(
    r"%[c-d][0-9a-f]%[89ab][0-9a-f]|%e[0-9a-f](?:%[89ab][0-9a-f]){2}|%f[0-4](?:%[89ab][0-9a-f]){3}|%[0-7][0-9a-f]"
    r"|&#?\w{2,8};|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u[0-9a-f]{4}|\\[^\w\s]|\\n|[\s+]{2,}",
    re.IGNORECASE,
)
NOT_IN_FILE_NAMES = re.compile(r'[<>:"|?*/\\~]')  # the browser replaces these in the name of a download
ELLIPSIS = re.compile(r"…|\.\.\.|\*\*|••")
ORDINARY = re.compile(r"@?[a-z]{1,10}(?:\.[a-z]+)*[ .]?")  # a word or a host name
ELEMENT_NUMBER = re.compile(r"(?<=\[)\d+(?=\] <)")


@dataclass
class _Hidden:
    whole: str  # folded
    stand_in: str
    used: bool = False
    innocent: set[str] = field(default_factory=set)


class Redactor:
    def __init__(self) -> None:
        self._hidden: dict[str, _Hidden] = {}

    def __bool__(self) -> bool:
        return bool(self._hidden)

    def hide(self, value: str, name: str, *, used: bool = False) -> None:
        """Show `value` as {{name}} from now on. Say when it is `used`: a page can echo it only after that."""
        forms = [value, NOT_IN_FILE_NAMES.sub("_", value)]
        # If the secret itself looks escaped, reading an echo undoes its escapes along with the page's.
        forms += [reading for reading, _ in _readings(value) if len(reading) > STUB]
        if len(value) >= PIECE:
            forms.append(base64.b64encode(value.encode()).decode().rstrip("="))
        for form in filter(str.strip, forms):
            whole = re.sub(" +", " ", _fold(form.strip()))
            hidden = self._hidden.setdefault(form, _Hidden(whole, f"{{{{{name}}}}}"))
            hidden.used |= used

    def __call__(self, value: T) -> T:
        """A copy of text, or of any nest of containers, dataclasses and pydantic models, with no secret in it."""
        return cast(T, self._clean(value)) if self._hidden else value

    def _clean(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return {key: self._clean(each) for key, each in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self._clean, value))
        if isinstance(value, BaseModel):
            return value.model_copy(update={name: self._clean(each) for name, each in value})
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{f.name: self._clean(getattr(value, f.name)) for f in fields(value) if f.init})
        return value

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Where secrets stand in `text`, in order, each with its stand-in. They may overlap."""
        found = sorted(
            (origins[start], origins[end], hidden.stand_in)
            for reading, origins in _readings(text)
            for hidden in self._hidden.values()
            for start, end in _occurrences(reading, hidden)
        )
        if not found:
            return []
        stand_ins = "|".join(re.escape(hidden.stand_in) for hidden in self._hidden.values())
        spared = [match.span() for match in re.finditer(f"{ELEMENT_NUMBER.pattern}|{stand_ins}", text)]
        return [span for span in found if not any(low <= span[0] and span[1] <= high for low, high in spared)]

    def _text(self, text: str) -> str:
        parts, at = [], 0
        for start, end, stand_in in self.spans(text):
            if start >= at:
                parts += [text[at:start], stand_in]
            at = max(at, end)
        return "".join([*parts, text[at:]])


def _fold(text: str) -> str:
    """Even out case and the ways to write a space, keeping the length."""
    return re.sub(r"[^\S ]|\+", " ", text.replace("İ", "i").lower().replace("ς", "σ"))


def _readings(text: str) -> Iterator[tuple[str, list[int] | range]]:
    """The text as it is, and with up to three layers of escapes undone; each with where its characters came from."""
    origins: list[int] | range = range(len(text) + 1)
    yield _fold(text), origins
    for _ in range(3):
        parts: list[str] = []
        places: list[int] = []
        at = 0
        for escape in ESCAPE.finditer(text):
            plain = _unescape(escape[0])
            if len(plain) == 1:
                parts += [text[at : escape.start()], plain]
                places += origins[at : escape.start() + 1]
                at = escape.end()
        if not parts:
            return
        text, origins = "".join([*parts, text[at:]]), [*places, *origins[at:]]
        yield _fold(text), origins


def _unescape(escape: str) -> str:
    if escape[0] == "%":
        return unquote(escape)
    if escape[0] == "&":
        return html.unescape(escape)
    if escape[:2].lower() == "\\u" and re.fullmatch(r"(?i)(\\u[0-9a-f]{4})+", escape):
        return bytes.fromhex(re.sub(r"(?i)\\u", "", escape)).decode("utf-16-be", "replace")
    return " " if escape[0] != "\\" or escape == "\\n" else escape[1:]


def _occurrences(text: str, hidden: _Hidden) -> Iterator[Span]:
    secret = hidden.whole
    width = min(PIECE, len(secret))
    runs: list[Span] = []
    for start in sorted({at for n in range(len(secret) - width + 1) for at in _find(text, secret[n : n + width])}):
        if runs and start < runs[-1][1]:
            runs[-1] = (runs[-1][0], start + width)
        else:
            runs.append((start, start + width))
    for start, end in runs:
        piece = text[start:end]
        # With the secret "password123", the label "Password" is no echo: it stood there before anything was typed.
        if secret not in piece and ORDINARY.fullmatch(piece) and not ELLIPSIS.match(text, end):
            if not hidden.used:
                hidden.innocent.add(piece.strip(" .@"))
            if piece.strip(" .@") in hidden.innocent:
                continue
        yield start, end
    for length in range(STUB, width):
        yield from ((at, at + length) for at in _find(text, secret[:length]) if ELLIPSIS.match(text, at + length))


def _find(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)
