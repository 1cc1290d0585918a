"""The `answer` tool, which ends a question once its citations hold."""

from __future__ import annotations

from pydantic import Field

from browseruse.core.errors import ActionError
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.guards.hosts import SeenUrls
from browseruse.guards.limits import Limits
from browseruse.loop import prompts
from browseruse.research.citations import Citation, faults_of
from browseruse.research.web import Web

MAX_CORRECTIONS = 2


class Cited(Arguments):
    url: str
    quote: str = Field(description="One unbroken passage, word for word")


class Answering(Arguments):
    text: str = Field(description="Markdown, with [1] for the first citation")
    citations: list[Cited] = Field(default_factory=list)
    success: bool = Field(default=True, description="False if the answer could not be found")


class AnswerTool:
    """The `answer` tool of one question. A faulty answer goes back to the model while it has tries left."""

    def __init__(self, web: Web, seen: SeenUrls, limits: Limits) -> None:
        self._web = web
        self._seen = seen
        self._limits = limits
        self._corrections_left = MAX_CORRECTIONS
        self.draft = ""  # the last answer, even if it was refused
        self.citations: list[Citation] = []

    def tool(self) -> Tool:
        """Return the tool, for a Toolbox."""
        description = "Give the final answer, with a quote from each source."
        return Tool("answer", description, Answering, self._check, recorded=False, paged=False)

    def _check(self, call: Answering) -> Outcome:
        if not call.text.strip():
            raise ActionError("the text of the answer is empty")
        self.draft = call.text.strip()
        self.citations = [self._web.sources.cite(each.url, each.quote) for each in call.citations]

        faults = faults_of(self.draft, self.citations, self._seen)
        search_was_down = bool(self._web.search_failure) and not self._web.sources
        should_have_cited = call.success and not search_was_down
        can_be_corrected = bool(faults) or (should_have_cited and not self.citations)
        if not self.citations:
            faults.append("the answer cites no source")
        if can_be_corrected and self._corrections_left and not self._limits.reached():
            self._corrections_left -= 1
            raise ActionError(prompts.REFUSED_ANSWER.format(faults="; ".join(faults)))

        if call.success:
            return self._end(faults)
        return self._end(["the answer was not found", *faults] if can_be_corrected else ["the answer was not found"])

    def _end(self, faults: list[str]) -> Outcome:
        if not faults:
            return Outcome("Answered.", ending=Ending("done", self.draft))
        reason = "; ".join(faults)
        return Outcome(f"Answered; {reason}.", ending=Ending("failed", self.draft, reason=reason))
