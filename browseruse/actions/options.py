"""Which option of a list a label means. A label matches whole, and never two options."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

from browseruse.core.errors import ActionError, ErrorCode
from browseruse.core.quoting import quoted
from browseruse.core.text import normalize
from browseruse.core.values import parse_number
from browseruse.snapshots.lines import Element

MAX_LISTED = 15
# What a list may add to a label: a note in brackets, a dialling code, or a symbol such as a flag or a tick.
DECORATION = re.compile(r"\(.*?\)|(?<!\S)\+\d+|[^\w\s.,'&/+#%$€£¥<>=≤≥*-]")
ORDINAL = re.compile(r"(.+) #([1-9]\d{0,3})")


@dataclass(frozen=True)
class Option:
    """One option of a select or a dropdown."""

    key: int  # its position in a select, or its element's number
    label: str
    group: str = ""
    value: str | None = None  # its `value` attribute
    disabled: bool = False

    @property
    def path(self) -> str:
        """The label with its group before it, as in "Oregon > Portland"."""
        return f"{self.group} > {self.label}" if self.group else self.label


def find_option(field: Element, wanted: str, options: list[Option], decorated: bool = False) -> Option | None:
    """Return the option that `wanted` names, or None. Raise ActionError if it names several.

    With `decorated`, "Peru" may also mean "Peru (+51)", if no option is just "Peru".
    """
    matches = matching_options(wanted, options, decorated)
    if not matches:
        return None
    first = matches[0]
    # A list may repeat its most used options at the top.
    is_repeated = first.value is not None and all(each.value == first.value for each in matches)
    if len(matches) == 1 or is_repeated:
        return first
    names = ", ".join(quoted(name) for name in _distinct_names(matches)[:MAX_LISTED])
    problem = f"{field.name} has {len(matches)} options {quoted(wanted)}, so none was chosen. Say which: {names}"
    raise ActionError(problem, code=ErrorCode.AMBIGUOUS)


def matching_options(wanted: str, options: list[Option], decorated: bool = False) -> list[Option]:
    """Return the options that fit `wanted` by the strictest rule that any of them meets."""
    exact = " ".join(wanted.split())
    plain = normalize(wanted)
    rules: list[Callable[[Option], bool]] = [
        lambda option: option.label == exact,
        lambda option: normalize(option.label) == plain,
        lambda option: normalize(option.path) == plain,
        # Among the labels 5 and 10, with the values 0 and 1, "1" does not mean 10.
        lambda option: option.value == wanted and parse_number(option.label) is None,
        lambda option: plain.endswith("…") and normalize(option.label).startswith(plain[:-1]),
        lambda option: decorated and bool(plain) and normalize(DECORATION.sub(" ", option.label)) == plain,
    ]
    for rule in rules:
        matches = [option for option in options if rule(option)]
        if matches:
            return matches
    ordinal = ORDINAL.fullmatch(exact)
    if not ordinal:
        return []
    twins = [option for option in options if normalize(option.label) == normalize(ordinal[1])]
    position = int(ordinal[2])
    return twins[position - 1 : position] if len(twins) > 1 else []


def is_qualified(wanted: str, label: str) -> bool:
    """Return whether `wanted` is `label` with a group or a position, which tells it from options of the same label."""
    pattern = rf".+ > {re.escape(normalize(label))}|{re.escape(normalize(label))} #\d+"
    return re.fullmatch(pattern, normalize(wanted)) is not None


def no_such_option(field: Element, wanted: str, labels: list[str]) -> ActionError:
    """Return the error for a missing option, which lists the nearest ones."""
    labels = list(dict.fromkeys(label for label in labels if label))
    if not labels:
        return ActionError(f"{field.name} shows no options: click or type instead", code=ErrorCode.NO_OPTION)
    if len(labels) <= MAX_LISTED:
        introduction = "It has"
    else:
        introduction = f"The nearest of its {len(labels)} are"
        containing = [label for label in labels if normalize(wanted) in normalize(label)]
        labels = get_close_matches(wanted, containing or labels, MAX_LISTED, cutoff=0)
    listed = ", ".join(quoted(label) for label in labels)
    problem = f"{field.name} has no option {quoted(wanted)}. {introduction} {listed}"
    return ActionError(problem, code=ErrorCode.NO_OPTION)


def check_enabled(field: Element, option: Option) -> None:
    """Raise ActionError if the option is disabled."""
    if option.disabled:
        raise ActionError(f"{field.name} has the option {quoted(option.label)} disabled", code=ErrorCode.DISABLED)


def _distinct_names(options: list[Option]) -> list[str]:
    """Return a name for each option that `find_option` accepts for it alone."""
    labels = [option.label for option in options]
    if len(set(labels)) == len(options):
        return labels
    paths = [option.path for option in options]
    if all(option.group for option in options) and len(set(paths)) == len(options):
        return paths
    return [f"{label} #{labels[: position + 1].count(label)}" for position, label in enumerate(labels)]
