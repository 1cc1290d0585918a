"""Comparing a step's `then` with what has followed."""

from __future__ import annotations

import re

from browseruse.actions.session import Session
from browseruse.core.effect import Effect
from browseruse.core.judge import was_accepted
from browseruse.core.text import contains_words, stands_alone
from browseruse.flows.addresses import glob, has_numbers_at_stars, path_fits, path_of
from browseruse.flows.locate.finder import read_around
from browseruse.flows.locate.texts import dialog_texts, has_whole_text, original_stem, replacement_of, shows, texts_of
from browseruse.flows.parts import Expectation
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot


def unmet(then: Expectation, effect: Effect, session: Session) -> str:
    """Return the first thing in `then` that is not so yet, or nothing. The page is read no further than need be."""
    why = _unmet_by_browser(then, effect)
    if not why and (then.url or then.text or then.gone or then.checked is not None):
        why = _unmet_on_page(then, effect, session)
    if not why and then.changed and not (effect.changed or then.text or then.gone):
        why = "nothing changed"
    return why or _unsent(then, effect, session)


def is_on(element: Element) -> bool:
    """Whether a checkbox, radio button, switch or toggle button is on."""
    return "checked" in element.states or "pressed" in element.states


def _unmet_by_browser(then: Expectation, effect: Effect) -> str:
    if then.dialog == "" and not dialog_texts(effect):
        return "no dialog opened"
    if then.dialog and not any(contains_words(text, then.dialog) for text in dialog_texts(effect)):
        return f'no dialog said "{then.dialog}"'
    # A tab that opens only for a download is closed again, though an older flow may expect it.
    was_download_tab = then.tab == "opened" and then.download and effect.downloads
    if then.tab and effect.tab != then.tab and not was_download_tab:
        return "no new tab opened" if then.tab == "opened" else "the tab did not close"
    names = [original_stem(file) + file.suffix for file in effect.downloads]
    if then.download and not any(re.fullmatch(glob(then.download), name) for name in names):
        return f"{then.download} was not downloaded"
    return ""


def _unmet_on_page(then: Expectation, effect: Effect, session: Session) -> str:
    page = session.peek()
    if then.url and not path_fits(then.url, page.url):
        return f"the address is {path_of(page.url)}, not {then.url}"
    if then.url and then.numbered and not has_numbers_at_stars(then.url, page.url):
        return f"the address is {path_of(page.url)}, where {then.url} is to have a number"
    if then.checked is not None and effect.target and effect.target.index in page.elements:
        box = page.elements[effect.target.index]
        if is_on(box) != then.checked:
            return "it is not checked" if then.checked else "it is still checked"
    for text in then.text:
        replacement = replacement_of(text, effect) if then.exact else ""
        if replacement and not stands_alone(texts_of(page), text):
            return f'the page has replaced "{text}" by "{replacement[:200]}"'
        if _is_shown(text, then.exact, effect, page, session):
            continue
        if not (page.partial and _is_shown(text, then.exact, effect, read_around(session, text), session)):
            return f'the page does not show "{text}"' + (" by itself" if then.exact else "")
    for text in then.gone:
        if has_whole_text(texts_of(read_around(session, text) if page.partial else page), text):
            return f'"{text}" is still on the page'
    return ""


def _is_shown(text: str, exact: bool, effect: Effect, page: Snapshot, session: Session) -> bool:
    """Whether the text is on the page, or among what the action brought up."""
    messages = [message.text for message in effect.messages]
    lines = session.secrets.redact.to_match(text, [*texts_of(page), *messages, *effect.appeared])
    return stands_alone(lines, text) if exact else shows(lines, text)


def _unsent(then: Expectation, effect: Effect, session: Session) -> str:
    if then.sends is None:
        return ""
    writes = [request for request in effect.requests if request.may_write and was_accepted(request)]
    if not writes:
        return "nothing was sent to the site"
    payloads = [write.payload for write in writes if write.payload]
    for value in then.sends:
        if value.strip() and not any(payload.may_hold(value) for payload in payloads):
            return f'what was sent to the site does not hold "{value[:200]}"'
    return ""
