"""Ask the person at the terminal."""

from __future__ import annotations

import sys


def someone_is_there() -> bool:
    """Return whether standard input is a terminal."""
    return bool(sys.stdin and sys.stdin.isatty())


def ask_person(question: str) -> str | None:
    """Return the person's answer, or None if there is nobody to ask."""
    if not someone_is_there():
        return None
    # The question holds text from a page, whose control characters could redraw the terminal.
    printable = "".join(character if character.isprintable() else " " for character in question)
    print(printable, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def confirm(question: str) -> bool:
    """Return whether the person answers yes."""
    answer = ask_person(f"{question} [y/N]") or ""
    return answer.lower() in ("y", "yes")
