"""Running a GGUF model with llama.cpp, in this process."""

from __future__ import annotations

import functools
import json
import os
import secrets
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from browseruse.core.errors import ContextOverflow, ModelError, SetupError, require
from browseruse.core.messages import Json, Usage
from browseruse.models.local.weights import cache_folder

MAX_GENERATED_TOKENS = 400


def import_llama() -> Any:
    """Return the `xllamacpp` package. Raise SetupError if the `local` extra is not installed."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # threads that spin would starve the browser, and each other
    return require("xllamacpp", "local")


class Runtime:
    """A loaded model. Its OpenAI-compatible server listens on loopback at `base_url`, and requires `key`."""

    def __init__(self, file: Path, context_tokens: int) -> None:
        llama = import_llama()
        self.key = secrets.token_urlsafe(24)
        self.file = file
        self.shared_start = ""  # the start of a prompt that the server has computed already
        self.states_folder = cache_folder() / "prompt-starts"
        with suppress(OSError):  # in a read-only cache, each run computes the start afresh
            self.states_folder.mkdir(parents=True, exist_ok=True)
        params = llama.CommonParams()
        params.slot_save_path = f"{self.states_folder}{os.sep}"
        params.model.path = str(file)
        params.n_ctx = context_tokens
        params.n_parallel = 1
        params.cache_ram_mib = 0
        params.api_keys = [self.key]
        params.ui = False
        params.verbosity = -1
        try:
            self._server = llama.Server(params)
        except RuntimeError:
            raise SetupError(
                f"llama.cpp could not load {file}: check that it is a whole GGUF chat model that fits in memory, "
                "or delete it and fetch it again"
            ) from None
        self.base_url = f"{self._server.listening_address}/v1"

    def supports_tools(self) -> bool:
        """Return whether the chat template has a place for tools. If it has none, llama.cpp silently drops them."""
        return bool(self.request("/props")["chat_template_caps"]["supports_tools"])

    def request(self, path: str, body: Json | None = None) -> Any:
        """Return the JSON that the server answers to a POST of `body`, or to a GET if there is none."""
        headers = {"Authorization": f"Bearer {self.key}"}
        with closing(HTTPConnection(urlsplit(self.base_url).netloc)) as connection:
            if body is None:
                connection.request("GET", path, headers=headers)
            else:
                connection.request("POST", path, json.dumps(body), headers)
            response = connection.getresponse()
            answer = json.load(response)
        if response.status != HTTPStatus.OK:
            raise ModelError(f"{self.file.name} failed: {answer['error']['message']}")
        return answer

    def generate(self, prompt: str, **constraint: object) -> tuple[str, Usage]:
        """Return the likeliest text to follow `prompt`. `constraint` is a `grammar` or a `json_schema` for it."""
        request = {"prompt": prompt, "temperature": 0, "max_tokens": MAX_GENERATED_TOKENS, **constraint}
        answer = self._server.handle_completions(request)
        error = answer.get("error")
        if error:
            error_class = ContextOverflow if error["type"] == "exceed_context_size_error" else ModelError
            raise error_class(f"the built-in model failed: {error['message']}")
        counts = answer["usage"]
        cached_tokens = counts["prompt_tokens_details"]["cached_tokens"]
        usage = Usage(counts["prompt_tokens"], counts["completion_tokens"], cached_tokens)
        return answer["choices"][0]["text"], usage


@functools.cache
def load(file: Path, context_tokens: int) -> Runtime:
    """Return the Runtime of a model file. A file is loaded once, however many agents use it."""
    return Runtime(file, context_tokens)
