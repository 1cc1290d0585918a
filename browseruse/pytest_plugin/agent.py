"""The agent of the pytest plugin: it records each task once, and replays it afterwards."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import pytest
from playwright.sync_api import Page
from pydantic import BaseModel, ValidationError

from browseruse.core.errors import BrowserUseError, SetupError
from browseruse.core.result import Result
from browseruse.core.settings import Settings, settings_with
from browseruse.flows.format import Flow
from browseruse.flows.replay import replay
from browseruse.flows.variables import as_text, fill_url

OF_REPLAY = ("model", "secrets", "files", "approve", "tools", "folder", "watchers")


@dataclass
class RecordingAgent:
    page: Page
    folder: Path
    test: str
    mode: str
    base_url: str | None
    options: dict[str, Any]
    news: list[str] = field(default_factory=list)  # the files that were written
    _runs: Counter[str] = field(default_factory=Counter)

    def run(
        self,
        task: str,
        url: str | None = None,
        *,
        variables: Mapping[str, object] | None = None,
        expect: str | Iterable[str] | None = None,
        output: type[BaseModel] | None = None,
        name: str | None = None,
        **options: Any,
    ) -> Result:
        """Do `task` on the test's page, or fail the test. `options` come on top of the `agent_options` fixture.

        Tests of one file that give the same `name` share a flow.
        """
        __tracebackhide__ = True
        values, expected = as_text(variables), [expect] if isinstance(expect, str) else list(expect or ())
        options = self.options | options
        if self.base_url and (url or self.page.url == "about:blank"):
            url = urljoin(self.base_url, url or "")
        try:
            path = self._path(task, name, [sorted(values), expected, list(output.model_fields) if output else []])
            if self.mode == "record" or (self.mode != "replay" and not path.exists()):
                return self._record(path, task, url, values, expected, output, options)
            return self._replay(path, url, values, output, options)
        except (BrowserUseError, _Failed) as failure:
            why = str(failure)
        pytest.fail(f"agent.run({task!r}): {why}")

    def _path(self, task: str, name: str | None, more: object) -> Path:
        """Another task, or the same task once more, has another file."""
        if name is not None:
            if not re.fullmatch(r"\w[\w -]{0,59}", name):
                raise SetupError("a flow's name has up to 60 letters, digits, spaces, _ and -")
            return self.folder / f"{name}.yaml"
        mark = hashlib.sha256(json.dumps([self.test, task, more]).encode()).hexdigest()[:6]
        words = "-".join(re.findall(r"\w+", task.lower())[:5])[:30]
        self._runs[mark] += 1
        again = f"-{self._runs[mark]}" * (self._runs[mark] > 1)
        return self.folder / f"{self.test[:40]}.{words}-{mark}{again}.yaml"

    def _record(
        self,
        path: Path,
        task: str,
        url: str | None,
        values: dict[str, str],
        expected: list[str],
        output: type[BaseModel] | None,
        options: dict[str, Any],
    ) -> Result:
        from browseruse.agent import Agent

        result = Agent(self.page, **options).run(task, url, variables=values, expect=expected, output=output)
        if result.status != "done":
            raise _Failed(": ".join(filter(None, [result.status, result.reason, result.answer])))
        assert isinstance(result.flow, Flow)
        given = [name for name, value in result.output or () if value is not None]
        if unread := [name for name in given if name not in result.flow.reads]:
            raise _Failed(f"a replay could not read {unread[0]}: it must be one text or number that the page shows")
        result.save(path)
        self.news.append(f"recorded {path}")
        return result

    def _replay(
        self,
        path: Path,
        url: str | None,
        values: dict[str, str],
        output: type[BaseModel] | None,
        options: dict[str, Any],
    ) -> Result:
        if not path.exists():
            raise _Failed(f"there is no flow {path}: record it with --agent-mode=auto, and commit it")
        given = {key: value for key, value in options.items() if key in Settings.model_fields and key != "model"}
        settings = settings_with(options.get("settings"), given)
        own = {key: options[key] for key in OF_REPLAY if key in options}
        heal, url = self.mode == "heal", url and fill_url(url, values)
        result = replay(path, page=self.page, variables=values, url=url, settings=settings, heal=heal, **own)
        if result.status != "done":
            advice = "" if heal else "\nIf the site was meant to change, run with --agent-mode=heal or record."
            raise _Failed(f"{result.reason}\nThe flow is {path}{advice}")
        self.news += [result.diff] if result.diff else []
        if output:
            result.output = _as(output, result.output)
        return result


class _Failed(Exception):
    pass


def _as(model: type[BaseModel], read: dict[str, str]) -> BaseModel:
    """A page writes 1200 as 1,200."""
    texts = {name for name, each in model.model_fields.items() if each.annotation in (str, str | None)}
    plain = {k: v if k in texts else re.sub(r"(?<=\d),(?=\d{3}\b)", "", v) for k, v in read.items()}
    try:
        return model.model_validate({k: v for k, v in plain.items() if k in model.model_fields}, by_name=True)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        raise _Failed(f"what was read is no {model.__name__}: {fault['loc']}: {fault['msg']}") from None
