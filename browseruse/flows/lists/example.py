"""From the values of one item to the `read_list` step that reads them all."""

from __future__ import annotations

from browseruse.actions.session import Session
from browseruse.core.describe import quote_some
from browseruse.core.messages import Json
from browseruse.flows.lists.page import ListError, ListPage
from browseruse.flows.lists.patterns import pattern_for
from browseruse.flows.parts import Column, Selector
from browseruse.flows.steps import ReadList
from browseruse.snapshots.lines import Element


def step_from_example(session: Session, name: str, example: dict[str, str], index: int | None) -> ReadList:
    """Return the step for the one list with this item. `index` numbers the control that brings more.

    Raises ListError, which says what would help, if the example fits no list or several.
    """
    snapshot = session.peek(whole=True)
    control = None if index is None else snapshot.elements.get(index)
    if index is not None and not control:
        raise ListError(f"there is no element [{index}] on this page: use a number from the last snapshot")
    values = [{"name": column, "value": value} for column, value in example.items()]
    found = []
    absent = list(example.values())
    for frame in snapshot.places:
        control_id = control.index if control and control.place.document is frame.document else None
        answer = ListPage(session, session.settings.action_timeout, frame).call("learnList", values, control_id)
        if "step" in answer:
            found.append(answer)
        else:
            absent = [value for value in absent if value in answer["absent"]]
    if len(found) > 1:
        raise ListError("the example fits lists in several frames: give an item that only the right one has")
    if found:
        return _step_of(name, example, found[0], control)
    if absent:
        raise ListError(f"the page does not show {quote_some(absent)}: give each value exactly as the page writes it")
    raise ListError("no item of a list holds all these values: give the values of one item, in the columns' order")


def _step_of(name: str, example: dict[str, str], answer: Json, control: Element | None) -> ReadList:
    keys = answer["step"]
    columns = {}
    for (column_name, value), found, text in zip(example.items(), keys["columns"], answer["wholeTexts"], strict=True):
        column = Column.model_validate(found)
        if text:
            others = [other for other in example.values() if other != value]
            column.pattern = pattern_for(text, value, others)
            if not column.pattern:
                raise ListError(f'"{value}" cannot be told from the text around it: give all of {quote_some([text])}')
        column.optional = not value.strip()
        columns[column_name] = column
    step = ReadList(read_list=name, columns=columns, items=keys.get("items"), section=keys["section"] or None)
    if control:
        tag = None if control.role or control.label else control.tag
        step.next = Selector(role=control.role or None, tag=tag, label=control.label, frame=list(control.frame))
    return step
