"""The form job through the Python API, which records a flow as it goes: `api.py TASK URL`."""

import sys

from browseruse import Agent

result = Agent(allow=["127.0.0.1"]).run(sys.argv[1], sys.argv[2])
if result.status != "done":
    sys.exit(result.reason)
