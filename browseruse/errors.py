"""An earlier import path, kept for programs that use it. The code is in `browseruse.core.errors`."""

from browseruse.core.errors import ActionError, BrowserUseError, ContextOverflow, ModelError, SetupError

__all__ = ["ActionError", "BrowserUseError", "ContextOverflow", "ModelError", "SetupError"]
