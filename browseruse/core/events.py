"""The events of a run, and the one stream that delivers them in order."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeVar

from browseruse.core.actions import Action
from browseruse.core.effect import Target
from browseruse.core.messages import Json, Reply
from browseruse.core.result import Act, Result, Step
from browseruse.core.tool import Outcome

T = TypeVar("T")


class Redact(Protocol):
    def __call__(self, value: T, /) -> T:
        """Return a copy of `value` with no secret in it."""


def no_redaction(value: T, /) -> T:
    return value


class Event:
    """Something that happened in a run."""

    # The loop redacts what it sends, since the model gets the same data. The browser sends what the page showed.
    may_hold_secrets: ClassVar[bool] = False


@dataclass
class RunStarted(Event):
    task: str
    model: str


@dataclass
class PageRead(Event):
    """A snapshot was taken for the model."""

    may_hold_secrets = True
    snapshot: Any  # a `browseruse.snapshots.page.Snapshot`, which this folder may not import


@dataclass
class ModelAsked(Event):
    step: int
    messages: list[Json]
    tools: list[Json]


@dataclass
class ModelReplied(Event):
    step: int
    reply: Reply


@dataclass
class ActionStarted(Event):
    """A browser action passed the guards, and its target is in view. The input comes next."""

    may_hold_secrets = True
    action: Action
    target: Target | None


@dataclass
class ActionFinished(Event):
    """A browser action is over, and the page has settled."""

    may_hold_secrets = True
    action: Action
    outcome: Outcome


@dataclass
class CallFinished(Event):
    """A call of any tool is over, whether it acted on the browser or not."""

    step: int
    act: Act


@dataclass
class StepFinished(Event):
    step: Step


@dataclass
class RunFinished(Event):
    result: Result


E = TypeVar("E", bound=Event)


@dataclass(eq=False)
class Subscription:
    """A handler on a stream. Call `cancel`, or use it in a `with` block, to remove it."""

    event_type: type[Event]
    handler: Callable[[Any], object]
    raw: bool
    active: bool = True

    def cancel(self) -> None:
        self.active = False

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


class EventStream:
    """Calls the handlers of each event, in the order in which they subscribed."""

    def __init__(self, redact: Redact = no_redaction) -> None:
        self._redact = redact
        self._subscriptions: list[Subscription] = []

    def on(self, event_type: type[E], handler: Callable[[E], object], *, raw: bool = False) -> Subscription:
        """Call `handler` with each event of that type. With `raw`, secrets are left in: the handler must hide them."""
        subscription = Subscription(event_type, handler, raw)
        still_active = [each for each in self._subscriptions if each.active]
        self._subscriptions = [*still_active, subscription]
        return subscription

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """Keep the block's events from the present subscribers, as those of a login are kept from a run's record."""
        outer_subscriptions = self._subscriptions
        self._subscriptions = []
        try:
            yield
        finally:
            self._subscriptions = outer_subscriptions

    def has_subscribers(self, event_type: type[Event]) -> bool:
        return any(each.active and issubclass(event_type, each.event_type) for each in self._subscriptions)

    def emit(self, event: Event) -> None:
        for subscription in self._subscriptions:
            if not subscription.active or not isinstance(event, subscription.event_type):
                continue
            if event.may_hold_secrets and not subscription.raw:
                subscription.handler(self._redact(event))
            else:
                subscription.handler(event)


class Subscriber(ABC):
    """Something that follows a run by its events, such as the record, the overlay or the console."""

    @abstractmethod
    def subscribe(self, events: EventStream) -> list[Subscription]:
        """Add this object's handlers to the stream, and return their subscriptions."""


class Watcher:
    """Follows a run. Override the methods that you need, and pass an instance in `watchers=`.

    Everything that a watcher receives has been redacted.
    """

    def started(self, task: str, model: str) -> None:
        """The run has begun. For a replay, `model` is "replay"."""

    def asked(self, step: int, messages: list[Json], tools: list[Json]) -> None:
        """The model is about to get this prompt and these tool schemas."""

    def replied(self, step: int, reply: Reply) -> None:
        """The model has answered."""

    def acted(self, step: int, act: Act) -> None:
        """One tool call is over."""

    def stepped(self, step: Step) -> None:
        """All the calls of one step are over."""

    def ended(self, result: Result) -> None:
        """The run is over, whatever its status."""


@contextmanager
def watching(events: EventStream, watchers: Iterable[Watcher | Subscriber]) -> Iterator[None]:
    """Pass the stream's events to each watcher or subscriber, until the block ends."""
    with ExitStack() as stack:
        for watcher in watchers:
            for subscription in _subscribe(events, watcher):
                stack.enter_context(subscription)
        yield


def _subscribe(events: EventStream, watcher: Watcher | Subscriber) -> list[Subscription]:
    if isinstance(watcher, Subscriber):
        return watcher.subscribe(events)
    return [
        events.on(RunStarted, lambda event: watcher.started(event.task, event.model)),
        events.on(ModelAsked, lambda event: watcher.asked(event.step, event.messages, event.tools)),
        events.on(ModelReplied, lambda event: watcher.replied(event.step, event.reply)),
        events.on(CallFinished, lambda event: watcher.acted(event.step, event.act)),
        events.on(StepFinished, lambda event: watcher.stepped(event.step)),
        events.on(RunFinished, lambda event: watcher.ended(event.result)),
    ]
