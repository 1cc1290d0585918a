"""A workbook's cells as they were read for journals of version 1.

Such a journal holds a digest of these texts. It shows whether the table is still the same, although some of its cells
are now read in another way. Nothing here is typed, and nothing here may change.
"""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal


def version1_text(value: object, code: str) -> str:
    """Return the text for a number, a date, a time or a duration under a format code."""
    if isinstance(value, int | float):
        return _number(value, code)
    if isinstance(value, datetime) and (value.time() != time() or "h:m" in code.lower()):
        return value.isoformat(" ", "seconds" if value.second else "minutes")
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(value: float, code: str) -> str:
    if not abs(value) < 10**15:
        return str(value)
    number = Decimal(f"{value:.15g}")
    code = re.sub(r"\[.*?\]|\\", "", code.split(";")[0])
    unquoted = re.sub('".*?"', "", code)
    if "%" in unquoted:
        return f"{(number * 100).normalize():f}%"
    mask = code.replace('"', "")
    if re.fullmatch(r"[0() -]*0", mask) and number >= 0 and number == int(number):
        digits = str(int(number)).zfill(mask.count("0"))
        spare = len(digits) - mask.count("0")
        return mask.replace("0", "{}").format(digits[: spare + 1], *digits[spare + 1 :])
    whole, _, fraction = f"{number:f}".partition(".")
    decimals = re.search(r"0\.(0+)(?![0E])", unquoted)
    if decimals:
        fraction = fraction.ljust(len(decimals[1]), "0")
    return f"{whole}.{fraction}" if fraction else whole
