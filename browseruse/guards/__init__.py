"""The rules of a run: limits, secrets, redaction, allowed hosts and approval."""
