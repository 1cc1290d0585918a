"""Ask the page what it is doing."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from playwright.sync_api import Error, Page

from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import pause, polling

ACTIVITY_JS = read_script("activity.js")
MAX_TIMERS_MS = 1200  # some pages never stop setting timers


def ask_frames(page: Page, question: str) -> list[Any]:
    """Call a function of ACTIVITY_JS in each frame, and return the answers."""
    answers = []
    for frame in page.frames:
        with suppress(Error):  # the frame is being replaced, or the tab has closed
            if frame.url:
                answers.append(frame.evaluate('(name) => window[Symbol.for("exported test")]?.[name]()', question))
    return answers


def wait_for_timers(page: Page) -> None:
    """Wait for the short timers and the animations that the step has set going."""
    pause(page, 20)  # a framework draws in the next frame
    for _ in polling(page, MAX_TIMERS_MS):
        if not any(ask_frames(page, "isBusy")):
            return
