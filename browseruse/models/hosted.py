"""A model behind an OpenAI-compatible endpoint: ask, adapt, retry, mend, count."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Callable
from dataclasses import replace

from browseruse.core.errors import ContextOverflow, ModelError
from browseruse.core.messages import Json, Reply
from browseruse.core.settings import variable_of
from browseruse.models import responses
from browseruse.models.dialect import Dialect
from browseruse.models.endpoint import Endpoint
from browseruse.models.failures import Failure, Misconfigured, TimedOut
from browseruse.models.prices import Prices, reported_usage
from browseruse.models.repair import repair
from browseruse.models.replies import estimate_usage

FIRST_PAUSE = 0.5  # seconds; each later one is twice as long
LONGEST_PAUSE = 90
OLLAMA_CONTEXT = 4096


class HostedModel:
    """`setting` is where the name came from, for error messages. `prices` are dollars a million tokens, in and out."""

    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        notify: Callable[[str], None],
        *,
        setting: str = "model",
        options: Json | None = None,
        prices: tuple[float, float] | None = None,
        timeout: float = 120,
        attempts: int = 6,
    ) -> None:
        self.name = name
        self.endpoint = endpoint
        self._notify, self._variable, self._timeout, self._attempts = notify, variable_of(setting), timeout, attempts
        self._dialect = Dialect(options or {}, notify)
        self._prices = Prices(name, endpoint, prices)
        self._has_answered = self._warned_of_context = False
        self._blank_replies = 0

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        raw, completion = self._ask(messages, tools, time.monotonic() + (math.inf if seconds is None else seconds))
        choice = completion["choices"][0]
        if choice.get("finish_reason") == "content_filter":
            raise ModelError(f"the content filter of {self.endpoint.host} withheld the reply: try another model")
        used = {call["id"] for message in messages for call in message.get("tool_calls") or []}
        reply = repair(choice["message"], tools, used_ids=used, cut_short=choice.get("finish_reason") == "length")
        usage = reported_usage(completion.get("usage") or {})
        usage = usage or replace(estimate_usage(messages, tools, reply.message), cost=None)
        reply.usage, reply.raw = replace(usage, cost=self._prices.cost(usage)), raw
        reply.blind = self._dialect.blind
        self._notice_silent_faults(messages, tools, reply)
        return reply

    def _ask(self, messages: list[Json], tools: list[Json], deadline: float) -> tuple[Json, Json]:
        """The answer as it came, and as a chat completion."""
        failures = 0
        while (left := deadline - time.monotonic()) > 0:
            path, body = self._dialect.request(self.name, messages, tools)
            try:
                raw = self.endpoint.post(path, body, min(left, self._timeout))
                completion = _checked(responses.completion(raw) if path == "/responses" else raw, raw)
            except Failure as failure:
                if self._adapt_or_raise(failure):
                    continue
                failures += 1
                self._wait_or_raise(failure, failures, deadline)
            else:
                self._has_answered = True
                return raw, completion
        raise ModelError(f"no time was left to ask {self.name}: raise {variable_of('max_seconds')}")

    def _adapt_or_raise(self, failure: Failure) -> bool:
        """True when the request was changed, False when it should be sent again as it is."""
        at = self.endpoint
        said = f"({at.quote(failure)})"
        if failure.no_credit:
            raise Misconfigured(f"no credit at {at.host}: add some, or change {at.key_variable} {said}") from None
        if failure.bad_key:
            advice = f"set {at.key_variable} to a key for it, or change {at.url_variable}"
            raise Misconfigured(f"{at.host} refused the key: {advice} {said}") from None
        if failure.overflow:
            raise ContextOverflow(f"the prompt is too long for {self.name} {said}") from None
        if (not failure.passes or failure.says("image input|tool_choice")) and self._dialect.adapt(failure):
            return True
        if failure.unknown_model:
            advice = f"check {self._variable}, and that {at.url_variable} is the API's address (most end in /v1)"
            raise Misconfigured(f"{at.host} does not serve {self.name}: {advice} {said}") from None
        if not failure.passes:
            advice = f"check {self._variable}" + (f" and {at.key_variable}" if failure.status == 403 else "")
            raise ModelError(f"{at.host} refused the request to {self.name}: {advice} {said}") from None
        return False

    def _wait_or_raise(self, failure: Failure, failures: int, deadline: float) -> None:
        at, timed_out = self.endpoint, isinstance(failure, TimedOut)
        wrong_address = failure.status in (None, 200) and not self._has_answered
        attempts = min(self._attempts, 3) if timed_out or wrong_address else self._attempts
        pause = max(failure.pause or 0, FIRST_PAUSE * 2 ** (failures - 1) * random.uniform(0.8, 1.2))
        if failures >= attempts or pause > min(LONGEST_PAUSE, deadline - time.monotonic()):
            advice = f"try later, or set {variable_of('fallback_model')}"
            if timed_out:
                advice = f"raise {variable_of('model_timeout')}, or try later"
            elif wrong_address:
                advice = f"check {at.url_variable}, and that the server is running"
            raise ModelError(f"{self.name} at {at.host} is not answering: {advice} ({at.quote(failure)})") from None
        self._notify(f"Asking {self.name} again in {pause:.1f} s ({at.quote(failure)})")
        time.sleep(pause)

    def _notice_silent_faults(self, messages: list[Json], tools: list[Json], reply: Reply) -> None:
        self._blank_replies = 0 if reply.calls or reply.message["content"] else self._blank_replies + 1
        if self._blank_replies == 2:  # LM Studio's answer to a tool_choice that its engine lacks
            self._dialect.options.pop("tool_choice", None)
        if reply.raw.get("system_fingerprint") == "fp_ollama" and not self._warned_of_context:
            sent = estimate_usage(messages, tools, reply.message).input_tokens
            if reply.usage.input_tokens <= OLLAMA_CONTEXT < sent * 0.7:  # our estimate errs on the high side
                self._warned_of_context = True
                self._notify("Ollama seems to drop part of the prompt: start it with OLLAMA_CONTEXT_LENGTH=64000.")


def _checked(completion: Json, raw: Json) -> Json:
    match completion.get("choices"):
        case [{"error": dict() as error}, *_]:  # OpenRouter, when the model broke off
            raise Failure(200, error)
        case [{"message": dict()}, *_] | [{"finish_reason": "content_filter"}, *_]:
            return completion
    raise Failure(200, raw)
