"""Writing a file atomically: it is replaced whole, or left as it was."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from browseruse.core.errors import SetupError


@contextmanager
def writing(file: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `file` when the block ends without an error.

    An existing file keeps its permissions, and a symbolic link is followed. A `private` file is readable only by its
    owner. Raises SetupError if the file cannot be written.
    """
    real_file = file.resolve()
    with _draft_of(real_file, shown_as=file) as draft:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if private:
            draft.chmod(0o600)
        elif real_file.exists():
            shutil.copymode(real_file, draft)
        draft.replace(real_file)


def write_text(file: Path, text: str, *, private: bool = False) -> None:
    """Write `text` atomically, as UTF-8 with Unix line ends."""
    with writing(file, private=private) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def check_writable(file: Path) -> None:
    """Raise SetupError if `file` could not be written. Call it before a run, so that the run is not in vain."""
    with _draft_of(file, shown_as=file):
        if file.is_dir():
            raise SetupError(f"cannot write {file}: it is a folder, so name a file in it")


@contextmanager
def _draft_of(file: Path, shown_as: Path) -> Iterator[Path]:
    """Yield a path in a temporary folder beside `file`. Only the owner can enter that folder."""
    try:
        if not file.parent.exists():  # if the parent is a file, TemporaryDirectory says so more clearly
            file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=file.parent) as folder:
            yield Path(folder, file.name)
    except OSError as failure:
        raise SetupError(f"cannot write {shown_as}: {failure.strerror or failure}") from None
