"""Ask the page what it is doing, and how it has answered."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from playwright.sync_api import Error, Frame, Page

from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import pause, polling

ACTIVITY_JS = read_script("activity.js")
REFUSALS_JS = read_script("refusals.js")
ASK_JS = '(names) => names.flatMap((name) => window[Symbol.for("exported test")]?.[name]() ?? [])'
DRAWING_MS = 20  # a framework draws in the next frame
MAX_TIMERS_MS = 1200  # some pages never stop setting timers


def loaded_frames(page: Page) -> list[Frame]:
    """Return the page's frames, but for those that load only once they are in view, which would never answer."""
    return [frame for frame in page.frames if frame.url]


def ask_frames(page: Page, *questions: str) -> list[Any]:
    """Call functions of ACTIVITY_JS or REFUSALS_JS in each frame, and return all the answers in one list."""
    answers = []
    for frame in loaded_frames(page):
        with suppress(Error):  # the frame is being replaced, or the tab has closed
            answers += frame.evaluate(ASK_JS, list(questions))
    return answers


def wait_for_timers(page: Page) -> None:
    """Wait for the short timers and the animations that the step has set going."""
    pause(page, DRAWING_MS)
    for _ in polling(page, MAX_TIMERS_MS):
        if not any(ask_frames(page, "isBusy")):
            return
