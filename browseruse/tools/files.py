"""The `files` set: list and write the files of one folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import Field

from browseruse.core.errors import ActionError, SetupError
from browseruse.core.files import writing
from browseruse.core.tool import Arguments, Tool
from browseruse.tools.folder import inside

MAX_LISTED = 1000
MAX_BYTES = 5_000_000


class ListFiles(Arguments):
    path: str = Field(default="", description="A subfolder")
    pattern: str = Field(default="", description="Such as *.png")


class WriteFile(Arguments):
    path: str
    content: str
    if_exists: Literal["fail", "append", "replace"] = "fail"


def file_tools(folder: Path) -> list[Tool]:
    """Return `list_files` and `write_file`, which cannot leave `folder`."""
    list_files = Tool(
        "list_files",
        "List the files in the user's folder and its subfolders.",
        ListFiles,
        partial(_list_files, folder),
        recorded=False,
        read_only=True,
        needs_page=False,
    )
    write_file = Tool(
        "write_file",
        "Write a text file in the user's folder.",
        WriteFile,
        partial(_write_file, folder),
        needs_page=False,
    )
    return [list_files, write_file]


def _list_files(folder: Path, call: ListFiles) -> str:
    start = inside(folder, call.path)
    if not os.path.isdir(start):
        raise ActionError(f"there is no subfolder {call.path}. Leave out `path` for the whole folder")
    lines = list(islice(_describe_files(folder.resolve(), start, call.pattern), MAX_LISTED + 1))
    if not lines:
        return f"No files match {call.pattern}." if call.pattern else "No files."
    if len(lines) > MAX_LISTED:
        lines[-1] = f"(only the first {MAX_LISTED} are listed: give a subfolder or a pattern)"
    return "\n".join(lines)


def _describe_files(root: Path, start: Path, pattern: str) -> Iterator[str]:
    """Yield the path and size of each file under `start` whose name or path matches the pattern."""
    pattern = pattern.lower().replace("**/", "*") or "*"
    for parent, subfolders, names in os.walk(start):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            path = Path(parent, name).relative_to(root).as_posix()
            if not fnmatchcase(name.lower(), pattern) and not fnmatchcase(path.lower(), pattern):
                continue
            try:
                size = inside(root, path).stat().st_size
            except (ActionError, OSError):  # hidden, or a link that leads out or nowhere
                continue
            printable_path = path.encode(errors="replace").decode()
            yield f"{printable_path} ({size:,} bytes)"


def _write_file(folder: Path, call: WriteFile) -> str:
    path = inside(folder, call.path)
    data = call.content.encode(errors="replace")
    if len(data) > MAX_BYTES:
        raise ActionError(f"the content is larger than the limit of {MAX_BYTES // 1_000_000} MB")
    try:
        if path.exists() and not path.is_file():
            raise ActionError(f"{call.path or '.'} is a folder: give a file's name")
        if path.exists() and call.if_exists == "fail":
            raise ActionError(f"{call.path} exists. Choose another name, or set if_exists")
        if path.exists() and call.if_exists == "append":
            with path.open("ab") as file:
                file.write(data)
        else:
            with writing(path) as draft:
                draft.write_bytes(data)
    except OSError as failure:
        raise ActionError(f"{call.path} cannot be written: {failure.strerror}") from None
    except SetupError as failure:  # the model chose the name, so the run goes on
        raise ActionError(str(failure)) from None
    return f"Wrote {len(data):,} bytes to {path.relative_to(folder.resolve()).as_posix()}."
