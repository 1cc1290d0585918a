"""The one text matcher. `expect`, `wait`, a step's `then` and a flow's selectors all compare text by these rules."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

# A letter or digit of a script that puts spaces between its words. Thai, Lao, Khmer, Burmese, Chinese and Japanese do
# not, and Korean attaches its particles, so a match may begin and end anywhere in those.
SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff]"
FIRST_UNSPACED_LETTER = "\u0e00"
ANY_LETTER = r"[^\W_]"  # the same in a text without those scripts, and a hundred times quicker to compile
PLAIN_CHARACTERS = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\u00ad": None, "\u200b": None})
TOKEN = re.compile(rf"{SPACED_LETTER}+|[^\s|]")
COUNT_IN_BRACKETS = re.compile(r"(?<=\()\d+(?=\))")  # as in "Cart (3)"
ZERO_AFTER = re.compile(r" ?:? ?0(?![.,:/-]?\w)")
ZERO_OF_SOME = re.compile(r"(?:^|\s)0 ?(?:[^\W\d]+|/) ?\d+ ?$")
ZERO_COUNT = re.compile(r"(?:^|\s)0$")
PART_SEPARATOR = re.compile(r"[()\[\]<>,;:|·•\"（），；：、]| [-–—/] |[.!?。](?: |$)")


def normalize(text: str) -> str:
    """Remove the differences that a reader ignores: case, spacing, the style of quotes and how accents are encoded."""
    composed = unicodedata.normalize("NFC", text)
    plain = composed.translate(PLAIN_CHARACTERS).casefold()
    return " ".join(plain.split())


def same_label(wanted: str, shown: str) -> bool:
    """Whether two labels name the same thing: "Email" is "email: *", and "Cart (3)" is "Cart (4)"."""
    if wanted == shown or _label_key(wanted) == _label_key(shown):
        return True
    was_shortened = shown.endswith("…") and len(shown) > 60
    return was_shortened and wanted.startswith(shown[:-1])


def contains_words(text: str, words: str) -> bool:
    """Whether `words` stand whole in `text`: "saved" is not in "Unsaved", nor "Order 12" in "Order 123"."""
    wanted = normalize(words)
    shown = normalize(text)
    return bool(wanted) and _words_regex(wanted, _may_have_unspaced(shown)).search(shown) is not None


def stands_alone(lines: list[str], words: str) -> bool:
    """Whether `words` stand in the lines with no other word beside them, and with no count of zero.

    "Saved" stands alone in "Saved. Thank you", and not in "Not saved". A counted noun may have words after it.
    """
    wanted = normalize(words)
    shown = " | ".join(normalize(line) for line in lines)
    if not wanted:
        return False
    for match in _words_regex(wanted, _may_have_unspaced(shown)).finditer(shown):
        before = shown[: match.start()].rstrip()[-2:]
        after = shown[match.end() :].lstrip()[:1]
        if before[-1:].isalpha() or ZERO_COUNT.search(before) or _counts_nothing(shown, match):
            continue
        if before[-1:].isdigit() or not after.isalpha():
            return True
    return False


def _counts_nothing(shown: str, match: re.Match[str]) -> bool:
    """Whether the words are followed by a zero, as in "Updated: 0", or come after one, as in "0 of 1 updated"."""
    return bool(ZERO_AFTER.match(shown, match.end()) or ZERO_OF_SOME.search(shown, 0, match.start()))


def contains_part(text: str, part: str) -> bool:
    """Whether `part` stands in `text` with only punctuation beside it: "York (YRK)" has York, "New York" does not."""
    wanted = _parts(part)
    shown = _parts(text)
    return bool(wanted) and any(shown[start : start + len(wanted)] == wanted for start in range(len(shown)))


def completes(typed: str, suggestion: str) -> bool:
    """Whether a suggestion only adds to the typed text: "10115 Berlin" to 10115, but not "New York" to York."""
    return normalize(suggestion).startswith(normalize(typed) + " ") or contains_part(suggestion, typed)


def whole_value_pattern(value: str) -> str:
    """A regular expression for exactly `value`, where it is not part of a longer word or number."""
    return _start_boundary(value) + re.escape(value) + _end_boundary(value)


def simplified_for(text: str, pattern: str) -> str:
    """A pattern that matches in `text` just as this one does, and that may compile much sooner."""
    return pattern if _may_have_unspaced(text) else pattern.replace(SPACED_LETTER, ANY_LETTER)


def words_pattern(words: str) -> str:
    """The regular expression by which `contains_words` looks for normalized `words` in normalized text."""
    tokens = TOKEN.findall(words)
    if not tokens:
        return re.escape(words)
    pattern: str = re.escape(tokens[0])
    for previous, token in pairwise(tokens):
        # A link within a sentence, or a cell, is read apart from its neighbours, so gaps may come and go.
        between_words = _is_spaced(previous) and _is_spaced(token)
        pattern += r"[\s|]+" if between_words else r"[\s|]*"
        pattern += re.escape(token)
    if re.search(r"\d[.,]\d\d?$", words):
        pattern += "0*"  # 12.5 may be shown as 12.50
    elif words[-1].isdigit():
        pattern += r"(?:[.,]00?)?"  # and 12 as 12.00
    whole = _start_boundary(words) + pattern + _end_boundary(words)
    if not words.isalpha():
        return whole
    # A flow holds the stem of a counted word, such as "entr", so that it fits both "1 entry" and "2 entries".
    counted = rf"(?<=\d ){pattern}(?:ies|y|e?s)(?!{SPACED_LETTER})"
    return f"{whole}|{counted}"


@lru_cache(maxsize=256)
def _words_regex(words: str, for_unspaced_text: bool) -> re.Pattern[str]:
    pattern = words_pattern(words)
    return re.compile(pattern if for_unspaced_text else pattern.replace(SPACED_LETTER, ANY_LETTER))


def _may_have_unspaced(text: str) -> bool:
    return not text.isascii() and max(text) >= FIRST_UNSPACED_LETTER


def _start_boundary(value: str) -> str:
    if value[0].isdigit():
        return rf"(?<!{SPACED_LETTER})(?<!\d[.,:/-])"
    return rf"(?<!{SPACED_LETTER})" if _is_spaced(value[0]) else ""


def _end_boundary(value: str) -> str:
    if value[-1].isdigit():
        return rf"(?!{SPACED_LETTER})(?![.,:/-]\d)"
    return rf"(?!{SPACED_LETTER})" if _is_spaced(value[-1]) else ""


def _is_spaced(token: str) -> bool:
    return re.match(SPACED_LETTER, token) is not None


def _label_key(label: str) -> str:
    key = normalize(label).strip(" :：*") or label
    has_letters = re.search(r"[^\W\d]", key)
    return COUNT_IN_BRACKETS.sub("", key) if has_letters else key


def _parts(text: str) -> list[str]:
    """Split text at punctuation, and drop the symbols around each part, such as a flag or a tick."""
    parts = [re.sub(r"^[^\w#+$€£¥-]+|[^\w#+%]+$", "", part) for part in PART_SEPARATOR.split(normalize(text))]
    return [part for part in parts if part]
