"""Questions answered from the web: the loop with search, fetch_url and an `answer` whose citations are checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from browseruse.actions.session import Session
from browseruse.agent import in_event_loop
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import Subscriber, Watcher
from browseruse.core.settings import Settings
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.hosts import SeenUrls, urls_in
from browseruse.guards.limits import Limits
from browseruse.guards.policy import Approve
from browseruse.guards.secrets import SecretsLike
from browseruse.loop import prompts
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.base import Model
from browseruse.reporting.record_writer import RecordWriter
from browseruse.research.browsing import Browsing
from browseruse.research.citations import Answer, Citation, faults_of
from browseruse.research.setup import settings_and_model
from browseruse.research.web import Web
from browseruse.tools.registry import Choice, ToolLike, open_tools

T = TypeVar("T")
STEPS = 8
SECOND_CHANCES = 2
HISTORY_TOKENS = 24_000  # a page must still be in the history when it is time to quote it


class Cited(Arguments):
    url: str
    quote: str = Field(description="One unbroken passage, word for word")


class Answering(Arguments):
    text: str = Field(description="Markdown, with [1] for the first citation")
    citations: list[Cited] = Field(default_factory=list)
    success: bool = Field(default=True, description="False if the answer could not be found")


def ask(question: str, **options: Any) -> Answer:
    """Answer one question from the web. The options are those of Chat."""
    with Chat(**options) as chat:
        return chat.ask(question)


class Chat:
    """Questions in a row. Each can build on the earlier turns, and cite the pages that they read.

    `tools`, `without` and `folder` are as for an Agent. The set "browser" comes with a `url`, `secrets` or a `login`
    too. Further keywords are settings, such as `allow` and `max_cost`. The limits apply to each question.
    """

    def __init__(
        self,
        *,
        model: Model | str | None = None,
        settings: Settings | None = None,
        url: str | None = None,
        secrets: SecretsLike = (),
        approve: Approve | None = None,
        tools: Iterable[ToolLike] = (),
        without: Iterable[str] = (),
        folder: Path | str | None = None,
        watchers: Sequence[Watcher | Subscriber] = (),
        record: bool = False,
        **overrides: Any,
    ) -> None:
        self.settings, self.model = settings_and_model(settings, model, overrides)
        choice = Choice.of(tools, without, folder)
        if url or secrets or overrides.get("login"):
            choice.tools.insert(0, "browser")
        self._session = session = Session(settings=self.settings, secrets=secrets, approve=approve, seen_urls_only=True)
        self._seen, self._secrets = session.seen, session.secrets
        self.watchers = [RecordWriter(self.settings.records, session.secrets.redact), *watchers] if record else watchers
        # In a notebook, sync Playwright refuses to start, so the browser lives on a thread of its own.
        self._thread = ThreadPoolExecutor(1) if choice.adds("browser") and in_event_loop() else None
        self._at_home(partial(self._open, choice, url))
        self._browsing = Browsing(session, self._web.sources) if choice.adds("browser") else None
        chosen = "history_tokens" in self.settings.model_fields_set
        system = prompts.research(date.today().isoformat(), browser=bool(self._browsing))
        self._history = History(system, self.settings.history_tokens if chosen else HISTORY_TOKENS)

    def __enter__(self) -> Chat:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._at_home(self._stack.close)

    def ask(self, question: str) -> Answer:
        return self._at_home(partial(self._ask, question))

    def _at_home(self, work: Callable[[], T]) -> T:
        return self._thread.submit(work).result() if self._thread else work()

    def _open(self, choice: Choice, url: str | None) -> None:
        with ExitStack() as stack:
            session = stack.enter_context(self._session)
            self._web = stack.enter_context(Web(self.settings, seen=self._seen))
            self._tools = stack.enter_context(open_tools(choice, session, self.model, base=["research"], web=self._web))
            if url:
                session.open(url)
            self._stack = stack.pop_all()

    def _ask(self, question: str) -> Answer:
        if not question.strip():
            raise SetupError("the question is empty")
        web, redact, limits = self._web, self._secrets.redact, Limits.of(self.settings, steps=STEPS)
        web.question, web.search_failure = question, ""
        self._seen.add_from(question)
        if self._browsing and not self._session.started and (urls := urls_in(question)):
            self._session.start_at(urls[0])
        judge = _Judge(web, self._seen, limits)
        redact.add_known_text(question)
        toolbox = Toolbox([*self._tools, judge.tool()], redact, self.settings.result_tokens)
        loop = Loop(self.model, toolbox, self._history, limits, self._browsing, self.watchers)
        result = loop.run(question, prompts.task_message(question, self._secrets.names, []))
        answer = Answer(**vars(result), citations=redact(judge.citations))
        answer.answer = answer.answer or redact(judge.draft)  # a run that was cut short gives what it has
        if web.search_failure and not any(citation.verified for citation in answer.citations):
            answer.answer = f"{answer.answer}\n\nThe search failed: {web.search_failure}.".strip()
        return answer


class _Judge:
    """The `answer` tool of one question. A faulty answer goes back to the model while there is a chance to mend it."""

    def __init__(self, web: Web, seen: SeenUrls, limits: Limits) -> None:
        self._web, self._seen, self._limits = web, seen, limits
        self._chances = SECOND_CHANCES
        self.draft = ""
        self.citations: list[Citation] = []

    def tool(self) -> Tool:
        description = "Give the final answer, with a quote from each source."
        return Tool("answer", description, Answering, self._judge, recorded=False)

    def _judge(self, call: Answering) -> Outcome:
        if not call.text.strip():
            raise ActionError("the text of the answer is empty")
        sources = self._web.sources
        self.draft, self.citations = call.text.strip(), [sources.cite(c.url, c.quote) for c in call.citations]
        faults = faults_of(self.draft, self.citations, self._seen)
        nothing_to_cite = not call.success or (self._web.search_failure and not sources)
        mendable = bool(faults) or not (self.citations or nothing_to_cite)
        if not self.citations:
            faults.append("the answer cites no source")
        if mendable and self._chances and not self._limits.reached():
            self._chances -= 1
            raise ActionError(prompts.REFUSED_ANSWER.format(faults="; ".join(faults)))
        reason = "; ".join(faults if call.success else ["the answer was not found", *(faults if mendable else ())])
        ending = Ending("failed" if reason else "done", self.draft, reason=reason)
        return Outcome(f"Answered; {reason}." if reason else "Answered.", ending=ending)
