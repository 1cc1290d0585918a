"""The form job as a flow: `replayed.py FLOW URL`. Prints the seconds of its ten steps."""

import sys

from browseruse.flows.replay import replay

result = replay(sys.argv[1], url=sys.argv[2])
if result.status != "done":
    sys.exit(result.reason)
print(sum(step.seconds for step in result.steps))
