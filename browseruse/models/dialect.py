"""Building the request in the form that one server accepts.

The first request is the plainest one. Each refusal that names its cause changes all the later ones.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum
from http import HTTPStatus
from typing import Any

from browseruse.core.messages import Json
from browseruse.models import caching, messages_api, responses_api
from browseruse.models.endpoint import CHAT_PATH, MESSAGES_PATH, RESPONSES_PATH
from browseruse.models.failures import Failure
from browseruse.models.plain_schemas import plain_tool
from browseruse.models.replies import images_of, portable, text_of

DEMANDED_MAX_TOKENS = 4096  # for a server that insists on a limit

_RESPONSES_ONLY = r"v1/responses|responses api|(not|un)supported (in|for|on) .*chat/completions|OperationNotSupported"
_REFUSED_CACHE_MARKS = r"cache_control|prompt_cache_(breakpoint|options)"
_DEMANDED_SWITCH = re.compile(r"(\w+)\W* must be set to (true|false)")
_DEMANDED_LIMIT = re.compile(
    r"\b(max_tokens|max_completion_tokens)\W+(?:field |is )?required|missing.{0,25}\b(max_tokens)", re.IGNORECASE
)
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_PLACEHOLDER_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}  # documented by Gemini


class Workaround(Enum):
    """A change to the messages or the tools. Its value matches the refusal that calls for it."""

    ADD_SIGNATURES = r"thought_signature"
    ADD_REASONING = r"reasoning_content.*(missing|passed back)|missing.*reasoning_content"
    DROP_IMAGES = r"image_url|(support|accept)\w* image|image.*not supported|not a multimodal|vision model"
    PLAIN_SCHEMAS = r"flavored json schema|function_?declarations"
    DROP_PROVIDER_FIELDS = (
        r"messages\W+\d.*(extra inputs|unsupported|not permitted)|(unknown|unrecognized|unexpected).*messages\W+\d"
        r"|invalid \W?signature\W? in \W?thinking"  # Claude's is bound to the old prompt, with its old snapshot
    )
    SEPARATE_TOOL_AND_USER = r"unexpected role"


class Dialect:
    """What has been learned about one server. `options` are the user's further fields for each request."""

    def __init__(self, model: str, options: Json, notify: Callable[[str], None], uses_messages_api: bool) -> None:
        self._model = model
        self._notify = notify
        self._options: Json = {"tool_choice": "required", **options}
        self._user_options = set(options)
        self._options_tried = set(options)  # an option is set only once, so that adapting comes to an end
        self._workarounds: set[Workaround] = set()
        self._path = MESSAGES_PATH if uses_messages_api else CHAT_PATH
        self._cache_mark = caching.ANTHROPIC_MARK if uses_messages_api else caching.mark_for(model)

    @property
    def drops_images(self) -> bool:
        """Whether the model has refused images, so that they are left out."""
        return Workaround.DROP_IMAGES in self._workarounds

    def request(self, messages: list[Json], tools: list[Json]) -> tuple[str, Json]:
        """Return the path and the body of the request for this prompt."""
        body = {**self._options, "model": self._model, "messages": self._messages(messages)}
        body.pop("stream", None)
        if self._cache_mark == caching.OPENAI_MARK:
            # Otherwise OpenAI also stores the prompt up to its end, and charges for a snapshot that is never read.
            body["prompt_cache_options"] = {"mode": "explicit", **body.get("prompt_cache_options", {})}

        if not tools:
            body.pop("tool_choice", None)
        elif Workaround.PLAIN_SCHEMAS in self._workarounds:
            body["tools"] = [plain_tool(tool) for tool in tools]
        else:
            body["tools"] = tools

        if self._path == RESPONSES_PATH:
            body = responses_api.request(body)
        elif self._path == MESSAGES_PATH:
            body = messages_api.request(body)
        return self._path, body

    def adapt(self, failure: Failure) -> bool:
        """Change what the refusal is about. Return False if there is nothing left to change."""
        if failure.matches(_REFUSED_CACHE_MARKS) and self._drop_cache_marks():
            return True
        for change in (self._change_api, self._add_workaround, self._set_demanded_option, self._drop_refused_option):
            if change(failure):
                return True
        # A mark turns a message's text into a list of parts, which a server may refuse in any words.
        is_invalid_request = failure.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
        if is_invalid_request and not failure.is_unknown_model and not failure.is_retryable:
            return self._drop_cache_marks()
        return False

    def stop_requiring_a_call(self) -> None:
        """Leave `tool_choice` out from now on."""
        self._options.pop("tool_choice", None)

    def _drop_cache_marks(self) -> bool:
        if self._cache_mark is None:
            return False
        self._cache_mark = None
        self._notify("The provider refused a request with prompt cache marks, so they are left out.")
        return True

    def _change_api(self, failure: Failure) -> bool:
        """OpenAI's newer models take tools only without reasoning, or only through the Responses API."""
        if self._path != CHAT_PATH:
            return False
        refuses_reasoning = failure.matches("function tools with reasoning_effort")
        if refuses_reasoning and self._set_option("reasoning_effort", "none"):
            return True

        turned_reasoning_off = "reasoning_effort" in self._options and "reasoning_effort" not in self._user_options
        needs_reasoning = turned_reasoning_off and failure.matches("reasoning.effort")
        if not (refuses_reasoning or needs_reasoning or failure.matches(_RESPONSES_ONLY)):
            return False
        if turned_reasoning_off:
            del self._options["reasoning_effort"]
        self._path = RESPONSES_PATH
        return True

    def _add_workaround(self, failure: Failure) -> bool:
        for workaround in Workaround:
            if workaround not in self._workarounds and failure.matches(workaround.value):
                self._workarounds.add(workaround)
                if workaround is Workaround.DROP_IMAGES:
                    self._notify("The model refuses images, so they are left out.")
                return True
        return False

    def _set_demanded_option(self, failure: Failure) -> bool:
        switch = _DEMANDED_SWITCH.search(failure.text)
        if switch:
            return self._set_option(switch[1], switch[2] == "true")
        limit = _DEMANDED_LIMIT.search(failure.text)
        if limit:
            return self._set_option(limit[1] or limit[2], DEMANDED_MAX_TOKENS)
        return False

    def _drop_refused_option(self, failure: Failure) -> bool:
        if _DEMANDED_SWITCH.search(failure.text) or _DEMANDED_LIMIT.search(failure.text):
            return False
        # tool_choice comes first, so it is dropped rather than an option of the user's that it clashes with.
        refused = [name for name in self._options if _names_option(failure, name)]
        if not refused:
            return False
        name = refused[0]
        value = self._options.pop(name)
        renamed = name in _OTHER_NAME and self._set_option(_OTHER_NAME[name], value)
        if not renamed and name in self._user_options:
            self._notify(f"The provider refuses {name} from model_options, so it is left out.")
        return True

    def _set_option(self, name: str, value: Any) -> bool:
        if name in self._options_tried or name == "stream":
            return False
        self._options_tried.add(name)
        self._options[name] = value
        return True

    def _messages(self, messages: list[Json]) -> list[Json]:
        if self._cache_mark:
            messages = caching.with_marks(messages, self._cache_mark)
        adapted: list[Json] = []
        for message in messages:
            user_after_tool = message["role"] == "user" and bool(adapted) and adapted[-1]["role"] == "tool"
            if user_after_tool and Workaround.SEPARATE_TOOL_AND_USER in self._workarounds:
                adapted.append({"role": "assistant", "content": "OK."})

            if message["role"] == "assistant":
                adapted.append(self._assistant_message(message))
            elif self.drops_images and images_of(message):
                text = text_of(message) + "\n(An image is left out: this model takes only text.)"
                adapted.append(message | {"content": text})
            else:
                adapted.append(message)
        return adapted

    def _assistant_message(self, message: Json) -> Json:
        message = portable(message) if Workaround.DROP_PROVIDER_FIELDS in self._workarounds else dict(message)
        calls = message.get("tool_calls")
        if not calls and not message.get("content"):
            message["content"] = "(no answer)"  # several providers refuse an empty turn
        # A turn that another model took has no reasoning or signature, and these servers insist on one.
        if Workaround.ADD_REASONING in self._workarounds and not message.get("reasoning_content"):
            message["reasoning_content"] = " "
        if Workaround.ADD_SIGNATURES in self._workarounds and calls and "extra_content" not in calls[0]:
            message["tool_calls"] = [calls[0] | {"extra_content": _PLACEHOLDER_SIGNATURE}, *calls[1:]]
        return message


def as_chat_completion(path: str, answer: Json) -> Json:
    """Return the answer to a request at `path` in the Chat Completions format."""
    if path == RESPONSES_PATH:
        return responses_api.completion(answer)
    if path == MESSAGES_PATH:
        return messages_api.completion(answer)
    return answer


def _names_option(failure: Failure, name: str) -> bool:
    any_separator = re.escape(name).replace("_", "[_ .]")
    return failure.matches(rf"\b{any_separator}\b")
