"""Documents reached by Chromium's own protocol."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

from playwright.sync_api import CDPSession, Error, Frame, Page

from browseruse.browser.documents import Document, Gone, installer, invocation, script
from browseruse.core.messages import Json

NODES = {"serialization": "deep", "maxDepth": 1, "additionalParameters": {"maxNodeDepth": 0}}
DOCUMENTS_A_SWEEP = 20  # left alone, a tab holds on to hundreds of megabytes of the pages that it has left
# Context ids recur after a navigation; this name for our scripts does not.
NAMING = '((name) => ((globalThis[name] = bread), name))("bread_" + crypto.getRandomValues(new BigUint64Array(1))[0])'


class ChromiumDocument:
    def __init__(self, owner: ChromiumDocuments, session: CDPSession, frame_id: str) -> None:
        self.session, self._owner = session, owner
        made = session.send("Page.createIsolatedWorld", {"frameId": frame_id, "worldName": "browseruse"})
        self._context = made["executionContextId"]
        # The text is the same for every document, so the browser compiles it once.
        self._handle: str = self._evaluate(f"{installer('bread')}; {NAMING}")["value"]

    def run(self, function: str, *arguments: Any) -> Any:
        result = self._evaluate(invocation(self._handle, function, arguments), awaitPromise=True)
        if "value" not in result:
            raise self._gone()
        return json.loads(result["value"])

    def read(self, options: Json) -> tuple[Json, list[Callable[[], Document]]]:
        expression = f"globalThis.{self._handle}?.read({json.dumps(options)})"
        for _ in range(8):  # each round opens one more level of closed shadow roots
            result = self._evaluate(expression, serializationOptions=NODES)
            if result["type"] != "object":
                raise self._gone()
            text, *nodes = (each.get("value", {}) for each in result["deepSerializedValue"]["value"])
            roots = [node["shadowRoot"]["value"] for node in nodes if node.get("shadowRoot")]
            closed = [root["backendNodeId"] for root in roots if root.get("mode") == "closed"]
            for node in closed:
                self._adopt(node)
            if not closed:
                break
        reading = json.loads(text)
        frames = nodes[: sum("frame" in line for line in reading["lines"])]
        return reading, [self._owner.opener(self.session, node.get("frameId", "")) for node in frames]

    def _gone(self) -> Gone:
        self._owner.forget(self)
        return Gone()

    def _adopt(self, node: int) -> None:
        with suppress(Error):  # it may have gone since
            root = self.session.send("DOM.resolveNode", {"backendNodeId": node, "executionContextId": self._context})
            adopt = f"function () {{ {self._handle}.adopt(this); }}"
            self.session.send(
                "Runtime.callFunctionOn", {"objectId": root["object"]["objectId"], "functionDeclaration": adopt}
            )

    def _evaluate(self, expression: str, **options: Any) -> Json:
        try:
            reply = self.session.send(
                "Runtime.evaluate", {"expression": expression, "contextId": self._context, **options}
            )
        except Error as failure:
            raise self._gone() from failure
        if thrown := reply.get("exceptionDetails"):
            raise Error(thrown.get("exception", {}).get("description", thrown["text"]))
        return dict(reply["result"])


class ChromiumDocuments:
    knows_intents = True

    def __init__(self, page: Page, tell: Callable[[str], None]) -> None:
        self._page, self._tell = page, tell
        self._following, self._dropped = False, count(1)
        self._probes: dict[CDPSession, str] = {}
        self._documents: dict[str, ChromiumDocument] = {}
        self._remote: dict[Frame, tuple[str, CDPSession]] = {}  # frames in processes of their own
        self._session, self.target_id = self._attach(page)

    def top(self) -> Document:
        return self._document(self._session, self.target_id)

    def opener(self, parent: CDPSession, frame_id: str) -> Callable[[], Document]:
        def open_document() -> Document:
            try:
                return self._document(parent, frame_id)
            except Gone:
                return self._document(self._remote_session(frame_id), frame_id)

        return open_document

    def follow_loads(self, on: bool) -> None:
        self._following = on
        if on:
            self._probe(self._session)
        for session in [] if on else list(self._probes):
            with suppress(Error):
                session.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": self._probes.pop(session)})

    def rescue(self, navigating: bool) -> None:
        self._session.send("Page.stopLoading" if navigating else "Runtime.terminateExecution")

    def earlier_url(self) -> str | None:
        history = self._session.send("Page.getNavigationHistory")
        return str(history["entries"][history["currentIndex"] - 1]["url"]) if history["currentIndex"] > 0 else ""

    def _attach(self, target: Page | Frame) -> tuple[CDPSession, str]:
        session = self._page.context.new_cdp_session(target)
        session.on("Page.frameNavigated", lambda event: self._drop(event["frame"]["id"]))
        session.on("Page.frameDetached", lambda event: self._drop(event["frameId"]))
        session.on("Page.windowOpen", lambda _: self._tell("tab"))
        session.on("Page.javascriptDialogClosed", lambda _: self._tell("dialog closed"))
        session.on("Page.frameRequestedNavigation", self._requested)
        session.send("Page.enable")
        return session, session.send("Target.getTargetInfo")["targetInfo"]["targetId"]

    def _drop(self, frame_id: str) -> None:
        if self._documents.pop(frame_id, None) and self._following and next(self._dropped) % DOCUMENTS_A_SWEEP == 0:
            with suppress(Error):
                self._session.send("HeapProfiler.collectGarbage")

    def _lose(self, frame: Frame, _: CDPSession) -> None:
        self._remote.pop(frame, None)

    def _requested(self, event: Json) -> None:
        if event["url"].startswith("http") and event["disposition"] in ("currentTab", "newTab", "newWindow"):
            self._tell("navigation" if event["disposition"] == "currentTab" else "tab")

    def _probe(self, session: CDPSession) -> None:
        if session not in self._probes:
            # Only a script added this way gets getEventListeners, in every frame, whenever the page loaded.
            probe = {"source": script("probe"), "includeCommandLineAPI": True, "runImmediately": True}
            self._probes[session] = session.send("Page.addScriptToEvaluateOnNewDocument", probe)["identifier"]

    def _document(self, session: CDPSession, frame_id: str) -> Document:
        if frame_id not in self._documents:
            try:
                self._probe(session)
                if not self._following:
                    self.follow_loads(False)
                self._documents[frame_id] = ChromiumDocument(self, session, frame_id)
            except Error as failure:
                raise Gone from failure
        return self._documents[frame_id]

    def forget(self, document: Document) -> None:
        self._documents = {frame: each for frame, each in self._documents.items() if each is not document}

    def _remote_session(self, frame_id: str) -> CDPSession:
        self._remote = {frame: known for frame, known in self._remote.items() if not frame.is_detached()}
        for frame in self._page.frames[1:]:
            if frame not in self._remote:
                with suppress(Error):  # it shares its parent's process
                    session, target_id = self._attach(frame)
                    session.on("close", partial(self._lose, frame))
                    self._remote[frame] = (target_id, session)
            if frame in self._remote and self._remote[frame][0] == frame_id:
                return self._remote[frame][1]
        raise Gone
