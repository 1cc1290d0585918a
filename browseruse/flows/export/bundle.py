"""Copy into an exported test the helpers that it uses, so that it imports nothing of browseruse.

The helpers are ordinary modules, in `helpers/`. They import the rules for text and values from the rest of the
package, and those are copied in the same way. A replay and an exported test therefore judge by the same source.
"""

from __future__ import annotations

import ast
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from browseruse.flows.export.code import INDENT, WIDTH, identifier
from browseruse.flows.export.helpers.scripts import read_script

OFFERED = "browseruse.flows.export.helpers.offered"  # imports every name that a test may use
STAND_INS = {"browseruse.browser.sites": "browseruse.flows.export.helpers.sites"}  # for modules that need a library


@dataclass(frozen=True)
class Import:
    """`import module`, or `from module import name`."""

    module: str
    name: str = ""


@dataclass(frozen=True)
class Definition:
    """A function, class or constant at the top level of a module."""

    name: str
    source: str
    uses: tuple[str, ...]


@dataclass
class Bundle:
    """What some code needs beside itself. Each definition comes after those that it uses."""

    imports: set[Import] = field(default_factory=set)
    definitions: list[Definition] = field(default_factory=list)
    _names: dict[tuple[str, str], str] = field(default_factory=dict)  # from a module and a name to the name here

    @property
    def names(self) -> set[str]:
        """The names that the imports and definitions take."""
        return set(self._names.values())

    def add(self, module: str, name: str) -> str:
        """Add what `name` stands for in one of our modules, and all that it uses. Return its name in the bundle."""
        found = _top_level(module).get(name)
        if found is None:
            return name  # a built-in
        if isinstance(found, Import) and found.module.startswith("browseruse."):
            return self.add(STAND_INS.get(found.module, found.module), found.name)
        if isinstance(found, Import):
            assert found in self.imports or name not in self.names, f"the helpers have two meanings for {name}"
            self.imports.add(found)
            self._names[found.module, name] = name
            return name
        if (module, name) not in self._names:
            self._add_definition(module, found)
        return self._names[module, name]

    def _add_definition(self, module: str, definition: Definition) -> None:
        """Add a definition. Two modules may use one name, and then the later is renamed."""
        is_offered = _top_level(OFFERED).get(definition.name) == Import(module, definition.name)
        reserved = set() if is_offered else set(_top_level(OFFERED))
        own_name = identifier(definition.name, taken=self.names | reserved)
        self._names[module, definition.name] = own_name
        source = definition.source
        for name in dict.fromkeys([definition.name, *definition.uses]):
            new_name = self.add(module, name)
            if new_name != name:
                source = re.sub(rf"(?<![\w.]){name}\b", new_name, source)
        self.definitions.append(Definition(own_name, source, ()))

    def import_lines(self) -> str:
        """Return the import statements, in the order that isort would give them."""
        standard = {each for each in self.imports if each.module.partition(".")[0] in sys.stdlib_module_names}
        sections = ["from __future__ import annotations", _section(standard), _section(self.imports - standard)]
        return "\n\n".join(filter(None, sections))


def bundle_for(source: str) -> Bundle:
    """Return the imports and helpers that the source of a test needs."""
    bundle = Bundle()
    for name in _names_used(ast.parse(source)):
        bundle.add(OFFERED, name)
    return bundle


@cache
def full_bundle() -> Bundle:
    """Return all the imports and helpers that any test may need."""
    return bundle_for("\n".join(_top_level(OFFERED)))


@cache
def _top_level(module: str) -> dict[str, Import | Definition]:
    """Return what each name at the top level of a module stands for."""
    spec = find_spec(module)
    assert spec and spec.origin
    source = Path(spec.origin).read_text(encoding="utf-8")
    lines = source.split("\n")
    names: dict[str, Import | Definition] = {}
    for node in ast.parse(source).body:
        match node:
            case ast.Import(aliases):
                names |= {alias.name: Import(alias.name) for alias in aliases}
            case ast.ImportFrom(str(origin), aliases) if origin != "__future__":
                names |= {alias.name: Import(origin, alias.name) for alias in aliases}
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("read_script"), [ast.Constant(str(file))])):
                names[name] = Definition(name, f'{name} = r"""\n{read_script(file)}"""', ())
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                names[name] = _definition(name, node, node.lineno, lines)
            case ast.FunctionDef() | ast.ClassDef():
                first_line = min(each.lineno for each in [node, *node.decorator_list])
                names[node.name] = _definition(node.name, node, first_line, lines)
    return names


def _definition(name: str, node: ast.stmt, first_line: int, lines: list[str]) -> Definition:
    while lines[first_line - 2].startswith("#"):  # the comment above belongs to it
        first_line -= 1
    return Definition(name, "\n".join(lines[first_line - 1 : node.end_lineno]), _names_used(node))


def _names_used(tree: ast.AST) -> tuple[str, ...]:
    """Return the global names that the code may read."""
    if isinstance(tree, ast.Name):
        return (tree.id,) if isinstance(tree.ctx, ast.Load) else ()
    used: list[str] = []
    for child in ast.iter_child_nodes(tree):
        used += _names_used(child)
    local = _local_names(tree) if isinstance(tree, ast.FunctionDef) else set()
    return tuple(name for name in dict.fromkeys(used) if name not in local)


def _local_names(function: ast.FunctionDef) -> set[str]:
    names = set()
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _section(imports: set[Import]) -> str:
    lines = sorted(f"import {each.module}" for each in imports if not each.name)
    by_module = defaultdict(list)
    for each in imports:
        if each.name:
            by_module[each.module].append(each.name)
    for module, names in sorted(by_module.items()):
        names.sort(key=lambda name: (not name.isupper(), name[0].islower(), name.lower()))
        line = f"from {module} import {', '.join(names)}"
        if len(line) <= WIDTH:
            lines.append(line)
        else:
            lines += [f"from {module} import (", *(f"{INDENT}{name}," for name in names), ")"]
    return "\n".join(lines)
