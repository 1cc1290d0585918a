"""A browser agent on Playwright. Names are imported on first use, so that the command line starts at once."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from browseruse.actions.session import Session as Session
    from browseruse.agent import Agent as Agent
    from browseruse.batch.run import Batch as Batch
    from browseruse.batch.run import Progress as Progress
    from browseruse.chat import Chat as Chat
    from browseruse.chat import ask as ask
    from browseruse.core.errors import BrowserUseError as BrowserUseError
    from browseruse.core.events import Watcher as Watcher
    from browseruse.core.result import Result as Result
    from browseruse.core.settings import Settings as Settings
    from browseruse.flows.export.writer import export as export
    from browseruse.flows.format import Flow as Flow
    from browseruse.flows.replay import areplay as areplay
    from browseruse.flows.replay import replay as replay
    from browseruse.guards.secrets import Secret as Secret
    from browseruse.models.scripted import ScriptedModel as ScriptedModel
    from browseruse.reporting.record_reader import read_record as read_record
    from browseruse.research.extraction import extract as extract
    from browseruse.snapshots.reader import asnapshot as asnapshot
    from browseruse.snapshots.reader import snapshot as snapshot
    from browseruse.tools.functions import tool as tool

_MODULES = {
    "Agent": "agent",
    "Batch": "batch.run",
    "BrowserUseError": "core.errors",
    "Chat": "chat",
    "Flow": "flows.format",
    "Progress": "batch.run",
    "Result": "core.result",
    "ScriptedModel": "models.scripted",
    "Secret": "guards.secrets",
    "Session": "actions.session",
    "Settings": "core.settings",
    "Watcher": "core.events",
    "areplay": "flows.replay",
    "ask": "chat",
    "asnapshot": "snapshots.reader",
    "export": "flows.export.writer",
    "extract": "research.extraction",
    "read_record": "reporting.record_reader",
    "replay": "flows.replay",
    "snapshot": "snapshots.reader",
    "tool": "tools.functions",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'browseruse' has no attribute {name!r}")
    module = import_module(f"browseruse.{_MODULES[name]}")
    return getattr(module, name)
