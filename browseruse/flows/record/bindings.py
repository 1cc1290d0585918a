"""Keeping track of why each variable was put into a step, so that a guess is never saved as a fact."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from browseruse.core.text import contains_words
from browseruse.flows.filters import NUMBER_FORMAT, parse_yes_or_no
from browseruse.flows.parts import Expectation
from browseruse.flows.record.respelling import UNIT_CODES, unit_of_filter
from browseruse.flows.steps import Step, TypeText
from browseruse.flows.variables import BRACES, PLACEHOLDER, filters_of, names_in


@dataclass
class Binding:
    """One place where a text of the run became a placeholder."""

    text: str
    templates: list[str]  # the one that was written, then those that would have been as good
    is_named: bool = False  # the model or the field's name says which variable it is
    step: Step | None = None

    @property
    def is_sure(self) -> bool:
        """Whether a name says which variable it is, and only one spelling fits."""
        return self.is_named and len(self.templates) == 1

    @property
    def names(self) -> list[str]:
        """The variables that it may stand for."""
        return list(dict.fromkeys(name for template in self.templates for name in names_in(template)))


@dataclass
class Settled:
    """The steps of a recording, once all that it showed has been weighed."""

    steps: list[Step | None]
    unsure: list[list[str]] = field(default_factory=list)

    def add_unsure(self, names: Collection[str]) -> None:
        """Note variables whose places are in doubt."""
        if names and sorted(names) not in self.unsure:
            self.unsure.append(sorted(names))


def settle(steps: list[Step | None], bindings: list[Binding], task: str) -> Settled:
    """Correct the guesses that other steps have disproved, and list the variables that remain in doubt."""
    settled = Settled(list(steps))
    positions = {id(step): position for position, step in enumerate(steps) if step}
    bindings = [each for each in bindings if id(each.step) in positions]
    for binding in bindings:
        template = _best_template(binding, [each for each in bindings if each is not binding], task)
        position = positions[id(binding.step)]
        if template is None:
            settled.add_unsure(binding.names)
        else:
            settled.steps[position] = _with_replaced(settled.steps[position], binding.templates[0], template)
    for name in _dates_in_too_few_parts(settled.steps):
        settled.add_unsure([name])
    return settled


def _best_template(binding: Binding, others: list[Binding], task: str) -> str | None:
    """Return what to write in the place of a binding, given the run's other bindings; or None if it stays in doubt."""
    if binding.is_sure:
        return binding.templates[0]
    taken = {each.templates[0] for each in others if each.is_sure}
    placed = {name for template in taken for name in names_in(template)}
    is_answer = binding.text.isalpha() and parse_yes_or_no(binding.text) is not None
    # A task that has no placeholder for a variable may give its value in words, and that is no coincidence.
    has_placeholders = set(binding.names) <= set(names_in(task))
    is_in_task = has_placeholders and contains_words(PLACEHOLDER.sub(" ", task), binding.text)
    if not binding.is_named and (is_answer or is_in_task):  # the text may equal a value by chance
        if placed.issuperset(binding.names):
            return binding.text.replace("{{", BRACES)
        guesses = [each for each in others if not each.is_sure and set(each.names) & set(binding.names)]
        if any(not _is_one_choice(binding, each) for each in guesses):
            return None
    is_respelled_number = re.search(rf"\|{NUMBER_FORMAT}}}}}", binding.templates[0]) is not None
    is_typed_on_a_guess = isinstance(binding.step, TypeText) and not binding.is_named
    if is_respelled_number and is_typed_on_a_guess and placed.intersection(binding.names):
        return None  # a fee of 5.00 need not be the 5 seats that have their own field
    free = [template for template in binding.templates if template not in taken]
    if len(binding.templates) == 1 or len(free) == 1:
        return (free or binding.templates)[0]
    return None


def _is_one_choice(one: Binding, other: Binding) -> bool:
    """Whether one step types a value and the other clicks its suggestion."""
    targets = [each.step.target for each in (one, other) if each.step and each.step.target]
    return [target.role for target in targets].count("option") == 1


def action_texts(step: Step) -> list[str]:
    """Return the texts of a step, apart from those of its `then`."""
    return list(step.model_copy(update={"then": Expectation()}).own_texts())


def _with_replaced(step: Step | None, old: str, new: str) -> Step | None:
    if step is None or old == new:
        return step
    return step.rewritten(lambda _, text: text.replace(old, new))


def _dates_in_too_few_parts(steps: list[Step | None]) -> list[str]:
    """Return the dates of which the steps enter some parts and not others, which would keep their recorded values."""
    units: dict[str, set[str]] = {}
    texts = [text for step in steps if step for text in action_texts(step)]
    for text in texts:
        for match in PLACEHOLDER.finditer(text):
            unit = unit_of_filter("|".join(filters_of(match)))
            if unit:
                units.setdefault(match[1], set()).add(unit)
    return [name for name, found in units.items() if found != set(UNIT_CODES)]
