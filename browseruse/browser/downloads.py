"""Save what a page sends: under a harmless name, and never over another file."""

from __future__ import annotations

import re
from pathlib import Path

from playwright.sync_api import Download, Error

from browseruse.core.errors import ActionError

RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
# Control characters, those that Windows forbids, and those that reverse text to disguise an extension.
UNSAFE_CHARACTERS = re.compile(r'[\x00-\x1f\x7f<>:"|?*\u202a-\u202e\u2066-\u2069]')
MAX_STEM_BYTES = 150
MAX_SUFFIX_LENGTH = 20


def safe_name(name: str) -> str:
    """Return a file name that stays in its folder, is not hidden, and is valid on every system."""
    last_part = re.split(r"[/\\]", name)[-1]
    cleaned = UNSAFE_CHARACTERS.sub("_", last_part).rstrip(". ").lstrip("-. ")
    path = Path(cleaned or "download")
    stem = path.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    if RESERVED_ON_WINDOWS.fullmatch(path.name):
        stem = f"_{stem}"
    return stem + path.suffix[:MAX_SUFFIX_LENGTH]


def save_download(download: Download, folder: Path, name: str) -> Path:
    """Save a download in `folder`, and return its path. A name that is taken gets a number."""
    path = reserve_path(folder, name)
    try:
        download.save_as(path)
    except Error:
        path.unlink()
        raise
    return path


def rename_download(file: Path, name: str) -> Path:
    """Give a saved download another name in its folder. It keeps its extension, and never replaces a file."""
    name = re.sub(r"[/\\]", "-", name)
    if not name.lower().endswith(file.suffix.lower()):
        name += file.suffix
    try:
        return file.replace(reserve_path(file.parent, name))
    except OSError as failure:
        raise ActionError(f"cannot name the download {name}: {failure.strerror}") from None


def reserve_path(folder: Path, name: str) -> Path:
    """Create an empty file under a safe form of `name`, with a number added if that is taken. Return its path."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = folder / safe_name(name)
    path = wanted
    number = 1
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            number += 1
            path = wanted.with_stem(f"{wanted.stem} ({number})")
        else:
            return path
