"""Writing a report or a video so that a failure is clear, comes early, and spoils no older file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from browseruse.errors import SetupError


def check_writable(file: Path) -> None:
    """Before a run, so that it is not made in vain."""
    with _draft_of(file):
        if file.is_dir():
            raise SetupError(f"cannot write {file}: it is a folder, so name a file in it")


@contextmanager
def writing(file: Path) -> Iterator[Path]:
    """A draft, which takes the place of `file` once it is complete."""
    with _draft_of(file) as draft:
        yield draft
        draft.replace(file)


@contextmanager
def _draft_of(file: Path) -> Iterator[Path]:
    try:
        if not file.parent.exists():  # if it is a file, the next line says so more clearly
            file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=file.parent) as folder:
            yield Path(folder, file.name)
    except OSError as failure:
        raise SetupError(f"cannot write {file}: {failure.strerror or failure}") from None
