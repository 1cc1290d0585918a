"""Run our scripts in a page's documents.

In Chromium they run in an isolated world, out of reach of the page's policy and its changes to built-ins, and the
browser's protocol adds listeners and closed shadow roots. In other browsers they run through plain Playwright.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from typing import Any, Protocol

from browseruse.core.messages import Json

SCRIPTS = (
    "dom",
    "queries",
    "names",
    "looks",
    "operable",
    "faces",
    "concealed",
    "shapes",
    "label_search",
    "walk",
    "reach",
    "read",
    "describe",
    "aim",
    "fields",
    "typed",
    "segments",
    "choices",
    "chips",
    "prompts",
    "grids",
    "canvases",
    "outputs",
    "messages",
    "watch",
    "places",
    "redrawn",
    "moves",
    "controls",
    "calendar",
    "export_hints",
    "list_values",
    "list_grids",
    "list_cards",
    "list_examples",
    "pagers",
    "list_paging",
)


class Gone(Exception):
    """The document has been replaced, or its frame removed."""


class PageEvent(Enum):
    """What Chromium reports about a page sooner than Playwright does, or that Playwright does not report."""

    NAVIGATION_REQUESTED = auto()
    TAB_REQUESTED = auto()
    DIALOG_CLOSED = auto()
    FILE_CHOOSER_OPENED = auto()


class Document(Protocol):
    """The document of one frame."""

    def run(self, function: str, *arguments: Any) -> Any:
        """Call a JavaScript function with our `api` and the arguments, and return its result. Raises Gone."""

    def read(self, options: Json) -> tuple[Json, list[Callable[[], Document]]]:
        """Return the document's lines, and for each frame in it a function that opens that frame's document."""


class Documents(Protocol):
    """The documents of one page."""

    knows_intents: bool  # whether a PageEvent announces each navigation and new tab

    def top(self) -> Document:
        """Return the document of the main frame."""

    def follow_loads(self, on: bool) -> None:
        """Start or stop following the page's timers and requests, in its present and future documents.

        To follow them, `js/probe.js` wraps `fetch`, `setTimeout` and the like. Stopping puts the originals back.
        """

    def rescue(self, navigating: bool) -> None:
        """Stop a load that does not end, or else a script that does not."""

    def earlier_url(self) -> str | None:
        """Return the URL that going back leads to: "" if there is none, and None if that is not known."""


@cache
def script(name: str) -> str:
    """Return the source of a file in the `js` folder."""
    return files("browseruse.browser").joinpath(f"js/{name}.js").read_text(encoding="utf-8")


def probe_script(patched: bool) -> str:
    """Return a script that installs the probe if need be, and has it wrap the page's built-ins or restore them."""
    command = "patch" if patched else "restore"
    source = script("probe") + script("system_dialogs")
    return f'{source}performance.dispatchEvent(new CustomEvent("bread:{command}"));'


@cache
def api_factory() -> str:
    """Return a JavaScript function that runs our scripts, and returns their `api`."""
    source = "".join(script(name) for name in SCRIPTS)
    return f"(() => {{\n{source}\nreturn api; }})"


def installer(handle: str) -> str:
    """Return an expression that runs our scripts once, and stores their `api` in the global variable `handle`."""
    return f"void (globalThis.{handle} ??= {api_factory()}())"


def invocation(handle: str, function: str, arguments: tuple[Any, ...]) -> str:
    """Return an expression that calls `function` and gives its result as JSON, which is the quickest way across.

    In a document that lacks our scripts, the expression is undefined.
    """
    call = f"({function})({handle}, ...{json.dumps(arguments)})"
    return f"globalThis.{handle} && (async () => JSON.stringify((await {call}) ?? null))()"
