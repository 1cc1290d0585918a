"""Decide in which file the flow of each task is kept."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from browseruse.core.errors import SetupError

FLOW_NAME = re.compile(r"\w[\w -]{0,59}")
MAX_TEST_NAME_LENGTH = 40
MAX_WORDS = 5
MAX_WORDS_LENGTH = 30
HASH_LENGTH = 6


@dataclass
class FlowFiles:
    """The flow files of one test."""

    folder: Path  # for the flows of the test's file
    shared_folder: Path  # for those that all the suite's files share
    test: str
    case: str = ""  # the id of a parametrized test's case
    _uses: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, request: pytest.FixtureRequest) -> FlowFiles:
        """Return the files of the test that is running."""
        test = request.node.originalname
        if request.cls:
            test = f"{request.cls.__name__}.{test}"
        folder = request.path.parent / "flows" / request.path.stem
        return cls(folder, request.config.rootpath / "flows", test, _case_of(request))

    def named(self, name: str, shared: bool = False, per_case: bool = False) -> Path:
        """Return the file of a flow that the test has given a name."""
        if not FLOW_NAME.fullmatch(name):
            raise SetupError("a flow's name has up to 60 letters, digits, spaces, _ and -")
        folder = self.shared_folder if shared else self.folder
        return folder / f"{name}{self._case_suffix(per_case)}.yaml"

    def for_task(self, task: str, details: object, per_case: bool = False) -> Path:
        """Return the file for a task. Other `details`, or the same task once more in one test, give another file."""
        stem = f"{self.test[:MAX_TEST_NAME_LENGTH]}.{_first_words(task)}-{_hash([self.test, task, details])}"
        stem += self._case_suffix(per_case)
        self._uses[stem] += 1
        if self._uses[stem] > 1:
            stem += f"-{self._uses[stem]}"
        return self.folder / f"{stem}.yaml"

    def _case_suffix(self, per_case: bool) -> str:
        if not per_case or not self.case:
            return ""
        return f".{_first_words(self.case)}-{_hash(self.case)}"


def _case_of(request: pytest.FixtureRequest) -> str:
    """Return the id of the test's parameters, without the browser, since one flow serves every browser."""
    callspec = getattr(request.node, "callspec", None)
    if callspec is None:
        return ""
    parts: list[str] = callspec.id.split("-")
    browser = callspec.params.get("browser_name")
    if browser in parts:
        parts.remove(browser)
    return "-".join(parts)


def _first_words(text: str) -> str:
    words = re.findall(r"\w+", text.lower())
    return "-".join(words[:MAX_WORDS])[:MAX_WORDS_LENGTH]


def _hash(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:HASH_LENGTH]
