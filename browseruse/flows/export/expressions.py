"""A flow's texts and addresses as Python expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import Page

from browseruse.flows.export.code import call, list_of, literal
from browseruse.flows.variables import DAYS_FROM_TODAY, PLACEHOLDER, fill, fill_url, filters_of, pieces


@dataclass(frozen=True)
class Expression:
    """Source code together with a way to compute its value, so that the recorder can try what a test will run."""

    source: str
    evaluate: Callable[[Page], Any]

    def attribute(self, name: str) -> Expression:
        """Return the expression `self.name`."""
        return Expression(f"{self.source}.{name}", lambda page: getattr(self.evaluate(page), name))

    def method(self, name: str, /, *arguments: Expression, **keywords: Expression) -> Expression:
        """Return the expression `self.name(...)`."""
        return _called(self.attribute(name), arguments, keywords)


PAGE = Expression("page", lambda page: page)


def constant(value: str | int | bool) -> Expression:
    """Return the expression for a literal value."""
    source = literal(value) if isinstance(value, str) else repr(value)
    return Expression(source, lambda _: value)


def helper(function: Callable[..., Any], /, *arguments: Expression, **keywords: Expression) -> Expression:
    """Return the expression that calls one of the helpers."""
    return _called(Expression(function.__name__, lambda _: function), arguments, keywords)


def _called(function: Expression, arguments: tuple[Expression, ...], keywords: dict[str, Expression]) -> Expression:
    def evaluate(page: Page) -> Any:
        values = [argument.evaluate(page) for argument in arguments]
        keyword_values = {name: argument.evaluate(page) for name, argument in keywords.items()}
        return function.evaluate(page)(*values, **keyword_values)

    sources = [argument.source for argument in arguments]
    sources += [f"{name}={argument.source}" for name, argument in keywords.items()]
    return Expression(call(function.source, *sources), evaluate)


@dataclass
class Texts:
    """Turns texts with `{{name}}` in them into expressions."""

    sources: dict[str, str] = field(default_factory=dict)  # the source code that gives each name's value
    values: Mapping[str, str] = field(default_factory=dict)  # the values, if the expressions are to be evaluated

    def source(self, template: str) -> str:
        """Return the source code for a text."""
        terms = []
        for plain, value in self._pieces(template):
            if plain:
                terms.append(literal(plain))
            if value:
                terms.append(value)
        return " + ".join(terms) or '""'

    def expression(self, template: str) -> Expression:
        """Return the expression for a text."""
        return Expression(self.source(template), lambda _: fill(template, self.values))

    def url_expression(self, template: str) -> Expression:
        """Return the expression for an address or a path."""
        return Expression(self.url(template), lambda _: fill_url(template, self.values))

    def url(self, template: str) -> str:
        """Return the source code for an address. A value cannot change its shape, unless the value is its start."""
        terms = []
        is_in_query = False
        for plain, value in self._pieces(template):
            if plain:
                terms.append(literal(plain))
            is_in_query = is_in_query or "?" in plain
            if value and terms:
                safe = "" if is_in_query else "/:"
                terms.append(call("quote", value, f"safe={literal(safe)}"))
            elif value:
                terms.append(value)
        return " + ".join(terms) or '""'

    def _pieces(self, template: str) -> Iterator[tuple[str, str]]:
        """Yield each stretch of plain text with the source of the value that follows it. The last value is empty."""
        placeholders = (match for match in PLACEHOLDER.finditer(template) if match[1])
        for plain, name in pieces(template):
            if not name:
                yield plain, ""
                continue
            filters = filters_of(next(placeholders))
            value = self.sources.get(name, name)
            if name in DAYS_FROM_TODAY and name not in self.sources:
                value = "date.today().isoformat()"
                if DAYS_FROM_TODAY[name]:
                    filters.insert(0, f"{DAYS_FROM_TODAY[name]:+} day")
            if filters:
                value = call("apply_filters", value, list_of(map(literal, filters)))
            yield plain, value
