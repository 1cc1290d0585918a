"""Loading the tools of a user's Python file, as given by `--tools FILE.py`."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from browseruse.core.errors import SetupError
from browseruse.tools.functions import MARK


def load_tool_functions(file: Path) -> list[Callable[..., Any]]:
    """Run a Python file, and return its functions that are marked with `@tool`. Raise SetupError if it has none."""
    functions = []
    for value in vars(_import_file(file)).values():
        is_marked = callable(value) and MARK in getattr(value, "__dict__", ())
        if is_marked and value not in functions:
            functions.append(value)
    if not functions:
        raise SetupError(f"{file} has no tools: mark each function with @browseruse.tool")
    return functions


def _import_file(file: Path) -> ModuleType:
    if not file.is_file():
        raise SetupError(f"there is no file {file}")
    spec = importlib.util.spec_from_file_location(f"browseruse_tools_{file.stem}", file)
    if spec is None or spec.loader is None:
        raise SetupError(f"{file} is not a Python file")
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module

    folder = str(file.resolve().parent)
    if folder not in sys.path:  # it may import its neighbours, as a script does
        sys.path.append(folder)
    try:
        spec.loader.exec_module(module)
    except Exception as failure:  # the user's own code
        raise SetupError(f"{file} cannot be loaded: {type(failure).__name__}: {failure}") from failure
    return module
