"""A typed function with a docstring, as a tool."""

from __future__ import annotations

import asyncio
import functools
import inspect
import os
import re
import threading
import typing
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, overload

from pydantic import BaseModel, Field, PydanticUserError, create_model
from pydantic_core import to_json

from browseruse.core.errors import ActionError, SetupError
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.tools.folder import inside

if TYPE_CHECKING:
    from browseruse.actions.session import Session

F = TypeVar("F", bound=Callable[..., Any])
MARK = "__browseruse_tool__"
MOST_CACHED = 256


@dataclass
class _Options:
    name: str | None = None
    cache: bool = False
    results: dict[object, tuple[str, object]] = field(default_factory=dict)


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(*, name: str | None = None, cache: bool = False) -> Callable[[F], F]: ...
def tool(function: F | None = None, /, *, name: str | None = None, cache: bool = False) -> F | Callable[[F], F]:
    """Mark a function, sync or async, as a tool. It stays an ordinary function.

    Its docstring and the types of its parameters are what the model is told. A parameter of type Page gets the
    current tab. With `cache`, a call with the same arguments, and the same files behind them, is not made again.
    """

    def mark(function: F) -> F:
        setattr(function, MARK, _Options(name, cache))
        return function

    return mark(function) if function else mark


def tool_of(function: Callable[..., Any], session: Session, folder: Path | None = None) -> Tool:
    """The Tool for any function, marked or not. With a `folder`, arguments of type Path are confined to it."""
    options: _Options = getattr(function, MARK, _Options())
    plain = function.func if isinstance(function, functools.partial) else function
    name = options.name or getattr(plain, "__name__", type(plain).__name__)
    if not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        raise SetupError(f"{name!r} cannot be a tool's name: use up to 64 ASCII letters, digits, _ and -")
    if not (description := inspect.getdoc(plain)):
        raise SetupError(f"the tool {name} needs a docstring, to tell the model what it does")
    arguments, pages = _parameters(function, name)
    if pages and inspect.iscoroutinefunction(function):
        raise SetupError(f"the tool {name} takes the Page, which is synchronous: write it with a plain def")
    if pages and options.cache:
        raise SetupError(f"the tool {name} takes the Page, which changes, so it cannot have cache=True")

    def run(call: BaseModel) -> Outcome | str:
        values = {arguments.model_fields[key].alias or key: _confined(value, folder) for key, value in call}
        if pages:
            page = session.page
            before, text = page.url, _call(function, values | dict.fromkeys(pages, page))
            return Outcome(text, halts=page.url != before)
        if not options.cache:
            return _call(function, values)
        owner = getattr(function, "__self__", None)  # kept with the result, so that its id is not used again
        key = id(owner), call.model_dump_json(), _stamps(list(values.values()))
        options.results[key] = result = options.results.pop(key, None) or (_call(function, values), owner)
        for oldest in list(options.results)[:-MOST_CACHED]:
            options.results.pop(oldest, None)
        return result[0]

    return Tool(name, description, arguments, run)


def _parameters(function: Callable[..., Any], name: str) -> tuple[type[BaseModel], list[str]]:
    """What the model fills in, and the names of the parameters that take the Page."""
    from playwright.sync_api import Page

    fields: dict[str, Any] = {}
    pages: list[str] = []
    try:
        # Page is often imported for the type checker alone.
        for key, parameter in inspect.signature(function, eval_str=True, locals={"Page": Page}).parameters.items():
            kind = parameter.annotation
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) or key in _bound(function):
                continue
            if Page in (kind, *typing.get_args(kind)) or (key, kind) == ("page", parameter.empty):
                pages.append(key)
                continue
            if kind is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
                raise SetupError(f"the parameter {key} of the tool {name} needs a type, and to be passable by name")
            about = next((note for note in getattr(kind, "__metadata__", ()) if isinstance(note, str)), None)
            kind = Annotated[kind, Field(description=about)] if about else kind
            if key.startswith("_") or hasattr(BaseModel, key):  # such as `json` and `copy`
                key, kind = f"argument_{key}", Annotated[kind, Field(alias=key)]
            fields[key] = kind, ... if parameter.default is parameter.empty else parameter.default
        arguments = create_model(name, __base__=Arguments, **fields)
        arguments.model_json_schema()
    except (NameError, PydanticUserError) as failure:
        cause = str(failure).partition("\n")[0].partition(". ")[0]
        raise SetupError(f"the tool {name} has a parameter of a type that a model cannot fill in: {cause}") from None
    return arguments, pages


def _bound(function: Callable[..., Any]) -> dict[str, Any]:
    """What the user fixed with functools.partial is not the model's to see or change."""
    return function.keywords if isinstance(function, functools.partial) else {}


def _confined(value: Any, folder: Path | None) -> Any:
    if isinstance(value, list):
        return [_confined(each, folder) for each in value]
    return inside(folder, value) if folder and isinstance(value, Path) else value


def _stamps(value: Any) -> object:
    """The place, time and size of each file that the arguments name."""
    if isinstance(value, list):
        return tuple(map(_stamps, value))
    if isinstance(value, str | Path) and os.path.exists(value):
        status = os.stat(value)
        return os.path.abspath(value), status.st_mtime_ns, status.st_size
    return None


def _call(function: Callable[..., Any], values: dict[str, Any]) -> str:
    try:
        result = function(**values)
        if isinstance(result, Coroutine):
            result = asyncio.run_coroutine_threadsafe(result, _event_loop()).result()
        if result is None or isinstance(result, str):
            return "Done." if result is None else result or "(nothing)"
        return to_json(list(result) if inspect.isgenerator(result) else result, serialize_unknown=True).decode()
    except ActionError:
        raise
    except Exception as failure:  # whatever the user's code raises is for the model to hear
        raise ActionError(f"{type(failure).__name__}: {failure}") from failure


@functools.cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Playwright holds this thread's loop. One other serves all async tools, so their clients last between calls."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="browseruse-tools", daemon=True).start()
    return loop
