"""Recognising a login page by its structure, in any language."""

from __future__ import annotations

from browseruse.snapshots.lines import Element, Text
from browseruse.snapshots.page import Snapshot

MAX_OTHER_FIELDS = 2  # a user name, and perhaps a company or a code
MAX_CHARACTERS = 3000  # a longer page has content of its own beside a login box


def is_password_field(element: Element) -> bool:
    return element.attributes.get("type") == "password"


def is_login_page(page: Snapshot) -> bool:
    """Whether the page asks for one password, and offers little else."""
    fields = [each for each in page.elements.values() if each.tag in ("input", "textarea") and each.role == "textbox"]
    passwords = [each for each in page.elements.values() if is_password_field(each)]
    others = [each for each in fields if not is_password_field(each)]
    if len(passwords) != 1 or len(others) > MAX_OTHER_FIELDS or page.partial:
        return False
    return sum(len(line.text) for line in page.lines if isinstance(line, Text)) <= MAX_CHARACTERS
