"""Turn a fact about the page into an `expect` step. A model points to the evidence, and code verifies it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from playwright.sync_api import Page
from pydantic import BaseModel, Field

from browseruse.core.text import contains_words
from browseruse.flows.export.helpers.reading import page_lines
from browseruse.flows.parts import Expectation
from browseruse.flows.record.templater import Templater
from browseruse.flows.variables import fill, names_in

FACT_TASK = """\
Decide whether this is true of the page as it is: {fact}
If it is false, give up with success=false and say what the page shows instead. If it is true, give the evidence in \
output. A test will look for the same evidence on later days, and must fail once the statement is no longer true."""
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
LETTER = re.compile(r"[^\W\d_]")
MAX_PASSAGE_LENGTH = 300


class Evidence(BaseModel):
    """What makes the statement true."""

    passages: list[str] = Field(
        default=[],
        description="Short unbroken passages, copied from the page without [numbers] and <tags>. "
        "Each runs from a thing's name to its value, as in: Poster $14.00",
    )
    absent: list[str] = Field(default=[], description="Whole labels or cells that the statement says are not there")


@dataclass
class Fact:
    """A statement about the page, which may hold `{{name}}`."""

    text: str
    values: Mapping[str, str]
    secret_names: Collection[str] = ()

    @property
    def task(self) -> str:
        """What the model is asked."""
        return FACT_TASK.format(fact=self.text)

    def expectation(self, evidence: Evidence) -> Expectation:
        """Return the assertion that the evidence amounts to, with variables in place of their values."""
        templater = Templater(self.values, self.secret_names)
        shown = [templater.shown(text) for text in evidence.passages]
        return Expectation(text=shown, gone=[templater.shown(text) for text in evidence.absent])

    def verify(self, page: Page, evidence: Evidence) -> bool:
        """Return True if the evidence would fail with the fact. Raise AssertionError with what the model must mend."""
        texts = [*evidence.passages, *evidence.absent]
        _require(texts and all(text.strip() for text in texts), "give at least one passage, and no empty one")
        statement = fill(self.text, self.values)
        page_text = "\n".join(page_lines(page))
        for passage in evidence.passages:
            _require(len(passage) <= MAX_PASSAGE_LENGTH, f"a passage has at most {MAX_PASSAGE_LENGTH} characters")
            _require(LETTER.search(passage), f'"{passage}" could belong to anything: include the name of its owner')
            is_shown = names_in(passage) or contains_words(page_text, passage)  # the page shows a secret unmasked
            _require(is_shown, f'the page does not show "{passage}" in one piece')
        for label in evidence.absent:
            _require(contains_words(statement, label), f'the statement does not speak of "{label}"')
        for number in NUMBER.findall(statement):
            _require(any(contains_words(text, number) for text in texts), f"the evidence must hold the number {number}")
        named = names_in(" ".join(self.expectation(evidence).texts()))
        for name in names_in(self.text):
            _require(name in named, f'the evidence must hold "{self.values.get(name, name)}"')
        return True


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)
