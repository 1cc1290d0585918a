"""Hosted, local, manual and scripted models behind one `complete` method."""
