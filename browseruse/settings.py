"""An earlier import path, kept for programs that use it. The code is in `browseruse.core.settings`."""

from browseruse.core.settings import McpServer, Settings

__all__ = ["McpServer", "Settings"]
