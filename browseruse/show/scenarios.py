"""An earlier import path, kept for programs that use it. The code is in `browseruse.cli.scenarios`."""

from browseruse.cli.scenarios import SCENARIOS

__all__ = ["SCENARIOS"]
