"""The rules for steps that hold other steps: which files `run_flow` may run, and which lists `for_each` may use."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice
from pathlib import Path

from browseruse.flows.steps import ForEach, ReadList, RunFlow, Step, walk
from browseruse.flows.variables import item_name, names_in
from browseruse.guards.redact import placeholder

MAX_FLOW_DEPTH = 5  # files that run one another, the first included
MAX_STEPS_WITH_INCLUDED = 10_000


def included_file(step: RunFlow, chain: tuple[Path, ...]) -> Path:
    """Return the file that a step runs. `chain` ends with the step's own file. Raises ValueError."""
    if names_in(step.run_flow):
        raise ValueError(f"{step}: the file's name cannot hold a variable; choose between files with `if`")
    folder = chain[-1].parent if chain else Path()
    file = folder / step.run_flow
    if file.resolve() in [each.resolve() for each in chain]:
        names = " runs ".join(each.name for each in (*chain, file))
        raise ValueError(f"a flow cannot run itself: {names}")
    if len(chain) >= MAX_FLOW_DEPTH:
        raise ValueError(f"{step}: flows can run one another {MAX_FLOW_DEPTH} deep at most")
    return file


def check_size(steps: list[Step]) -> None:
    """Raise ValueError if files that run one another many times add up to too many steps."""
    if next(islice(walk(steps), MAX_STEPS_WITH_INCLUDED, None), None):
        raise ValueError(f"with the flows that it runs, it has more than {MAX_STEPS_WITH_INCLUDED:,} steps")


def check_lists(steps: list[Step]) -> None:
    """Raise ValueError if a step uses a list that has not been read, or a column that the list lacks."""
    _check_body(steps, {}, looping=())


def _check_body(body: list[Step], lists: dict[str, ReadList], looping: Collection[str]) -> None:
    for step in body:
        for text in step.own_texts():
            for name in names_in(text):
                _check_name(name, lists, looping)
        inner_looping = looping
        if isinstance(step, ReadList):
            if step.read_list in looping:
                raise ValueError(f"{step} stands within `for_each: {step.read_list}`: give it another name")
            lists[step.read_list] = step
        elif isinstance(step, ForEach):
            _check_loop(step, lists, looping)
            inner_looping = [*looping, step.for_each]
        for inner_body in step.bodies:
            _check_body(inner_body, lists, inner_looping)


def _check_loop(step: ForEach, lists: dict[str, ReadList], looping: Collection[str]) -> None:
    name = step.for_each
    if name not in lists:
        raise ValueError(f"{step} needs a step `read_list: {name}` before it")
    if name in looping:
        raise ValueError(f"{step} stands within another loop over {name}")
    for column in step.where:
        if column not in lists[name].columns:
            raise ValueError(f"{step}: the list has no column {column}; it has {', '.join(lists[name].columns)}")


def _check_name(name: str, lists: dict[str, ReadList], looping: Collection[str]) -> None:
    list_name = name.partition(".")[0]
    if list_name not in lists:
        return
    names = [item_name(list_name, column) for column in lists[list_name].columns]
    if name not in names:
        choices = ", ".join(placeholder(each) for each in names)
        raise ValueError(f"{placeholder(name)} is no column of the list {list_name}: choose from {choices}")
    if list_name not in looping:
        raise ValueError(f"{placeholder(name)} has a value only within `for_each: {list_name}`")
