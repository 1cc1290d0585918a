"""Saving what a page sends: under a harmless name, and never over another file."""

from __future__ import annotations

import re
from itertools import count
from pathlib import Path

from playwright.sync_api import Download, Error

RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def safe_name(name: str) -> str:
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*\u202a-\u202e\u2066-\u2069]', "_", re.split(r"[/\\]", name)[-1])
    path = Path(name.rstrip(". ").lstrip("-. ") or "download")
    stem = path.stem.encode()[:150].decode(errors="ignore")
    return f"{'_' if RESERVED.fullmatch(path.name) else ''}{stem}{path.suffix[:20]}"


def save_download(download: Download, folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    wanted = folder / safe_name(name)
    for copy in count(1):
        path = wanted if copy == 1 else wanted.with_stem(f"{wanted.stem} ({copy})")
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            continue
    try:
        download.save_as(path)
    except Error:
        path.unlink()
        raise
    return path
