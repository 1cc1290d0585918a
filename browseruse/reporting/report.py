"""The report: recorded runs as one HTML page that has no script and loads nothing."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from browseruse.core.files import writing
from browseruse.core.messages import Json, Usage
from browseruse.reporting.call_text import format_arguments
from browseruse.reporting.record_reader import Call, Run

IMAGE_DATA_URL = re.compile(r"data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+")
SMALLEST_SHOWN_COST = 0.0001


def write_report(runs: list[Run], file: Path) -> None:
    """Write the runs as an HTML report."""
    templates = Environment(
        loader=PackageLoader("browseruse.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(json=_format_json, duration=_format_duration, dollars=_format_cost, count="{:,}".format)
    templates.tests["picture"] = IMAGE_DATA_URL.fullmatch
    page = templates.get_template("report.html").render(
        runs=runs, format_arguments=format_arguments, usage_of=_usage_of, target_of=_target_of, parts_of=_parts_of
    )
    with writing(file) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _usage_of(run: Run) -> Usage:
    if run.end:
        return run.end.usage
    return sum((turn.usage for turn in run.turns), Usage())


def _target_of(call: Call) -> Json | None:
    if not isinstance(call.effect, dict):
        return None
    target = call.effect.get("target")
    return target if isinstance(target, dict) else None


def _parts_of(message: Json) -> list[str]:
    """Return a message's texts and image URLs, and then its other fields as JSON."""
    content = message.get("content")
    parts: list[str] = []
    if isinstance(content, list):
        parts.extend(_text_of_part(part) for part in content)
    elif content:
        parts.append(str(content))
    other_fields = {key: value for key, value in message.items() if key not in ("role", "content")}
    if other_fields:
        parts.append(_format_json(other_fields))
    return [part for part in parts if part]


def _text_of_part(part: Any) -> str:
    match part:
        case {"text": str(text)}:
            return text
        case {"image_url": {"url": str(url)}}:
            return url
    return _format_json(part)


def _format_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def _format_duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds:.2f} s"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


def _format_cost(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if 0 < cost < SMALLEST_SHOWN_COST:
        return f"< ${SMALLEST_SHOWN_COST}"
    if 0 < cost < 1:
        return f"${cost:.4f}"
    return f"${cost:.2f}"
