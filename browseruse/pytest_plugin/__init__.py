"""The `agent` fixture. pytest loads this file for every suite, so it imports nothing else until the fixture is used."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Iterator

    from playwright.sync_api import Page

    from browseruse.pytest_plugin.agent import RecordingAgent

MODES = ("auto", "record", "replay", "heal")
MODE_HELP = (
    "auto: record what has no flow yet, and replay the rest; record: record afresh; replay: never ask a model; "
    "heal: like auto, and let a model repair the steps that break"
)
NEWS_PROPERTY = "browseruse"  # a test's report carries what was written under this name, from xdist's workers too


class UncheckedFlowWarning(UserWarning):
    """A flow checks nothing, so it passes whatever the page shows."""


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add `--agent-mode`, and `agent_mode` for pytest's configuration."""
    parser.getgroup("browseruse").addoption("--agent-mode", choices=MODES, help=MODE_HELP)
    parser.addini("agent_mode", MODE_HELP, default="auto")


def pytest_configure(config: pytest.Config) -> None:
    """Wrap two fixtures of pytest-playwright. To override its fixtures, ours must be registered after it."""
    if config.pluginmanager.has_plugin("playwright"):
        config.pluginmanager.import_plugin("browseruse.pytest_plugin.playwright_fixtures")


@pytest.fixture
def agent_options() -> dict[str, Any]:
    """Override this to give the agent its `model`, `secrets`, `files`, `tools` or settings."""
    return {}


@pytest.fixture
def agent(
    page: Page, base_url: str | None, agent_options: dict[str, Any], request: pytest.FixtureRequest
) -> Iterator[RecordingAgent]:
    """`agent.run(task)` and `agent.expect(fact)` record a flow the first time, and replay it afterwards."""
    from browseruse.pytest_plugin.agent import RecordingAgent
    from browseruse.pytest_plugin.flow_files import FlowFiles

    mode = request.config.getoption("agent_mode") or request.config.getini("agent_mode")
    if mode not in MODES:
        pytest.fail(f"agent_mode is {mode!r}: choose from {', '.join(MODES)}", pytrace=False)
    recording_agent = RecordingAgent(page, FlowFiles.of(request), mode, base_url, agent_options)
    yield recording_agent
    request.node.user_properties += [(NEWS_PROPERTY, text) for text in recording_agent.news]


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """List the flows that were recorded or healed."""
    news = []
    for reports in terminalreporter.stats.values():
        for report in reports:
            if isinstance(report, pytest.TestReport):
                news += [str(text) for name, text in report.user_properties if name == NEWS_PROPERTY]
    if news:
        terminalreporter.section("flows")
        for text in dict.fromkeys(news):
            terminalreporter.line(text)
