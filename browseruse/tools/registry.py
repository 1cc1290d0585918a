"""From what the user asked for, to the tools of one session."""

from __future__ import annotations

import importlib.util
import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from browseruse.actions.onlooker import Onlooker
from browseruse.core.errors import SetupError
from browseruse.core.tool import Tool
from browseruse.guards.hosts import SeenUrls
from browseruse.models.base import Model
from browseruse.snapshots.page import Snapshot
from browseruse.tools.files import file_tools
from browseruse.tools.functions import MARK, tool_of
from browseruse.tools.ocr import ocr_tools

if TYPE_CHECKING:
    from browseruse.actions.session import Session
    from browseruse.research.web import Web

ToolLike = str | Path | Tool | Callable[..., Any]
SETS = ("browser", "files", "ocr", "research", "sight")
MANY = 15  # the browser's dozen, and a few more

log = logging.getLogger(__name__)


@dataclass
class Choice:
    """`tools` holds functions, names of sets, and paths of Python files. `without` names sets or single tools."""

    tools: list[ToolLike]
    without: list[str]
    folder: Path | None

    @classmethod
    def of(
        cls, tools: Iterable[ToolLike] = (), without: Iterable[str] = (), folder: Path | str | None = None
    ) -> Choice:
        root = Path(folder).expanduser().resolve() if folder else None
        if root and not root.is_dir():
            raise SetupError(f"there is no folder {folder}")
        return cls(_listed(tools), _listed(without), root)

    def adds(self, name: str) -> bool:
        return name in self.tools and name not in self.without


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
    """The tools of the `base` sets, those chosen, `files` if there is a folder, and those of every MCP server."""
    servers, folder = session.settings.mcp_servers, choice.folder
    if clash := servers.keys() & set(SETS):
        raise SetupError(f"an MCP server cannot be named {clash.pop()}, as a set is: rename it in browseruse.toml")
    wanted = [*base, *(["files"] if folder else []), *choice.tools]
    tools: list[Tool] = []
    with ExitStack() as stack:
        for number, each in enumerate(wanted):
            if isinstance(each, str) and (each in choice.without or each in servers or each in wanted[:number]):
                continue
            if isinstance(each, Tool):
                tools.append(each)
            elif callable(each):
                tools.append(tool_of(each, session, folder))
            elif isinstance(each, Path) or str(each).endswith(".py"):
                tools += [tool_of(function, session, folder) for function in _marked_in(Path(each))]
            elif each == "browser":
                tools += session.tools(reasons)
            elif each == "research":
                from browseruse.research.web import Web

                tools += (web or stack.enter_context(Web(session.settings, seen=session.seen))).tools()
                session.onlookers.append(links := _Links(session.seen))
                stack.callback(session.onlookers.remove, links)
            elif each in SETS:
                tools += _about_files_and_images(each, session, model, folder)
            else:
                sets = ", ".join([*SETS, *servers])
                raise SetupError(f"there is no set of tools {each!r}: choose from {sets}, or give a FILE.py")
        for name in (name for name in servers if name not in choice.without):
            from browseruse.tools.mcp_client import Connection

            kept = {tool.name for tool in tools}.difference(choice.without) | {"done", "answer", "read_more"}
            tools += stack.enter_context(Connection(name, servers[name])).tools(taken=kept)
        tools = _less(tools, choice.without, [*SETS, *servers])
        if warn and (count := sum(tool.offered() for tool in tools)) > MANY:
            log.warning("%d tools are offered, and models choose best among about a dozen: try --without", count)
        yield tools


class _Links(Onlooker):
    """What the browser shows may be fetched too."""

    def __init__(self, seen: SeenUrls) -> None:
        self._seen = seen

    def looked(self, snapshot: Snapshot) -> None:
        self._seen.add(snapshot.url, *(element.href for element in snapshot.elements.values()))


def _about_files_and_images(name: str, session: Session, model: Model, folder: Path | None) -> list[Tool]:
    if name == "files":
        if not folder:
            raise SetupError("the file tools need a folder: give --folder PATH")
        return file_tools(folder)
    session.images = True
    if name == "ocr":
        return ocr_tools(session, folder)
    from browseruse.tools.sight import sight_tools

    return sight_tools(session, model, folder)


def _less(tools: list[Tool], without: list[str], sets: list[str]) -> list[Tool]:
    known = [*sets, *(tool.name for tool in tools)]
    if unknown := [name for name in without if name not in known]:
        raise SetupError(f"there is no set or tool {unknown[0]!r} to go without: choose from {', '.join(known)}")
    return [tool for tool in tools if tool.name not in without]


def _listed(given: Any) -> list[Any]:
    """One, or many. Names may be joined by commas."""
    many = [given] if isinstance(given, str | Path | Tool) or callable(given) else given
    split = ([n.strip() for n in each.split(",") if n.strip()] if isinstance(each, str) else [each] for each in many)
    return [each for some in split for each in some]


def _marked_in(file: Path) -> list[Callable[..., Any]]:
    if not file.is_file():
        raise SetupError(f"there is no file {file}")
    spec = importlib.util.spec_from_file_location(f"browseruse_tools_{file.stem}", file)
    if not (spec and spec.loader):
        raise SetupError(f"{file} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if (beside := str(file.resolve().parent)) not in sys.path:  # it may import its neighbours, as a script does
        sys.path.append(beside)
    try:
        spec.loader.exec_module(module)
    except Exception as failure:  # the user's own code
        raise SetupError(f"{file} cannot be loaded: {type(failure).__name__}: {failure}") from failure
    marked = [each for each in vars(module).values() if callable(each) and MARK in getattr(each, "__dict__", ())]
    if not marked:
        raise SetupError(f"{file} has no tools: mark each function with @browseruse.tool")
    return list(dict.fromkeys(marked))
