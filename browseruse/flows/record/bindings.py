"""Keeping track of why each variable was put into a step, so that a guess is never saved as a fact."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from browseruse.core.text import contains_words
from browseruse.flows.filters import parse_yes_or_no
from browseruse.flows.parts import Expectation
from browseruse.flows.record.respelling import UNIT_CODES, unit_of_filter
from browseruse.flows.steps import Step
from browseruse.flows.variables import BRACES, PLACEHOLDER, filters_of, names_in


@dataclass
class Binding:
    """One place where a text of the run became a placeholder."""

    text: str
    templates: list[str]  # the one that was written, then those that would have been as good
    is_named: bool = False  # the model or the field's name says which variable it is
    step: Step | None = None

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
    named = {each.templates[0] for each in bindings if each.is_named and len(each.templates) == 1}
    named_variables = {name for template in named for name in names_in(template)}
    task_words = PLACEHOLDER.sub(" ", task)
    guessed_answers: list[str] = []
    for binding in bindings:
        if binding.is_named and len(binding.templates) == 1:
            continue
        is_answer = binding.text.isalpha() and parse_yes_or_no(binding.text) is not None
        free = [template for template in binding.templates if template not in named]
        if is_answer:
            free = [template for template in free if named_variables.isdisjoint(names_in(template))]
        if not free and (is_answer or contains_words(task_words, binding.text)):
            template = binding.text.replace("{{", BRACES)  # the variables have their own fields, so this is fixed
        elif len(free) == 1 or len(binding.templates) == 1:
            template = (free or binding.templates)[0]
        else:
            settled.add_unsure(binding.names)
            continue
        if is_answer:
            settled.add_unsure([name for name in names_in(template) if name in guessed_answers])
            guessed_answers += names_in(template)
        position = positions[id(binding.step)]
        settled.steps[position] = _with_replaced(settled.steps[position], binding.templates[0], template)
    for name in _dates_in_too_few_parts(settled.steps):
        settled.add_unsure([name])
    return settled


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
