"""Undo the escapes that pages put into text (URL, HTML and JSON), and remember where each character came from."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

MAX_ESCAPE_LAYERS = 3  # as in a URL inside a URL inside HTML
ESCAPE = re.compile(
    r"""
    (?P<url> %[c-d][0-9a-f]%[89ab][0-9a-f]          # one character in UTF-8, of two bytes,
           | %e[0-9a-f](?:%[89ab][0-9a-f]){2}       # three,
           | %f[0-4](?:%[89ab][0-9a-f]){3}          # four,
           | %[0-7][0-9a-f] )                       # or one
    | (?P<html> &\#?\w{2,8}; )
    | (?P<utf16> \\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2} | \\u[0-9a-f]{4} )
    | (?P<punctuation> \\[^\w\s] )
    | (?P<space> \\n | [\s+]{2,} )
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class Decoded:
    """A text in lower case, with some layers of escapes undone."""

    text: str
    offsets: Sequence[int]  # for each character, and for the end, its position in the original text


def lower_same_length(text: str) -> str:
    """Return `text` in lower case, with `+` and all white space as plain spaces. No character moves."""
    lowered = text.replace("İ", "i").lower()  # "İ".lower() would be two characters
    lowered = lowered.replace("ς", "σ")
    return re.sub(r"[^\S ]|\+", " ", lowered)


def decodings(text: str) -> Iterator[Decoded]:
    """Yield `text` as it is, and then once more for each layer of escapes that can be undone."""
    offsets: Sequence[int] = range(len(text) + 1)
    yield Decoded(lower_same_length(text), offsets)
    for _ in range(MAX_ESCAPE_LAYERS):
        plainer, offsets = _undo_one_layer(text, offsets)
        if plainer == text:
            return
        text = plainer
        yield Decoded(lower_same_length(text), offsets)


def _undo_one_layer(text: str, offsets: Sequence[int]) -> tuple[str, Sequence[int]]:
    parts: list[str] = []
    new_offsets: list[int] = []
    position = 0
    for escape in ESCAPE.finditer(text):
        character = _unescape(escape)
        if len(character) != 1:
            continue
        parts += [text[position : escape.start()], character]
        new_offsets += offsets[position : escape.start() + 1]
        position = escape.end()
    if not parts:
        return text, offsets
    parts.append(text[position:])
    new_offsets += offsets[position:]
    return "".join(parts), new_offsets


def _unescape(escape: re.Match[str]) -> str:
    match escape.lastgroup:
        case "url":
            return unquote(escape[0])
        case "html":
            return html.unescape(escape[0])
        case "utf16":
            digits = escape[0].lower().replace("\\u", "")
            return bytes.fromhex(digits).decode("utf-16-be", "replace")
        case "punctuation":
            return escape[0][1]
        case _:
            return " "
