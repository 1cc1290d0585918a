"""Finding a browser and starting it, or attaching to one."""

from __future__ import annotations

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import greenlet
from playwright.sync_api import Browser, BrowserContext, BrowserType, Error, Page, sync_playwright

from browseruse.browser.logins import read_login
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings

COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge")
# What Playwright itself runs unseen. It starts and opens tabs far sooner, but does not lock a profile that it uses.
HEADLESS_SHELL = "chromium-headless-shell"
MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
WINDOWS_APPS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
CONTEXT: dict[str, Any] = {"service_workers": "block", "accept_downloads": True}
NOWHERE = "https://off.invalid:1/"  # Chromium refuses this port before it looks up a name or asks a proxy
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-domain-reliability", "--no-pings"),
    # These services have no switch that turns them off, and a --disable-features of ours would replace Playwright's.
    *(f"--{service}={NOWHERE}" for service in ("gaia-url", "autofill-server-url", "gcm-checkin-url")),
    f"--component-updater=url-source={NOWHERE}",
]


def find_browser(settings: Settings, chromium: BrowserType | None = None) -> str | None:
    """The browser of the setting, else Playwright's own (looked for if `chromium` is given), else the machine's."""
    if settings.browser:
        if not (found := shutil.which(os.path.expanduser(settings.browser))):
            raise SetupError(f"there is no browser at {settings.browser}: correct or unset BROWSERUSE_BROWSER")
        return found
    folders = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places = [
        *([chromium.executable_path] if chromium else []),
        *([] if settings.headed or settings.profile else [HEADLESS_SHELL]),
        *COMMANDS,
        *(f"/Applications/{app}.app/Contents/MacOS/{app}" for app in MAC_APPS),
        *(str(Path(folder, app)) for folder in folders for app in WINDOWS_APPS),
    ]
    return next(filter(None, map(shutil.which, places)), None)


def launch_options(chromium: BrowserType, settings: Settings) -> dict[str, Any]:
    """What to pass to `chromium.launch`. With no browser on the machine, Playwright's own is installed."""
    if settings.headed and sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise SetupError("there is no display to show the browser on: leave out --headed, or run under xvfb-run")
    path = find_browser(settings, chromium) or _install(chromium)
    return {
        "executable_path": None if path == chromium.executable_path and not settings.profile else path,
        "headless": not settings.headed,
        "chromium_sandbox": settings.sandbox and not (hasattr(os, "geteuid") and os.geteuid() == 0),
        "args": QUIET,
        "proxy": _proxy(settings),
        "handle_sigint": False,
    }


@contextmanager
def start_browser(settings: Settings) -> Iterator[Browser]:
    with start_playwright() as chromium:
        with _explained(settings):
            if settings.cdp:
                browser = chromium.connect_over_cdp(settings.cdp)
            elif settings.connect:
                browser = chromium.connect(settings.connect)
            else:
                browser = chromium.launch(**launch_options(chromium, settings))
        try:
            yield browser
        finally:
            _close(browser)


def new_context(browser: Browser, settings: Settings) -> BrowserContext:
    login = read_login(settings.login) if settings.login else None
    try:
        return browser.new_context(storage_state=login, proxy=_proxy(settings), **CONTEXT)
    except Error as failure:
        cause = f"the saved login {settings.login} cannot be used" if login else "the browser gave no new window"
        raise SetupError(f"{cause}: {first_line(failure)}") from None


@contextmanager
def open_page(settings: Settings) -> Iterator[Page]:
    """A tab of our own: in a clean context, in the persistent profile, or beside the tabs of a running browser."""
    if settings.profile and (settings.login or settings.cdp or settings.connect):
        raise SetupError("a profile cannot be combined with a saved login or a running browser: choose one")
    with ExitStack() as stack:
        if settings.profile:
            try:
                settings.profile.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as failure:
                raise SetupError(f"{settings.profile} cannot be a profile's folder: {failure.strerror}") from None
            chromium = stack.enter_context(start_playwright())
            with _explained(settings):
                options = launch_options(chromium, settings) | CONTEXT
                context = chromium.launch_persistent_context(settings.profile, **options)
            stack.callback(_close, context)
            yield context.pages[0] if context.pages else context.new_page()
            return
        browser = stack.enter_context(start_browser(settings))
        borrowed = settings.cdp and browser.contexts and not (settings.login or settings.proxy)
        page = (browser.contexts[0] if borrowed else new_context(browser, settings)).new_page()
        if borrowed:
            stack.callback(_close, page)
        yield page


@contextmanager
def start_playwright() -> Iterator[BrowserType]:
    """Playwright, with Ctrl-C raised in the caller. Raised in Playwright's event loop, it would stop all clean-up."""
    with sync_playwright() as playwright, ExitStack() as stack:
        caller, loop = greenlet.getcurrent(), asyncio.get_running_loop()

        def interrupt(*_: object) -> None:
            if greenlet.getcurrent() is caller:
                raise KeyboardInterrupt
            loop.call_soon_threadsafe(caller.throw, KeyboardInterrupt)

        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        yield playwright.chromium


def first_line(failure: Exception) -> str:
    """Playwright's message, less the name of the call and its log."""
    line = (str(failure).strip().splitlines() or [""])[0]
    call, _, rest = line.partition(": ")
    return rest if rest and "." in call and " " not in call else line


def _close(what: Browser | BrowserContext | Page) -> None:
    with suppress(Error):  # it may have crashed
        what.close()


def _install(chromium: BrowserType) -> str:
    print("No Chrome, Chromium or Edge was found, so Playwright's Chromium is being installed.", file=sys.stderr)
    command = [sys.executable, "-m", "playwright", "install", "chromium"]
    if subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode:
        raise SetupError(
            "no browser was found, and Playwright's could not be downloaded: run `playwright install chromium`, "
            "or install Chrome (on Debian, `apt-get install chromium`), or set BROWSERUSE_BROWSER"
        )
    return chromium.executable_path


def _proxy(settings: Settings) -> Any:
    if not settings.proxy:
        return None
    url = urlsplit(settings.proxy)
    login = {"username": unquote(url.username), "password": unquote(url.password or "")} if url.username else {}
    return {"server": f"{url.scheme}://{url.netloc.rpartition('@')[2]}", **login}


@contextmanager
def _explained(settings: Settings) -> Iterator[None]:
    try:
        yield
    except Error as failure:
        said = str(failure).lower()
        if settings.cdp or settings.connect:
            setting = "BROWSERUSE_CDP" if settings.cdp else "BROWSERUSE_CONNECT"
            advice = f"cannot attach to the browser ({first_line(failure).split('?')[0]}): check {setting}"
        elif "sandboxing failed" in said or "no usable sandbox" in said:
            advice = "Chromium's sandbox cannot run on this system: set BROWSERUSE_SANDBOX=false to go without it"
        elif "shared libraries" in said or "missing dependencies" in said:
            advice = "the browser lacks system libraries: run `playwright install-deps chromium`"
        elif "singleton" in said or "existing browser session" in said:
            advice = f"the profile {settings.profile} is in use: close the browser that has it open"
        elif "x server" in said or "xserver" in said:
            advice = "the display cannot be opened: leave out --headed, or run under xvfb-run"
        else:
            advice = f"the browser did not start ({first_line(failure)}): set BROWSERUSE_BROWSER to another"
        raise SetupError(advice) from None
