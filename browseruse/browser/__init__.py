"""Launching the browser, following its tabs and requests, and running scripts in its pages."""
