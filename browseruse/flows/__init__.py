"""Flows: runs saved as YAML, to be replayed with no model."""
