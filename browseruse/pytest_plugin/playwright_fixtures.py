"""Overrides of two pytest-playwright fixtures. Each calls the fixture that it overrides.

pytest-playwright is installed with browseruse, so it runs in suites that never asked for it.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import pytest
from playwright.sync_api import Browser, BrowserType, Error

NO_BROWSER = "no browser was found: run `playwright install chromium`, or set BROWSERUSE_BROWSER to Chrome's path"


@pytest.fixture(scope="session", autouse=True)
def delete_output_dir(request: pytest.FixtureRequest) -> None:
    """Let pytest-playwright empty `test-results/` only if some test uses Playwright."""
    if any("playwright" in getattr(item, "fixturenames", ()) for item in request.session.items):
        request.getfixturevalue("delete_output_dir")


@pytest.fixture(scope="session")
def launch_browser(
    launch_browser: Callable[..., Browser], browser_type: BrowserType, browser_type_launch_args: dict[str, Any]
) -> Callable[..., Browser]:
    """Launch the Chromium that browseruse's commands would, unless the suite has chosen a browser itself."""

    def launch(**options: Any) -> Browser:
        chosen = browser_type_launch_args | options
        if browser_type.name != "chromium" or chosen.get("executable_path") or chosen.get("channel"):
            return launch_browser(**options)
        if not os.environ.get("BROWSERUSE_BROWSER"):
            try:
                return launch_browser(**options)
            except Error as failure:
                if "Executable doesn't exist" not in failure.message:
                    raise
        path = _browser_on_this_machine(headed=chosen.get("headless") is False)
        return launch_browser(**options | {"executable_path": path})

    return launch


def _browser_on_this_machine(headed: bool) -> str:
    from browseruse.browser.launch import find_browser
    from browseruse.core.errors import SetupError
    from browseruse.core.settings import Settings

    try:
        path = find_browser(Settings.load(headed=headed))
    except SetupError as failure:
        raise pytest.fail.Exception(str(failure), pytrace=False) from None
    if path is None:
        pytest.fail(NO_BROWSER, pytrace=False)
    return path
