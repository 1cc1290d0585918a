"""The few ways in which things go wrong."""

from __future__ import annotations

import importlib
from types import ModuleType


class BrowserUseError(Exception):
    """The base of our errors. Its message is one line that names the cause and the remedy."""


class SetupError(BrowserUseError):
    """The run cannot start or go on: a bad setting or file, a missing extra, no browser."""


class ModelError(BrowserUseError):
    """The provider refused for good, or stayed down through every retry."""


class ContextOverflow(ModelError):
    """The prompt is too long for the model. The loop shrinks it and asks again."""


class ActionError(BrowserUseError):
    """A tool call could not be carried out. The model is told why, and the run goes on."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module that one of our extras installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as missing:
        raise SetupError(
            f"this needs the '{extra}' extra ({missing.name} is not installed): "
            f'in the browseruse checkout, run pip install ".[{extra}]"'
        ) from missing
