"""Compiling a flow into a plain Playwright test."""
