"""The package's exceptions, and the message for an extra that is not installed."""

from __future__ import annotations

import importlib
import sys
from enum import StrEnum
from types import ModuleType


class BrowserUseError(Exception):
    """The base of our errors. Its message is one line that names the cause and the remedy."""


class SetupError(BrowserUseError):
    """The run cannot start or go on: a bad setting or file, a missing extra, no browser."""


class ModelError(BrowserUseError):
    """The provider refused for good, or stayed down through every retry."""


class ContextOverflow(ModelError):
    """The prompt is too long for the model. The loop shrinks it and asks again."""


class ErrorCode(StrEnum):
    """Why an action failed. Code decides by this, never by the error's message."""

    GONE = "gone"  # the element is no longer on the page
    CHANGED = "changed"  # the element, or the page, changed before the input
    CANCELLED = "cancelled"  # the run was stopped in the middle of the input
    HIDDEN = "hidden"
    SLIPPED = "slipped"  # it moved between the press and the release
    COVERED = "covered"
    DISABLED = "disabled"
    NO_OPTION = "no_option"
    NO_DIALOG = "no_dialog"
    AMBIGUOUS = "ambiguous"  # several options have the label
    NOT_KEPT = "not_kept"  # the field holds another value than the one that was set
    REFUSED = "refused"  # a guard refused it
    NOT_LOADED = "not_loaded"  # the browser shows its own error page
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    OTHER = "other"


class ActionError(BrowserUseError):
    """A tool call could not be carried out. The model is told why, and the run goes on."""

    def __init__(self, message: str = "", code: ErrorCode = ErrorCode.OTHER) -> None:
        super().__init__(message)
        self.code = code


def require(module: str, extra: str) -> ModuleType:
    """Import a module that an extra installs. Raises SetupError with the install command if it is missing."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as missing:
        raise SetupError(
            f"this needs the '{extra}' extra ({missing.name} is not installed). Run: {install_command(extra)}"
        ) from missing


def install_command(*extras: str) -> str:
    """Return the shell command that installs these extras.

    It names the extras' own packages and this Python, so that it works however browseruse itself was installed.
    """
    from importlib.metadata import requires
    from importlib.util import find_spec

    packages = []
    for requirement in requires("browseruse") or []:
        package, _, marker = requirement.partition(";")  # such as: mcp>=1.2; extra == "mcp"
        extra = marker.split("==")[-1].strip(" '\"")
        quoted_package = f'"{package.strip()}"'
        if extra in extras and quoted_package not in packages:
            packages.append(quoted_package)
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return " ".join([installer, *packages])
