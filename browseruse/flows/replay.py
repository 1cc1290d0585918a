"""`replay`: doing a flow again, with no model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playwright.sync_api import Page

from browseruse.actions.session import Session
from browseruse.browser.bridge import in_bridge
from browseruse.browser.event_loops import awaiting_approval, borrow, run_async, run_outside_event_loop
from browseruse.core.errors import SetupError
from browseruse.core.events import Watcher
from browseruse.core.settings import Settings
from browseruse.flows.format import Flow
from browseruse.flows.login import LoginFlow, has_no_login_yet
from browseruse.flows.replay_run import Replay, open_call_tools
from browseruse.flows.replayed import Replayed as Replayed
from browseruse.guards.policy import Approve
from browseruse.guards.secrets import SecretsLike
from browseruse.models.base import Model
from browseruse.tasks.hooks import calling_hooks

if TYPE_CHECKING:
    from playwright.async_api import Page as AsyncPage

    from browseruse.tools.registry import ToolLike


def replay(
    flow: Flow | Path | str,
    *,
    page: Page | None = None,
    session: Session | None = None,
    variables: Mapping[str, object] | None = None,
    url: str | None = None,
    settings: Settings | None = None,
    secrets: SecretsLike = (),
    files: Iterable[Path | str] = (),
    tools: Iterable[ToolLike] = (),
    folder: Path | str | None = None,
    approve: Approve | None = None,
    timeout: float | None = None,
    heal: bool = False,
    model: Model | str | None = None,
    watchers: Sequence[Watcher] = (),
    login_flow: Flow | Path | str | None = None,
) -> Replayed:
    """Play a flow with no model, and return its result.

    Raises SetupError, before anything is done, for a bad flow or a missing variable, secret, file or tool.

    Args:
        flow: A Flow, or the path of its file.
        page: Your own Page. If it is on a site already, the flow goes on from there unless `url` is given.
        session: A Session to play in. With neither this nor `page`, the replay opens a browser of its own.
        variables: Values in place of the flow's defaults.
        url: Where to start. A bare origin keeps the flow's path.
        settings: The settings for a browser and its guards.
        secrets: Secrets in addition to those that the flow names, or in their place.
        files: Files that the flow uploads.
        tools: The tools of its `call` steps.
        folder: The folder of the file tools.
        approve: Is asked before each risky action.
        timeout: How many seconds to wait for each target and each expectation.
        heal: Let a model repair the steps that fail, and rewrite the flow's file.
        model: The model for `heal`.
        watchers: Are told of each step.
        login_flow: A flow that logs in. It is played if there is no login yet, or if the login runs out.
    """
    path = None if isinstance(flow, Flow) else Path(flow)
    flow = flow if isinstance(flow, Flow) else Flow.load(flow)
    login = LoginFlow(login_flow, variables) if login_flow else None
    values = flow.values(login.variables_for(flow, variables) if login else variables)

    def play(session: Session | None) -> Replayed:
        with ExitStack() as stack:
            if session is None:
                asks = awaiting_approval(approve)
                session = Session(page, settings=settings, secrets=secrets, files=files, approve=asks)
                stack.enter_context(session)
            own_tools = open_call_tools(stack, flow, session, tools, folder)
            run = Replay(flow, path, session, values, own_tools, timeout)
            if heal:
                run.heal_with(model)
            if login:
                run.log_in_with(login, first=has_no_login_yet(session))
            stack.enter_context(calling_hooks(session, watchers))
            return run.play(url)

    if page or session or in_bridge():
        return play(session)
    return run_outside_event_loop(lambda: play(None))


async def areplay(flow: Flow | Path | str, *, page: AsyncPage | None = None, **options: Any) -> Replayed:
    """Play a flow from async code. Takes the arguments of `replay`, but no `session`.

    `page` is a Page of `playwright.async_api`. Tools, watchers and `approve` may be async. If it is cancelled, the
    replay stops before its next input.
    """
    if options.get("session"):
        raise SetupError("a Session is synchronous, so areplay cannot play in it: give a page, or use replay")
    with borrow(page) as sync_page:
        return await run_async(lambda: replay(flow, page=sync_page, **options))
