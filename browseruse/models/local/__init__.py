"""Models that run in this process, on llama.cpp."""

from __future__ import annotations

from collections.abc import Callable

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json, Reply
from browseruse.models.base import Model
from browseruse.models.endpoint import Endpoint
from browseruse.models.hosted import HostedModel
from browseruse.models.local import runtime, weights
from browseruse.models.local.shared_start import load_shared_start
from browseruse.models.local.starter import StarterModel

STARTER_CONTEXT_TOKENS = 4096
GGUF_CONTEXT_TOKENS = 16384  # room for the tools, a full history and a snapshot
MAX_REPLY_TOKENS = 2048
SMOLLM3_REPLY_TOKENS = 300  # it needs none for thinking, and a reply that rambles on costs minutes
# Allowed several calls, a small model goes on for minutes with calls for pages that it has not seen.
# With templates that wrap each call in <tool_call>, llama.cpp allows several all the same, so the reply is stopped.
ONE_CALL_A_TURN = {"parallel_tool_calls": False, "stop": ["</tool_call>"]}
# With "required", llama.cpp does not let a reply of plain text end, and the model repeats it up to the limit.
REQUEST_OPTIONS = {"temperature": 0, "tool_choice": "auto", **ONE_CALL_A_TURN}
TIMEOUT_SECONDS = 900  # a CPU takes minutes over a long prompt


class GgufModel(HostedModel):
    """A model that calls tools. It is asked as a hosted one is, through llama.cpp's own server."""

    def __init__(self, server: runtime.Runtime, notify: Callable[[str], None]) -> None:
        is_smollm3 = server.file.name == weights.SMOLLM3_CHECKPOINT.gguf_name
        super().__init__(
            f"local:{server.file.stem}",
            Endpoint(server.base_url, server.key),
            notify,
            options={**REQUEST_OPTIONS, "max_tokens": SMOLLM3_REPLY_TOKENS if is_smollm3 else MAX_REPLY_TOKENS},
            prices=(0, 0),
            timeout=TIMEOUT_SECONDS,
        )
        self._server = server

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return the model's reply, with the start of the prompt taken from disk if an earlier run left it."""
        if messages[0]["role"] == "system":
            load_shared_start(self._server, messages[0], tools, self._notify)
        return super().complete(messages, tools, seconds=seconds)


def local_model(spec: str | None, notify: Callable[[str], None]) -> Model:
    """Return the GGUF model that `spec` names, or the built-in model if it is None. Download it if need be."""
    runtime.import_llama()  # report a missing extra before any download
    if spec is None:
        return StarterModel(runtime.load(weights.starter_file(notify), STARTER_CONTEXT_TOKENS))

    file = weights.gguf_file(spec, notify)
    server = runtime.load(file, GGUF_CONTEXT_TOKENS)
    if not server.supports_tools():
        raise SetupError(f"the chat template of {file.name} has no place for tools: choose a model that calls tools")
    return GgufModel(server, notify)
