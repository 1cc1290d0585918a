"""`run_task`: the loop, given a Session's tools and a `done` that counts only when the page bears it out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from browseruse.actions.session import Session
from browseruse.core.actions import Action
from browseruse.core.errors import SetupError
from browseruse.core.events import ActionFinished, EventStream, Watcher
from browseruse.core.result import Result
from browseruse.core.tool import Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.hosts import urls_in
from browseruse.guards.limits import Limits
from browseruse.loop import prompts
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.base import Model
from browseruse.tasks.done import Check, DoneTool, ListResults


@dataclass
class Conversation:
    """What the model keeps from one task to the next: the user's standing instructions, and the history."""

    instructions: str = ""
    history: History | None = None


def run_task(
    session: Session,
    model: Model,
    task: str,
    *,
    output: type[BaseModel] | None = None,
    check: Check | None = None,
    expect: str | Iterable[str] | None = None,
    tools: Iterable[Tool] | None = None,
    watchers: Sequence[Watcher] = (),
    reasons: bool = False,
    limits: Limits | None = None,
    browser_tools: bool = True,
    from_user: bool = True,
    events: EventStream | None = None,
    conversation: Conversation | None = None,
    lists: ListResults | None = None,
) -> Result:
    """Let a model do a task in the session.

    `tools` come on top of the browser's, unless `browser_tools` is off. Only a task that is `from_user` vouches for
    the URLs in it. The loop's events go to `events`, or else to the session's stream. The model goes on with
    `conversation`, if one is given.
    """
    if not task.strip():
        raise SetupError("the task is empty")
    if from_user:
        urls = urls_in(task)
        if session.blank and urls:
            session.start_at(urls[0])
        session.seen.add_from(task)
    session.secrets.redact.add_known_text(task)

    expected = [expect] if isinstance(expect, str) else list(expect or ())
    done = DoneTool(session, output, check, expected, lists)
    all_tools = session.tools(reasons) if browser_tools else []
    all_tools += [*(tools or ()), done.tool()]
    settings = session.settings
    toolbox = Toolbox(all_tools, session.secrets.redact, settings.result_tokens)
    uses_the_browser = any(issubclass(tool.arguments, Action) for tool in all_tools)
    conversation = conversation or Conversation()
    if conversation.history is None:
        session.seen.add_from(conversation.instructions)
        instructions = session.secrets.redact(conversation.instructions)
        system = prompts.with_instructions(prompts.BROWSING if uses_the_browser else prompts.WORKING, instructions)
        conversation.history = History(system, settings.history_tokens)
    limits = limits or Limits.of(settings)
    loop = Loop(model, toolbox, conversation.history, limits, session, watchers, events or session.events)

    session.limits = limits
    try:
        with session.events.on(ActionFinished, done.on_action, raw=True):
            return loop.run(task, prompts.task_message(task, session.secrets.names, session.policy.file_names))
    finally:
        session.limits = None
