"""Turn Playwright's errors into one line for the user."""

from __future__ import annotations

from browseruse.core.settings import Settings


def first_line(failure: Exception) -> str:
    """Return Playwright's message without the name of the call and its log."""
    lines = str(failure).strip().splitlines()
    if not lines:
        return ""
    call, _, message = lines[0].partition(": ")
    names_a_call = "." in call and " " not in call  # such as "Page.goto"
    if message and names_a_call:
        return message
    return lines[0]


def launch_advice(failure: Exception, settings: Settings) -> str:
    """Return why the browser could not be started or attached to, and what to do about it."""
    if settings.cdp or settings.connect:
        setting = "BROWSERUSE_CDP" if settings.cdp else "BROWSERUSE_CONNECT"
        cause = first_line(failure).split("?")[0]  # the address may end in a token
        return f"cannot attach to the browser ({cause}): check {setting}"
    log = str(failure).lower()
    if "sandboxing failed" in log or "no usable sandbox" in log:
        return "Chromium's sandbox cannot run on this system: set BROWSERUSE_SANDBOX=false to go without it"
    if "shared libraries" in log or "missing dependencies" in log:
        return "the browser lacks system libraries: run `playwright install-deps chromium`"
    if "singleton" in log or "existing browser session" in log:
        return f"the profile {settings.profile} is in use: close the browser that has it open"
    if "x server" in log or "xserver" in log:
        return "the display cannot be opened: leave out --headed, or run under xvfb-run"
    return f"the browser did not start ({first_line(failure)}): set BROWSERUSE_BROWSER to another"
