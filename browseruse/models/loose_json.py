"""Reading JSON as models write it: within prose, and with wrong quotes or missing braces."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from browseruse.core.messages import Json

_START_OF_OBJECT = re.compile(r"""\{\s*(["'}]|\w+\s*:)""")
_BRACE_OR_STRING = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'""", re.DOTALL)


class FoundObject(NamedTuple):
    """A JSON object, and where it stands in a text."""

    start: int
    end: int
    value: Json


def json_objects(text: str, lenient: bool = True) -> Iterator[FoundObject]:
    """Yield each outermost JSON object in the text. A broken one is repaired if `lenient`, and skipped otherwise."""
    end = 0
    while opening := _START_OF_OBJECT.search(text, end):
        start = opening.start()
        end = _end_of_object(text, start)
        value = parse_json(text[start:end], lenient)
        if isinstance(value, dict):
            yield FoundObject(start, end, value)


def parse_json(text: str, lenient: bool = True) -> Any:
    """Return the value of a JSON text, or None if it is not one. If `lenient`, a broken object or list is repaired."""
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        return None
    except ValueError:
        if not lenient or not text.lstrip().startswith(("{", "[")):
            return None

    import json_repair

    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):
        return None


def _end_of_object(text: str, start: int) -> int:
    """Return the position after the brace that closes the one at `start`, or the end of the text."""
    depth = 0
    for token in _BRACE_OR_STRING.finditer(text, start):
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
        if depth == 0:
            return token.end()
    return len(text)
