"""Click, drag, scroll, select text and give files, where one call of Playwright's is not enough."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Download, FileChooser, Locator, Page, Position

from browseruse.flows.export.helpers.activity import wait_for_timers
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling

CLICK_POINT_JS = read_script("click_point.js")
SELECT_TEXT_JS = read_script("select_text.js")
SCROLL_ROWS_JS = read_script("scroll_rows.js")
MAX_ROW_SCREENS = 500
DRAG_START_PIXELS = 6  # libraries take up an element only once it has moved a little
SCROLL_SHARE = 0.85  # of the visible height or width
SCROLL_TO_END_PIXELS = 10_000_000


def click_control(control: Locator) -> None:
    """Click a field or a box where a person would. It may lie under its own label or face, or be hidden in them."""
    element = control.element_handle()
    element.wait_for_element_state("enabled")
    for _ in polling(control.page):
        found = element.evaluate_handle(CLICK_POINT_JS).as_element()
        if found:
            found.click()
            return
        element = control.element_handle()
    raise AssertionError(f"something covers {control}")


def spot(target: Locator, x: float | None, y: float | None) -> Position:
    """Return a point within the target. A coordinate that is not given is its middle."""
    box = target.bounding_box()
    assert box, f"{target} is not visible"
    return {"x": box["width"] / 2 if x is None else x, "y": box["height"] / 2 if y is None else y}


def drag(
    source: Locator,
    onto: Locator | None = None,
    at: tuple[float | None, float | None] = (None, None),
    by: tuple[float, float] = (0, 0),
    via: Sequence[tuple[float, float]] = (),
) -> None:
    """Drag from the point `at` in the source, through the offsets `via`, onto another element or `by` an offset."""
    mouse = source.page.mouse
    x, y = _point_on_page(source, *at)
    mouse.move(x, y)
    mouse.down()
    for dx, dy in via:
        mouse.move(x + dx, y + dy, steps=3)
    if onto:
        mouse.move(x + DRAG_START_PIXELS, y + DRAG_START_PIXELS, steps=2)
        x, y = _point_on_page(onto, None, None)
    for steps in (8, 1):  # a drop target reacts only to a second move over it
        mouse.move(x + by[0], y + by[1], steps=steps)
        source.page.wait_for_timeout(50)
    mouse.up()


def _point_on_page(target: Locator, x: float | None, y: float | None) -> tuple[float, float]:
    target.scroll_into_view_if_needed()
    point = spot(target, x, y)
    box = target.bounding_box()
    assert box
    return box["x"] + point["x"], box["y"] + point["y"]


def scroll(page: Page, direction: str, within: Locator | None = None) -> None:
    """Turn the mouse wheel over the page, or over a box in it."""
    size = within.bounding_box() if within else page.viewport_size
    assert size
    if within:
        within.hover()
    else:
        page.mouse.move(size["width"] / 2, size["height"] / 2)
    sign = -1 if direction in ("up", "left", "top") else 1
    if direction in ("left", "right"):
        page.mouse.wheel(sign * SCROLL_SHARE * size["width"], 0)
    elif direction in ("up", "down"):
        page.mouse.wheel(0, sign * SCROLL_SHARE * size["height"])
    else:
        page.mouse.wheel(0, sign * SCROLL_TO_END_PIXELS)
    page.wait_for_timeout(200)


def scroll_to_row(target: Locator) -> None:
    """Scroll until the target is drawn, if it is missing from a grid or a list that draws only the rows in view."""
    if target.count():
        return
    page = target.page
    scroll_rows = page.evaluate_handle(SCROLL_ROWS_JS)
    for screen in range(MAX_ROW_SCREENS):
        has_moved = scroll_rows.evaluate("(scroll, toTop) => scroll(toTop)", screen == 0)
        if screen and not has_moved:
            return
        wait_for_timers(page)
        if target.count():
            return


def select_text(page: Page, text: str) -> None:
    """Select a passage. A long one is given by its ends, with an ellipsis between them."""
    ends = re.split(r" (?:\u2026|\.\.\.) ", text)
    for _ in polling(page):
        if any(frame.evaluate(SELECT_TEXT_JS, ends) for frame in page.frames):
            return
    raise AssertionError(f"the page has no text {text!r}")


def upload(target: Locator, *files: Path | str, all_at_once: bool = False) -> None:
    """Give files to the chooser that the target opens. A field for one gets the last, unless it must take all."""
    with target.page.expect_file_chooser() as opened:
        click_control(target)
    chooser: FileChooser = opened.value
    chosen = files if chooser.is_multiple() or all_at_once else files[-1:]
    chooser.set_files([str(file) for file in chosen])


def save_download(download: Download, name: str) -> None:
    """Keep a download in `downloads/` under a name. It keeps its extension."""
    name = re.sub(r"[/\\]", "-", name)
    suffix = Path(download.suggested_filename).suffix
    download.save_as(Path("downloads", name if name.lower().endswith(suffix.lower()) else name + suffix))


def drop_file(zone: Locator, file: Path | str) -> None:
    """Drop a file on a zone that has no chooser."""
    zone.drop({"files": file})
