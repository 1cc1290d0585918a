"""Letting a model repair a step that no longer works."""
