"""Describing an element with as few words as will find it again, and only it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any
from urllib.parse import urljoin

from browseruse.actions.session import Session
from browseruse.core.text import contains_part, contains_words, normalize, same_label
from browseruse.flows.addresses import path_of
from browseruse.flows.locate.controls import ControlFacts
from browseruse.flows.locate.finder import Finder, Surroundings, search_words, words_of_matches, words_within
from browseruse.flows.parts import FIELDS, Selector
from browseruse.flows.record.export_hints import add_export_hints
from browseruse.flows.record.labels import has_only_counts, positions_named
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Click, SelectOption, SetChecked, TypeText
from browseruse.flows.variables import PLACEHOLDER, filled, names_in
from browseruse.flows.wording import DATED, is_stable, stable_part
from browseruse.guards.redact import placeholder
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

Keys = dict[str, Any]  # of a Selector
PASSAGE_LENGTH = 60  # a date in so long a label is a stamp on it, not its name
MAX_CELL_LENGTH = 120
MAX_CELLS_TRIED = 8
MIN_SENTENCE_WORDS = 5
CHOICE_ROLES = ("radio", "option", "menuitemradio")


@dataclass
class TargetDescriber:
    session: Session
    templater: Templater
    task: str

    def selector_for(self, index: int, snapshot: Snapshot, tool: str) -> Selector | None:
        """Describe the element with this number. If `snapshot` is partial, the rest is searched for twins."""
        element = snapshot.elements.get(index)
        if element and snapshot.partial and self._is_known_by_address(element, snapshot):
            return self._by_address(element, Finder(self.session, snapshot), tool)
        if not element or snapshot.partial:
            words = []
            if element and not self._needs_whole_list(element, Finder(self.session, snapshot), tool):
                by_row = self._by_row(element, Finder(self.session, snapshot), tool)
                if by_row:
                    return by_row
                words = self._words_of_twins(element)
            snapshot = self.session.peek(whole=not words, words=words)
            element = snapshot.elements.get(index)
        if not element:
            return None
        finder = Finder(self.session, snapshot)
        selector = self._by_position(element, finder) or self._as_cell(element, finder, tool)
        selector = selector or self._describe(element, finder)
        self._note_row_column(selector, element, finder)
        add_export_hints(selector, element, finder, self.templater, tool)
        return selector

    def _note_row_column(self, selector: Selector, element: Element, finder: Finder) -> None:
        """Another value may stand in another column of another row, as a name does under Manager."""
        if not selector.row_words or not names_in(selector.row_words[0]):
            return
        words = filled(selector, self.templater.values).row_words[0]
        (cells,) = finder.row_columns([element])
        headers = [header for header, text in cells.items() if contains_words(text, words)]
        if len(headers) == 1 and is_stable(headers[0]):
            selector.row_column = self._template(headers[0])

    def link_to(self, url: str) -> Selector | None:
        """Describe the link to an address with an id in it, if a variable or a position is what picks that link."""
        if is_stable(self.templater.url(path_of(url, query=True))):
            return None
        page = self.session.peek()
        address = urljoin(page.url, url.strip())
        for element in page.elements.values():
            selector = self.selector_for(element.index, page, Click.tool) if element.href == address else None
            if not selector:
                continue
            if selector.position or any(self.templater.variables_in(text) for text in selector.texts()):
                selector.href = None
                return selector
        return None

    def _is_known_by_address(self, element: Element, snapshot: Snapshot) -> bool:
        """Most of what is clicked on a large page is a link, and its address spares reading all the page."""
        if not element.href or "#" in element.href or not is_stable(path_of(element.href, query=True)):
            return False
        is_alone = sum(other.label == element.label for other in snapshot.elements.values()) == 1
        return is_alone and not positions_named(self.task) and not names_in(self._template(element.label))

    def _by_address(self, link: Element, finder: Finder, tool: str) -> Selector:
        selector = self._by_label(link, finder).model_copy(update={"href": self._href(link)})
        add_export_hints(selector, link, finder, self.templater, tool)
        return selector

    def _needs_whole_list(self, element: Element, finder: Finder, tool: str) -> bool:
        """Whether it may be meant by its position or as a cell, so that elements with other labels matter."""
        may_be_positioned = bool(positions_named(self.task))
        if not may_be_positioned and element.role in ("link", "button", *FIELDS):
            return False
        (facts,) = finder.facts([element])
        return (may_be_positioned and facts.in_list) or _is_like_a_cell(element, facts, tool)

    def _by_row(self, element: Element, near: Finder, tool: str) -> Selector | None:
        """Describe it among its near twins, and keep that if a search for the row's words finds no other match."""
        if not any(each.label == element.label and each is not element for each in near.snapshot.elements.values()):
            return None
        selector = self._describe(element, near)
        if not selector.row_words or selector.label is None or selector.any_number:
            return None
        words = words_of_matches(filled(selector, self.templater.values))
        if not words:
            return None
        searched = Finder(self.session, self.session.peek(words=words))
        if not self._finds(searched, selector, element):
            return None
        self._note_row_column(selector, element, near)
        add_export_hints(selector, element, near, self.templater, tool)
        return selector

    def _words_of_twins(self, element: Element) -> list[str]:
        """Return words that each element has which a selector for this one could match, or none if that is unknown."""
        label = self._label_of(element)
        variables = self.templater.variables_in(label)
        if not variables or PLACEHOLDER.fullmatch(label):
            return search_words(self.session.secrets.redact(element.label), with_numbers=bool(variables))
        value = self.templater.values[variables[0]]
        return words_within(value) if contains_words(element.label, value) else []

    def _by_label(self, element: Element, finder: Finder) -> Selector:
        tag = None if element.role or element.label else element.tag
        base = Selector(role=element.role or None, tag=tag, label=self._label_of(element), frame=list(element.frame))
        base.any_number = self._has_a_count(element, base, finder)
        return base

    def _describe(self, element: Element, finder: Finder) -> Selector:
        base = self._by_label(element, finder)
        if element.index not in self._indices(finder.matches(filled(base, self.templater.values))):
            base.label = Templater({}).shown(element.label)  # it holds a value in a way that cannot be undone
        twins = finder.namesakes(filled(base, self.templater.values))
        position = self._indices(twins).index(element.index)
        around = finder.surroundings(twins)[position]
        for keys in self._ways(element, base, around, finder, has_twins=len(twins) > 1):
            selector = base.model_copy(update=keys)
            if self._finds(finder, selector, element):
                return selector
        (facts,) = finder.facts([element])
        last_ways = []
        if facts.group:
            last_ways.append(base.model_copy(update={"group": self._template(facts.group)}))
        if facts.column:
            last_ways += self._in_column(element, base, finder)
        for selector in last_ways:
            if self._finds(finder, selector, element):
                return selector
        return base.model_copy(update={"nth": position + 1, "of": len(twins)})

    def _label_of(self, element: Element) -> str:
        """Return the template for a label. That of an option may be a value in another spelling, as No is of false."""
        template = self._template(element.label)
        if element.role not in CHOICE_ROLES or not element.label:
            return template
        return self.templater.whole(self.session.secrets.redact(element.label)) or template

    def _has_a_count(self, element: Element, base: Selector, finder: Finder) -> bool:
        """Whether the label's numbers are counts or totals, and no other control differs from it only in those."""
        if element.role in CHOICE_ROLES or names_in(base.label or "") or not re.search(r"\d", element.label):
            return False
        if same_label(element.label, re.sub(r"\d", "0", element.label)):
            return False  # "Cart (3)" is "Cart (4)" anyway
        (facts,) = finder.facts([element])
        if not has_only_counts(element.label, facts.badges, PLACEHOLDER.sub(" ", self.task)):
            return False
        alike = finder.namesakes(base.model_copy(update={"any_number": True}))
        return all(each.label == element.label for each in alike)

    def _by_position(self, element: Element, finder: Finder) -> Selector | None:
        """If the task asks for the first or the last of a list, and this is it, return a selector that says so."""
        positions = positions_named(self.task)
        if not positions or finder.snapshot.partial or not finder.facts([element])[0].in_list:
            return None
        (facts,) = finder.facts([element])
        label = self._template(element.label)
        base = _of_its_kind(element)
        twins = finder.namesakes(base.model_copy(update={"label": element.label}))
        around = finder.surroundings(twins)[self._indices(twins).index(element.index)]
        cells = self._cells(element, around)
        by_variable = [cell for cell in cells if names_in(cell)]
        if names_in(label) or not all(PLACEHOLDER.fullmatch(cell) for cell in by_variable):
            return None
        named = by_variable or [cell for cell in cells if contains_words(self.task, cell)]  # "the first unpaid one"
        ways: list[Keys] = []
        if len(twins) > 1 or element.role != "link" or contains_words(self.task, element.label):
            ways.append({"label": label})
        elif facts.column:
            ways.append({"column": self._template(facts.column)})
        elif around.section:
            ways.append({"section": self._template(around.section)})
        for keys, position in product(ways, positions):
            selector = base.model_copy(update=keys | {"position": position, "row": named[:1]})
            is_only_one = len(finder.matches(filled(selector, self.templater.values))) == 1
            if is_only_one and (len(positions) > 1 or by_variable):
                continue  # a list of one does not show at which end the newest stands, nor that a position is meant
            if finder.find(filled(selector, self.templater.values)) is element:
                return selector
        return None

    def _as_cell(self, element: Element, finder: Finder, tool: str) -> Selector | None:
        """Return a cell's selector by its row and its column. What a cell holds today is not its name."""
        if element.role in ("link", "button", *FIELDS) or finder.snapshot.partial:
            return None
        (facts,) = finder.facts([element])
        if not _is_like_a_cell(element, facts, tool):
            return None
        label = self._template(element.label)
        is_named = names_in(label) or (self.task and contains_words(self.task, element.label))
        if is_named and tool not in (TypeText.tool, SelectOption.tool, SetChecked.tool):
            return None
        ways = self._in_column(element, _of_its_kind(element), finder)
        meant = [way for way in ways if names_in(way.row_words[0]) or self._is_in_task(way.row_words[0])]
        return next((way for way in meant if self._finds(finder, way, element)), None)

    def _in_column(self, element: Element, base: Selector, finder: Finder) -> list[Selector]:
        """Return the selectors that add to `base` the element's column and one other cell of its row."""
        (facts,) = finder.facts([element])
        in_column = base.model_copy(update={"column": self._template(facts.column)})
        twins = finder.namesakes(filled(in_column, self.templater.values))
        if element.index not in self._indices(twins):
            return []
        around = finder.surroundings(twins)[self._indices(twins).index(element.index)]
        return [in_column.model_copy(update=keys) for keys in self._row_keys(self._cells(element, around), around)]

    def _ways(
        self, element: Element, base: Selector, around: Surroundings, finder: Finder, has_twins: bool
    ) -> Iterator[Keys]:
        """Yield what could be added to the role and label, the most natural first."""
        label = base.label or ""
        cells = self._cells(element, around)
        rows = self._row_keys(cells, around)
        section = self._template(around.section)
        sections = [{"section": section}] if section else []
        label_variables = self.templater.variables_in(label)
        row_has_a_variable = bool(cells and names_in(cells[0]))

        if label_variables and element.role == "radio":
            yield from self._radio_group(element, around, finder)  # another group may have the same answers
        if label_variables:
            if not PLACEHOLDER.fullmatch(label) and not self._is_formula(label, element, finder):
                yield {"label": None} | self._within("label", [element.label], label_variables[0])
        elif around.listed and cells and (row_has_a_variable or self._is_in_task(cells[0], apart_from=label)):
            yield from rows  # even if it has no twin today: "Delete" must not come to mean another's
        elif self.templater.variables_in(section) and PLACEHOLDER.fullmatch(section):
            yield from sections
        if len(label) > PASSAGE_LENGTH and DATED.search(label) and not label_variables and stable_part(label):
            yield {"label": None, "label_has": stable_part(label)}
        name = element.attributes.get("name")
        if name and not element.label and is_stable(name):
            yield {"name": name}
        if has_twins and element.label and not element.role:
            yield {"tag": element.tag}
        yield {}

        if around.listed or row_has_a_variable:
            yield from [*rows, *sections]
        else:
            yield from [*sections, *rows]
        for pair in combinations(cells[:5], 2):
            yield {"row": list(pair)}
        if section:
            yield from (row | {"section": section} for row in rows[:3])
        if name:
            yield {"name": name}
        if element.href and is_stable(self._href(element)):
            yield {"href": self._href(element)}

    def _radio_group(self, element: Element, around: Surroundings, finder: Finder) -> Iterator[Keys]:
        (facts,) = finder.facts([element])
        name = element.attributes.get("name")
        if facts.group and facts.group == around.section:
            yield {"section": self._template(around.section)}
        if name and is_stable(name) and not around.listed:
            yield {"name": name}
        other_radios = [each for each in finder.snapshot.elements.values() if each.role == "radio"]
        if not facts.group or facts.group == name:
            return
        if finder.snapshot.partial or any(each.group != facts.group for each in finder.facts(other_radios)):
            yield {"group": self._template(facts.group)}

    def _cells(self, element: Element, around: Surroundings) -> list[str]:
        """Return the templates of the other cells of its row, the most telling first."""
        others = [cell for cell in around.row if normalize(cell) != normalize(element.label)]
        others = [cell for cell in others if not self._is_chance_mention(cell)]
        cells = [self._template(cell) for cell in others if len(cell) <= MAX_CELL_LENGTH]
        common = {self._template(cell) for cell in around.common}

        def rank(cell: str) -> tuple[bool, ...]:
            return not names_in(cell), cell in common, not self._is_in_task(cell), not is_stable(cell)

        return sorted(cells, key=rank)

    def _row_keys(self, cells: list[str], around: Surroundings) -> list[Keys]:
        rows: list[Keys] = [{"row": [cell]} for cell in cells[:MAX_CELLS_TRIED]]
        names = dict.fromkeys(name for cell in cells for name in self.templater.variables_in(cell))
        for name in names:
            if placeholder(name) not in cells:  # the rest of the cell belongs to this value
                rows.insert(0, self._within("row", around.row, name))
        return rows

    def _is_chance_mention(self, cell: str) -> bool:
        """Whether the cell is a sentence, such as a help text, in which an ordinary word happens to equal a value."""
        values = [self.templater.values[name] for name in self.templater.variables_in(self._template(cell))]
        is_sentence = sum(word.islower() for word in cell.split()) >= MIN_SENTENCE_WORDS
        are_plain_words = all(value.isalpha() and value.lower() in cell for value in values)
        return bool(values) and is_sentence and are_plain_words and not contains_part(cell, values[0])

    def _within(self, key: str, texts: list[str], name: str) -> Keys:
        """Return the key for a value within a text. If it stood apart, another value must stand apart too."""
        stands_apart = any(contains_part(text, self.templater.values[name]) for text in texts)
        return {f"{key}_part" if stands_apart else f"{key}_has": placeholder(name)}

    def _is_formula(self, label: str, element: Element, finder: Finder) -> bool:
        """Whether the rest of the label is the page's wording, as in "Delete Ada", or data, as in "Ada Lovelace"."""
        if element.role == "button":
            return True
        fixed_parts = PLACEHOLDER.split(label)[::2]
        pattern = ".+".join(re.escape(part) for part in fixed_parts)

        def has_others(page: Snapshot) -> bool:
            other_labels = {each.label for each in page.elements.values()} - {element.label}
            return any(re.fullmatch(pattern, other) for other in other_labels)

        if has_others(finder.snapshot) or not finder.snapshot.partial:
            return has_others(finder.snapshot)
        words = search_words(" ".join(fixed_parts).strip(), with_numbers=False)
        return has_others(self.session.peek(whole=not words, words=words))

    def _finds(self, finder: Finder, selector: Selector, element: Element) -> bool:
        wanted = filled(selector, self.templater.values)
        return element.index in self._indices(finder.matches(wanted)) and finder.find(wanted) is not None

    def _href(self, element: Element) -> str:
        return self.templater.url(path_of(element.href, query=True))

    def _template(self, text: str) -> str:
        """Return the template for a text of the page. Words that the task itself has stay as they are."""
        text = self.session.secrets.redact(text)
        is_fixed = contains_words(PLACEHOLDER.sub(" ", self.task), text) and text not in self.templater.values.values()
        templater = Templater({}, self.templater.secrets) if is_fixed else self.templater
        return templater.label(text)

    def _is_in_task(self, cell: str, apart_from: str = "") -> bool:
        """Whether the task speaks of this cell. With no task to go by, it may."""
        if not self.task or contains_words(self.task, cell):
            return True
        names = [word for word in re.findall(r"\w{3,}", cell) if not word.islower()]
        return any(contains_words(self.task, word) and not contains_words(apart_from, word) for word in names)

    @staticmethod
    def _indices(elements: list[Element]) -> list[int]:
        return [element.index for element in elements]


def _is_like_a_cell(element: Element, facts: ControlFacts, tool: str) -> bool:
    is_plain_control = element.role in ("link", "button", *FIELDS)
    return not is_plain_control and bool(facts.column) and (facts.is_cell or tool == SetChecked.tool)


def _of_its_kind(element: Element) -> Selector:
    """Return the selector for all elements with this one's role, or else its tag."""
    return Selector(role=element.role or None, tag=None if element.role else element.tag, frame=list(element.frame))
