"""MiniWoB++: `play` lets the configured model play seeded episodes, and `replay` plays the saved flows."""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.miniwob.episodes import open_task_site, task_names
from benchmarks.miniwob.play import Score, play_flow, play_with_model
from browseruse.core.errors import BrowserUseError, SetupError
from browseruse.core.settings import Settings
from browseruse.models.choose import choose_model

FLOWS = Path(__file__).with_name("flows")
SAMPLE_SEED = 0


def parse_arguments() -> argparse.Namespace:
    """Return the command line's arguments."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.miniwob", description=__doc__)
    parser.add_argument("command", choices=["play", "replay"])
    parser.add_argument("tasks", nargs="*", help="all of them if none is named")
    parser.add_argument("--sample", type=int, metavar="N", help="only N tasks, drawn at random but always the same")
    parser.add_argument("--model")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--max-steps", type=int, default=10)
    parser.add_argument("--vision", action="store_true", help="offer screenshots")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="save each solution as a flow")
    return parser.parse_args()


def play_episodes(args: argparse.Namespace) -> Iterator[Score]:
    """Play the episodes that the arguments ask for, and yield the score of each."""
    unknown_tasks = set(args.tasks) - set(task_names())
    if unknown_tasks:
        raise SetupError(f"MiniWoB++ has no task {', '.join(sorted(unknown_tasks))}")
    settings = Settings.load(model=args.model, max_steps=args.max_steps)
    model = choose_model(settings) if args.command == "play" else None
    tasks = args.tasks or task_names()
    if args.sample:
        tasks = random.Random(SAMPLE_SEED).sample(tasks, min(args.sample, len(tasks)))

    with open_task_site(settings) as site:
        for task in tasks:
            flow_file = FLOWS / f"{task}.yaml"
            if model:
                for seed in args.seeds:
                    yield play_with_model(site, model, settings, task, seed, vision=args.vision, save_to=args.save)
            elif flow_file.exists():
                yield play_flow(site, settings, flow_file)
            else:
                yield Score(task, seed=0, remark="no flow")


def print_score(score: Score) -> None:
    """Print one line about an episode."""
    mark = "ok" if score.solved else "--"
    reward = "none" if score.reward is None else f"{score.reward:.2f}"
    figures = f"seed {score.seed:<5} reward {reward:>5} {score.steps:>3} steps {score.tokens:>6} tokens"
    print(f"{mark} {score.task:<28} {figures}  {score.remark}".rstrip(), flush=True)


def print_totals(scores: list[Score]) -> None:
    """Print the averages, and how many episodes were solved."""
    steps = mean(score.steps for score in scores)
    tokens = mean(score.tokens for score in scores)
    with_full_reward = [score for score in scores if (score.reward or 0) >= 1]
    solved = [score for score in scores if score.solved]
    print(f"{steps:.1f} steps and {tokens:.0f} tokens an episode; {len(with_full_reward)} with the full reward")
    print(f"{len(solved)} of {len(scores)} solved")


def main() -> int:
    """Run the benchmark, and return the exit code."""
    scores = []
    try:
        for score in play_episodes(parse_arguments()):
            print_score(score)
            scores.append(score)
    except BrowserUseError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print_totals(scores)
    return 0


if __name__ == "__main__":
    sys.exit(main())
