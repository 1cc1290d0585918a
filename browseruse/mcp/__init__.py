"""The Model Context Protocol, both ways: our tools for other agents, and other servers' tools for ours."""
