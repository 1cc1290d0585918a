"""Models that run in this process, on llama.cpp."""

from __future__ import annotations

from collections.abc import Callable

from browseruse.core.errors import SetupError
from browseruse.models.base import Model
from browseruse.models.endpoint import Endpoint
from browseruse.models.hosted import HostedModel
from browseruse.models.local import runtime, weights
from browseruse.models.local.starter import StarterModel

STARTER_CONTEXT = 4096
CONTEXT = 16384  # room for the tools, a full history and a snapshot
SECONDS = 900  # a processor takes minutes over a long prompt


def local_model(spec: str | None, notify: Callable[[str], None]) -> Model:
    """The built-in model with its rules, or else the GGUF model that `spec` names, as it is."""
    runtime.llama()  # name a missing extra before any download
    if spec is None:
        return StarterModel(runtime.load(weights.starter_file(notify), STARTER_CONTEXT))
    file = weights.gguf_file(spec, notify)
    loaded = runtime.load(file, CONTEXT)
    if not loaded.takes_tools():
        raise SetupError(f"the chat template of {file.name} has no place for tools: choose a model that calls tools")
    endpoint = Endpoint(loaded.base_url, loaded.key)
    options = {"temperature": 0, "max_tokens": 2048}
    return HostedModel(f"local:{file.stem}", endpoint, notify, options=options, prices=(0, 0), timeout=SECONDS)
