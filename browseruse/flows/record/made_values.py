"""Noticing the numbers that a site makes during a run, such as a new ticket's, so that a replay reads its own."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import unquote

from browseruse.core.effect import Effect
from browseruse.core.events import Redact
from browseruse.core.judge import was_accepted
from browseruse.core.text import contains_words, whole_value_pattern
from browseruse.flows.addresses import path_of
from browseruse.flows.locate.page_text import PageText
from browseruse.flows.record.reads import ReadFinder, name_for
from browseruse.flows.record.sources import MAX_PAGE_CHARACTERS, PlacedRead, Sources, unused_name
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Read
from browseruse.flows.wording import CONFIRMATION
from browseruse.guards.redact import placeholder
from browseruse.snapshots.page import Snapshot

# A word with a digit in it, such as 58214, INV-2031-7 or a UUID, that is no amount, date or time.
CODE = re.compile(
    r"(?<![A-Za-z\d$€£¥-])(?<!\d[.,:])(?=[A-Za-z-]{0,40}\d)[A-Za-z\d]+(?:-[A-Za-z\d]+)*(?![A-Za-z\d-]|[.,:]\d)"
)
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
COUNT = re.compile(r"\b\d{1,3} [a-z]+s\b|\b1 (?!(?:was|has|is|saved|created|added)\b)[a-z]+")


@dataclass
class _Answer:
    """The page that followed an accepted write."""

    position: int  # how many steps had been made
    page: PageText
    rows: list[list[str]]  # those that speak of what was made, the messages first


class MadeValues:
    """The codes that appeared in answer to the run's writes. One becomes a `read` step when a later step uses it."""

    def __init__(self, templater: Templater, sources: Sources, redact: Redact) -> None:
        self._templater = templater
        self._sources = sources
        self._redact = redact
        self._answers: dict[str, _Answer] = {}

    def note(self, effect: Effect, texts_before: list[str], after: Snapshot, position: int) -> None:
        """Take in an action, with the page's texts before it and the page after it."""
        writes = [write for write in effect.writes if was_accepted(write)]
        if not writes or not effect.submitted or any(write.carries_password for write in writes):
            return
        page = self._redact(PageText.of(after, MAX_PAGE_CHARACTERS))
        old = set(texts_before)
        rows = [row for row in page.rows if " | ".join(row) not in old and not old.issuperset(row)]
        if effect.navigated:  # all of a new page is new, so only these rows can be about the new record
            rows = [row for row in rows if self._is_message(row, effect) or self._is_about_the_job(row, page)]
        rows.sort(key=lambda row: not self._is_message(row, effect))
        cells = [cell for row in rows for cell in row]
        texts = [COUNT.sub(" ", text) for text in [*(cell for cell in cells if cell not in old), *effect.toasts]]
        links = [each.href for each in after.elements.values() if each.href and each.label in cells]
        texts += [unquote(path_of(url, query=True)) for url in [effect.url, *links]]
        earlier = set(_codes_in(unquote(path_of(effect.url_before, query=True))))
        for code in _codes_in(" \n".join(texts)):
            if code not in earlier and not self._is_given(code):
                self._answers.setdefault(code, _Answer(position, page, rows))

    def before_using(self, text: str) -> None:
        """Make each such code in a label, a row or an address a value that is read, where a page showed it."""
        templater = self._templater
        for code in _codes_in(text):
            if code not in self._answers or code in templater.values.values():
                continue
            answer = self._answers[code]
            read = self._way_to(code, answer, "_")
            if not read:
                continue
            stem = "new_id" if read.url else name_for(read)
            name = unused_name(stem, {*templater.values, *templater.secrets})
            read = self._way_to(code, answer, name)
            if read:
                self._sources.add_if_used(PlacedRead(answer.position, read, changed_at=answer.position))
                templater.values[name] = code
                templater.made.append(name)

    def left_in(self, template: str) -> list[str]:
        """Return the codes that the site made and that a step still holds as fixed text."""
        return [code for code in _codes_in(template) if code in self._answers]

    def _way_to(self, code: str, answer: _Answer, name: str) -> Read | None:
        templater = Templater(self._templater.values, self._templater.secrets)
        candidates = [_in_address(code, answer.page.url, name, templater)]
        for row in answer.rows:
            if contains_words(" ".join(row), code):
                candidates.append(ReadFinder(PageText([row], [], []), templater, code, name, False).first())
        candidates.append(ReadFinder(answer.page, templater, code, name, False).first())
        return next((read for read in candidates if read and answer.page.read(read, templater.values) == [code]), None)

    def _is_given(self, code: str) -> bool:
        return any(contains_words(text, code) for text in [self._templater.task, *self._templater.values.values()])

    @staticmethod
    def _is_message(row: list[str], effect: Effect) -> bool:
        text = " ".join(row)
        return bool(CONFIRMATION.search(text)) or any(text in message.text for message in effect.messages)

    def _is_about_the_job(self, row: list[str], page: PageText) -> bool:
        text = " ".join(row)
        values = [self._templater.values[name] for name in self._templater.used]
        return text in page.headings or any(len(value) > 2 and contains_words(text, value) for value in values)


def _codes_in(text: str) -> list[str]:
    return list(dict.fromkeys(code for code in CODE.findall(text) if not ISO_DATE.fullmatch(code)))


def _in_address(code: str, url: str, name: str, templater: Templater) -> Read | None:
    """Return the step that reads the code from the address, by the folder or the parameter before it."""
    found = re.search(rf"(/[^/?&#]*/|[?&][^?&=]+=|^/){whole_value_pattern(code)}(?![^/?&#])", path_of(url, query=True))
    return Read(read=name, url=templater.url(found[1].lstrip("?&")) + placeholder(name)) if found else None
