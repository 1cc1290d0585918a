"""The report: recorded runs as one HTML page that has no script and loads nothing."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from browseruse.core.files import writing
from browseruse.core.messages import Json, Usage
from browseruse.reporting.record_reader import Call, Run
from browseruse.reporting.words import call_text

PICTURE = re.compile(r"data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+")


def write_report(runs: list[Run], file: Path) -> None:
    templates = Environment(
        loader=PackageLoader("browseruse.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"json": _json, "duration": _duration, "dollars": _dollars, "count": "{:,}".format}
    templates.tests["picture"] = PICTURE.fullmatch
    page = templates.get_template("report.html").render(
        runs=runs, call_text=call_text, spent=_spent, target_of=_target_of, parts_of=_parts_of
    )
    with writing(file) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _spent(run: Run) -> Usage:
    return run.end.usage if run.end else sum((turn.usage for turn in run.turns), Usage())


def _target_of(call: Call) -> Json | None:
    target = call.effect.get("target") if isinstance(call.effect, dict) else None
    return target if isinstance(target, dict) else None


def _parts_of(message: Json) -> list[str]:
    """A message's texts and pictures, then whatever else it holds, as JSON."""
    content = message.get("content")
    parts = [_part(each) for each in content] if isinstance(content, list) else [str(content or "")]
    rest = {key: value for key, value in message.items() if key not in ("role", "content")}
    return [part for part in [*parts, _json(rest) if rest else ""] if part]


def _part(part: Any) -> str:
    match part:
        case {"text": str(text)} | {"image_url": {"url": str(text)}}:
            return text
    return _json(part)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.{2 if seconds < 1 else 1}f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


def _dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return "< $0.0001" if 0 < cost < 0.0001 else f"${cost:.{4 if 0 < cost < 1 else 2}f}"
