"""Regular expressions for labels and addresses. Playwright runs those for labels as JavaScript."""

from __future__ import annotations

import re
from urllib.parse import quote

from browseruse.core.text import COUNT_IN_BRACKETS, PART_SEPARATOR, PLAIN_CHARACTERS, SPACED_LETTER, words_pattern
from browseruse.flows.locate.controls import NUMBER_IN_LABEL

# In JavaScript, \w knows only ASCII, so letters and symbols are given as ranges.
JS_SPACED_LETTER = r"[0-9A-Za-z\u00c0-\u0dff\u0f00-\u0fff\u10a0-\u177f\u1800-\u1fff]"
JS_SYMBOL = r"[\s!&-*,.:-@^~\u2000-\u209f\u2100-\u2bff\u3000-\u3004\ud800-\uf8ff\ufe0f]"
LABEL_EDGE = r"[\s:\uff1a*\u200b\ue000-\uf8ff]*"  # a colon, the star of a required field, or an icon
MAX_WHOLE_LABEL = 60  # a longer label that ends in an ellipsis was shortened when it was recorded


def named(text: str) -> re.Pattern[str]:
    """Match a whole label, whatever its case, its count in brackets, and the colon or icon beside it."""
    label = re.sub(f"^{LABEL_EDGE}|{LABEL_EDGE}$", "", text) or text
    was_shortened = len(label) > MAX_WHOLE_LABEL and label.endswith("\u2026")
    if was_shortened:
        label = label[:-1]
    has_letters = re.search(r"[^\W\d]", label)
    pieces = COUNT_IN_BRACKETS.split(label) if has_letters else [label]
    words = r"\d+".join(_words_of(piece) for piece in pieces)
    end = "" if was_shortened else f"{LABEL_EDGE}$"
    return _for_browser(f"^{LABEL_EDGE}{words}{end}")


def mentioning(text: str) -> re.Pattern[str]:
    """Match a label that has these whole words in it: "saved" is not in "Unsaved"."""
    words = " ".join(text.translate(PLAIN_CHARACTERS).split())
    assert words, "an empty text names no element"
    pattern = words_pattern(words).replace(SPACED_LETTER, JS_SPACED_LETTER)
    return _for_browser(_with_any_quotes(pattern))


def with_part(text: str) -> re.Pattern[str]:
    """Match a label in which only punctuation stands beside this text: "York (YRK)" has York, "New York" does not."""
    assert text.strip(), "an empty text names no element"
    separator = PART_SEPARATOR.pattern
    return _for_browser(f"(?:^|{separator}){JS_SYMBOL}*{_words_of(text)}{JS_SYMBOL}*(?:$|{separator})")


def with_any_numbers(text: str) -> re.Pattern[str]:
    """Match a whole label whatever its numbers are: "1 item" is "25 items"."""
    pieces = []
    for position, piece in enumerate(NUMBER_IN_LABEL.split(text)):
        noun = re.match(r" ([a-z]+?)(?:ies|y|e?s|e)?\b", piece) if position else None
        if noun:
            pieces.append(rf"{noun[1]}(?:ies|y|e?s|e)?\s*{_words_of(piece[noun.end() :])}")
        else:
            pieces.append(_words_of(piece))
    words = rf"\s*{NUMBER_IN_LABEL.pattern}\s*".join(pieces)
    return _for_browser(f"^{LABEL_EDGE}{words}{LABEL_EDGE}$")


def path(pattern: str, numbered: bool = False) -> re.Pattern[str]:
    """Match an address with this path, in which * is any run of characters but a slash, or with `numbered` a number."""
    encoded = quote(pattern.removesuffix("/"), safe="/*#?=&:@+,!$'();")
    parts = [re.escape(part) for part in encoded.split("*")]
    address = "[^/]*".join(parts).replace(r"\#", r"(\?[^#]*)?#")
    if numbered:
        address = re.sub(r"/\[\^/\]\*(?=/|$)", r"/\\d+", address)
    origin = "" if "://" in pattern else r"\w+://[^/]+"
    return re.compile(f"^{origin}{address}/?([?#;].*)?$")


def _words_of(text: str) -> str:
    """Return a pattern for the text in which gaps may vanish, as they do between two elements."""
    words = text.translate(PLAIN_CHARACTERS).split()
    return _with_any_quotes(r"\s*".join(re.escape(word) for word in words))


def _with_any_quotes(pattern: str) -> str:
    return pattern.replace("'", r"['\u2018\u2019]").replace('"', r'["\u201c\u201d]')


def _for_browser(pattern: str) -> re.Pattern[str]:
    """Compile a pattern in which no character can end Playwright's selector early."""
    escaped = re.sub(r"""\\?(["'`/>])|\\.""", _as_code_point, pattern)
    return re.compile(escaped, re.IGNORECASE)


def _as_code_point(found: re.Match[str]) -> str:
    return rf"\x{ord(found[1]):02x}" if found[1] else found[0]
