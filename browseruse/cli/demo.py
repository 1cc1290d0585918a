"""`browseruse demo [SCENARIO]`: a run on the practice site, which counts only if the site's own state confirms it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from browseruse.cli import flags

if TYPE_CHECKING:
    from browseruse_practice import PracticeSite

    from browseruse.cli.scenarios import Scenario
    from browseruse.core.result import Result
    from browseruse.core.settings import Settings
    from browseruse.flows.format import Flow
    from browseruse.models.base import Model

DESCRIPTIONS = {
    "login": "log in (the default)",
    "form": "fill in a form of three pages",
    "find": "search, and extract what is found",
    "replay": "record a login, then repeat it for another user with no model",
}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    scenarios = "; ".join(f"{name}: {description}" for name, description in DESCRIPTIONS.items())
    parser.add_argument("scenario", nargs="?", choices=DESCRIPTIONS, default="login", help=scenarios)
    parser.add_argument("--headed", action="store_true", default=None, help="show the browser")
    parser.add_argument("--scripted", action="store_true", help="let a fixed script stand in for the model")
    flags.add_output_flags(parser)
    flags.add_show_flags(parser)
    flags.add_model_flags(parser)


def main(args: Namespace) -> int:
    """Run the scenario, print its result, and return the exit code."""
    from browseruse_practice import PracticeSite

    from browseruse.agent import Agent
    from browseruse.cli.console import Console, print_result, say
    from browseruse.cli.scenarios import SCENARIOS
    from browseruse.flows.format import Flow

    settings = flags.settings_of(args)
    scenario = SCENARIOS[args.scenario]
    outputs = flags.shows_of(args)
    if scenario.then:  # the report and the video show the replay that follows
        outputs.update(report=None, video=None)
    model = _scripted_model(args, settings, scenario)
    agent = Agent(settings=settings, model=model, watchers=[Console(args.verbose)], record=True)
    with PracticeSite() as site:
        say(f"On the practice site, {site.url}: {scenario.task}")
        result = agent.run(
            scenario.task,
            site.url,
            output=scenario.output,
            check=lambda _, answer: scenario.proof(site, answer),
            variables=scenario.variables,
            **outputs,
        )
        _confirm(result, scenario, site)
        if scenario.then and isinstance(result.flow, Flow) and result.status == "done":
            say(f"\nThe run as a flow:\n\n{result.flow.to_yaml()}\n{scenario.then.task}")
            result = _replay(result.flow, scenario.then.variables, settings, args)
            _confirm(result, scenario.then, site)
    return print_result(result, args.json)


def _replay(flow: Flow, variables: dict[str, str], settings: Settings, args: Namespace) -> Result:
    from browseruse.actions.session import Session
    from browseruse.cli.console import Console
    from browseruse.core.events import watching
    from browseruse.flows.replay import replay
    from browseruse.reporting.outputs import attach_outputs

    with (
        Session(settings=settings) as session,
        attach_outputs(session, record=True, **flags.shows_of(args)),
        watching(session.events, [Console(args.verbose)]),
    ):
        return replay(flow, session=session, variables=variables)


def _confirm(result: Result, scenario: Scenario, site: PracticeSite) -> None:
    """Turn a `done` result into `failed` unless the site's own state confirms it."""
    from browseruse.cli.console import say

    if result.status != "done":
        return
    proof = scenario.proof(site, result.output)
    if proof:
        say(f"Confirmed by the site: {proof}.", "done")
    else:
        result.status = "failed"
        result.reason = "the site's own state does not confirm it"
        say(f"failed: {result.reason}", "failed")


def _scripted_model(args: Namespace, settings: Settings, scenario: Scenario) -> Model | None:
    """Return the scripted model if it is asked for, or if the task is too hard for the only model there is."""
    from browseruse.cli.console import say
    from browseruse.models.choose import uses_starter
    from browseruse.models.scripted import ScriptedModel

    if args.scripted:
        say("Using a scripted model: its calls are fixed, and the browser and the checks are real.")
    elif uses_starter(settings) and not (scenario.easy or args.model):
        say("Using a scripted model, since this is too hard for the built-in one. Set OPENAI_API_KEY for a real one.")
    else:
        return None
    return ScriptedModel(scenario.script)
