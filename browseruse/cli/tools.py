"""`browseruse tools`: the first request of a run, caught on its way to the model."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from browseruse.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--ask", action="store_true", help="for `ask`, in place of `run`")
    parser.add_argument("--file", action="append", default=[], metavar="PATH", help="a file that may be uploaded")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with `system` and `tools`")
    flags.add_tool_flags(parser)


def main(args: Namespace) -> int:
    from browseruse.agent import Agent
    from browseruse.cli.console import harmless, say
    from browseruse.core.tokens import count_tokens
    from browseruse.models.scripted import ScriptedModel

    model = ScriptedModel([])
    options = {"model": model, "settings": flags.settings_of(args), "max_steps": 1, **flags.tools_of(args)}
    if args.ask:
        from browseruse.chat import ask

        ask("?", **options)
    else:
        Agent(files=args.file, **options).run("?")
    system, tools = model.requests[0]["messages"][0]["content"], model.requests[0]["tools"]
    if args.json:
        print(json.dumps({"system": system, "tools": tools}, ensure_ascii=False))
        return 0
    lines = [json.dumps(tool["function"], ensure_ascii=False) for tool in tools]
    print(harmless("\n\n".join([system, *lines])), flush=True)
    say(f"\n{len(tools)} tools; about {count_tokens(system + ''.join(lines)):,} tokens on every step", "quiet")
    return 0
