"""The `agent` fixture. pytest loads this file for every suite, so it imports nothing else until the fixture is used."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Iterator

    from playwright.sync_api import Page

    from browseruse.pytest_plugin.agent import RecordingAgent

MODES = ("auto", "record", "replay", "heal")
NEWS = "browseruse"  # the property of a test's report that carries what was written, from xdist's workers too


def pytest_addoption(parser: pytest.Parser) -> None:
    about = "auto: record what has no flow yet, and replay the rest; record: afresh; replay: never ask a model; heal"
    parser.getgroup("browseruse").addoption("--agent-mode", choices=MODES, help=about)
    parser.addini("agent_mode", about, default="auto")


@pytest.fixture
def agent_options() -> dict[str, Any]:
    """Override this to give the agent its `model`, `secrets`, `files`, `tools` or settings."""
    return {}


@pytest.fixture
def agent(
    page: Page, base_url: str | None, agent_options: dict[str, Any], request: pytest.FixtureRequest
) -> Iterator[RecordingAgent]:
    """`agent.run(task)` records a flow beside the test the first time, and replays it afterwards."""
    from browseruse.pytest_plugin.agent import RecordingAgent

    mode = request.config.getoption("agent_mode") or request.config.getini("agent_mode")
    if mode not in MODES:
        pytest.fail(f"agent_mode is {mode!r}: choose from {', '.join(MODES)}", pytrace=False)
    test = ".".join(filter(None, [request.cls and request.cls.__name__, request.node.originalname]))
    folder = Path(request.path.parent, "flows", request.path.stem)
    yield (agent := RecordingAgent(page, folder, test, mode, base_url, agent_options))
    request.node.user_properties += [(NEWS, text) for text in agent.news]


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = [each for some in terminalreporter.stats.values() for each in some if isinstance(each, pytest.TestReport)]
    if news := dict.fromkeys(text for report in reports for name, text in report.user_properties if name == NEWS):
        terminalreporter.section("flows")
        for text in news:
            terminalreporter.line(str(text))
