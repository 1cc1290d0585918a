"""Saved logins: Playwright's storage state and the tab's sessionStorage, in a file that only its owner can read."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

from playwright.sync_api import Error, Page, Route, StorageState
from pydantic import TypeAdapter, ValidationError

from browseruse.browser.call_runner import call_with_timeout
from browseruse.browser.errors import first_line
from browseruse.core.errors import SetupError
from browseruse.core.files import write_text
from browseruse.guards.hosts import origin_of

VERSION = 2
READABLE_VERSIONS = (1, 2, "1", "2")  # version 1 had no sessionStorage
STORAGE_SECONDS = 60
FRAME_SECONDS = 5

SessionStorage = dict[str, dict[str, str]]  # the items of each origin


@dataclass
class Login:
    """The content of a saved login."""

    storage_state: StorageState  # cookies, localStorage and IndexedDB
    session_storage: SessionStorage


def save_login(page: Page, path: Path) -> None:
    """Save the login of the page's context, with the sessionStorage of the page and its frames."""
    try:
        state = call_with_timeout(page, partial(page.context.storage_state, indexed_db=True), STORAGE_SECONDS)
        session_storage = _read_session_storage(page)
    except Error as failure:
        raise SetupError(f"cannot save the login to {path}: {first_line(failure)}") from None
    content = {"version": VERSION, **state, "sessionStorage": session_storage}
    write_text(path, json.dumps(content, indent=1), private=True)


def read_login(path: Path) -> Login:
    """Read a saved login, or a storage state that Playwright saved. Raise SetupError if the file is neither."""
    content = _read_json(path)
    if not isinstance(content, dict) or not ("cookies" in content or "origins" in content):
        raise SetupError(f"{path} is not a saved login, for it has no cookies: make one with --save-login")
    version = content.pop("version", VERSION)
    if version not in READABLE_VERSIONS:
        raise SetupError(f"{path} is a login of version {version}, newer than this release: upgrade browseruse")
    damaged = SetupError(f"the sessionStorage in {path} is damaged: make the login again with --save-login")
    try:
        session_storage = TypeAdapter(SessionStorage).validate_python(content.pop("sessionStorage", {}))
    except ValidationError:  # its message would quote the values
        raise damaged from None
    if not all(origin_of(origin) for origin in session_storage):
        raise damaged
    return Login(cast(StorageState, content), session_storage)


def restore_session_storage(page: Page, login: Login) -> None:
    """Put the login's sessionStorage into a blank page. No request reaches a site."""

    def serve_empty_page(route: Route) -> None:
        route.fulfill(content_type="text/html", body="")

    def visit_each_origin() -> None:
        page.route("**/*", serve_empty_page)
        for origin, items in login.session_storage.items():
            page.goto(origin)
            page.evaluate("items => items.forEach((item) => sessionStorage.setItem(...item))", list(items.items()))
        page.goto("about:blank")
        page.unroute("**/*", serve_empty_page)

    try:
        call_with_timeout(page, visit_each_origin, STORAGE_SECONDS)
    except Error as failure:
        raise SetupError(f"the sessionStorage of the saved login cannot be restored: {first_line(failure)}") from None


def _read_session_storage(page: Page) -> SessionStorage:
    read_items = "() => Object.keys(sessionStorage).map((key) => [key, sessionStorage.getItem(key)])"
    storage: SessionStorage = {}
    for frame in page.frames:
        origin = origin_of(frame.url)
        if not origin or origin in storage:
            continue
        with suppress(Error):  # a sandboxed frame has no storage, and one that hangs does not answer
            items = call_with_timeout(page, partial(frame.evaluate, read_items), FRAME_SECONDS)
            if items:
                storage[origin] = dict(items)
    return storage


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as failure:
        raise SetupError(f"cannot read the login {path} ({failure.strerror}): make it with --save-login") from None
    except ValueError as failure:
        raise SetupError(f"{path} is not a saved login: it is not JSON ({failure})") from None
