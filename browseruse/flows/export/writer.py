"""Compile a flow into a pytest-playwright test file that needs nothing of browseruse."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from pathlib import Path

from browseruse.core.errors import SetupError
from browseruse.flows.export.body import Body
from browseruse.flows.export.bundle import Bundle, bundle_for, full_bundle, helpers_bundle, imports_for
from browseruse.flows.export.code import INDENT, WIDTH, Lines, call, docstring, identifier, literal
from browseruse.flows.export.expressions import Texts
from browseruse.flows.export.statements import StepWriter
from browseruse.flows.export.supported import check_flow
from browseruse.flows.format import Flow
from browseruse.flows.parts import Selector
from browseruse.flows.steps import Goto, Step, walk
from browseruse.flows.value_checks import ValueChecker
from browseruse.flows.variables import DAYS_FROM_TODAY, TODAY, as_text, fill, has_relative_date
from browseruse.guards.hosts import complete_url, origin_of

NAMES_IN_A_TEST = "page base_url record_property site watch opened opener download item SITE WAIT"
MAX_TEST_NAME_LENGTH = 60
HOW_TO_RUN = "# To run it: pip install pytest-playwright && playwright install chromium && pytest"
HELPERS_HEADING = "# The rest of this file is helpers, which you need not read. `--shared-helpers` moves them out."
SHARED_MODULE = "flow_helpers"
SHARED_ABOUT = "The helpers of exported tests. `browseruse export --shared-helpers` writes this file afresh."


def export(
    flow: Flow | Path | str,
    to: Path | str,
    *,
    variables: Mapping[str, object] | None = None,
    timeout: float = 15,
    shared_helpers: bool = False,
) -> str:
    """Return the source of the test file `to`, without writing it.

    `variables` become the test's constants, and `timeout` is how many seconds it waits for each target and outcome.
    With `shared_helpers`, the test imports its helpers and its timeout from `flow_helpers.py` in its own folder,
    which `browseruse export --shared-helpers` writes.
    Raise SetupError for a flow that a plain test cannot carry out.
    """
    folder = Path()
    if not isinstance(flow, Flow):
        folder = Path(flow).parent
        flow = Flow.load(flow)
    check_flow(flow)
    values = flow.values(variables)
    ValueChecker(flow, values).check(values)
    start, steps = _start_and_steps(flow)
    origin = origin_of(complete_url(fill(start, values)))
    if not origin:
        raise SetupError("the flow does not say where to start: add a line such as `url: https://example.com/`")

    taken_names = {*NAMES_IN_A_TEST.split(), *full_bundle().names, *dir(builtins)}
    body = Body(Texts(), values, origin, folder, Path(to).parent, taken_names)
    constants = _name_values(body, flow, as_text(variables))
    _write_opening(body, start, steps)
    StepWriter(body).write(steps)
    body.lines.raw("watch.finish(page)")
    if body.uses_site:
        body.lines.lines.insert(0, INDENT + 'site = (base_url or SITE).rstrip("/")')
    test = f"{_signature(Path(to), flow)}\n{body.lines}"

    about = docstring(fill(flow.task, {}).strip() or "A flow, exported as a test.")
    if shared_helpers:
        is_in_package = Path(to).with_name("__init__.py").exists()
        imports = imports_for(test, f".{SHARED_MODULE}" if is_in_package else SHARED_MODULE)
        head = "\n\n".join([about, HOW_TO_RUN, imports, _constants(body, constants)])
        return f"{head}\n\n\n{test}\n"
    bundle = bundle_for(test)
    head = "\n\n".join([about, HOW_TO_RUN, bundle.import_lines(), _wait(timeout) + "\n" + _constants(body, constants)])
    # The helpers come last, so that the test is the first thing to read.
    return "\n\n\n".join([head, test, HELPERS_HEADING, *_helpers(bundle)]) + "\n"


def shared_helpers_source(timeout: float) -> str:
    """Return the source of the module that tests import if they were exported with `shared_helpers`."""
    bundle = helpers_bundle()
    head = "\n\n".join([docstring(SHARED_ABOUT), bundle.import_lines(), _wait(timeout)])
    return "\n\n\n".join([head, *_helpers(bundle)]) + "\n"


def _helpers(bundle: Bundle) -> list[str]:
    return [definition.source for definition in bundle.definitions if definition.name != "WAIT"]


def _wait(timeout: float) -> str:
    return f"WAIT = {round(timeout * 1000):_}  # milliseconds"


def _start_and_steps(flow: Flow) -> tuple[str, list[Step]]:
    """Return the start address and the steps that follow. A flow with no `url` may begin with a `goto`."""
    first = flow.steps[0] if flow.steps else None
    if flow.url or not isinstance(first, Goto):
        return complete_url(flow.url or ""), flow.steps
    return complete_url(first.goto), flow.steps if first.then else flow.steps[1:]


def _name_values(body: Body, flow: Flow, given: dict[str, str]) -> dict[str, str]:
    """Give each variable, each value that is read and each secret its expression. Return the constants' values.

    A relative date is worked out whenever the test runs, unless `@today` is given.
    """
    sources = body.texts.sources
    constants = {}
    for name, value in body.variables.items():
        default = "" if name in given else flow.variables.get(name) or ""
        is_relative = TODAY not in given and (name in DAYS_FROM_TODAY or has_relative_date(default))
        if not is_relative:
            sources[name] = body.new_name(name.removeprefix("@").upper())
            constants[name] = value
        elif default:
            sources[name] = body.new_name(name.lower())
            body.lines.add(body.text(default), before=f"{sources[name]} = ")
    for name in flow.reads:
        sources[name] = body.new_name(name.lower())
    for name, use in flow.secrets.items():
        lookup = f"os.environ[{literal(name)}]"
        sources[name] = call("totp", lookup) if use.totp else lookup
    return constants


def _write_opening(body: Body, start: str, steps: list[Step]) -> None:
    body.lines.raw("page.context.set_default_timeout(WAIT)")
    selectors = [value for step in walk(steps) for _, value in step if isinstance(value, Selector)]
    if any(selector.shadow for selector in selectors):
        body.lines.raw("open_shadow_roots(page)")
    body.lines.raw("watch = Watch(page)")
    body.lines.add(call("watch.open", "page", body.address(start)))
    body.lines.blank()


def _signature(file: Path, flow: Flow) -> str:
    stem = file.stem.removeprefix("test_").lower()
    name = identifier(f"test_{stem[:MAX_TEST_NAME_LENGTH]}", taken=())
    fixtures = ["page: Page", "base_url"]
    if flow.reads:
        fixtures.append("record_property")
    signature = f"def {call(name, *fixtures)}:"
    if len(signature) <= WIDTH:
        return signature
    return "\n".join([f"def {name}(", *(f"{INDENT}{fixture}," for fixture in fixtures), "):"])


def _constants(body: Body, values: dict[str, str]) -> str:
    constants = Lines()
    constants.add(literal(body.origin), before="SITE = ")
    for name, value in values.items():
        constants.add(literal(value), before=f"{body.texts.sources[name]} = ")
    return str(constants)
