"""`browseruse export FLOW -o FILE`: turn a flow into a pytest-playwright test."""

from __future__ import annotations

import os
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
    parser.add_argument(
        "--check", action="store_true", help="run the test once, which does on the site whatever the flow does"
    )
    parser.add_argument(
        "--shared-helpers", action="store_true", help="keep the test short: write its helpers to flow_helpers.py"
    )
    flags.add_variable_flags(parser)


def main(args: Namespace) -> int:
    """Write or print the test, and return the exit code."""
    from browseruse.core.files import write_text
    from browseruse.flows.export.writer import SHARED_MODULE, export, shared_helpers_source

    if not 0 < args.timeout <= MAX_TIMEOUT_SECONDS:
        raise SetupError(f"--timeout must be more than 0 seconds, and at most {MAX_TIMEOUT_SECONDS}")
    if args.out and args.out.suffix != ".py":
        raise SetupError(f"{args.out} cannot be a test: give a name such as test_login.py")
    if args.check and not args.out:
        raise SetupError("--check runs the file that is written: give -o FILE")
    if args.shared_helpers and (not args.out or args.out.stem == SHARED_MODULE):
        raise SetupError(f"--shared-helpers writes {SHARED_MODULE}.py beside the test: give -o test_NAME.py")
    source = export(
        args.flow,
        args.out or args.flow.name,
        variables=flags.variables_of(args),
        timeout=args.timeout,
        shared_helpers=args.shared_helpers,
    )
    if args.shared_helpers:
        write_text(args.out.with_stem(SHARED_MODULE), shared_helpers_source(args.timeout))
    if args.out:
        write_text(args.out, source)
        print(args.out)
    else:
        print(source.removesuffix("\n"))
    return _check(args.flow, args.out) if args.check else 0


def _check(flow_file: Path, test_file: Path) -> int:
    """Run the test with the flow's secrets, say how it went, and return the exit code."""
    from browseruse.cli.console import say
    from browseruse.core.settings import Settings
    from browseruse.flows.export.check import run_test
    from browseruse.flows.format import Flow
    from browseruse.guards.secrets import Secret, Secrets

    settings = Settings.load()
    uses = Flow.load(flow_file).secrets
    secrets = Secrets([Secret(name, totp=use.totp) for name, use in uses.items()], settings)
    env = {**os.environ, **{name: settings.env[name] for name in uses}}
    if settings.browser:
        env["BROWSERUSE_BROWSER"] = str(settings.browser)
    result = run_test(test_file, env)
    if result.passed:
        say("The test passed.")
        return 0
    say(secrets.redact(result.output))
    say(f"The test failed. It was written all the same, so that you can edit {test_file}.")
    return 1
