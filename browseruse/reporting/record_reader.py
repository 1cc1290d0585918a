"""Reading a record back, even that of a run that was killed in the middle of a line."""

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

MOST_MEGABYTES = 500
_usage, _whole = TypeAdapter(Usage).validate_python, TypeAdapter(int).validate_python


@dataclass
class Call:
    tool: str
    arguments: Json
    ok: bool
    result: str
    effect: Any = None
    screenshot: str = ""  # a JPEG in base64


@dataclass
class Turn:
    number: int
    messages: list[Json] = field(default_factory=list)  # the whole prompt; none in a replay
    tools: list[Json] = field(default_factory=list)
    reply: Any = None
    usage: Usage = field(default_factory=Usage)
    calls: list[Call] = field(default_factory=list)
    seconds: float | None = None


@dataclass
class End:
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
    task: str
    model: str
    time: datetime
    turns: list[Turn] = field(default_factory=list)
    end: End | None = None  # None if the run was killed


def read_record(path: Path) -> list[Run]:
    """The runs in a record: one, or one for each question of a chat."""
    try:
        if path.stat().st_size > MOST_MEGABYTES * 1e6:
            raise SetupError(f"{path} is larger than {MOST_MEGABYTES} MB, the most that a record may be")
        return runs_of(_entries(path))
    except OSError as failure:
        raise SetupError(f"cannot read the record {path}: {failure.strerror}") from None
    except (KeyError, TypeError, ValidationError) as fault:
        what = (*fault.errors()[0]["loc"], "a number")[0] if isinstance(fault, ValidationError) else fault
        raise SetupError(f"the record {path} is damaged: an entry has a missing or wrong field ({what})") from None


def _entries(path: Path) -> Iterator[Json]:
    begun = False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                entry = json.loads(line)
            except ValueError:
                entry = None
            if not begun and not (isinstance(entry, dict) and entry.get("format") == FORMAT):
                break
            if not isinstance(entry, dict):
                if any(rest.strip() for rest in file):
                    raise SetupError(f"the record {path} is damaged: line {number} is not a JSON object")
                return
            if _whole(entry.get("version", VERSION)) > VERSION:
                raise SetupError(f"{path} is a version {entry['version']} record: upgrade browseruse to read it")
            begun = True
            yield entry
    if not begun:
        raise SetupError(f"{path} is not a run record: those are the UTF-8 .jsonl files in .browseruse/")


def runs_of(entries: Iterable[Json]) -> list[Run]:
    """Entries of an unknown kind are passed over, so that a version can gain some."""
    runs: list[Run] = []
    messages: list[Json] = []
    tools: list[Json] = []
    screenshot = ""  # it belongs to the call or the ending that follows it

    def turn(entry: Json) -> Turn:
        turns = runs[-1].turns
        if not turns or turns[-1].number != _whole(entry["step"]):
            turns.append(Turn(entry["step"]))
        return turns[-1]

    for entry in entries:
        match entry["event"]:
            case "started":
                runs.append(Run(entry["task"], entry["model"], entry["time"]))
                tools = []
            case "asked":
                messages, tools = messages[: _whole(entry["kept"])] + entry["messages"], entry.get("tools", tools)
                turn(entry).messages, turn(entry).tools = messages, tools
            case "replied":
                turn(entry).reply, turn(entry).usage = entry["raw"] or entry["message"], _usage(entry["usage"])
            case "screenshot":
                screenshot = entry["jpeg"]
            case "acted":
                turn(entry).calls.append(TypeAdapter(Call).validate_python(entry | {"screenshot": screenshot}))
                screenshot = ""
            case "stepped":
                turn(entry).seconds = TypeAdapter(float).validate_python(entry["seconds"])
                turn(entry).usage = _usage(entry["usage"])
            case "ended":
                runs[-1].end = TypeAdapter(End).validate_python(entry | {"screenshot": screenshot})
                screenshot = ""
    return runs
