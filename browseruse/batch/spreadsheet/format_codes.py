"""Splitting a spreadsheet's format code, such as `"INV-"0000` or `0.00;[Red]-0.00`, into sections and tokens."""

from __future__ import annotations

import operator
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from browseruse.batch.spreadsheet.cells import UnclearCell

MAX_CODE_LENGTH = 255  # Excel's own limit
TOKEN = re.compile(
    r"""(?isx)
      "(?P<quoted>[^"]*)"
    | \\(?P<escaped>.)
    | (?P<padding>[_*].)
    | \[(?P<bracket>[^\]]*)\]
    | (?P<symbol>general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|[0\#?.,%/@;])
    | (?P<plain>.)
    """
)
CONDITION = re.compile(r"(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)")
COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
COLOUR = re.compile(r"(?i)black|blue|cyan|green|magenta|red|white|yellow|color ?\d+")
ELAPSED_TIME = re.compile(r"(?i)h+|m+|s+")


@dataclass(frozen=True)
class Token:
    """Either a symbol with a meaning, in lower case, or text that is shown as it stands."""

    symbol: str = ""
    text: str = ""


@dataclass
class Section:
    """The part of a format code between two semicolons."""

    tokens: list[Token] = field(default_factory=list)
    condition: tuple[str, Decimal] | None = None  # as in [<=9999999]
    has_currency: bool = False  # as in [$€-407]
    is_known: bool = True  # false for other numerals, as in [DBNum1], and the like

    @property
    def symbols(self) -> list[str]:
        """Its symbols, without the text between them."""
        return [token.symbol for token in self.tokens if token.symbol]

    def applies_to(self, number: Decimal) -> bool:
        """Return whether its condition, if it has one, holds for a number."""
        if self.condition is None:
            return True
        comparison, limit = self.condition
        return bool(COMPARISONS[comparison](number, limit))


def unknown_format(code: str) -> UnclearCell:
    """Return the error for a cell whose format cannot be followed exactly."""
    return UnclearCell(
        f"has the format {code[:MAX_CODE_LENGTH]}, which a batch cannot follow: "
        "give the column a plain format, or enter it as text"
    )


@lru_cache(maxsize=1024)
def sections_of(code: str) -> list[Section]:
    """Return the sections of a format code. There is always at least one."""
    if len(code) > MAX_CODE_LENGTH:
        return [Section(is_known=False)]
    sections = [Section()]
    for match in TOKEN.finditer(code):
        section = sections[-1]
        if match["symbol"] == ";":
            sections.append(Section())
        elif match["symbol"]:
            section.tokens.append(Token(symbol=match["symbol"].lower()))
        elif match["bracket"] is not None:
            _add_bracket(section, match["bracket"])
        elif not match["padding"]:
            section.tokens.append(Token(text=match["quoted"] or match["escaped"] or match["plain"] or ""))
    return sections


def _add_bracket(section: Section, content: str) -> None:
    condition = CONDITION.fullmatch(content)
    if condition:
        section.condition = (condition[1], Decimal(condition[2]))
    elif content.startswith("$"):
        if not content.startswith("$-"):  # [$-409] names only a language
            section.has_currency = True
    elif ELAPSED_TIME.fullmatch(content):
        section.tokens.append(Token(symbol=f"[{content[0].lower()}]"))
    elif not COLOUR.fullmatch(content):
        section.is_known = False
