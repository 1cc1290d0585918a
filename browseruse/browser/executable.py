"""Find a Chromium to run, or install Playwright's."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import BrowserType

from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings

# It starts and opens tabs far sooner than a full Chromium, but has no window and does not lock a profile.
HEADLESS_SHELL = "chromium-headless-shell"
COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge")
MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
WINDOWS_APPS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def find_browser(settings: Settings, chromium: BrowserType | None = None) -> str | None:
    """Return the path of the `browser` setting, else of Playwright's own if `chromium` is given, else the machine's."""
    if settings.browser:
        path = shutil.which(os.path.expanduser(settings.browser))
        if not path:
            raise SetupError(f"there is no browser at {settings.browser}: correct or unset BROWSERUSE_BROWSER")
        return path
    for candidate in _candidates(settings, chromium):
        path = shutil.which(candidate)
        if path:
            return path
    return None


def install_browser(chromium: BrowserType) -> str:
    """Download Playwright's Chromium, and return its path."""
    print("No Chrome, Chromium or Edge was found, so Playwright's Chromium is being installed.", file=sys.stderr)
    command = [sys.executable, "-m", "playwright", "install", "chromium"]
    installer = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if installer.returncode != 0:
        raise SetupError(
            "no browser was found, and Playwright's could not be downloaded: run `playwright install chromium`, "
            "or install Chrome (on Debian, `apt-get install chromium`), or set BROWSERUSE_BROWSER"
        )
    return chromium.executable_path


def _candidates(settings: Settings, chromium: BrowserType | None) -> Iterator[str]:
    if chromium:
        yield chromium.executable_path
    if not (settings.headed or settings.profile):
        yield HEADLESS_SHELL
    yield from COMMANDS
    for app in MAC_APPS:
        yield f"/Applications/{app}.app/Contents/MacOS/{app}"
    for variable in WINDOWS_FOLDERS:
        folder = os.environ.get(variable)
        if folder:
            for app in WINDOWS_APPS:
                yield str(Path(folder, app))
