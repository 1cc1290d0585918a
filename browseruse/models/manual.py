"""A person as the model: they read the prompt in the terminal, and type the tool calls."""

from __future__ import annotations

import base64
import mimetypes
import re
import sys
import tempfile
from typing import TextIO

from browseruse.core.errors import ModelError
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.models.replies import DATA_URL, functions_of, images_of, reply_of, since_last_turn, text_of
from browseruse.models.typed_calls import HELP, Typo, parse_line, usage_line

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a page must not steer the terminal


class ManualModel:
    """Prints each prompt to `writer` (stderr by default), and reads the calls from `reader` (stdin by default)."""

    name = "manual"

    def __init__(self, reader: TextIO | None = None, writer: TextIO | None = None) -> None:
        self._reader = reader
        self._writer = writer
        self._listed_tools: dict[str, Json] | None = None
        self._gave_up = False

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Print what is new in the prompt, and return the calls that the person types. There is no time limit."""
        functions = functions_of(tools)
        is_first_turn = self._listed_tools is None
        self._print_messages(messages if is_first_turn else since_last_turn(messages))
        if functions != self._listed_tools:
            self._print_tools(functions, with_help=is_first_turn)

        reader = self._reader or sys.stdin
        while True:
            self._print("> ", end="")
            line = reader.readline()
            if not line:
                return self._give_up(functions)
            line = line.strip()
            if line.lower() in ("help", "?"):
                self._print_tools(functions, with_help=True)
                continue
            try:
                calls = parse_line(line, tools)
            except Typo as typo:
                self._print(str(typo))
                continue
            if calls:
                return reply_of(calls, raw=line)

    def _give_up(self, functions: dict[str, Json]) -> Reply:
        self._print("")
        if self._gave_up or "done" not in functions:
            raise ModelError("the input ended before the task did: type a call for each turn, and done last")
        self._gave_up = True
        return reply_of([ToolCall("done", {"answer": "The input ended before the task did.", "success": False})])

    def _print_messages(self, messages: list[Json]) -> None:
        for message in messages:
            self._print(f"\n--- {message['role']} ---\n{text_of(message)}")
            for url in images_of(message):
                self._print(f"image: {_save_image(url)}")

    def _print_tools(self, functions: dict[str, Json], with_help: bool) -> None:
        self._print("\n--- tools ---")
        for function in functions.values():
            self._print(f"{usage_line(function)}\n    {function.get('description', '')}".rstrip())
        if with_help:
            self._print(f"\n{HELP}")
        self._listed_tools = functions

    def _print(self, text: str, end: str = "\n") -> None:
        print(_CONTROL_CHARACTER.sub("", text), end=end, file=self._writer or sys.stderr, flush=True)


def _save_image(url: str) -> str:
    """Write the image of a data URL to a temporary file, and return its path. Return any other URL as it is."""
    data_url = DATA_URL.fullmatch(url)
    if not data_url:
        return url
    suffix = mimetypes.guess_extension(data_url["media_type"])
    with tempfile.NamedTemporaryFile(prefix="browseruse-", suffix=suffix, delete=False) as file:
        file.write(base64.b64decode(data_url["data"]))
    return file.name
