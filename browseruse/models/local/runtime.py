"""llama.cpp, in this process."""

from __future__ import annotations

import functools
import json
import os
import secrets
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from browseruse.core.errors import ContextOverflow, ModelError, SetupError, require
from browseruse.core.messages import Usage


def llama() -> Any:
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # threads that spin would starve the browser, and each other
    return require("xllamacpp", "local")


class Runtime:
    """One loaded model. Its server listens on loopback at `base_url`, for those who have `key`."""

    def __init__(self, file: Path, context: int) -> None:
        self.key = secrets.token_urlsafe(24)
        params = llama().CommonParams()
        params.model.path = str(file)
        params.n_ctx = context
        params.n_parallel = 1
        params.cache_ram_mib = 0
        params.api_keys = [self.key]
        params.ui = False
        params.verbosity = -1
        try:
            self._server = llama().Server(params)
        except RuntimeError:
            raise SetupError(
                f"llama.cpp could not load {file}: check that it is a whole GGUF chat model that fits in memory, "
                "or delete it and fetch it again"
            ) from None
        self.base_url = f"{self._server.listening_address}/v1"

    def takes_tools(self) -> bool:
        """If the chat template has no place for tools, llama.cpp drops them without a word."""
        with closing(HTTPConnection(urlsplit(self.base_url).netloc)) as connection:
            connection.request("GET", "/props", headers={"Authorization": f"Bearer {self.key}"})
            return bool(json.load(connection.getresponse())["chat_template_caps"]["supports_tools"])

    def generate(self, prompt: str, **constraint: object) -> tuple[str, Usage]:
        """The likeliest text to follow `prompt`, within a `grammar` or a `json_schema`."""
        request = {"prompt": prompt, "temperature": 0, "max_tokens": 400, **constraint}
        answer = self._server.handle_completions(request)
        if error := answer.get("error"):
            kind = ContextOverflow if error["type"] == "exceed_context_size_error" else ModelError
            raise kind(f"the built-in model failed: {error['message']}")
        used = answer["usage"]
        cached = used["prompt_tokens_details"]["cached_tokens"]
        return answer["choices"][0]["text"], Usage(used["prompt_tokens"], used["completion_tokens"], cached)


load = functools.cache(Runtime)  # a file is loaded once, however many agents use it
