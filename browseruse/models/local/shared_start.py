"""Keeping the computed start of a prompt on disk, so that a later run does not compute it again.

The system prompt and the tools are the same in every run, and a CPU takes minutes to read them. Within a run, llama.cpp
reuses whatever a prompt shares with the one before. Nothing of a task or a page is stored.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from browseruse.core.errors import ModelError
from browseruse.core.messages import Json
from browseruse.models.local.runtime import Runtime

MAX_FILES = 3  # each takes about 100 MB
SUFFIX = ".start"


def load_shared_start(server: Runtime, system: Json, tools: list[Json], notify: Callable[[str], None]) -> None:
    """Put the start that all prompts with this system message and these tools share into the server's memory."""
    text = _shared_text(server, system, tools)
    if text == server.shared_start:
        return
    server.shared_start = text
    file = server.states_folder / _file_name(server.file, text)
    with suppress(ModelError, OSError):  # the file is missing or damaged, or another llama.cpp wrote it
        server.request("/slots/0?action=restore", {"filename": file.name})
        file.touch()
        return

    notify("The model is reading its instructions and tools. That can take minutes, but later runs skip it.")
    with suppress(ModelError, OSError):  # the request that follows reports a prompt that is too long
        server.request("/completion", {"prompt": text, "n_predict": 0})
        unfinished = file.with_suffix(f".{os.getpid()}{SUFFIX}")
        server.request("/slots/0?action=save", {"filename": unfinished.name})
        unfinished.replace(file)
        _remove_oldest(server.states_folder)


def _shared_text(server: Runtime, system: Json, tools: list[Json]) -> str:
    """Return the whole lines that the chat template writes before the task."""
    prompts = []
    for task in ("a", "b"):
        messages = [system, {"role": "user", "content": task}]
        prompts.append(server.request("/apply-template", {"messages": messages, "tools": tools})["prompt"])
    first_lines = prompts[0].splitlines(keepends=True)
    other_lines = prompts[1].splitlines(keepends=True)
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(first_lines, other_lines, strict=False))
    return "".join(line for line, _ in shared)


def _file_name(model_file: Path, text: str) -> str:
    identity = f"{model_file.resolve()} {model_file.stat().st_mtime_ns} {text}"
    return hashlib.sha256(identity.encode()).hexdigest()[:32] + SUFFIX


def _remove_oldest(folder: Path) -> None:
    files = sorted(folder.glob(f"*{SUFFIX}"), key=lambda file: file.stat().st_mtime, reverse=True)
    for file in files[MAX_FILES:]:
        file.unlink()
