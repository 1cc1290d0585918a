"""Checking, before anything is done, that each value suits the steps that use it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from browseruse.core.errors import SetupError
from browseruse.flows import steps
from browseruse.flows.filters import (
    UnsuitableValue,
    is_date_filter,
    require_date,
    require_day_number,
    require_yes_or_no,
    split_items,
)
from browseruse.flows.format import Flow
from browseruse.flows.parts import Expectation
from browseruse.flows.variables import PLACEHOLDER, fill, filters_of, names_in, relative_days

ISO_DATE = "2031-01-31"


class ValueChecker:
    """Checks sets of values for one flow. A batch makes one, and checks every row with it."""

    def __init__(self, flow: Flow, given: Mapping[str, str]) -> None:
        """`given` may hold `@today`."""
        self._flow = flow
        self._defaults = flow.defaults(relative_days(given))
        self._filtered = {match[0] for match in _placeholders(flow) if filters_of(match)}
        self._states = [step.checked for step in flow.walk() if isinstance(step, steps.SetChecked)]
        self._picks = [step for step in flow.walk() if isinstance(step, steps.PickDate)]

    def check(self, values: Mapping[str, str]) -> None:
        """Raise SetupError, naming the variable, for a value that its step cannot take."""
        for names in self._flow.unsure:
            self._check_unsure(names, values)
        for name in self._flow.unsent:
            if values.get(name) != self._defaults.get(name):
                raise SetupError(
                    f"the recording typed {name}, but no form was seen to send it, so other values are refused: "
                    "record it again; or, if the site did store it, delete `unsent` from the flow"
                )
        for template in self._filtered:
            fill(template, values)
        for template in self._states:
            _check(template, values, require_yes_or_no)
        for pick in self._picks:
            _check(pick.pick_date, values, require_day_number if pick.in_shown_month else require_date)

    def _check_unsure(self, names: list[str], values: Mapping[str, str]) -> None:
        given = [values.get(name) for name in names]
        is_as_recorded = given == [self._defaults.get(name) for name in names]
        are_equal = len(names) > 1 and len(set(given)) == 1  # then it does not matter which goes where
        if not (is_as_recorded or are_equal):
            raise SetupError(
                f"the recording could not tell where {' and '.join(names)} went, so other values are refused: "
                "record it again with values that differ; or correct the steps, and delete `unsure` from the flow"
            )


def examples_for_columns(flow: Flow, given: Mapping[str, str]) -> dict[str, str | None]:
    """Return for each variable a value that shows how its column's dates and numbers are to be spelled."""
    examples = flow.defaults(relative_days(given))
    for name in _date_variables(flow).intersection(examples):
        examples[name] = ISO_DATE  # the steps spell it, and no other spelling is sure to be read in only one way
    return examples


def _date_variables(flow: Flow) -> set[str]:
    """Return the variables that no step enters as they are spelled, since every step reads them as dates."""
    picked = [step.pick_date for step in flow.walk() if isinstance(step, steps.PickDate) and not step.in_shown_month]
    as_dates = set()
    as_text = set()
    for step in flow.walk():
        action = step.model_copy(update={"then": Expectation()})
        for text in action.own_texts():
            for match in PLACEHOLDER.finditer(text):
                if text in picked or any(is_date_filter(each) for each in filters_of(match)):
                    as_dates.add(match[1])
                else:
                    as_text.add(match[1])
    return as_dates - as_text - set(names_in(flow.url or ""))


def paths_of(step: steps.UploadFile, values: Mapping[str, str]) -> list[str]:
    """Return the files that an upload step names with these values. An empty cell names none."""
    text = fill(step.path, values)
    if step.several:
        return split_items(text)
    names = names_in(step.path)
    is_empty = bool(names) and not any(values.get(name, name).strip() for name in names)
    return [] if is_empty else [text]


def _check(template: str, values: Mapping[str, str], require: Callable[[str], object]) -> None:
    names = names_in(template)
    text = fill(template, values)
    if not text.strip() or not all(name in values for name in names):
        return  # an empty value changes nothing, and one that is read from a page is checked when it is used
    try:
        require(text)
    except UnsuitableValue as unsuitable:
        raise UnsuitableValue(f"{', '.join(names) or 'a step'}: {unsuitable}") from None


def _placeholders(flow: Flow) -> Iterator[re.Match[str]]:
    yield from PLACEHOLDER.finditer(flow.url or "")
    for step in flow.walk():
        for text in step.own_texts():
            yield from PLACEHOLDER.finditer(text)
