"""One episode, played by a model or replayed from a flow."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from benchmarks.miniwob.episodes import Arena, Episode
from browseruse import Agent
from browseruse.core.events import Watcher
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.core.result import Step
from browseruse.core.settings import Settings
from browseruse.flows.format import Flow
from browseruse.flows.replay import replay
from browseruse.models.base import Model
from browseruse.models.replies import reply_of

SOLVED = 0.9  # tasks of geometry pay by the pixel, and some pay a little for doing nothing


@dataclass
class Score:
    task: str
    seed: int
    reward: float | None = None
    steps: int = 0
    tokens: int = 0
    remark: str = ""

    @property
    def solved(self) -> bool:
        return (self.reward or 0) >= SOLVED


class Referee(Watcher):
    """Passes the model's replies on until the page has given its verdict, and then ends the run."""

    def __init__(self, model: Model, episode: Episode, score: Score) -> None:
        self.name, self._model, self._episode, self._score = model.name, model, episode, score

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        if self._score.reward is not None:
            return reply_of([ToolCall("done")])
        self._score.steps += 1
        return self._model.complete(messages, tools, seconds=seconds)

    def stepped(self, step: Step) -> None:
        self._score.reward = self._episode.reward


def play(arena: Arena, model: Model, settings: Settings, score: Score, vision: bool, save: Path | None) -> Score:
    """The model cannot open an address, so it cannot begin the episode again."""
    with arena.episode(score.task, score.seed) as episode:
        referee = Referee(model, episode, score)
        tools = {"tools": ["sight"] * vision, "without": ["goto", "go_back", *["describe_image"] * vision]}
        agent = Agent(episode.page, model=referee, settings=settings, watchers=[referee], **tools)  # type: ignore[arg-type]
        result = agent.run(episode.instruction)
        score.tokens = result.usage.tokens
        score.remark = "" if score.reward is not None else result.reason or "the model called done too early"
        if save and score.solved and isinstance(flow := result.flow, Flow):
            flow.url = (flow.url or "").replace(arena.url, "http://127.0.0.1")
            flow.save(save / f"{score.task}.yaml")
    return score


def play_flow(arena: Arena, settings: Settings, path: Path) -> Score:
    """A flow's address names the seed on which it was made."""
    flow = Flow.load(path)
    score = Score(path.stem, int(parse_qs(urlsplit(flow.url or "").query)["seed"][0]))
    with arena.episode(score.task, score.seed) as episode:
        result = replay(flow, page=episode.page, settings=settings, timeout=5)
        score.reward, score.steps, score.remark = episode.reward, len(result.steps), result.reason
    return score
