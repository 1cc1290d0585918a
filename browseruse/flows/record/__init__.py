"""Turning a run into a flow."""
