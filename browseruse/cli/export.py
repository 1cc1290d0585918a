"""`browseruse export FLOW -o FILE`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from browseruse.cli import flags
from browseruse.core.errors import SetupError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("flow", type=Path, help="a file written by `run --save`, or by you")
    add("-o", "--out", type=Path, metavar="FILE", help="such as test_login.py; without it, the test is printed")
    add("--timeout", type=float, default=15, metavar="SECONDS", help="how long it waits for each target and outcome")
    flags.add_variable_flags(parser)


def main(args: Namespace) -> int:
    from browseruse.core.files import write_text
    from browseruse.flows.export.writer import export

    if not 0 < args.timeout <= 3600:
        raise SetupError("--timeout must be more than 0 seconds, and at most 3600")
    if args.out and args.out.suffix != ".py":
        raise SetupError(f"{args.out} cannot be a test: give a name such as test_login.py")
    source = export(args.flow, args.out or args.flow.name, variables=flags.variables_of(args), timeout=args.timeout)
    if args.out:
        write_text(args.out, source)
    print(args.out or source.removesuffix("\n"))
    return 0
