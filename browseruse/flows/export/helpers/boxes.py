"""Set a whole group of checkboxes."""

from __future__ import annotations

from playwright.sync_api import Locator

from browseruse.flows.export.helpers.patterns import named
from browseruse.flows.export.helpers.watch import Watch
from browseruse.flows.filters import split_items


def choose_boxes(watch: Watch, boxes: Locator, *values: str) -> None:
    """Tick the boxes that the values list, and clear the group's others."""
    page = boxes.page
    boxes.first.wait_for(state="attached")
    wanted = []
    for value in values:
        for label in split_items(value):
            by_name = page.get_by_label(named(label))
            for role in ("checkbox", "radio", "switch"):
                by_name = by_name.or_(page.get_by_role(role, name=named(label)))
            box = boxes.and_(by_name)
            assert box.count() == 1, f"{box.count()} boxes of the group are called {label!r}"
            wanted.append(box)
    for box in boxes.all():  # clear first, since a group may have a limit
        is_radio = box.and_(page.get_by_role("radio")).count()
        if not is_radio and not any(box.and_(each).count() for each in wanted):
            watch.check(box, checked=False)
    for box in wanted:
        watch.check(box)
