"""What every chapter needs and none is about: the arguments, the practice site, a browser and a model.

No part of the agent is in this file. You can follow the whole course without reading it.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Literal
from urllib.parse import urljoin

from browseruse_practice import PracticeSite
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Page

from browseruse import BrowserUseError, Result, ScriptedModel, Settings, Watcher
from browseruse.browser.launch import start_browser
from browseruse.errors import SetupError
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.models.scripted import Step
from browseruse.models.serve import serve_model
from browseruse.result import Act

if TYPE_CHECKING:
    from openai import OpenAI

ROOT = Path(__file__).resolve().parent.parent
HOW_TO_CHOOSE = "set OPENAI_API_KEY in .env, or BROWSERUSE_MODEL=manual to play the model yourself"

# Who plays when no model is set. "built-in": the built-in model. "script": the script, but the built-in model for a
# task of the reader's own. "script only": the script, and the reader's own task is refused.
Keyless = Literal["built-in", "script", "script only"]


class Stage:
    """The browser and the model start when they are first asked for."""

    def __init__(self, flags: argparse.Namespace, script: Sequence[Step], keyless: Keyless, cleanup: ExitStack) -> None:
        self._script = script
        self._keyless = keyless
        self._scripted = flags.scripted
        self._cleanup = cleanup
        folder = next((each for each in (Path(), ROOT / "chapters") if (each / ".env").is_file()), ROOT)
        self.settings = Settings.load(folder, headed=flags.headed or None)
        self.site = cleanup.enter_context(PracticeSite())
        self.task: str = flags.task
        self.url: str = urljoin(self.site.url, flags.url) if flags.url.startswith("/") else flags.url
        self.own: bool = flags.own  # the reader gave a task or a URL

    @cached_property
    def page(self) -> Page:
        """A plain Playwright page, open at `url`."""
        page = self._cleanup.enter_context(start_browser(self.settings)).new_page()
        page.goto(self.url)
        if self.settings.headed and sys.stdin.isatty():
            self._cleanup.push(lambda failed, *_: None if failed else _hold())
        return page

    @cached_property
    def model(self) -> Model:
        """The model of .env, else the built-in one or the script. The output always says which."""
        chosen = self.settings.model or self.settings.api_key or self.settings.base_url
        if self._scripted or not (chosen or self.own or self._keyless == "built-in"):
            print("Model: scripted (it plays fixed moves and does not read the task)")
            return ScriptedModel(self._script)
        if not chosen and self._keyless == "script only":
            raise SetupError(
                "the script cannot follow your own task or --url, and the built-in model cannot use "
                f"this chapter's tools: {HOW_TO_CHOOSE}"
            )
        if not chosen and self._keyless == "script":
            _note("The script cannot follow your own task or --url, so the built-in model takes it.")
        model = choose_model(self.settings, _note)
        print(f"Model: {model.name}" + ("" if chosen else " (built in, and weak)"))
        return model

    @cached_property
    def client(self) -> OpenAI:
        """An ordinary `openai` client that reaches `model`."""
        return self._client_of(self.model)

    def scripted_client(self, script: Sequence[Step]) -> OpenAI:
        return self._client_of(ScriptedModel(script))

    def _client_of(self, model: Model) -> OpenAI:
        """A relay on loopback retries, and smooths over the differences among providers."""
        from openai import OpenAI

        url = self._cleanup.enter_context(serve_model(model))
        return self._cleanup.enter_context(OpenAI(base_url=url, api_key="none", max_retries=0, timeout=None))

    def site_record(self) -> str:
        """What really happened, according to the server."""
        site = self.site
        facts: dict[str, Sequence[object]] = {
            "logged in": sorted(site.logged_in),
            "searches": site.searches,
            "likes": site.likes,
            "submissions": [each["name"] for each in site.submissions],
            "downloads": site.downloads,
            "shipped": site.shipped,
        }
        return "; ".join(f"{name}: {', '.join(map(str, values))}" for name, values in facts.items() if values)


class Narrator(Watcher):
    """Prints a run of the package: each call, and the start of what the model was told about it."""

    def started(self, task: str, model: str) -> None:
        print(f"Task: {task}")

    def acted(self, step: int, act: Act) -> None:
        if not act.outcome.ending:
            print(f"{step}. {act.call.name} {act.call.arguments}")
            print(f"   {shorten(act.outcome.text, 160 if act.outcome.ok else 240, placeholder=' …')}")

    def ended(self, result: Result) -> None:
        if result.status == "error":
            raise SetupError(result.reason)
        print(f"{result.status}: {result.reason or result.answer}".rstrip(": "))


@contextmanager
def open_stage(
    task: str = "", script: Sequence[Step] = (), *, path: str = "/", keyless: Keyless = "script"
) -> Iterator[Stage]:
    """Read the command line and set the stage. `task` and `path` apply unless the reader gives others."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("task", nargs="?", help="a task of your own, in quotes")
    parser.add_argument("--url", help="where to start: an address, or a path of the practice site such as /shop")
    parser.add_argument("--headed", action="store_true", help="show the browser")
    parser.add_argument("--scripted", action="store_true", help="play the lesson's script, whatever model is set")
    flags = parser.parse_args()
    flags.own = bool(flags.task or flags.url)
    flags.task = flags.task or task
    flags.url = flags.url or path
    if flags.scripted and flags.own:
        parser.error("the script cannot follow your own task or --url: leave out --scripted")
    if not flags.url.startswith(("/", "http://", "https://")):
        parser.error("--url must start with http:// or https://, or with / for a page of the practice site")
    try:
        with ExitStack() as cleanup:
            stage = Stage(flags, script, keyless, cleanup)
            yield stage
            record = stage.site_record()
            if record:
                print(f"\nThe site's own record: {record}")
    except KeyboardInterrupt:
        parser.exit(130, "interrupted\n")
    except Exception as failure:
        why = _explain(failure)
        if not why:
            raise
        parser.exit(2, f"error: {why}\n")


def _explain(failure: BaseException) -> str:
    """One line for a failure of the set-up, the browser or the provider. A bug keeps its traceback."""
    from openai import BadRequestError  # slow to import, and not every chapter needs it

    if isinstance(failure, ExceptionGroup):
        return _explain(failure.exceptions[0])
    if isinstance(failure, PlaywrightError):
        return f"Playwright raised, and nothing caught it: {failure.message.splitlines()[0]}"
    if isinstance(failure, BadRequestError) and isinstance(failure.body, dict):
        return str(failure.body.get("message", failure))
    return str(failure) if isinstance(failure, BrowserUseError) else ""


def _note(line: str) -> None:
    print(line, file=sys.stderr)


def _hold() -> None:
    input("Press Enter to close the browser.")
