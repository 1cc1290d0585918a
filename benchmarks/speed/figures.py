"""Rows of figures with their goals, and the tables that show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Self

OURS, PEER, PLAYWRIGHT, FLOOR, SCRIPT = "browseruse", "browser-use", "Playwright AI", "bare walk", "plain script"
TUNED = "browser-use, tuned"
Sample = dict[str, float]


@dataclass
class Goal:
    text: str
    met: bool


@dataclass
class Row:
    work: str
    unit: str  # s, tokens or MB
    values: dict[str, float]  # goals are about the first
    goals: list[Goal] = field(default_factory=list)

    @property
    def own(self) -> float:
        return next(iter(self.values.values()))

    def faster(self, than: str, times: float) -> Self:
        ratio = self.values[than] / self.own
        return self._goal(f"{times:g}× faster than {than} ({ratio:.2f}×)", ratio >= times)

    def within(self, of: str, times: float) -> Self:
        ratio = self.own / self.values[of]
        return self._goal(f"within {times:g}× of {of} ({ratio:.2f}×)", ratio <= times)

    def under(self, limit: float) -> Self:
        return self._goal(f"under {shown(limit, self.unit)}", self.own < limit)

    def near(self, aim: float) -> Self:
        return self._goal(f"near {shown(aim, self.unit)}, at most 10% over", self.own <= aim * 1.1)

    def _goal(self, text: str, met: bool) -> Self:
        self.goals.append(Goal(text, met))
        return self


def medians(samples: Sequence[Sample]) -> Sample:
    return {key: median(sample[key] for sample in samples) for key in samples[0]}


def across(samples: Mapping[str, Sequence[Sample]], key: str) -> dict[str, float]:
    """The median of one figure, for each contender that has it."""
    return {name: medians(each)[key] for name, each in samples.items() if key in each[0]}


def shown(value: float, unit: str) -> str:
    if unit != "s":
        return f"{value:,.0f}" + " MB" * (unit == "MB")
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.{int(value < 0.1)}f} ms"


def cells(rows: Sequence[Row]) -> list[list[str]]:
    """The header, then each row. A second goal takes a line of its own."""
    names = list(dict.fromkeys(name for row in rows for name in row.values))
    lines = [["Work", *names, "Goal (reached)", "Verdict"]]
    for row in rows:
        figures = [row.work, *(shown(row.values[name], row.unit) if name in row.values else "" for name in names)]
        for verdict in [[goal.text, "met" if goal.met else "missed"] for goal in row.goals] or [["", ""]]:
            lines.append(figures + verdict)
            figures = [""] * len(figures)
    return lines


def table(rows: Sequence[Row]) -> str:
    """Markdown, padded so that it reads in a terminal too."""
    head, *body = lines = cells(rows)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    numeric = range(1, len(head) - 2)
    rule = ["-" * (width - 1) + (":" if n in numeric else "-") for n, width in enumerate(widths)]
    padded = (
        [cell.rjust(widths[n]) if n in numeric else cell.ljust(widths[n]) for n, cell in enumerate(line)]
        for line in (head, rule, *body)
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)
