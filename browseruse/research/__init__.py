"""Answers from the web with checked citations, and pages turned into JSON."""
