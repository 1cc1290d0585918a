"""The `files` set: list and write the files of one folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import Field

from browseruse.core.errors import ActionError
from browseruse.core.tool import Arguments, Tool
from browseruse.tools.folder import inside

MOST_LISTED = 1000
MOST_BYTES = 5_000_000


class ListFiles(Arguments):
    path: str = Field(default="", description="A subfolder")
    pattern: str = Field(default="", description="Such as *.png")


class WriteFile(Arguments):
    path: str
    content: str
    if_exists: Literal["fail", "append", "replace"] = "fail"


def file_tools(folder: Path) -> list[Tool]:
    listing = "List the files in the user's folder and its subfolders."
    return [
        Tool("list_files", listing, ListFiles, lambda call: _list(folder, call), recorded=False),
        Tool("write_file", "Write a text file in the user's folder.", WriteFile, lambda call: _write(folder, call)),
    ]


def _list(folder: Path, call: ListFiles) -> str:
    start = inside(folder, call.path)
    if not os.path.isdir(start):
        raise ActionError(f"there is no subfolder {call.path}. Leave out `path` for the whole folder")
    lines = list(islice(_lines(folder.resolve(), start, call.pattern), MOST_LISTED + 1))
    if len(lines) > MOST_LISTED:
        lines[-1] = f"(only the first {MOST_LISTED} are listed: give a subfolder or a pattern)"
    return "\n".join(lines) or f"No files{f' match {call.pattern}' if call.pattern else ''}."


def _lines(root: Path, start: Path, pattern: str) -> Iterator[str]:
    pattern = pattern.lower().replace("**/", "*") or "*"
    for place, subfolders, names in os.walk(start):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            path = Path(place, name).relative_to(root).as_posix()
            if fnmatchcase(name.lower(), pattern) or fnmatchcase(path.lower(), pattern):
                with suppress(ActionError, OSError):  # hidden, or a link that leads out or nowhere
                    yield f"{path.encode(errors='replace').decode()} ({inside(root, path).stat().st_size:,} bytes)"


def _write(folder: Path, call: WriteFile) -> str:
    path, data = inside(folder, call.path), call.content.encode(errors="replace")
    if len(data) > MOST_BYTES:
        raise ActionError(f"the content is larger than the limit of {MOST_BYTES // 1_000_000} MB")
    try:
        if path.exists() and not path.is_file():
            raise ActionError(f"{call.path or '.'} is a folder: give a file's name")
        if path.exists() and call.if_exists == "fail":
            raise ActionError(f"{call.path} exists. Choose another name, or set if_exists")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if call.if_exists == "append" else "wb") as file:
            file.write(data)
    except OSError as failure:
        raise ActionError(f"{call.path} cannot be written: {failure.strerror}") from None
    return f"Wrote {len(data):,} bytes to {path.relative_to(folder.resolve()).as_posix()}."
