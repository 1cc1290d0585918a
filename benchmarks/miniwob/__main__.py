"""MiniWoB++: `play` lets the configured model play seeded episodes, and `replay` plays the saved flows."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.miniwob.episodes import open_arena, task_names
from benchmarks.miniwob.play import Score, play, play_flow
from browseruse.core.errors import BrowserUseError, SetupError
from browseruse.core.settings import Settings
from browseruse.models.choose import choose_model

FLOWS = Path(__file__).with_name("flows")


def scores(args: argparse.Namespace) -> Iterator[Score]:
    if unknown := set(args.tasks) - set(task_names()):
        raise SetupError(f"MiniWoB++ has no task {', '.join(sorted(unknown))}")
    settings = Settings.load(model=args.model, max_steps=args.max_steps)
    model = choose_model(settings) if args.command == "play" else None
    with open_arena(settings) as arena:
        for task in args.tasks or task_names():
            if model:
                for seed in args.seeds:
                    yield play(arena, model, settings, Score(task, seed), args.vision, args.save)
            elif (flow := FLOWS / f"{task}.yaml").exists():
                yield play_flow(arena, settings, flow)
            else:
                yield Score(task, 0, remark="no flow")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.miniwob", description=__doc__)
    parser.add_argument("command", choices=["play", "replay"])
    parser.add_argument("tasks", nargs="*", help="all of them if none is named")
    parser.add_argument("--model")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--max-steps", type=int, default=10)
    parser.add_argument("--vision", action="store_true", help="offer screenshots")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="save each solution as a flow")
    played = []
    try:
        for score in scores(parser.parse_args()):
            reward = "none" if score.reward is None else f"{score.reward:.2f}"
            figures = f"seed {score.seed:<5} reward {reward:>5} {score.steps:>3} steps {score.tokens:>6} tokens"
            print(f"{'ok' if score.solved else '--'} {score.task:<28} {figures}  {score.remark}".rstrip(), flush=True)
            played.append(score)
    except BrowserUseError as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 2
    steps, tokens = (sum(getattr(score, what) for score in played) / len(played) for what in ("steps", "tokens"))
    full = sum((score.reward or 0) >= 1 for score in played)
    print(f"{steps:.1f} steps and {tokens:.0f} tokens an episode; {full} with the full reward")
    print(f"{sum(score.solved for score in played)} of {len(played)} solved")
    return 0


if __name__ == "__main__":
    sys.exit(main())
