"""Questions answered from the web: the loop with search, fetch_url and an `answer` whose citations are checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from browseruse.actions.session import Session
from browseruse.browser.event_loops import in_event_loop
from browseruse.core.errors import SetupError
from browseruse.core.events import Subscriber, Watcher
from browseruse.core.settings import Settings
from browseruse.core.toolbox import Toolbox
from browseruse.guards.hosts import urls_in
from browseruse.guards.limits import Limits
from browseruse.guards.policy import Approve
from browseruse.guards.secrets import SecretsLike
from browseruse.loop import prompts
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.base import Model
from browseruse.reporting.record_writer import RecordWriter
from browseruse.research.answering import AnswerTool
from browseruse.research.browsing import BrowserSource
from browseruse.research.citations import Answer
from browseruse.research.setup import settings_and_model
from browseruse.research.web import Web
from browseruse.tools.registry import Choice, ToolLike, open_tools

T = TypeVar("T")
DEFAULT_STEPS = 8
HISTORY_TOKENS = 24_000  # a page must still be in the history when it is time to quote it


def ask(question: str, **options: Any) -> Answer:
    """Answer one question from the web, with checked citations. The options are those of Chat."""
    with Chat(**options) as chat:
        return chat.ask(question)


class Chat:
    """Questions in a row. Each can build on the earlier turns, and cite the pages that they read.

    `tools`, `without` and `folder` are as for an Agent. The set "browser" comes with a `url`, `secrets` or a `login`
    too. Further keywords are settings, such as `allow` and `max_cost`. The limits apply to each question.
    Close it, or use it in a `with`.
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
        has_browser = choice.adds("browser")

        self._session = Session(settings=self.settings, secrets=secrets, approve=approve, seen_urls_only=True)
        self.watchers = watchers
        if record:
            self.watchers = [RecordWriter(self.settings.records, self._session.secrets.redact), *watchers]

        # In a notebook, sync Playwright refuses to start, so the browser lives on a thread of its own.
        self._browser_thread = ThreadPoolExecutor(1) if has_browser and in_event_loop() else None
        self._on_browser_thread(partial(self._open, choice, url))
        self._browser = BrowserSource(self._session, self._web.sources) if has_browser else None

        system_prompt = prompts.research(date.today().isoformat(), browser=has_browser)
        user_chose_size = "history_tokens" in self.settings.model_fields_set
        self._history = History(system_prompt, self.settings.history_tokens if user_chose_size else HISTORY_TOKENS)

    def __enter__(self) -> Chat:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the browser, the HTTP clients and any MCP servers."""
        self._on_browser_thread(self._stack.close)

    def ask(self, question: str) -> Answer:
        """Answer a question. The status is `done` only if every citation is verified."""
        return self._on_browser_thread(partial(self._ask, question))

    def _on_browser_thread(self, work: Callable[[], T]) -> T:
        if self._browser_thread:
            return self._browser_thread.submit(work).result()
        return work()

    def _open(self, choice: Choice, url: str | None) -> None:
        with ExitStack() as stack:  # if a later part fails, the earlier ones are closed
            session = stack.enter_context(self._session)
            self._web = stack.enter_context(Web(self.settings, seen=session.seen))
            self._tools = stack.enter_context(open_tools(choice, session, self.model, base=["research"], web=self._web))
            if url:
                session.open(url)
            self._stack = stack.pop_all()

    def _ask(self, question: str) -> Answer:
        if not question.strip():
            raise SetupError("the question is empty")
        self._begin(question)
        secrets = self._session.secrets
        limits = Limits.of(self.settings, steps=DEFAULT_STEPS)
        answer_tool = AnswerTool(self._web, self._session.seen, limits)
        toolbox = Toolbox([*self._tools, answer_tool.tool()], secrets.redact, self.settings.result_tokens)
        loop = Loop(self.model, toolbox, self._history, limits, self._browser, self.watchers)
        result = loop.run(question, prompts.task_message(question, secrets.names, []))

        answer = Answer(**vars(result), citations=secrets.redact(answer_tool.citations))
        if not answer.answer:  # a run that was cut short gives what it has
            answer.answer = secrets.redact(answer_tool.draft)
        has_source = any(citation.verified for citation in answer.citations)
        if self._web.search_failure and not has_source:
            answer.answer = f"{answer.answer}\n\nThe search failed: {self._web.search_failure}.".strip()
        return answer

    def _begin(self, question: str) -> None:
        """The URLs in a question are the user's own choice, so they may be fetched and opened."""
        self._web.question = question
        self._web.search_failure = ""
        self._session.seen.add_from(question)
        urls = urls_in(question)
        if urls and self._browser and not self._session.started:
            self._session.start_at(urls[0])
