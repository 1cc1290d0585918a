"""How the page changed, found by comparing the snapshots before and after an action."""

from __future__ import annotations

import re
from collections import Counter

from browseruse.core.effect import Alteration, Effect, PageChanges, Target
from browseruse.core.errors import ErrorCode
from browseruse.snapshots.lines import Element, Line, Text
from browseruse.snapshots.page import Snapshot

MAX_TEXTS = 20  # that are kept of those that appeared or vanished
MAX_ALTERATIONS = 3
MAX_MESSAGE_LINES = 3
MAX_CAPTION_LINES = 4  # before a control that is in no row
INCIDENTAL_STATES = re.compile(r" more-\w+")
NUMBER = re.compile(r"[\d.,:]+")


def target_of(element: Element) -> Target:
    return Target(
        element.index,
        element.role,
        element.tag,
        element.label,
        element.attributes,
        element.href,
        element.box,
        element.frame,
    )


def digest(page: Snapshot, *more: object) -> str:
    """Return a text that is the same for the same page, whatever its clocks show and however it is numbered."""
    lines = [(_key(line), round(line.distance / 50)) for line in page.lines]
    return f"{hash((page.url, page.above, *lines, *more)):x}"


def is_same_document(before: Snapshot, after: Snapshot) -> bool:
    return bool(before.places and after.places) and before.places[0].document is after.places[0].document


def compare(effect: Effect, before: Snapshot, after: Snapshot) -> None:
    """Fill in the effect's `appeared`, `vanished`, `changes` and `states`. Its navigation must be known already."""
    came = _only_in(after, before)
    went = _only_in(before, after)
    altered: list[tuple[Element, Element]] = []
    if not effect.navigation.new_document:
        for line in came:
            if isinstance(line, Element) and line.index in before.elements:
                altered.append((before.elements[line.index], line))
        if effect.target and effect.target.index in after.elements:
            effect.states = after.elements[effect.target.index].states
    kept_label = {new.index for old, new in altered if old.label == new.label}
    came = _without_elements(came, kept_label)
    went = _without_elements(went, kept_label)
    effect.appeared = _texts(came)
    effect.vanished = _texts(went)

    is_another_page = (effect.tab or effect.navigated) and before.url != after.url
    if is_another_page:
        return
    changes = effect.changes
    is_value_told = effect.value is not None or (effect.error and effect.error.code == ErrorCode.NOT_KEPT)
    typed_into = effect.target.index if effect.target and is_value_told else None
    alterations = [_alteration(old, new, ignore_value=new.index == typed_into) for old, new in altered]
    alterations = [each for each in alterations if each != Alteration(each.name)]
    changes.alterations = alterations[:MAX_ALTERATIONS]
    changes.more_alterations = len(alterations[MAX_ALTERATIONS:])
    uncovered = _uncovered(came, before, after)
    changes.overlay_gone = bool(uncovered)
    _note_arrivals(changes, _without_elements(came, uncovered | {new.index for _, new in altered}), after)
    if not effect.navigation.new_document:
        changes.renumbered = _renumbered(before, after, {*changes.new_elements, *uncovered})
    changes.more_unread = _reaches_beyond_reading(changes, before, after)
    if changes or altered:
        return
    if went:
        changes.lost_lines = len(went)
    elif [_key(line) for line in before.lines] != [_key(line) for line in after.lines]:
        changes.reordered = len(before.lines) == len(after.lines)
        changes.view_moved = not changes.reordered


def _key(line: Line) -> str:
    text = INCIDENTAL_STATES.sub("", line.unnumbered) if isinstance(line, Element) else line.text
    return NUMBER.sub("0", text) if line.restless else text


def _without_elements(lines: list[Line], indices: set[int]) -> list[Line]:
    return [line for line in lines if not (isinstance(line, Element) and line.index in indices)]


def _texts(lines: list[Line]) -> list[str]:
    texts = [line.label if isinstance(line, Element) else line.text for line in lines]
    return [text for text in texts if text][:MAX_TEXTS]


def _only_in(page: Snapshot, other: Snapshot) -> list[Line]:
    """Return the lines that the other page lacks, leaving out those that merely passed the edge of what was read."""
    clocks = {NUMBER.sub("0", _key(line)) for line in (*page.lines, *other.lines) if line.restless}

    def key(line: Line) -> str:
        text = _key(line)
        if clocks and NUMBER.sub("0", text) in clocks:
            return NUMBER.sub("0", text)
        return text

    unmatched = Counter(key(line) for line in other.lines)
    lines = []
    # An element is matched with itself first, so that the one of several alike that changed is found.
    for line in sorted(page.lines, key=lambda line: not _is_unaltered(line, other)):
        unmatched[key(line)] -= 1
        was_out_of_reach = other.partial and line.distance > page.height
        is_page_content = isinstance(line, Element) or not (line.covered or line.remark)
        if unmatched[key(line)] < 0 and is_page_content and not was_out_of_reach:
            lines.append(line)
    return lines


def _is_unaltered(line: Line, other: Snapshot) -> bool:
    if not isinstance(line, Element) or line.index not in other.elements:
        return False
    return _key(other.elements[line.index]) == _key(line)


def _covered_texts(page: Snapshot) -> list[str]:
    return [line.text for line in page.lines if isinstance(line, Text) and line.covered]


def _uncovered(came: list[Line], before: Snapshot, after: Snapshot) -> set[int]:
    """Return the elements that lay under an overlay which has gone. They are not new."""
    was_covered = _covered_texts(before)
    if len(was_covered) < max(2, 2 * len(_covered_texts(after))):
        return set()
    covered_text = "\n".join(was_covered)
    elements = [line for line in came if isinstance(line, Element)]
    if not any(element.label and element.label in covered_text for element in elements):
        return set()
    # A hint in brackets is not worked out for what is covered.
    return {each.index for each in elements if each.label in covered_text or each.label.startswith("(")}


def _alteration(old: Element, new: Element, ignore_value: bool) -> Alteration:
    was_only_a_hint = old.label.startswith("(") and not new.label  # a hint is shown only for what is empty
    if old.label != new.label and not was_only_a_hint:
        return Alteration(old.name, label=new.label)
    change = Alteration(new.name)
    change.gained_states = [state for state in new.states if state not in old.states and "-" not in state]
    lost = [state for state in old.states if state not in new.states and "-" not in state]
    change.lost_states = [state for state in lost if state != "collapsed"]
    if old.value != new.value and not ignore_value:
        change.value = new.value
    change.position = _changed_attribute(old, new, "at")
    change.size = _changed_attribute(old, new, "size")
    change.has_other_options = old.options != new.options
    return change


def _changed_attribute(old: Element, new: Element, name: str) -> str | None:
    was = old.attributes.get(name)
    now = new.attributes.get(name)
    return now if was and now and was != now else None


def _note_arrivals(changes: PageChanges, came: list[Line], page: Snapshot) -> None:
    elements = [line for line in came if isinstance(line, Element)]
    texts = [line for line in came if isinstance(line, Text)]
    list_rows = {element.passage for element in elements} - {0}
    changes.new_elements = sorted(element.index for element in elements)
    changes.new_lines = len(texts)
    changes.new_texts = [line.text for line in texts if line.passage not in list_rows][:MAX_TEXTS]
    is_message = len(texts) == len(changes.new_texts) <= (1 if elements else MAX_MESSAGE_LINES)
    captions = set() if is_message else _captions(page)
    changes.quotable_texts = [line.text for line in texts if id(line) not in captions][:MAX_TEXTS]


def _captions(page: Snapshot) -> set[int]:
    """Return the ids of the lines that tell equal controls apart, as in a list with a button in each row.

    They are of use only beside the controls' numbers, so they are left to the snapshot.
    """
    counts = Counter((element.role, element.label) for element in page.elements.values())
    rows = set()
    captions: set[int] = set()
    for position, line in enumerate(page.lines):
        if not isinstance(line, Element) or counts[line.role, line.label] < 2:
            continue
        if line.passage:
            rows.add(line.passage)
        else:
            captions.update(map(id, page.lines[max(0, position - MAX_CAPTION_LINES) : position]))
    return captions | {id(line) for line in page.lines if line.passage in rows}


def _renumbered(before: Snapshot, after: Snapshot, told: set[int]) -> list[int]:
    """Return the elements with a new number that look just like one which has gone."""
    gone = {_key(element) for index, element in before.elements.items() if index not in after.elements}
    arrivals = [each for each in after.elements.values() if each.index not in before.elements]
    within_reach = [each for each in arrivals if not (before.partial and each.distance > after.height)]
    return sorted(each.index for each in within_reach if _key(each) in gone and each.index not in told)


def _reaches_beyond_reading(changes: PageChanges, before: Snapshot, after: Snapshot) -> bool:
    """Whether the new elements run on to where the two snapshots can no longer be compared."""
    if not (before.partial or after.partial):
        return False
    new = set(changes.new_elements)
    elements = list(after.elements.values())
    for element, following in zip(elements, [*elements[1:], None], strict=False):
        if element.index not in new:
            continue
        if following is None:
            return after.partial and element.distance > 0
        if following.index not in new and following.index not in before.elements and following.distance > after.height:
            return True
    return False
