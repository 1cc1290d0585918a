"""The one folder whose files a model may name."""

from __future__ import annotations

import os
from pathlib import Path

from browseruse.core.errors import ActionError

OFF_LIMITS = "browseruse.toml"  # it names programs to start


def inside(folder: Path, name: str | Path) -> Path:
    """The real path of `name` in `folder`. Raises ActionError if it leads out, by `..` or by a link, or is hidden."""
    root = folder.resolve()
    try:
        path = Path(os.path.realpath(root / str(name).replace("\\", "/")))
    except ValueError:
        raise ActionError(f"{name!r} is not a file name") from None
    if not path.is_relative_to(root):
        raise ActionError(f"{name} is outside the folder that the user named")
    if any(part.startswith(".") or part.lower().rstrip(". ") == OFF_LIMITS for part in path.relative_to(root).parts):
        raise ActionError(f"{name} is off limits: hidden files and {OFF_LIMITS} are not for tools")
    return path
