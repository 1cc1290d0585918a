"""The registry of built-in tools, and how a user's choice becomes the tools of one session.

To add a built-in tool, return it from the function of its set, or add a function to `BUILT_IN_SETS`. Its `Tool` says
the rest: with `recorded=True`, the default, each call becomes a `call` step of the saved flow.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from browseruse.browser.cancellation import cancellable, raise_if_cancelled
from browseruse.browser.event_loops import without_blocking
from browseruse.core.errors import SetupError
from browseruse.core.events import PageRead
from browseruse.core.tool import Outcome, Tool
from browseruse.models.base import Model
from browseruse.tools.files import file_tools
from browseruse.tools.functions import tool_of
from browseruse.tools.loading import load_tool_functions

if TYPE_CHECKING:
    from browseruse.actions.session import Session
    from browseruse.research.web import Web

ToolLike = str | Path | Tool | Callable[..., Any]
MANY_TOOLS = 15  # the browser's dozen, and a few more
LIST_NAMES = ("lists", "read_list", "for_each")  # a set and its tools, which flows/tools/lists.py adds
RESERVED_NAMES = {"done", "answer", "read_more"}  # the tools that a run adds by itself

log = logging.getLogger(__name__)


@dataclass
class Choice:
    """The tools that the user asked for.

    `tools` holds functions, names of sets, and paths of Python files. `without` names sets or single tools.
    """

    tools: list[ToolLike]
    without: list[str]
    folder: Path | None

    @classmethod
    def of(
        cls, tools: Iterable[ToolLike] = (), without: Iterable[str] = (), folder: Path | str | None = None
    ) -> Choice:
        """Return the choice for these arguments. Raise SetupError if the folder does not exist."""
        root = Path(folder).expanduser().resolve() if folder else None
        if root and not root.is_dir():
            raise SetupError(f"there is no folder {folder}")
        return cls(_as_list(tools), _as_list(without), root)

    def adds(self, name: str) -> bool:
        """Return whether the user asked for the set of this name."""
        return name in self.tools and name not in self.without


@dataclass
class ToolContext:
    """What a set of built-in tools is made from."""

    session: Session
    model: Model
    folder: Path | None
    reasons: bool  # whether the model is asked why it makes each browser call
    web: Web | None  # the caller's own, to share with the research tools
    cleanup: ExitStack  # closed when the tools are no longer needed


def _browser_set(context: ToolContext) -> list[Tool]:
    return context.session.tools(context.reasons)


def _files_set(context: ToolContext) -> list[Tool]:
    if not context.folder:
        raise SetupError("the file tools need a folder: give --folder PATH")
    return file_tools(context.folder)


def _ocr_set(context: ToolContext) -> list[Tool]:
    from browseruse.tools.ocr import ocr_tools  # it imports Pillow, which most runs do not need

    context.session.images = True
    return ocr_tools(context.session, context.folder)


def _research_set(context: ToolContext) -> list[Tool]:
    from browseruse.research.web import Web

    session = context.session
    web = context.web or context.cleanup.enter_context(Web(session.settings, seen=session.seen))

    def let_links_be_fetched(event: PageRead) -> None:
        links = [element.href for element in event.snapshot.elements.values()]
        session.seen.add(event.snapshot.url, *links)

    context.cleanup.enter_context(session.events.on(PageRead, let_links_be_fetched, raw=True))
    return web.tools()


def _sight_set(context: ToolContext) -> list[Tool]:
    from browseruse.tools.sight import sight_tools

    return sight_tools(context.session, context.model, context.folder)


BUILT_IN_SETS: dict[str, Callable[[ToolContext], list[Tool]]] = {
    "browser": _browser_set,
    "files": _files_set,
    "ocr": _ocr_set,
    "research": _research_set,
    "sight": _sight_set,
}
SETS = tuple(BUILT_IN_SETS)


@contextmanager
def open_tools(
    choice: Choice,
    session: Session,
    model: Model,
    *,
    base: Iterable[str] = ("browser",),
    reasons: bool = False,
    web: Web | None = None,
    warn: bool = True,
) -> Iterator[list[Tool]]:
    """Yield the tools of the `base` sets, those chosen, `files` if there is a folder, and those of each MCP server."""
    servers = session.settings.mcp_servers
    for name in servers:
        if name in BUILT_IN_SETS:
            raise SetupError(f"an MCP server cannot be named {name}, as a set is: rename it in browseruse.toml")

    with ExitStack() as cleanup:
        context = ToolContext(session, model, choice.folder, reasons, web, cleanup)
        tools: list[Tool] = []
        for source in _sources(choice, base, servers):
            tools += _tools_from(source, context)
        for name in servers:
            if name not in choice.without:
                names_in_use = {tool.name for tool in tools}.difference(choice.without)
                tools += _server_tools(name, names_in_use | RESERVED_NAMES, choice.without, context)
        tools = _remove(tools, choice.without, [*BUILT_IN_SETS, *LIST_NAMES, *servers])
        if warn:
            _warn_if_many(tools)
        yield [_cancellable(tool) for tool in tools]


def _cancellable(tool: Tool) -> Tool:
    """Return the tool so that a cancelled run does not call it, and so that it does not block an event loop."""

    def run(arguments: Any) -> Outcome | str:
        raise_if_cancelled()
        if tool.needs_page:
            return tool.run(arguments)
        return without_blocking(partial(tool.run, arguments))

    return replace(tool, run=run)


def _sources(choice: Choice, base: Iterable[str], servers: Iterable[str]) -> list[ToolLike]:
    """Return the sets, files and functions to take tools from, with each name once."""
    wanted: list[ToolLike] = list(base)
    if choice.folder:
        wanted.append("files")
    wanted += choice.tools

    skipped_names = {*choice.without, *servers}
    sources = []
    for source in wanted:
        if isinstance(source, str):
            if source in skipped_names:
                continue
            skipped_names.add(source)
        sources.append(source)
    return sources


def _tools_from(source: ToolLike, context: ToolContext) -> list[Tool]:
    if isinstance(source, Tool):
        return [source]
    if callable(source):
        return [tool_of(source, context.session, context.folder)]
    if isinstance(source, Path) or source.endswith(".py"):
        functions = load_tool_functions(Path(source))
        return [tool_of(function, context.session, context.folder) for function in functions]
    if source in BUILT_IN_SETS:
        return BUILT_IN_SETS[source](context)
    sets = ", ".join([*BUILT_IN_SETS, *context.session.settings.mcp_servers])
    raise SetupError(f"there is no set of tools {source!r}: choose from {sets}, or give a FILE.py")


def _server_tools(name: str, taken_names: set[str], without: list[str], context: ToolContext) -> list[Tool]:
    from browseruse.tools.mcp_client import Connection

    connection = Connection(name, context.session.settings.mcp_servers[name])
    with cancellable(None):  # a server that was started must be stopped again
        without_blocking(partial(context.cleanup.enter_context, connection))
    return connection.tools(taken_names, without)


def _remove(tools: list[Tool], unwanted: list[str], set_names: list[str]) -> list[Tool]:
    known = set_names + [tool.name for tool in tools]
    for name in unwanted:
        if name not in known:
            raise SetupError(f"there is no set or tool {name!r} to go without: choose from {', '.join(known)}")
    return [tool for tool in tools if tool.name not in unwanted]


def _warn_if_many(tools: list[Tool]) -> None:
    # A tool that applies only at times, such as answer_dialog, does not compete for the model's choice.
    count = sum(tool.offered() for tool in tools)
    if count > MANY_TOOLS:
        log.warning("%d tools are offered, and models choose best among about a dozen: try --without", count)


def _as_list(given: Any) -> list[Any]:
    """Return one item or many as a list. A string may hold several names, joined by commas."""
    if isinstance(given, str | Path | Tool) or callable(given):
        given = [given]
    items = []
    for item in given:
        if isinstance(item, str):
            items += [name.strip() for name in item.split(",") if name.strip()]
        else:
            items.append(item)
    return items
