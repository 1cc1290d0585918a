"""`browseruse schema`: print the JSON Schema of flow files."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    """This command has no arguments."""


def main(args: Namespace) -> int:
    """Print the schema, and return the exit code."""
    from browseruse.flows.schema import flow_schema

    print(json.dumps(flow_schema()))
    return 0
