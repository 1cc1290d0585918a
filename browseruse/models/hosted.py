"""A model behind an HTTP API. Sends the prompt, retries failures, repairs the reply's calls and prices its tokens."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Callable
from dataclasses import replace
from http import HTTPStatus

from browseruse.core.errors import ContextOverflow, ModelError
from browseruse.core.messages import Json, Reply, Usage
from browseruse.core.settings import variable_of
from browseruse.models.dialect import Dialect, as_chat_completion
from browseruse.models.endpoint import Endpoint
from browseruse.models.failures import Failure, Misconfigured, TimedOut
from browseruse.models.prices import Prices, reported_usage
from browseruse.models.proxies import proxy_variable_for
from browseruse.models.repair import repair
from browseruse.models.replies import estimate_usage

MAX_ATTEMPTS = 6
MAX_ATTEMPTS_WITHOUT_ANSWER = 3  # after a timeout, or at an address that has never answered
FIRST_PAUSE_SECONDS = 0.5  # each later pause is twice as long
MAX_PAUSE_SECONDS = 90
MAX_BLANK_REPLIES = 2
OLLAMA_DEFAULT_CONTEXT = 4096
ESTIMATE_TO_REAL_TOKENS = 0.7  # our estimate errs on the high side


class HostedModel:
    """The model `name` at `endpoint`.

    `notify` gets one-line notices, such as of a retry. `setting` is the setting that the name came from, for errors.
    `options` are further fields for each request. `prices` are US dollars for a million input and output tokens.
    `timeout` is the seconds for one request, and `attempts` the number of requests for one reply.
    """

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
        attempts: int = MAX_ATTEMPTS,
    ) -> None:
        self.name = name
        self.endpoint = endpoint
        self._notify = notify
        self._name_variable = variable_of(setting)
        self._timeout = timeout
        self._attempts = attempts
        self._dialect = Dialect(name, options or {}, notify, endpoint.uses_messages_api)
        self._prices = Prices(name, endpoint, prices)
        self._has_answered = False
        self._has_warned_of_context = False
        self._blank_replies = 0

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return the model's reply within `seconds`, retries included. Raise ModelError if there is none."""
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        raw, completion = self._ask(messages, tools, deadline)
        choice = completion["choices"][0]
        finish_reason = choice.get("finish_reason")
        if finish_reason == "content_filter":
            raise ModelError(f"the content filter of {self.endpoint.host} withheld the reply: try another model")

        reply = repair(choice["message"], tools, used_ids=_call_ids(messages), cut_short=finish_reason == "length")
        usage = reported_usage(completion.get("usage") or {})
        if usage is None:
            usage = replace(estimate_usage(messages, tools, reply.message), cost=None)
        reply.usage = replace(usage, cost=self._prices.cost(usage))
        reply.raw = raw
        reply.blind = self._dialect.drops_images

        self._count_blank_replies(reply)
        if raw.get("system_fingerprint") == "fp_ollama":
            self._warn_if_prompt_was_cut(estimate_usage(messages, tools, reply.message), usage)
        return reply

    def _ask(self, messages: list[Json], tools: list[Json], deadline: float) -> tuple[Json, Json]:
        """Return the server's answer as it came, and as a chat completion."""
        failures = 0
        while (seconds_left := deadline - time.monotonic()) > 0:
            path, body = self._dialect.request(messages, tools)
            try:
                raw = self.endpoint.post(path, body, min(seconds_left, self._timeout))
                completion = as_chat_completion(path, raw)
                _raise_if_no_reply(completion, raw)
            except Failure as failure:
                self._raise_if_no_request_would_work(failure)
                if _may_be_about_the_request(failure) and self._dialect.adapt(failure):
                    continue
                self._raise_if_final(failure)
                failures += 1
                self._wait_before_retry(failure, failures, deadline)
            else:
                self._has_answered = True
                return raw, completion
        raise ModelError(f"no time was left to ask {self.name}: raise {variable_of('max_seconds')}")

    def _raise_if_no_request_would_work(self, failure: Failure) -> None:
        """Raise for a failure that no other form of the same prompt would avoid."""
        endpoint = self.endpoint
        quote = endpoint.quote(failure)
        if failure.is_out_of_credit:
            advice = f"add some, or change {endpoint.key_variable}"
            raise Misconfigured(f"no credit at {endpoint.host}: {advice} ({quote})") from None
        if failure.is_bad_key:
            advice = f"set {endpoint.key_variable} to a key for it, or change {endpoint.url_variable}"
            raise Misconfigured(f"{endpoint.host} refused the key: {advice} ({quote})") from None
        if failure.is_overflow:
            raise ContextOverflow(f"the prompt is too long for {self.name} ({quote})") from None

    def _raise_if_final(self, failure: Failure) -> None:
        """Raise for a failure that a retry would only repeat."""
        endpoint = self.endpoint
        quote = endpoint.quote(failure)
        advice = f"check {self._name_variable}"
        if failure.is_unknown_model:
            advice += f", and that {endpoint.url_variable} is the API's address (most end in /v1)"
            raise Misconfigured(f"{endpoint.host} does not serve {self.name}: {advice} ({quote})") from None
        if not failure.is_retryable:
            if failure.status == HTTPStatus.FORBIDDEN:
                advice += f" and {endpoint.key_variable}"
            raise ModelError(f"{endpoint.host} refused the request to {self.name}: {advice} ({quote})") from None

    def _wait_before_retry(self, failure: Failure, failures: int, deadline: float) -> None:
        """Sleep until the next attempt. Raise ModelError if no attempt or no time is left."""
        attempts = self._attempts
        if isinstance(failure, TimedOut) or self._address_seems_wrong(failure):
            attempts = min(attempts, MAX_ATTEMPTS_WITHOUT_ANSWER)
        backoff = FIRST_PAUSE_SECONDS * 2 ** (failures - 1) * random.uniform(0.8, 1.2)
        pause = max(failure.retry_after or 0, backoff)
        longest_pause = min(MAX_PAUSE_SECONDS, deadline - time.monotonic())

        quote = self.endpoint.quote(failure)
        if failures >= attempts or pause > longest_pause:
            raise ModelError(f"{self.name} at {self.endpoint.host} {self._diagnosis(failure)} ({quote})") from None
        self._notify(f"Asking {self.name} again in {pause:.1f} s ({quote})")
        time.sleep(pause)

    def _diagnosis(self, failure: Failure) -> str:
        if failure.is_malformed_call:
            return f"keeps writing tool calls that cannot be read: set {self._name_variable} to another model"
        if isinstance(failure, TimedOut):
            advice = f"raise {variable_of('model_timeout')}, or try later"
        elif self._address_seems_wrong(failure):
            advice = f"check {self.endpoint.url_variable}, and that the server is running"
        else:
            advice = f"try later, or set {variable_of('fallback_model')}"
        proxy_variable = proxy_variable_for(self.endpoint.url)
        if proxy_variable and not self._has_answered:
            return f"is not answering through the proxy in {proxy_variable}: {advice}"
        return f"is not answering: {advice}"

    def _address_seems_wrong(self, failure: Failure) -> bool:
        return failure.status in (None, HTTPStatus.OK) and not self._has_answered

    def _count_blank_replies(self, reply: Reply) -> None:
        """LM Studio gives blank replies when its engine cannot enforce `tool_choice`."""
        if reply.calls or reply.message["content"]:
            self._blank_replies = 0
            return
        self._blank_replies += 1
        if self._blank_replies == MAX_BLANK_REPLIES:
            self._dialect.stop_requiring_a_call()

    def _warn_if_prompt_was_cut(self, estimated: Usage, reported: Usage) -> None:
        """Ollama drops the oldest messages of a prompt that is too long, and reports no error."""
        sent_tokens = estimated.input_tokens * ESTIMATE_TO_REAL_TOKENS
        if reported.input_tokens <= OLLAMA_DEFAULT_CONTEXT < sent_tokens and not self._has_warned_of_context:
            self._has_warned_of_context = True
            self._notify("Ollama seems to drop part of the prompt: start it with OLLAMA_CONTEXT_LENGTH=64000.")


def _call_ids(messages: list[Json]) -> set[str]:
    ids = set()
    for message in messages:
        for call in message.get("tool_calls") or []:
            ids.add(call["id"])
    return ids


def _may_be_about_the_request(failure: Failure) -> bool:
    # Some servers refuse images or tool_choice with a status that otherwise means "try again".
    return not failure.is_retryable or failure.matches("image input|tool.choice")


def _raise_if_no_reply(completion: Json, raw: Json) -> None:
    choices = completion.get("choices")
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        raise Failure(200, raw)
    choice = choices[0]
    if isinstance(choice.get("error"), dict):  # OpenRouter, when the model broke off
        raise Failure(200, choice["error"])
    if not isinstance(choice.get("message"), dict) and choice.get("finish_reason") != "content_filter":
        raise Failure(200, raw)
