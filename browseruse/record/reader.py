"""An earlier import path, kept for programs that use it. The code is in `browseruse.reporting.record_reader`."""

from browseruse.reporting.record_reader import read_record

__all__ = ["read_record"]
