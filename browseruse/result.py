"""An earlier import path, kept for programs that use it. The code is in `browseruse.core.result`."""

from browseruse.core.events import Watcher
from browseruse.core.result import Act, Result, Step

__all__ = ["Act", "Result", "Step", "Watcher"]
