"""Write the `read_list` step, and the head of a `for_each`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from browseruse.flows.export.body import Body
from browseruse.flows.export.code import call, list_of, literal
from browseruse.flows.format import names_used_by
from browseruse.flows.steps import ForEach, ReadList, SwitchTab, walk
from browseruse.flows.variables import item_name


class ListWriter:
    """Writes the steps for lists into the body of a test."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._columns: dict[str, list[str]] = {}  # of each list that has been read

    def read_list(self, step: ReadList) -> None:
        """Write the reading of a list."""
        body = self._body
        self._columns[step.read_list] = list(step.columns)
        columns = []
        for name, column in step.columns.items():
            keys = column.model_dump(exclude_defaults=True)
            if column.like:
                keys["like"] = column.like.model_dump()
            columns.append(self._value({"name": name, **keys}))
        arguments = ["watch", "page", literal(step.read_list), list_of(columns)]
        for name, text in (("selector", step.items), ("section", step.section), ("empty", step.empty)):
            if text:
                arguments.append(f"{name}={body.text(text)}")
        if step.next:
            arguments.append(f"more={body.matches(step.next, step)}")
        if step.limit:
            arguments.append(f"limit={step.limit}")
        variable = body.texts.sources[step.read_list]
        body.lines.add(call("ItemList", *arguments), before=f"{variable} = ")
        body.lines.add(call("record_property", literal(step.read_list), f"{variable}.items"))

    @contextmanager
    def for_each(self, step: ForEach) -> Iterator[None]:
        """Write a loop over the items, whose body is added inside the `with`."""
        body = self._body
        sources = body.texts.sources
        variable = sources[step.for_each]
        inner_steps = list(walk(step.steps))
        names = {item_name(step.for_each, column): column for column in self._columns[step.for_each]}
        used = [name for name in names if any(name in names_used_by(each) for each in inner_steps)]
        item = body.new_name(f"{variable}_item") if used else "_"
        for name, column in names.items():
            sources[name] = f"{item}[{literal(column)}]"
        items = call(f"{variable}.each", f"where={self._value(step.where)}", f"used={list_of(map(literal, used))}")
        with body.lines.block(f"for {item} in", items):
            yield
            if any(each.then.tab or isinstance(each, SwitchTab) for each in inner_steps):
                body.lines.raw(f"page = {variable}.page")

    def _value(self, value: object) -> str:
        """Return the expression for a text, a number, or a dict of those."""
        if isinstance(value, dict):
            pairs = [f"{literal(key)}: {self._value(each)}" for key, each in value.items()]
            return "{" + ", ".join(pairs) + "}"
        return self._body.text(value) if isinstance(value, str) else repr(value)
