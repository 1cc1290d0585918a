"""Start a browser or attach to one, and open and close pages in it. No call here waits without a timeout."""

from __future__ import annotations

import asyncio
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import greenlet
from playwright.sync_api import Browser, BrowserContext, BrowserType, Error, Page, Playwright, sync_playwright

from browseruse.browser.bridge import as_sync, in_bridge
from browseruse.browser.call_runner import CallRunner, DriverStopped, Unanswered, call_with_timeout
from browseruse.browser.errors import first_line, launch_advice
from browseruse.browser.executable import find_browser
from browseruse.browser.logins import Login, read_login, restore_session_storage
from browseruse.browser.options import check_settings, context_options, launch_options, load_device, needs_own_context
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings

__all__ = [
    "close_context",
    "close_quietly",
    "find_browser",
    "first_line",
    "launch_options",
    "new_page",
    "open_page",
    "start_browser",
    "start_playwright",
]

OPEN_SECONDS = 30
CLOSE_SECONDS = 20
UNLOAD_SECONDS = 2


@contextmanager
def open_page(settings: Settings) -> Iterator[Page]:
    """Yield a new page, and close it and its browser afterwards.

    The page is in a clean context, in the persistent profile, or beside the tabs of a running browser.
    """
    if settings.profile and (settings.login or settings.cdp or settings.connect):
        raise SetupError("a profile cannot be combined with a saved login or a running browser: choose one")
    if settings.profile:
        with _open_profile(settings, settings.profile) as page:
            yield page
        return
    with start_browser(settings) as browser:
        if settings.cdp and browser.contexts and not needs_own_context(settings):
            with _open_tab_in(browser.contexts[0]) as page:
                yield page
            return
        page = new_page(browser, settings)
        try:
            yield page
        finally:
            close_context(page.context, settings)


@contextmanager
def start_browser(settings: Settings) -> Iterator[Browser]:
    """Yield a browser: a new one, or the running one that `cdp` or `connect` names, which is left running."""
    with start_playwright(settings) as chromium:
        try:
            if settings.cdp:
                browser = chromium.connect_over_cdp(settings.cdp, timeout=OPEN_SECONDS * 1000)
            elif settings.connect:
                browser = chromium.connect(settings.connect, timeout=OPEN_SECONDS * 1000)
            else:
                browser = chromium.launch(**launch_options(chromium, settings))
        except Error as failure:
            raise SetupError(launch_advice(failure, settings)) from None
        try:
            yield browser
        finally:
            close_quietly(browser)


@contextmanager
def start_playwright(settings: Settings) -> Iterator[BrowserType]:
    """Start Playwright, and yield its Chromium. Raise SetupError for browser settings that cannot be used."""
    check_settings(settings)
    with ExitStack() as stack:
        try:
            playwright = _start_driver(stack)
        except NotImplementedError:  # from asyncio, whose SelectorEventLoop cannot start a process on Windows
            raise SetupError(
                "this kind of event loop cannot start a browser. In a notebook on Windows, run "
                "`pip install --upgrade ipykernel` and restart the kernel; elsewhere, use asyncio's ProactorEventLoop"
            ) from None
        if settings.device:
            load_device(playwright, settings.device)
        yield playwright.chromium


def new_page(browser: Browser, settings: Settings) -> Page:
    """Return a page in a clean context, which has the saved login if there is one. `close_context` closes it.

    Raise SetupError if the browser gives none.
    """
    login = read_login(settings.login) if settings.login else None
    context = _new_context(browser, settings, login)
    try:
        page = _new_tab(context)
        if login and login.session_storage:
            restore_session_storage(page, login)
    except SetupError:
        close_quietly(context)
        raise
    return page


def replace_tabs(context: BrowserContext) -> Page:
    """Open a new tab in a context of ours, and close the others."""
    old_pages = list(context.pages)
    page = _new_tab(context)
    for old_page in old_pages:
        close_quietly(old_page)
    return page


def close_context(context: BrowserContext, settings: Settings) -> None:
    """Close a context of ours. A browser that has died or hangs is no error."""
    if settings.cdp or settings.connect or settings.profile:
        _unload(context.pages)
    close_quietly(context)


def _start_driver(stack: ExitStack) -> Playwright:
    """Start Playwright until `stack` is closed: its async API in the bridge, and otherwise its sync API."""
    if in_bridge():
        from playwright.async_api import async_playwright  # a sync program need not wait for this import

        playwright: Playwright = stack.enter_context(as_sync(async_playwright()))
        return playwright
    playwright = stack.enter_context(sync_playwright())
    stack.enter_context(_ctrl_c_in_the_caller())
    return playwright


@contextmanager
def _open_profile(settings: Settings, folder: Path) -> Iterator[Page]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as failure:
        raise SetupError(f"{folder} cannot be a profile's folder: {failure.strerror}") from None
    with start_playwright(settings) as chromium:
        options = launch_options(chromium, settings) | context_options(settings)
        try:
            context = chromium.launch_persistent_context(folder, **options)
        except Error as failure:
            raise SetupError(launch_advice(failure, settings)) from None
        try:
            yield context.pages[0] if context.pages else _new_tab(context)
        finally:
            close_context(context, settings)


@contextmanager
def _open_tab_in(context: BrowserContext) -> Iterator[Page]:
    """Yield a new tab in someone else's context, and close it and its popups afterwards."""
    pages: list[Page] = []

    def add(page: Page) -> None:
        pages.append(page)
        page.on("popup", add)

    add(_new_tab(context))
    try:
        yield pages[0]
    finally:
        _unload(pages)
        for page in pages:
            close_quietly(page)


def _new_context(browser: Browser, settings: Settings, login: Login | None) -> BrowserContext:
    storage_state = login.storage_state if login else None
    create = partial(browser.new_context, storage_state=storage_state, **context_options(settings))
    try:
        return call_with_timeout(browser, create, OPEN_SECONDS)
    except Error as failure:
        with_login = f" with the saved login {settings.login}" if login else ""
        raise SetupError(f"the browser gave no new window{with_login}: {first_line(failure)}") from None


def _new_tab(context: BrowserContext) -> Page:
    try:
        return call_with_timeout(context, context.new_page, OPEN_SECONDS)
    except Error as failure:
        raise SetupError(f"the browser gave no new tab: {first_line(failure)}") from None


def _unload(pages: list[Page]) -> None:
    """Leave the pages while their requests are still checked. Here the request blocker ends before the pages do."""
    for page in pages:
        with suppress(Error):
            call_with_timeout(page, partial(page.goto, "about:blank"), UNLOAD_SECONDS)


def close_quietly(closable: Browser | BrowserContext | Page) -> None:
    """Close a browser, a context or a page. One that has died or hangs is no error."""
    runner = CallRunner(closable)
    # It counts as closed before the call ends. If we went on then, a profile might not be written to disk.
    runner.interrupted = lambda: False
    with suppress(Error, Unanswered, DriverStopped):  # it may have crashed
        runner.call(closable.close, CLOSE_SECONDS)


@contextmanager
def _ctrl_c_in_the_caller() -> Iterator[None]:
    """Raise KeyboardInterrupt in the calling greenlet. Raised in Playwright's event loop, it would stop clean-up."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    caller = greenlet.getcurrent()
    loop = asyncio.get_running_loop()

    def interrupt(*_: object) -> None:
        if greenlet.getcurrent() is caller or not loop.is_running():
            raise KeyboardInterrupt
        loop.call_soon_threadsafe(caller.throw, KeyboardInterrupt)

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
