"""Reading a record, even that of a run that was killed in the middle of a line."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import field
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json, Usage
from browseruse.core.tool import Status
from browseruse.reporting.record_writer import FORMAT, VERSION

MAX_MEGABYTES = 500


@dataclass
class Call:
    """One tool call, and its result."""

    tool: str
    arguments: Json
    ok: bool
    result: str
    effect: Any = None
    screenshot: str = ""  # a JPEG in base64


@dataclass
class Turn:
    """One step: a request to the model, its reply and its calls. In a replay, one step of the flow."""

    number: int
    messages: list[Json] = field(default_factory=list)  # the whole prompt; empty in a replay
    tools: list[Json] = field(default_factory=list)
    reply: Any = None
    usage: Usage = field(default_factory=Usage)
    calls: list[Call] = field(default_factory=list)
    seconds: float | None = None


@dataclass
class End:
    """How a run ended. The fields are those of its Result."""

    status: Status
    answer: str
    output: Any
    reason: str
    url: str
    downloads: list[str]
    usage: Usage
    seconds: float
    screenshot: str = ""


@dataclass
class Run:
    """One recorded run."""

    task: str
    model: str
    time: datetime
    turns: list[Turn] = field(default_factory=list)
    end: End | None = None  # None if the run was killed, or is still going


_as_int = TypeAdapter(int).validate_python
_as_float = TypeAdapter(float).validate_python
_as_usage = TypeAdapter(Usage).validate_python
_as_call = TypeAdapter(Call).validate_python
_as_end = TypeAdapter(End).validate_python


def read_record(path: Path | str) -> list[Run]:
    """Return the runs in a record: one, or one for each question of a chat.

    Raises SetupError if the file cannot be read, is not a record, is damaged or is larger than 500 MB.
    """
    path = Path(path)
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise SetupError(f"{path} is larger than {MAX_MEGABYTES} MB, the most that a record may be")
        return runs_of(_read_entries(path))
    except OSError as failure:
        raise SetupError(f"cannot read the record {path}: {failure.strerror}") from None
    except ValidationError as invalid:
        location = invalid.errors()[0]["loc"]
        raise _bad_field(path, location[0] if location else "a number") from None
    except (KeyError, TypeError) as failure:
        raise _bad_field(path, failure) from None


def runs_of(entries: Iterable[Json]) -> list[Run]:
    """Put entries together into runs. Entries of an unknown kind are skipped, so that a version can gain some."""
    runs: list[Run] = []
    messages: list[Json] = []
    tools: list[Json] = []
    screenshot = ""  # it belongs to the call or the ending that follows it
    for entry in entries:
        match entry["event"]:
            case "started":
                runs.append(Run(entry["task"], entry["model"], entry["time"]))
                tools = []
            case "asked":
                kept = _as_int(entry["kept"])
                messages = messages[:kept] + entry["messages"]
                tools = entry.get("tools", tools)
                turn = _turn_of(runs[-1], entry)
                turn.messages = messages
                turn.tools = tools
            case "replied":
                turn = _turn_of(runs[-1], entry)
                turn.reply = entry["raw"] or entry["message"]
                turn.usage = _as_usage(entry["usage"])
            case "screenshot":
                screenshot = entry["jpeg"]
            case "acted":
                turn = _turn_of(runs[-1], entry)
                turn.calls.append(_as_call({**entry, "screenshot": screenshot}))
                screenshot = ""
            case "stepped":
                turn = _turn_of(runs[-1], entry)
                turn.seconds = _as_float(entry["seconds"])
                turn.usage = _as_usage(entry["usage"])
            case "ended":
                runs[-1].end = _as_end({**entry, "screenshot": screenshot})
                screenshot = ""
    return runs


def _turn_of(run: Run, entry: Json) -> Turn:
    """Return the turn that an entry belongs to, and add it to the run if it is new."""
    number = _as_int(entry["step"])
    if not run.turns or run.turns[-1].number != number:
        run.turns.append(Turn(number))
    return run.turns[-1]


def _read_entries(path: Path) -> Iterator[Json]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        _, first_line = next(lines, (0, ""))
        header = _parse_object(first_line)
        if header is None or header.get("format") != FORMAT:
            raise SetupError(f"{path} is not a run record: those are the UTF-8 .jsonl files in .browseruse/")
        _check_version(path, header)
        yield header
        for number, line in lines:
            entry = _parse_object(line)
            if entry is None:
                if next(lines, None) is None:  # the last line, cut short when the run was killed
                    return
                raise SetupError(f"the record {path} is damaged: line {number} is not a JSON object")
            _check_version(path, entry)
            yield entry


def _parse_object(line: str) -> Json | None:
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _check_version(path: Path, entry: Json) -> None:
    version = _as_int(entry.get("version", VERSION))
    if version > VERSION:
        raise SetupError(f"{path} is a version {version} record: upgrade browseruse to read it")


def _bad_field(path: Path, field_name: object) -> SetupError:
    return SetupError(f"the record {path} is damaged: an entry has a missing or wrong field ({field_name})")
