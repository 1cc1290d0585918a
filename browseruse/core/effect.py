"""What an action did."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

Box = tuple[float, float, float, float]


@dataclass
class Target:
    """An element as a person would describe it."""

    index: int
    role: str
    tag: str
    label: str
    attributes: dict[str, str] = field(default_factory=dict)
    href: str = ""
    box: Box = (0, 0, 0, 0)
    frame: tuple[str, ...] = ()
    row: list[str] = field(default_factory=list)  # the other texts of its row or card
    section: str = ""
    twins: list[Target] = field(default_factory=list)  # others of the same role and label, in reading order
    ordinal: int = 0  # its place among itself and its twins
    partial: bool = False  # there may be more twins, in what was not read


@dataclass
class Effect:
    target: Target | None = None
    to: Target | None = None  # where a drag ended
    url_before: str = ""
    url: str = ""
    title: str = ""
    navigated: bool = False  # to another document or address
    status: int | None = None  # an HTTP error
    tab: str = ""  # "opened", "closed" or "switched"
    value: str | None = None  # what the field holds after typing or choosing
    states: list[str] = field(default_factory=list)  # the target's, afterwards
    appeared: list[str] = field(default_factory=list)  # texts and labels
    vanished: list[str] = field(default_factory=list)
    toasts: list[str] = field(default_factory=list)  # texts that came and went
    complaints: list[str] = field(default_factory=list)  # the browser's validation messages
    failures: list[str] = field(default_factory=list)  # requests and downloads
    dialogs: list[str] = field(default_factory=list)
    downloads: list[Path] = field(default_factory=list)
    changed: bool = False
