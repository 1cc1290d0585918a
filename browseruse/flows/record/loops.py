"""Turning the steps that were made for one item of a list into the steps of a `for_each`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from browseruse.core.errors import ActionError
from browseruse.core.text import contains_words, normalize
from browseruse.flows.addresses import path_pattern
from browseruse.flows.format import names_used_by
from browseruse.flows.lists.items import qualifies, unique_columns, values_of
from browseruse.flows.lists.pager import Item
from browseruse.flows.lists.reading import Reading
from browseruse.flows.parts import Expectation, Selector
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Click, ForEach, PickDate, Read, ReadList, Scroll, Step, walk
from browseruse.flows.variables import PLACEHOLDER, URL_KEYS, item_name, names_in
from browseruse.guards.redact import placeholder

KEYS_OF_OUR_OWN = ("role", "tag", "call", "take", "button", "widget", "shadow", "tab", "scroll", "answer_dialog")
KEYS_OF_NAMES = (
    "read",
    "read_list",
    "for_each",
    "into",
    "extract_text",
    "press_key",
    "keys",
    "items",
    "url",
    "checked",
)


@dataclass
class Example:
    """The steps that were made since a list was read."""

    reading: Reading
    steps: list[Step]
    holders: list[Item | None]  # for each step, the item of the list that held its target
    values: dict[str, str]  # of the variables, and of what the steps have read


def loop_from_example(example: Example, where: dict[str, str]) -> tuple[ForEach, Item]:
    """Return the loop, and the item that the steps were made for. Raises ActionError if they suit no other."""
    item = _item_of(example, where)
    maker = _StepTemplater(example, item, where)
    body: list[Step] = []
    for step, holder in zip(example.steps, example.holders, strict=True):
        if step.then.refused:
            raise ActionError(f"the site refused `{step}`, so the job was not done for the first item")
        if not maker.is_copy_of_a_column(step) and (body or not _only_moves_on(step, example.reading.step)):
            body.append(maker.templated(step, is_in_item=holder is not None))
    loop = ForEach(for_each=example.reading.step.read_list, where=where, steps=body)
    if not any(maker.uses_the_item(step) for step in walk(body)):
        raise ActionError("no step since read_list names the item, so each would do the very same again")
    return loop, item


def with_loops_folded(steps: list[Step]) -> list[Step]:
    """Return the steps without those that each `for_each` was made from, which it holds."""
    folded: list[Step] = []
    for step in steps:
        if isinstance(step, ForEach):
            starts = [n for n, each in enumerate(folded) if isinstance(each, ReadList) and each.gives == step.for_each]
            if starts:
                del folded[starts[-1] + 1 :]
        folded.append(step)
    return folded


def _item_of(example: Example, where: dict[str, str]) -> Item:
    """Return the one item that the steps acted in, or else the one whose value they typed or opened."""
    items = example.reading.items
    columns = unique_columns(items)[:1] or list(example.reading.step.columns)
    touched = []
    for holder in example.holders:
        touched += [item for item in items if holder and all(item[each] == holder[each] for each in columns)]
    if not touched:
        texts = [text for step in example.steps for text in _without_then(step).texts()]
        said = " \n ".join([*texts, *(example.values.get(name, "") for name in names_in(" ".join(texts)))])
        for column in unique_columns(items):
            touched = touched or [item for item in items if contains_words(said, item[column])]
    distinct = [item for n, item in enumerate(touched) if item not in touched[:n]]
    if not distinct:
        raise ActionError("first do the job for one item of the list, from the list's page, and then call for_each")
    if len(distinct) > 1:
        raise ActionError(f"the steps since read_list are about {len(distinct)} items, and must be about one")
    if not qualifies(distinct[0], where):
        ((column, value),) = where.items()
        raise ActionError(f'the item that you did has {column} "{distinct[0][column]}", not "{value}"')
    return distinct[0]


def _without_then(step: Step) -> Step:
    return step.model_copy(update={"then": Expectation()})


def _only_moves_on(step: Step, list_step: ReadList) -> bool:
    """Whether the step only brings more of the list into view, which a loop does by itself."""
    if isinstance(step, Click):
        label = step.click.label or ""
        return bool(list_step.next and label == list_step.next.label)
    return isinstance(step, Scroll)


class _StepTemplater:
    def __init__(self, example: Example, item: Item, where: dict[str, str]) -> None:
        self._name = example.reading.step.read_list
        self._columns = example.reading.step.columns
        self._example = example
        self._item = item
        items = example.reading.items
        self._unique = unique_columns(items)
        columns = dict.fromkeys([*self._unique, *item])
        varying = {column: item[column] for column in columns if column not in where and item[column]}
        # A word that other items have too, such as Open, may be a button's own label by chance.
        own = {name: value for name, value in varying.items() if sum(each[name] == value for each in items) == 1}
        self._all_values = Templater(values_of(self._name, varying))
        self._own_values = Templater(values_of(self._name, own))
        self._renamed: dict[str, str] = {}

    def is_copy_of_a_column(self, step: Step) -> bool:
        """Whether the step reads a value that the item has anyway. Later steps then take it from the item."""
        if not isinstance(step, Read):
            return False
        for name, value in self._all_values.values.items():
            if value == self._example.values.get(step.read):
                self._renamed[step.read] = name
                return True
        return False

    def uses_the_item(self, step: Step) -> bool:
        return any(name in self._all_values.values for name in names_used_by(_without_then(step)))

    def templated(self, step: Step, is_in_item: bool) -> Step:
        """Return the step with a placeholder wherever one of the item's values stood."""
        step = step.rewritten(lambda _, text: self._with_whole_values(text))
        result = step.rewritten(lambda key, text: self._rewrite(key, text, self._all_values))
        if step.target:
            # Within the item, a label that is a column's whole value is that column.
            is_cell = is_in_item and step.target.role == "link" and step.target.label in self._item.values()
            templater = self._all_values if is_cell else self._own_values
            target = step.target.rewritten(lambda key, text: self._rewrite(key, text, templater))
            key = "field" if isinstance(step, PickDate) else step.tool
            setattr(result, key, self._tied_to_item(target) if is_in_item else target)
        if is_in_item and step.target and step.target.label in step.then.gone:
            result.then.gone = []  # other items have the same control, though none may have had it today
            result.then.changed = True
        if result.then.url:
            result.then.url = path_pattern(result.then.url, self._item.values())
            if self.uses_the_item(result) and "*" not in result.then.url:
                result.then.url = re.sub(r"[^/]+(/?)$", r"*\1", result.then.url)  # another item leads to another page
        return result

    def _with_whole_values(self, template: str) -> str:
        """Put a variable's value back where it is only a part of one of the item's, as "sales" is of "sales-15"."""
        variables = Templater(self._example.values)
        for value in self._own_values.values.values():
            split = variables.shown(value)
            if split != value and not PLACEHOLDER.fullmatch(split) and "{{" not in value:
                template = template.replace(split, value)
        return template

    def _tied_to_item(self, target: Selector) -> Selector:
        """Return a selector that only the current item's element can match, even where it is the only one today."""
        loose = {"nth": None, "of": None, "href": None, "name": None, "section": None, "selector": None}
        target = target.model_copy(update={**loose, "position": None, "row": [], "row_has": None, "row_part": None})
        shown = [name for name in self._item if self._columns[name].take in ("text", "own_text") and self._item[name]]
        keys = [name for name in self._unique if name in shown]
        if any(item_name(self._name, name) in names_in(target.label_words) for name in keys):
            return target
        for name in keys[:1] or shown:
            value = placeholder(item_name(self._name, name))
            if normalize(target.label or "") == normalize(value):
                continue
            self._all_values.values.setdefault(item_name(self._name, name), self._item[name])
            if keys and (self._columns[name].pattern or self._columns[name].take == "own_text"):
                target.row_has = value
            elif not self._columns[name].pattern:
                target.row = [*target.row, value]
        return target

    def _rewrite(self, key: str, template: str, templater: Templater) -> str:
        if key in KEYS_OF_OUR_OWN or key in KEYS_OF_NAMES:
            return template
        replace = templater.url if key in URL_KEYS else templater.shown
        result = ""
        position = 0
        for match in PLACEHOLDER.finditer(template):
            result += replace(template[position : match.start()])
            name = match[1]
            result += match[0].replace(name, self._renamed[name], 1) if name in self._renamed else match[0]
            position = match.end()
        return result + replace(template[position:])
