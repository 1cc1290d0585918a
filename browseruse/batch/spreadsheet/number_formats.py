"""What a workbook shows for a number, or for a text, under its format code.

A code such as a phone or invoice number is read exactly as it is shown. A quantity is read with the decimals that are
shown, and without currency or grouping. Formats outside this subset, such as fractions and thousands that are scaled
away, are refused. The ssf library, which knows all of them, dates from 2020 and fails with today's Babel.
"""

from __future__ import annotations

import re
import unicodedata
from decimal import ROUND_HALF_UP, Context, Decimal

from browseruse.batch.spreadsheet.cells import Cell, UnclearCell, clean_text
from browseruse.batch.spreadsheet.format_codes import MAX_CODE_LENGTH, Section, sections_of, unknown_format

MAX_DIGITS = 15  # a spreadsheet keeps no more; the rest is binary noise
MAX_ENTERED_DIGITS = 12  # a fraction with more digits than this came from a calculation
ROUNDING = Context(prec=MAX_DIGITS + MAX_CODE_LENGTH, rounding=ROUND_HALF_UP)
DIGIT_SYMBOLS = ("0", "#", "?")

# These patterns match a section's shape: its symbols, with `t` for each piece of text and `g` for General.
QUANTITY = re.compile(r"[t%]*(?P<whole>[0#?]+(?:,[0#?]+)*|#[#t]*t##0)?(?:\.(?P<decimals>[0#?]*))?[t%.]*")
CODE = re.compile(r"[0#t/]+")
PADDED_OR_DIVIDED = re.compile(r".*(00|[0#][t/]+[0#]).*")
SPACED_THOUSANDS = re.compile(r"t*#[#t]*t##0t*")


def number_cell(value: float, code: str, *, is_formula: bool = False) -> Cell:
    """Return the cell for a number under a format code. Raises UnclearCell if what it shows cannot be typed."""
    if not abs(value) < 10**MAX_DIGITS:
        raise UnclearCell("has more digits than a spreadsheet keeps: format the column as Text and enter it again")
    number = Decimal(f"{value:.{MAX_DIGITS}g}")
    section = _section_for(number, code)
    shape = _shape(section)
    if not section.is_known or not section.tokens:
        raise unknown_format(code)
    if "e+" in section.symbols or "e-" in section.symbols:
        return _with_unit(f"{number:f}", Section())
    if re.fullmatch("t*gt*", shape):
        return _with_unit(f"{number:f}", section)
    if not section.symbols:
        return Cell(_shown(section, ""))  # as in "Yes";;"No"
    if _is_code(section):
        if number < 0 or number != int(number):
            raise unknown_format(code)
        return Cell(_fill_in_digits(section, int(number)))

    quantity = QUANTITY.fullmatch(shape)
    if not quantity or shape.count("%") > 1 or not any(symbol in shape for symbol in DIGIT_SYMBOLS):
        raise unknown_format(code)
    if "%" in shape:
        number *= 100
    digits = _digits(number, quantity["whole"] or "", quantity["decimals"] or "", is_formula)
    if "%" in shape:
        return Cell(f"{digits}%")
    if re.fullmatch(r"t*[0#?]+t*", shape):
        return _with_unit(digits, section)
    return Cell(digits, number=digits)


def text_cell(text: str, code: str) -> Cell:
    """Return the cell for a text, with what a format code such as `"INV-"@` adds to it."""
    section = sections_of(code)[-1]
    if text and section.symbols == ["@"]:
        return Cell(_shown(section, text))
    return Cell(text)


def _section_for(number: Decimal, code: str) -> Section:
    """Return the section that shows a number: by its condition, or else by the number's sign."""
    sections = sections_of(code or "General")
    first = sections[0]
    if any(section.condition for section in sections):
        if not first.condition:
            raise unknown_format(code)
        for section in sections:
            if section.applies_to(number):
                return section
        raise unknown_format(code)
    other = None
    if number < 0 and len(sections) > 1:
        other = sections[1]
    elif number == 0 and len(sections) > 2:
        other = sections[2]
        if "0" in other.symbols:
            return other
    if other and not other.symbols and re.search(r"\w", _shown(other, "")):
        return other
    return first  # brackets for a negative number and a dash for zero are only ways to write the same quantity


def _shape(section: Section) -> str:
    shape = ""
    for token in section.tokens:
        if token.symbol in ("general", "@"):
            shape += "g"
        else:
            shape += token.symbol or "t"
    return shape


def _is_code(section: Section) -> bool:
    """Return whether a section pads a whole number with zeros, divides its digits, or adds digits of its own."""
    shape = _shape(section)
    if section.has_currency or not CODE.fullmatch(shape) or SPACED_THOUSANDS.fullmatch(shape):
        return False
    if re.search(r"[0#]t*/", shape):  # a fraction, unless the slash is quoted
        return False
    adds_digits = any(re.search(r"\d", token.text) for token in section.tokens)
    return adds_digits or bool(PADDED_OR_DIVIDED.fullmatch(shape))


def _fill_in_digits(section: Section, number: int) -> str:
    """Return a code with its digits put in from the right. The first placeholder takes all that are left over."""
    digits = str(number) if number else ""
    placeholders_left = sum(symbol in DIGIT_SYMBOLS for symbol in section.symbols)
    text = ""
    for token in reversed(section.tokens):
        if token.symbol not in DIGIT_SYMBOLS:
            text = (token.text or token.symbol) + text
            continue
        placeholders_left -= 1
        taken = digits[-1:] if placeholders_left else digits
        digits = digits[:-1]
        if not taken and token.symbol == "0":
            taken = "0"
        text = taken + text
    return clean_text(text)


def _digits(number: Decimal, whole: str, decimals: str, is_formula: bool) -> str:
    """Return a quantity with as many digits as the placeholders before and after the point show."""
    rounded = number.quantize(Decimal(10) ** -len(decimals), context=ROUNDING)
    is_calculated = is_formula or len(number.normalize().as_tuple().digits) > MAX_ENTERED_DIGITS
    if rounded != number and not is_calculated:
        raise UnclearCell(f"is shown rounded, as {rounded:f}: show all its decimals, or enter the rounded number")
    whole_digits, _, fraction = f"{rounded.copy_abs():f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    text = whole_digits.zfill(whole.count("0"))
    if fraction:
        text += f".{fraction}"
    return f"-{text}" if rounded < 0 else text


def _with_unit(digits: str, section: Section) -> Cell:
    """Return the cell for a number that may have words beside it, as in `12 kg` or `No. 12`. Currency is left out."""
    words = "".join(token.text for token in section.tokens)
    has_currency = section.has_currency or any(unicodedata.category(character) == "Sc" for character in words)
    if has_currency or not words.strip() or digits.startswith("-"):
        return Cell(digits, number=digits)
    return Cell(_shown(section, digits), number=digits)


def _shown(section: Section, value: str) -> str:
    """Return a section's text with `value` in place of its placeholders."""
    text = ""
    for token in section.tokens:
        if token.symbol:
            text += value
            value = ""
        else:
            text += token.text
    return clean_text(text)
