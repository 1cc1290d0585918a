"""Checking that what should follow a step has followed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from browseruse.core.effect import Effect
from browseruse.flows.addresses import path_fits, path_of
from browseruse.flows.steps import Expectation
from browseruse.flows.wording import TROUBLE, cells_of, fold, glob
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

if TYPE_CHECKING:
    from browseruse.actions.session import Session


def texts_of(snapshot: Snapshot) -> list[str]:
    """The page's lines of text and the labels of its elements, in reading order. What was typed is left out."""
    return [line.label if isinstance(line, Element) else line.text for line in snapshot.lines]


def shows(text: str, lines: list[str]) -> bool:
    """A link within a sentence is a line of its own, so gaps do not count."""
    return re.sub(r"[\s|]", "", fold(text)) in re.sub(r"[\s|]", "", fold("".join(lines)))


def is_there(text: str, lines: list[str]) -> bool:
    """Whether it is the whole of a label, a line or a cell."""
    return fold(text) in (fold(cell) for line in lines for cell in [line, *cells_of(line)])


def dialog_messages(effect: Effect) -> list[str]:
    return [each.text for each in effect.messages if each.dialog_type not in ("", "beforeunload")]


def alarms(effect: Effect, values: Iterable[str]) -> list[str]:
    """The error messages that an action brought up. An echo of one of the values is none."""
    echoes = "|".join(re.escape(value) for value in values if TROUBLE.search(value)) or "$^"
    news = [text for text in [*effect.appeared, *effect.toasts, *dialog_messages(effect)] if len(cells_of(text)) <= 2]
    return [text for text in news if TROUBLE.search(re.sub(echoes, "", text))]


def refusal(then: Expectation, effect: Effect, values: Iterable[str]) -> str:
    """What is wrong with an action's effect that waiting would not mend."""
    if effect.status and effect.status != then.status:
        return f"the server answered with HTTP {effect.status}"
    if effect.complaints:
        return f"the form was not sent: {'; '.join(effect.complaints)}"
    alerts = Effect(messages=[m for m in effect.messages if m.dialog_type and then.dialog is None])
    if errors := alarms(effect if then.changed else alerts, values):
        return f'the page says "{errors[0][:200]}"'
    return ""


def unmet(then: Expectation, effect: Effect, session: Session) -> str:
    """The first thing in `then` that is not so yet. The page is read no further than need be."""
    if then.dialog is not None and not any(fold(then.dialog) in fold(said) for said in dialog_messages(effect)):
        return f'no dialog said "{then.dialog}"' if then.dialog else "no dialog opened"
    if then.tab and effect.tab != then.tab:
        return "no new tab opened" if then.tab == "opened" else "the tab did not close"
    names = [re.sub(r" \(\d+\)$", "", file.stem) + file.suffix for file in effect.downloads]
    if then.download and not any(re.fullmatch(glob(then.download), name) for name in names):
        return f"{then.download} was not downloaded"
    if not (then.url or then.text or then.gone or then.checked is not None):
        return "nothing changed" if then.changed and not effect.changed else ""

    page, redact = session.peek(), session.secrets.redact
    if then.url and not path_fits(then.url, page.url):
        return f"the address is {path_of(page.url)}, not {then.url}"
    if then.checked is not None and effect.target:
        box = page.elements.get(effect.target.index)
        if box and ("checked" in box.states) != then.checked:
            return "it is not checked" if then.checked else "it is still checked"

    def lacking(lines: list[str]) -> list[str]:
        return [text for text in then.text if not shows(text, redact.to_match(text, lines))]

    lines = [*texts_of(page), *effect.toasts]
    if page.partial and (then.gone or lacking(lines)):
        page = session.peek(whole=True)
        lines = [*texts_of(page), *effect.toasts]
    if missing := lacking([*lines, *effect.appeared]):
        return f'the page does not show "{missing[0]}"'
    if staying := [text for text in then.gone if is_there(text, texts_of(page))]:
        return f'"{staying[0]}" is still on the page'
    return "nothing changed" if then.changed and not (effect.changed or then.text or then.gone) else ""


def merge(effect: Effect, later: Effect) -> None:
    """Add to an action's effect what came of it late."""
    effect.tab, effect.changed = effect.tab or later.tab, effect.changed or later.changed
    for name in ("appeared", "messages", "downloads"):
        setattr(effect, name, [*getattr(effect, name), *getattr(later, name)])
