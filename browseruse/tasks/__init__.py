"""A browser task: the loop, a `Session`'s tools, and a `done` tool that checks the page."""
