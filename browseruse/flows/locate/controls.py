"""What the page's structure says of a control: its group, its column, and whether it stands in a list."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from browseruse.actions.session import Session
from browseruse.snapshots.lines import Element

NUMBER_IN_LABEL = re.compile(r"\d(?:[\d.,' \u00a0\u202f]*\d)?(?:[kK]\b|\+)?")
COUNTED_PLURAL = re.compile(r"(?<=0 )([a-z]+?)(?:ies|y|e?s|e)?\b")


@dataclass
class ControlFacts:
    """What `controls.js` says of one element."""

    group: str = ""  # the name of its group of boxes or radio buttons
    names: list[str] = field(default_factory=list)  # its name and id attributes, its legend, and its group's title
    placeholder: str = ""
    is_toggle: bool = False  # it is either on or off, and is no radio button
    is_multiple: bool = False
    column: str = ""  # the header above its cell
    is_cell: bool = False  # it is a cell, or all that a cell shows
    in_list: bool = False  # it is in a row or an item, and not in a menu
    badges: list[str] = field(default_factory=list)


def facts_of(session: Session, elements: list[Element]) -> list[ControlFacts]:
    """Return the facts of each element. One that has gone has none."""
    answers = session.evaluate_on(elements, "(api, ids) => api.controlFacts(ids)")
    return [ControlFacts(**answer or {}) for answer in answers]


def without_numbers(label: str) -> str:
    """Return a form of the label that is the same whatever it counts: that of "1 item" is that of "25 items"."""
    return COUNTED_PLURAL.sub(r"\1", NUMBER_IN_LABEL.sub("0", label))
