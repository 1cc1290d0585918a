"""`browseruse tools`: print the system prompt and the tools that a model gets."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from browseruse.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("--ask", action="store_true", help="for `ask`, in place of `run`")
    parser.add_argument("--file", action="append", default=[], metavar="PATH", help="a file that may be uploaded")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with `system` and `tools`")
    flags.add_tool_flags(parser)


def main(args: Namespace) -> int:
    """Print the prompt and the tools, and return the exit code."""
    from browseruse.cli.console import harmless, say
    from browseruse.core.tokens import count_tokens

    request = _first_request(args)
    system_prompt = request["messages"][0]["content"]
    tools = request["tools"]
    if args.json:
        print(json.dumps({"system": system_prompt, "tools": tools}, ensure_ascii=False))
        return 0
    schemas = [json.dumps(tool["function"], ensure_ascii=False) for tool in tools]
    print(harmless("\n\n".join([system_prompt, *schemas])), flush=True)
    tokens = count_tokens(system_prompt + "".join(schemas))
    say(f"\n{len(tools)} tools; about {tokens:,} tokens on every step", "quiet")
    return 0


def _first_request(args: Namespace) -> dict[str, Any]:
    """Start a real run with a model that only notes what it is sent, so that the output cannot differ from a run's."""
    from browseruse.agent import Agent
    from browseruse.models.scripted import ScriptedModel

    model = ScriptedModel([])
    options = {"model": model, "settings": flags.settings_of(args), "max_steps": 1, **flags.tools_of(args)}
    if args.ask:
        from browseruse.chat import ask

        ask("?", **options)
    else:
        Agent(files=args.file, **options).run("?")
    return model.requests[0]
