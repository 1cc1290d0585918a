"""A typed function with a docstring, as a tool."""

from __future__ import annotations

import functools
import inspect
import os
import re
import typing
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, overload

from pydantic import BaseModel, Field, PydanticUserError, create_model
from pydantic_core import to_json

from browseruse.browser.bridge import in_bridge
from browseruse.browser.event_loops import awaiting, is_async_function
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.schemas import schema_of_model
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.tools.folder import inside

if TYPE_CHECKING:
    from browseruse.actions.session import Session

F = TypeVar("F", bound=Callable[..., Any])
MARK = "__browseruse_tool__"  # the attribute in which `@tool` keeps its options
VALID_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
MAX_CACHED_RESULTS = 256


@dataclass
class _CachedResult:
    text: str
    owner: object  # of a method; kept alive, so that the id in the key is not given to another object


@dataclass
class _Options:
    name: str | None = None
    cache: bool = False
    results: dict[object, _CachedResult] = field(default_factory=dict)  # the least recently used comes first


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
    """Return the Tool for a function, marked or not. With a `folder`, arguments of type Path are confined to it.

    Raise SetupError if a model could not call the function.
    """
    options: _Options = getattr(function, MARK, _Options())
    original = function.func if isinstance(function, functools.partial) else function
    name = options.name or getattr(original, "__name__", type(original).__name__)
    if not VALID_NAME.fullmatch(name):
        raise SetupError(f"{name!r} cannot be a tool's name: use up to 64 ASCII letters, digits, _ and -")
    description = inspect.getdoc(original)
    if not description:
        raise SetupError(f"the tool {name} needs a docstring, to tell the model what it does")

    arguments, page_parameters = _read_signature(function, name)
    if page_parameters and is_async_function(function) and not in_bridge():
        raise SetupError(
            f"the tool {name} takes the Page, which is synchronous: write it with a plain def, "
            "or use arun or areplay with an async Page"
        )
    if page_parameters and options.cache:
        raise SetupError(f"the tool {name} takes the Page, which changes, so it cannot have cache=True")

    plain = awaiting(function)
    owner = getattr(function, "__self__", None)

    def run(call: BaseModel) -> Outcome | str:
        keywords = _keywords_of(call, folder)
        if page_parameters:
            page = session.page
            url_before = page.url
            text = _call(plain, keywords | dict.fromkeys(page_parameters, page))
            return Outcome(text, halts=page.url != url_before)
        if options.cache:
            return _call_cached(plain, owner, call, keywords, options.results)
        return _call(plain, keywords)

    return Tool(name, description, arguments, run, needs_page=bool(page_parameters))


def takes_async_page(tool: object) -> bool:
    """Return whether `tool` is an async function with a parameter for the Page."""
    if not (callable(tool) and is_async_function(tool)):
        return False
    _, page_parameters = _read_signature(tool, getattr(tool, "__name__", "tool"))
    return bool(page_parameters)


def _read_signature(function: Callable[..., Any], name: str) -> tuple[type[BaseModel], list[str]]:
    """Return a model of the arguments that a model fills in, and the names of the parameters that take the Page."""
    from playwright.sync_api import Page

    # What the user fixed with functools.partial is not the model's to see or change.
    fixed = function.keywords if isinstance(function, functools.partial) else {}
    fields: dict[str, Any] = {}
    page_parameters = []
    try:
        # Page is often imported for the type checker alone.
        signature = inspect.signature(function, eval_str=True, locals={"Page": Page})
        for parameter in signature.parameters.values():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) or parameter.name in fixed:
                continue
            is_typed_as_page = any(map(_is_page_class, [parameter.annotation, *typing.get_args(parameter.annotation)]))
            is_named_page = parameter.name == "page" and parameter.annotation is parameter.empty
            if is_typed_as_page or is_named_page:
                page_parameters.append(parameter.name)
            else:
                fields |= _field_for(parameter, name)
        arguments = create_model(name, __base__=Arguments, **fields)
        schema_of_model(arguments, f"the schema of the tool {name}")  # some types fail only here
    except (NameError, PydanticUserError) as failure:
        first_sentence = str(failure).partition("\n")[0].partition(". ")[0]
        raise SetupError(
            f"the tool {name} has a parameter of a type that a model cannot fill in: {first_sentence}"
        ) from None
    return arguments, page_parameters


def _is_page_class(annotation: object) -> bool:
    """Return whether this is the Page of Playwright's sync or async API."""
    return (
        isinstance(annotation, type)
        and annotation.__name__ == "Page"
        and annotation.__module__.startswith("playwright.")
    )


def _field_for(parameter: inspect.Parameter, tool_name: str) -> dict[str, Any]:
    """Return one keyword for pydantic's `create_model`."""
    name = parameter.name
    annotation = parameter.annotation
    if annotation is parameter.empty or parameter.kind is parameter.POSITIONAL_ONLY:
        raise SetupError(f"the parameter {name} of the tool {tool_name} needs a type, and to be passable by name")

    notes = [note for note in getattr(annotation, "__metadata__", ()) if isinstance(note, str)]
    if notes:
        annotation = Annotated[annotation, Field(description=notes[0])]
    if name.startswith("_") or hasattr(BaseModel, name):  # pydantic reserves names such as `json` and `copy`
        annotation = Annotated[annotation, Field(alias=name)]
        name = f"argument_{name}"
    default = ... if parameter.default is parameter.empty else parameter.default
    return {name: (annotation, default)}


def _keywords_of(call: BaseModel, folder: Path | None) -> dict[str, Any]:
    keywords = {}
    for name, value in call:
        parameter_name = type(call).model_fields[name].alias or name
        keywords[parameter_name] = _confine(value, folder) if folder else value
    return keywords


def _confine(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_confine(each, folder) for each in value]
    return inside(folder, value) if isinstance(value, Path) else value


def _call_cached(
    function: Callable[..., Any],
    owner: object,
    call: BaseModel,
    keywords: dict[str, Any],
    results: dict[object, _CachedResult],
) -> str:
    key = (id(owner), call.model_dump_json(), _file_stamps(list(keywords.values())))
    result = results.pop(key, None)
    if result is None:
        result = _CachedResult(_call(function, keywords), owner)
    results[key] = result
    for oldest in list(results)[:-MAX_CACHED_RESULTS]:
        results.pop(oldest, None)
    return result.text


def _file_stamps(value: Any) -> object:
    """Return the path, modification time and size of each file that a value names."""
    if isinstance(value, list):
        return tuple(_file_stamps(each) for each in value)
    if isinstance(value, str | Path) and os.path.exists(value):
        status = os.stat(value)
        return os.path.abspath(value), status.st_mtime_ns, status.st_size
    return None


def _call(function: Callable[..., Any], keywords: dict[str, Any]) -> str:
    try:
        return _as_text(function(**keywords))
    except ActionError:
        raise
    except Exception as failure:  # whatever the user's code raises is for the model to hear
        raise ActionError(f"{type(failure).__name__}: {failure}") from failure


def _as_text(result: object) -> str:
    if result is None:
        return "Done."
    if isinstance(result, str):
        return result or "(nothing)"
    if inspect.isgenerator(result):
        result = list(result)
    return to_json(result, serialize_unknown=True).decode()
