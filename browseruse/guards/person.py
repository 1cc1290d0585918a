"""Asking the person at the terminal."""

from __future__ import annotations

import sys


def someone_is_there() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def ask_person(question: str) -> str | None:
    """Their answer, or None with nobody to ask."""
    if not someone_is_there():
        return None
    print("".join(c if c.isprintable() else " " for c in question), end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def confirm(question: str) -> bool:
    return (ask_person(f"{question} [y/N]") or "").lower() in ("y", "yes")
