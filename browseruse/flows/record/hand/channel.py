"""The channel to the scripts in `js/`, which report a person's input from every document of every tab."""

from __future__ import annotations

import json
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from typing import Any, TypeVar

from playwright.sync_api import CDPSession, Error

from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.chromium import WORLD_NAME, ChromiumDocument
from browseruse.browser.documents import Document
from browseruse.browser.tab import Tab
from browseruse.core.messages import Json

T = TypeVar("T")
SCRIPTS = ("shared", "editing", "bar", "holding", "openers", "mouse", "keys")  # listeners run in this order
BINDING = "browseruseReport"
CALL_SECONDS = 10
BROADCAST_SECONDS = 1


@dataclass(eq=False)
class Source:
    """One document in which our scripts listen."""

    tab: Tab
    session: CDPSession
    context_id: int
    frame_id: str
    held_count: int = 0  # of the inputs that it has reported as held
    is_gone: bool = False

    def call(self, name: str, *arguments: object) -> Any:
        """Return the result of `hand[name](...arguments)`, or None if the document cannot answer."""
        reply = self.send("Runtime.evaluate", self.invocation(name, arguments) | {"returnByValue": True})
        return reply.get("result", {}).get("value")

    def start(self, name: str, *arguments: object) -> Future[Any]:
        """Make such a call without waiting for it."""
        return self.tab.runner.start(partial(self.session.send, "Runtime.evaluate", self.invocation(name, arguments)))

    def invocation(self, name: str, arguments: Iterable[object]) -> Json:
        """Return the parameters of `Runtime.evaluate` for such a call."""
        return {
            "expression": f"globalThis.hand?.{name}(...{json.dumps(list(arguments))})",
            "contextId": self.context_id,
        }

    def send(self, method: str, parameters: Json) -> Json:
        """Send a command of Chromium's protocol. The reply is empty if the document cannot answer."""
        if self.is_gone:
            return {}
        return attempt(self.tab, partial(self.session.send, method, parameters)) or {}


@dataclass
class Input:
    """Something that the person did. `kind` and the keys of `data` are those of the script that reported it."""

    kind: str
    tab: Tab
    source: Source | None = None  # None for what happened outside any document, such as a typed address
    data: Json = field(default_factory=dict)
    received: float = field(default_factory=time.monotonic)

    @property
    def document(self) -> Source:
        """The source of an input that has one."""
        assert self.source
        return self.source


class Channel:
    """Collects the input in order. What has reached the page already comes before what is still held."""

    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.dialog_answers: deque[Json] = deque()
        self.chooser_count = 0  # how many file choosers have opened
        self.has_new_documents = False
        self._arrived: deque[Input] = deque()
        self._held: deque[Input] = deque()
        self._sessions: set[CDPSession] = set()
        self._dialog_type = ""

    def peek(self) -> Input | None:
        """Return the next input, if there is one."""
        queue = self._arrived or self._held
        return queue[0] if queue else None

    def take(self) -> Input:
        """Remove the next input and return it."""
        queue = self._arrived or self._held
        return queue.popleft()

    def add(self, arrived: Input) -> None:
        """Add an input that has taken effect already."""
        self._arrived.append(arrived)

    def drop_waiting_keys(self) -> None:
        """Forget the keys behind a press that could not be delivered, since they would go into another field."""
        while self._held and self._held[0].kind in ("waiting_key", "waiting_text"):
            self._held.popleft()

    def listen_to(self, tab: Tab, documents: Iterable[Document]) -> None:
        """Install the scripts in these documents, in all others of their processes, and in those that follow them."""
        for document in documents:
            if isinstance(document, ChromiumDocument) and document.session not in self._sessions:
                self._sessions.add(document.session)
                attempt(tab, partial(self._install, tab, document.session))

    def broadcast(self, tab: Tab, name: str, *arguments: object) -> None:
        """Call a function in each document of the tab. One that hangs holds nothing up for long."""
        calls = [source.start(name, *arguments) for source in self.sources if source.tab is tab]
        for call in calls:
            with suppress(Error, Interrupted, Unanswered):
                tab.runner.finish(call, BROADCAST_SECONDS)

    def tell_all(self, name: str, *arguments: object) -> None:
        """Call a function in every document, without waiting."""
        for source in self.sources:
            source.start(name, *arguments)

    def stop_holding(self) -> None:
        """If no input waits, let typing reach the pages directly again."""
        if self._held or any(each.data.get("held") for each in self._arrived):
            return
        for source in self.sources:
            source.start("stopHolding", source.held_count)

    def _install(self, tab: Tab, session: CDPSession) -> None:
        session.on("Runtime.executionContextCreated", partial(self._on_context, tab, session))
        session.on("Runtime.executionContextDestroyed", lambda event: self._drop(session, event["executionContextId"]))
        session.on("Runtime.executionContextsCleared", lambda _: self._drop(session))
        session.on("close", lambda _: self._drop(session))
        session.on("Runtime.bindingCalled", partial(self._on_report, session))
        session.on("Page.javascriptDialogOpening", self._on_dialog_opening)
        session.on("Page.javascriptDialogClosed", self._on_dialog_closed)
        session.on("Page.fileChooserOpened", partial(self._on_file_chooser, session))
        session.send("Runtime.enable")
        session.send("Page.enable", {"enableFileChooserOpenedEvent": True})
        session.send("Runtime.addBinding", {"name": BINDING, "executionContextName": WORLD_NAME})
        script = {"source": _script(), "worldName": WORLD_NAME, "runImmediately": True}
        session.send("Page.addScriptToEvaluateOnNewDocument", script)

    def _on_context(self, tab: Tab, session: CDPSession, event: Json) -> None:
        context = event["context"]
        if context["name"] == WORLD_NAME:
            self.sources.append(Source(tab, session, context["id"], context["auxData"]["frameId"]))
            self.has_new_documents = True

    def _drop(self, session: CDPSession, context_id: int | None = None) -> None:
        for source in self.sources:
            if source.session is session and context_id in (None, source.context_id):
                source.is_gone = True
        self.sources = [source for source in self.sources if not source.is_gone]

    def _on_report(self, session: CDPSession, event: Json) -> None:
        wanted = (session, event["executionContextId"])
        source = next((each for each in self.sources if (each.session, each.context_id) == wanted), None)
        if source is None or event["name"] != BINDING:
            return
        data = json.loads(event["payload"])
        reported = Input(data["kind"], source.tab, source, data)
        if "held" not in data:
            self._arrived.append(reported)
            return
        source.held_count = data["held"]
        if data.get("comesFirst"):
            self._arrived.append(reported)
            return
        if not self._held:
            for other in self.sources:
                if other is not source and other.tab is source.tab:
                    other.start("startHolding")
        self._held.append(reported)

    def _on_dialog_opening(self, event: Json) -> None:
        self._dialog_type = event["type"]

    def _on_dialog_closed(self, event: Json) -> None:
        if self._dialog_type in ("confirm", "prompt"):
            text = event["userInput"] if self._dialog_type == "prompt" and event["result"] else None
            self.dialog_answers.append({"accept": event["result"], "text": text})

    def _on_file_chooser(self, session: CDPSession, event: Json) -> None:
        self.chooser_count += 1
        for source in self.sources:
            if source.session is session and source.frame_id == event["frameId"] and "backendNodeId" in event:
                node = {"backendNodeId": event["backendNodeId"], "executionContextId": source.context_id}
                watch = "function () { hand.watchFileField(this); }"
                with suppress(Error):
                    object_id = session.send("DOM.resolveNode", node)["object"]["objectId"]
                    session.send("Runtime.callFunctionOn", {"objectId": object_id, "functionDeclaration": watch})


def attempt(tab: Tab, function: Callable[[], T]) -> T | None:
    """Return the result of a call to the browser, or None if the page has gone, hangs or shows a dialog."""
    try:
        return tab.runner.call(function, CALL_SECONDS)
    except (Error, Interrupted, Unanswered):
        return None


@cache
def _script() -> str:
    folder = files("browseruse.flows.record.hand").joinpath("js")
    css = folder.joinpath("bar.css").read_text(encoding="utf-8")
    source = "".join(folder.joinpath(f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS)
    return f"void (globalThis.hand ??= (() => {{\n{source}\nhand.css = {json.dumps(css)};\nreturn hand; }})())"
