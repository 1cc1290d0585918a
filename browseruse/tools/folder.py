"""The one folder whose files a model may name."""

from __future__ import annotations

import os
from pathlib import Path

from browseruse.core.errors import ActionError

SETTINGS_FILE = "browseruse.toml"  # off limits, because it names programs to start


def inside(folder: Path, name: str | Path) -> Path:
    """Return the real path of `name` in `folder`.

    Raise ActionError if it leads out of the folder, by `..` or by a link, or is a hidden file or the settings file.
    """
    root = folder.resolve()
    relative = str(name).replace("\\", "/")
    try:
        path = Path(os.path.realpath(root / relative))
    except ValueError:
        raise ActionError(f"{name!r} is not a file name") from None
    if not path.is_relative_to(root):
        raise ActionError(f"{name} is outside the folder that the user named")
    if any(_is_off_limits(part) for part in path.relative_to(root).parts):
        raise ActionError(f"{name} is off limits: hidden files and {SETTINGS_FILE} are not for tools")
    return path


def _is_off_limits(name: str) -> bool:
    as_windows_reads_it = name.lower().rstrip(". ")
    return name.startswith(".") or as_windows_reads_it == SETTINGS_FILE
