"""How one server wants to be asked. It starts as the plainest request, and learns from each refusal."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from browseruse.core.messages import Json
from browseruse.models import responses
from browseruse.models.failures import Failure
from browseruse.models.replies import images_of, portable, text_of

_RESPONSES_ONLY = r"v1/responses|responses api|(not|un)supported (in|for|on) .*chat/completions|OperationNotSupported"
_DEMANDED = r"\b(max_tokens|max_completion_tokens)\W+(field |is )?required|missing.{0,25}\b(max_tokens)"
_UNKNOWN_FIELD = (
    r"messages\W+\d.*(extra inputs|unsupported|not permitted)|(unknown|unrecognized|unexpected).*messages\W+\d"
)

# Changes to the history or the tools, each with the refusal that calls for it.
_HABITS = {
    "signatures": r"thought_signature",
    "reasoning": r"reasoning_content.*(missing|passed back)|missing.*reasoning_content",
    "no images": r"image_url|(support|accept)\w* image|image.*not supported|not a multimodal|vision model",
    "plain schemas": r"flavored json schema|function_?declarations",
    "no echo": _UNKNOWN_FIELD,
}
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}  # Gemini's word for it


class Dialect:
    def __init__(self, options: Json, notify: Callable[[str], None]) -> None:
        self.options: Json = {"tool_choice": "required", **options}
        self.uses_responses = False
        self._given = dict(options)
        self._notify = notify
        self._habits: set[str] = set()
        self._tried: set[str] = set(options)  # fields that were set once, and are not to be set again

    @property
    def blind(self) -> bool:
        return "no images" in self._habits

    def request(self, model: str, messages: list[Json], tools: list[Json]) -> tuple[str, Json]:
        """The path and the body."""
        body = {**self.options, "model": model, "messages": list(map(self._message, messages))}
        body.pop("stream", None)
        if tools:
            body["tools"] = list(map(_plain_tool, tools)) if "plain schemas" in self._habits else tools
        else:
            body.pop("tool_choice", None)
        return ("/responses", responses.request(body)) if self.uses_responses else ("/chat/completions", body)

    def adapt(self, failure: Failure) -> bool:
        """Change what the refusal is about. Each change is made once, so asking again comes to an end."""
        if not self.uses_responses and self._change_api(failure):
            return True
        for habit, sign in _HABITS.items():
            if habit not in self._habits and failure.says(sign):
                self._habits.add(habit)
                if habit == "no images":
                    self._notify("The model refuses images, so they are left out.")
                return True
        if demand := re.search(r"(\w+)\W* must be set to (true|false)", failure.text):
            return self._set(demand[1], demand[2] == "true")
        if demand := re.search(_DEMANDED, failure.text, re.IGNORECASE):
            return self._set(demand[1] or demand[3], 4096)
        named = [name for name in self.options if failure.says(rf"\b{re.escape(name).replace('_', '[_ .]')}\b")]
        if not named:
            return False
        name = named[0]  # tool_choice is first: rather that than a setting of the user's which it clashes with
        value = self.options.pop(name)
        other = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}.get(name)
        if not (other and self._set(other, value)) and name in self._given:
            self._notify(f"The provider refuses {name} from model_options, so it is left out.")
        return True

    def _change_api(self, failure: Failure) -> bool:
        """OpenAI's newer models take tools only without reasoning, or only through the Responses API."""
        if failure.says("function tools with reasoning_effort"):
            if self._set("reasoning_effort", "none"):
                return True
        elif not failure.says(_RESPONSES_ONLY) and not (self._chose_no_reasoning and failure.says("reasoning.effort")):
            return False
        if self._chose_no_reasoning:
            del self.options["reasoning_effort"]
        self.uses_responses = True
        return True

    @property
    def _chose_no_reasoning(self) -> bool:
        return "reasoning_effort" in self.options and "reasoning_effort" not in self._given

    def _set(self, name: str, value: Any) -> bool:
        if name in self._tried or name == "stream":
            return False
        self._tried.add(name)
        self.options[name] = value
        return True

    def _message(self, message: Json) -> Json:
        if self.blind and images_of(message):
            return message | {"content": text_of(message) + "\n(An image is left out: this model takes only text.)"}
        if message["role"] != "assistant":
            return message
        if "no echo" in self._habits:
            message = portable(message)
        calls = message.get("tool_calls")
        if not calls and not message.get("content"):
            message = message | {"content": "(no answer)"}  # several providers refuse an empty turn
        # A turn that another model took has no reasoning or signature, and these servers insist on one.
        if "reasoning" in self._habits and not message.get("reasoning_content"):
            message = message | {"reasoning_content": " "}
        if "signatures" in self._habits and calls and "extra_content" not in calls[0]:
            message = message | {"tool_calls": [calls[0] | {"extra_content": _NO_SIGNATURE}, *calls[1:]]}
        return message


def _plain_tool(tool: Json) -> Json:
    function = dict(tool["function"])
    if (parameters := function.pop("parameters", {})).get("properties"):
        function["parameters"] = _plain_schema(parameters)
    return tool | {"function": function}


def _plain_schema(schema: Any) -> Any:
    """A schema in the subset that both Gemini and Kimi take."""
    if not isinstance(schema, dict):
        return schema
    plain = {key: schema[key] for key in ("type", "description", "enum", "required") if key in schema}
    if "const" in schema:
        plain["enum"] = [schema["const"]]
    if schema.get("properties"):
        plain["properties"] = {name: _plain_schema(each) for name, each in schema["properties"].items()}
    if "items" in schema:
        plain["items"] = _plain_schema(schema["items"])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        inherited = {"type": plain.pop("type")} if "type" in plain else {}
        return plain | {"anyOf": [_plain_schema(inherited | choice) for choice in choices]}
    return {"type": "object" if "properties" in plain else "string"} | plain
