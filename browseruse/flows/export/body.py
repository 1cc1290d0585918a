"""The body of the test function, and what the code that writes its statements shares."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from browseruse.flows.addresses import path_of
from browseruse.flows.export.code import Lines, identifier
from browseruse.flows.export.expressions import Texts
from browseruse.flows.export.locators import is_pinned, locator_for
from browseruse.flows.parts import Selector
from browseruse.flows.steps import Step
from browseruse.guards.hosts import origin_of


@dataclass
class Body:
    """The statements so far, and how the flow's names, addresses and files are written in them."""

    texts: Texts
    variables: dict[str, str]  # the values that the test is exported with
    origin: str  # where the flow starts
    flow_folder: Path
    test_folder: Path
    taken_names: set[str]
    lines: Lines = field(default_factory=lambda: Lines(depth=1))
    uses_site: bool = False  # whether an address is written as `site + path`

    def new_name(self, words: str) -> str:
        """Return a Python name that resembles `words`, and that nothing else in the file has."""
        name = identifier(words, self.taken_names)
        self.taken_names.add(name)
        return name

    def text(self, template: str) -> str:
        """Return the expression for a text that may hold variables."""
        return self.texts.source(template)

    def address(self, url: str) -> str:
        """Return the expression for an address. One on the flow's own origin follows `--base-url`."""
        if origin_of(url) == self.origin:
            url = path_of(url, query=True)
        if not url.startswith("/"):
            return self.texts.url(url)
        self.uses_site = True
        return f"site + {self.texts.url(url)}"

    def matches(self, selector: Selector, step: Step) -> str:
        """Return the locator of everything that fits a selector, apart from its `nth`."""
        return locator_for(selector, step.tool, self.texts).source

    def locator(self, selector: Selector, step: Step, check_count: bool = True) -> str:
        """Return the locator of a selector's one element. For one of several twins, first assert their number."""
        matches = self.matches(selector, step)
        if not selector.nth or is_pinned(selector):
            return matches
        if check_count:
            self.lines.add(f"expect({matches}).to_have_count({selector.of}, timeout={timeout_of(step)})")
        return f"{matches}.nth({selector.nth - 1})"


def timeout_of(step: Step) -> str:
    """Return the expression for how many milliseconds a step may wait."""
    return str(round(step.timeout * 1000)) if step.timeout else "WAIT"


def timeout_argument(step: Step) -> list[str]:
    """Return the `timeout` argument of a helper, in a list that is empty if the step has none of its own."""
    return [f"timeout={timeout_of(step)}"] if step.timeout else []
