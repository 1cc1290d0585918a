"""The functions that an exported test calls. Their source is copied into each test that uses them.

They may use only the standard library, Playwright, each other, and functions of this package that keep to the same
rule.
"""
