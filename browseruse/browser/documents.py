"""Running our scripts in a page's documents.

In Chromium they run in an isolated world, out of reach of the page's policy and its changes to built-ins, and the
browser's protocol adds listeners and closed shadow roots. In other browsers they run through plain Playwright.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, Protocol

from browseruse.core.messages import Json

SCRIPTS = (
    "dom",
    "names",
    "looks",
    "operable",
    "faces",
    "walk",
    "read",
    "describe",
    "aim",
    "fields",
    "typed",
    "segments",
    "choices",
    "messages",
    "watch",
    "places",
)


class Gone(Exception):
    """The document has been replaced, or its frame removed."""


class Document(Protocol):
    """One document."""

    def run(self, function: str, *arguments: Any) -> Any:
        """Call a JavaScript function with our `api` and the arguments. Raises Gone."""

    def read(self, options: Json) -> tuple[Json, list[Callable[[], Document]]]:
        """A reading, and for each of its frames a way to get that frame's world."""


class Documents(Protocol):
    """The documents of one page."""

    knows_intents: bool  # whether a navigation or a tab is announced as soon as the page asks for it

    def top(self) -> Document: ...

    def follow_loads(self, on: bool) -> None:
        """Have the probe in each new document from its very start, or stop doing so."""

    def rescue(self, navigating: bool) -> None:
        """Stop a load that does not end, or else a script that does not."""

    def earlier_url(self) -> str | None:
        """Where going back leads: "" for nowhere, None if that is not known."""


@cache
def script(name: str) -> str:
    return files("browseruse.browser").joinpath(f"js/{name}.js").read_text(encoding="utf-8")


def installer(handle: str) -> str:
    return f"void (globalThis.{handle} ??= (() => {{\n{''.join(map(script, SCRIPTS))}\nreturn api; }})())"


def invocation(handle: str, function: str, arguments: tuple[Any, ...]) -> str:
    """Results cross as JSON text, the quickest way. In a document without our scripts, this gives no text."""
    call = f"({function})({handle}, ...{json.dumps(arguments)})"
    return f"globalThis.{handle} && (async () => JSON.stringify((await {call}) ?? null))()"
