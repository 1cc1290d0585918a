"""Saved logins: Playwright's storage state with a version, in a file that only its owner can read."""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path
from typing import cast

from playwright.sync_api import BrowserContext, StorageState

from browseruse.core.errors import SetupError

VERSION = 1


def save_login(context: BrowserContext, path: Path) -> None:
    state = {"version": VERSION, **context.storage_state(indexed_db=True)}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # a failure leaves no copy of the cookies
            (draft := Path(folder, "login")).touch(mode=0o600)
            draft.write_text(json.dumps(state, indent=1))
            os.replace(draft, path)
    except OSError as failure:
        raise SetupError(f"cannot save the login to {path}: {failure.strerror}") from None


def read_login(path: Path) -> StorageState:
    """A storage state that Playwright saved has no version, and is read too."""
    try:
        state = json.loads(path.read_bytes())
    except OSError as failure:
        raise SetupError(f"cannot read the login {path} ({failure.strerror}): make it with --save-login") from None
    except ValueError as failure:
        raise SetupError(f"{path} is not a saved login: it is not JSON ({failure})") from None
    if not isinstance(state, dict) or not ("cookies" in state or "origins" in state):
        raise SetupError(f"{path} is not a saved login, for it has no cookies: make one with --save-login")
    if (version := state.pop("version", VERSION)) not in (VERSION, str(VERSION)):
        raise SetupError(f"{path} is a login of version {version}, newer than this release: upgrade browseruse")
    return cast(StorageState, state)
