"""The named sets of tools beyond the browser's, and those of MCP servers."""
