"""One episode, played by a model or replayed from a flow."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from benchmarks.miniwob.episodes import Episode, TaskSite
from browseruse import Agent
from browseruse.core.events import Watcher
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.core.result import Step
from browseruse.core.settings import Settings
from browseruse.flows.format import Flow
from browseruse.flows.replay import replay
from browseruse.models.base import Model
from browseruse.models.replies import reply_of

MIN_SOLVED_REWARD = 0.9  # geometry tasks pay by the pixel, and some tasks pay a little for doing nothing
REPLAY_TIMEOUT_SECONDS = 5


@dataclass
class Score:
    """The outcome of an episode. `reward` is None if the page never ended it, and `remark` then says why."""

    task: str
    seed: int
    reward: float | None = None
    steps: int = 0
    tokens: int = 0
    remark: str = ""

    @property
    def solved(self) -> bool:
        """Whether the reward counts as a solution."""
        return self.reward is not None and self.reward >= MIN_SOLVED_REWARD


class ScoredModel(Watcher):
    """Passes a model's replies on until the page gives a reward, and then ends the run. It also watches that run."""

    def __init__(self, model: Model, episode: Episode, score: Score) -> None:
        self.name = model.name
        self._model = model
        self._episode = episode
        self._score = score

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return the model's reply, or a call of `done` if the episode is over."""
        if self._score.reward is not None:
            return reply_of([ToolCall("done")])
        self._score.steps += 1
        return self._model.complete(messages, tools, seconds=seconds)

    def stepped(self, step: Step) -> None:
        """Read the reward from the page."""
        self._score.reward = self._episode.reward


def play_with_model(
    site: TaskSite, model: Model, settings: Settings, task: str, seed: int, *, vision: bool, save_to: Path | None
) -> Score:
    """Let a model play one episode. If it is solved, save it as a flow in the folder `save_to`."""
    tools = []
    without = ["goto", "go_back"]  # with these, the model could start the episode again
    if vision:
        tools.append("sight")
        without.append("describe_image")

    score = Score(task, seed)
    with site.episode(task, seed) as episode:
        scored = ScoredModel(model, episode, score)
        agent = Agent(episode.page, model=scored, settings=settings, watchers=[scored], tools=tools, without=without)
        result = agent.run(episode.instruction)
        score.tokens = result.usage.tokens
        if score.reward is None:
            score.remark = result.reason or "the model called done too early"
        flow = result.flow
        if save_to and score.solved and isinstance(flow, Flow):
            flow.url = (flow.url or "").replace(site.url, "http://127.0.0.1")
            flow.save(save_to / f"{task}.yaml")
    return score


def play_flow(site: TaskSite, settings: Settings, path: Path) -> Score:
    """Replay a saved flow on the seed that its address names."""
    flow = Flow.load(path)
    query = parse_qs(urlsplit(flow.url or "").query)
    task = path.stem
    seed = int(query["seed"][0])
    with site.episode(task, seed) as episode:
        result = replay(flow, page=episode.page, settings=settings, timeout=REPLAY_TIMEOUT_SECONDS)
        return Score(task, seed, reward=episode.reward, steps=len(result.steps), remark=result.reason)
