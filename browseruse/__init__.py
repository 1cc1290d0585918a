"""A browser agent on Playwright. Names are imported on first use, so that the command line starts at once."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from browseruse.agent import Agent as Agent
    from browseruse.batch.run import Batch as Batch
    from browseruse.chat import Chat as Chat
    from browseruse.chat import ask as ask
    from browseruse.errors import BrowserUseError as BrowserUseError
    from browseruse.flows.export.writer import export as export
    from browseruse.flows.format import Flow as Flow
    from browseruse.flows.replay import replay as replay
    from browseruse.guards.secrets import Secret as Secret
    from browseruse.models.scripted import ScriptedModel as ScriptedModel
    from browseruse.research.extraction import extract as extract
    from browseruse.result import Result as Result
    from browseruse.session import Session as Session
    from browseruse.settings import Settings as Settings
    from browseruse.snapshots.reader import snapshot as snapshot
    from browseruse.tools.functions import tool as tool

_HOMES = {
    "Agent": "agent",
    "Batch": "batch.run",
    "BrowserUseError": "errors",
    "Chat": "chat",
    "Flow": "flows.format",
    "Result": "result",
    "ScriptedModel": "models.scripted",
    "Secret": "guards.secrets",
    "Session": "session",
    "Settings": "settings",
    "ask": "chat",
    "export": "flows.export.writer",
    "extract": "research.extraction",
    "replay": "flows.replay",
    "snapshot": "snapshots.reader",
    "tool": "tools.functions",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'browseruse' has no attribute {name!r}")
    return getattr(import_module(f"browseruse.{_HOMES[name]}"), name)
