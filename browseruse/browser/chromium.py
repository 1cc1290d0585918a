"""Documents reached by Chromium's own protocol."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from playwright.sync_api import CDPSession, Error, Frame, Page

from browseruse.browser.documents import Document, Gone, PageEvent, api_factory, invocation, probe_script
from browseruse.core.messages import Json

# Returns an array's text as it is, and its nodes with their frame ids and shadow roots but without their children.
WITH_NODES = {"serialization": "deep", "maxDepth": 1, "additionalParameters": {"maxNodeDepth": 0}}
WORLD_NAME = "browseruse"
MAX_CLOSED_ROOT_DEPTH = 8
COLLECT_GARBAGE_EVERY = 20  # documents; left alone, a tab holds on to hundreds of megabytes of the pages it has left
# Context ids recur after a navigation, so each document's scripts get a random global name, which does not.
INSTALL = """globalThis.makeBread && (() => {
  const name = "bread_" + crypto.getRandomValues(new BigUint64Array(1))[0];
  globalThis[name] = globalThis.bread ??= makeBread();
  return name;
})()"""


class ChromiumDocument:
    """A Document whose scripts run in an isolated world."""

    def __init__(self, owner: ChromiumDocuments, session: CDPSession, frame_id: str) -> None:
        self._owner = owner
        self.session = session
        world = session.send("Page.createIsolatedWorld", {"frameId": frame_id, "worldName": WORLD_NAME})
        self._context_id = world["executionContextId"]
        installed = self._evaluate(INSTALL)
        if "value" not in installed:  # the document is older than our session
            installed = self._evaluate(f"{_factory_script()}; {INSTALL}")
        self._handle: str = installed["value"]

    def run(self, function: str, *arguments: Any) -> Any:
        """See `Document.run`."""
        result = self._evaluate(invocation(self._handle, function, arguments), awaitPromise=True)
        if "value" not in result:
            raise self._gone()
        return json.loads(result["value"])

    def read(self, options: Json) -> tuple[Json, list[Callable[[], Document]]]:
        """See `Document.read`."""
        for _ in range(MAX_CLOSED_ROOT_DEPTH):  # each round opens one more level of closed shadow roots
            text, nodes = self._read_once(options)
            closed_roots = _closed_roots_of(nodes)
            if not closed_roots:
                break
            for node_id in closed_roots:
                self._adopt(node_id)
        reading = json.loads(text)
        frame_count = len([line for line in reading["lines"] if "frame" in line])
        frame_ids = [node.get("frameId", "") for node in nodes[:frame_count]]
        return reading, [partial(self._owner.open_frame, self.session, frame_id) for frame_id in frame_ids]

    def _read_once(self, options: Json) -> tuple[str, list[Json]]:
        """Return the reading as JSON, and its nodes: first the frames, then those that may have a closed root."""
        expression = f"globalThis.{self._handle}?.read({json.dumps(options)})"
        result = self._evaluate(expression, serializationOptions=WITH_NODES)
        if result["type"] != "object":
            raise self._gone()
        text, *nodes = [item.get("value", {}) for item in result["deepSerializedValue"]["value"]]
        return text, nodes

    def _adopt(self, node_id: int) -> None:
        """Hand a closed shadow root to our scripts, which cannot reach it by themselves."""
        with suppress(Error):  # it may have gone since
            node = {"backendNodeId": node_id, "executionContextId": self._context_id}
            object_id = self.session.send("DOM.resolveNode", node)["object"]["objectId"]
            adopt = f"function () {{ {self._handle}.adopt(this); }}"
            self.session.send("Runtime.callFunctionOn", {"objectId": object_id, "functionDeclaration": adopt})

    def _evaluate(self, expression: str, **options: Any) -> Json:
        params = {"expression": expression, "contextId": self._context_id, **options}
        try:
            reply = self.session.send("Runtime.evaluate", params)
        except Error as failure:
            raise self._gone() from failure
        thrown = reply.get("exceptionDetails")
        if thrown:
            raise Error(thrown.get("exception", {}).get("description", thrown["text"]))
        return dict(reply["result"])

    def _gone(self) -> Gone:
        self._owner.forget(self)
        return Gone()


@dataclass
class _RemoteFrame:
    """A frame in a process of its own, which needs a session of its own."""

    frame_id: str
    session: CDPSession


class ChromiumDocuments:
    """The Documents of a page in Chromium. `on_event` gets each PageEvent."""

    knows_intents = True

    def __init__(self, page: Page, on_event: Callable[[PageEvent], None]) -> None:
        self._page = page
        self._on_event = on_event
        self._following = False
        self._dropped_count = 0
        self._probe_ids: dict[CDPSession, str] = {}  # of the scripts that run in each new document
        self._documents: dict[str, ChromiumDocument] = {}
        self._remote_frames: dict[Frame, _RemoteFrame] = {}
        self._session, self.target_id = self._attach(page)
        # The browser keeps our scripts for the documents to come, since sending them takes longer than running them.
        preload = {"source": _factory_script(), "worldName": WORLD_NAME, "runImmediately": True}
        self._session.send("Page.addScriptToEvaluateOnNewDocument", preload)

    def top(self) -> Document:
        """See `Documents.top`."""
        return self._document(self._session, self.target_id)

    def open_frame(self, parent: CDPSession, frame_id: str) -> Document:
        """Return the document of a frame, whether or not it is in the process of its parent."""
        try:
            return self._document(parent, frame_id)
        except Gone:
            return self._document(self._remote_session(frame_id), frame_id)

    def forget(self, document: Document) -> None:
        """Drop a document that has been replaced."""
        self._documents = {frame_id: each for frame_id, each in self._documents.items() if each is not document}

    def follow_loads(self, on: bool) -> None:
        """See `Documents.follow_loads`."""
        self._following = on
        if on:
            # Frames in other processes get the probe when they are next read, so that a hung one holds nothing up.
            self._install_probe(self._session)
            return
        for session in list(self._probe_ids):
            with suppress(Error):  # its frame may have gone
                self._remove_probe(session)

    def rescue(self, navigating: bool) -> None:
        """See `Documents.rescue`."""
        self._session.send("Page.stopLoading" if navigating else "Runtime.terminateExecution")

    def earlier_url(self) -> str | None:
        """See `Documents.earlier_url`."""
        history = self._session.send("Page.getNavigationHistory")
        position = history["currentIndex"]
        if position <= 0:
            return ""
        return str(history["entries"][position - 1]["url"])

    def _attach(self, target: Page | Frame) -> tuple[CDPSession, str]:
        """Return a new session for `target`, and the id of its frame."""
        session = self._page.context.new_cdp_session(target)
        session.on("Page.frameNavigated", lambda event: self._drop(event["frame"]["id"]))
        session.on("Page.frameDetached", lambda event: self._drop(event["frameId"]))
        session.on("Page.windowOpen", lambda _: self._on_event(PageEvent.TAB_REQUESTED))
        session.on("Page.javascriptDialogClosed", lambda _: self._on_event(PageEvent.DIALOG_CLOSED))
        session.on("Page.frameRequestedNavigation", self._on_navigation_requested)
        session.on("Page.fileChooserOpened", self._on_file_chooser)
        session.send("Page.enable", {"enableFileChooserOpenedEvent": True})
        return session, session.send("Target.getTargetInfo")["targetInfo"]["targetId"]

    def _drop(self, frame_id: str) -> None:
        was_known = self._documents.pop(frame_id, None) is not None
        if not (was_known and self._following):
            return
        self._dropped_count += 1
        if self._dropped_count % COLLECT_GARBAGE_EVERY == 0:
            with suppress(Error):
                self._session.send("HeapProfiler.collectGarbage")

    def _on_navigation_requested(self, event: Json) -> None:
        if not event["url"].startswith("http"):
            return
        if event["disposition"] == "currentTab":
            self._on_event(PageEvent.NAVIGATION_REQUESTED)
        elif event["disposition"] in ("newTab", "newWindow"):
            self._on_event(PageEvent.TAB_REQUESTED)

    def _on_file_chooser(self, event: Json) -> None:
        if "backendNodeId" in event:  # Playwright reports only the chooser of a file field
            self._on_event(PageEvent.FILE_CHOOSER_OPENED)

    def _install_probe(self, session: CDPSession) -> None:
        """Run the probe in each document of `session`, and in future ones too if loads are followed."""
        if session in self._probe_ids:
            return
        patched = self._following
        # Only a script added this way gets getEventListeners, in every frame, whenever the page loaded.
        probe = {"source": probe_script(patched), "includeCommandLineAPI": True, "runImmediately": True}
        script_id = session.send("Page.addScriptToEvaluateOnNewDocument", probe)["identifier"]
        if patched and self._following and session not in self._probe_ids:
            self._probe_ids[session] = script_id
            return
        _remove_script(session, script_id)
        if patched and not self._following:  # the run ended while the page was slow to answer
            self._install_probe(session)

    def _remove_probe(self, session: CDPSession) -> None:
        """Keep the probe out of future documents, and have it restore the built-ins of the present ones."""
        script_id = self._probe_ids.pop(session, None)
        if script_id:
            _remove_script(session, script_id)
            self._install_probe(session)

    def _document(self, session: CDPSession, frame_id: str) -> Document:
        document = self._documents.get(frame_id)
        try:
            if document is None:
                self._install_probe(session)
                document = ChromiumDocument(self, session, frame_id)
                self._documents[frame_id] = document
            elif self._following:
                self._install_probe(document.session)
        except Error as failure:
            raise Gone from failure
        return document

    def _remote_session(self, frame_id: str) -> CDPSession:
        self._remote_frames = {frame: each for frame, each in self._remote_frames.items() if not frame.is_detached()}
        for frame in self._page.frames[1:]:
            if frame not in self._remote_frames:
                with suppress(Error):  # it shares its parent's process
                    session, target_id = self._attach(frame)
                    session.on("close", partial(self._on_remote_closed, frame))
                    self._remote_frames[frame] = _RemoteFrame(target_id, session)
            remote = self._remote_frames.get(frame)
            if remote and remote.frame_id == frame_id:
                return remote.session
        raise Gone

    def _on_remote_closed(self, frame: Frame, session: CDPSession) -> None:
        self._remote_frames.pop(frame, None)
        self._probe_ids.pop(session, None)


def _factory_script() -> str:
    """Return a script that defines the function which runs ours. By itself it does nothing to a document."""
    return f"globalThis.makeBread = {api_factory()}"


def _closed_roots_of(nodes: list[Json]) -> list[int]:
    roots = [node["shadowRoot"]["value"] for node in nodes if node.get("shadowRoot")]
    return [root["backendNodeId"] for root in roots if root.get("mode") == "closed"]


def _remove_script(session: CDPSession, script_id: str) -> None:
    session.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": script_id})
