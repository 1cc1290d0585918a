"""`browseruse export FLOW -o FILE`: turn a flow into a pytest-playwright test."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from browseruse.cli import flags
from browseruse.core.errors import SetupError

MAX_TIMEOUT_SECONDS = 3600


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("flow", type=Path, help="a file written by `run --save`, or by you")
    parser.add_argument(
        "-o", "--out", type=Path, metavar="FILE", help="such as test_login.py; without it, the test is printed"
    )
    parser.add_argument(
        "--timeout", type=float, default=15, metavar="SECONDS", help="how long it waits for each target and outcome"
    )
    flags.add_variable_flags(parser)


def main(args: Namespace) -> int:
    """Write or print the test, and return the exit code."""
    from browseruse.core.files import write_text
    from browseruse.flows.export.writer import export

    if not 0 < args.timeout <= MAX_TIMEOUT_SECONDS:
        raise SetupError(f"--timeout must be more than 0 seconds, and at most {MAX_TIMEOUT_SECONDS}")
    if args.out and args.out.suffix != ".py":
        raise SetupError(f"{args.out} cannot be a test: give a name such as test_login.py")
    source = export(args.flow, args.out or args.flow.name, variables=flags.variables_of(args), timeout=args.timeout)
    if args.out:
        write_text(args.out, source)
        print(args.out)
    else:
        print(source.removesuffix("\n"))
    return 0
