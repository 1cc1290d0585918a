"""Copy into an exported test the helpers that it uses, so that it imports nothing of browseruse.

The helpers are ordinary modules, in `helpers/`. They import the rules for text and values from the rest of the
package, and those are copied in the same way. A replay and an exported test therefore judge by the same source.
"""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from browseruse.flows.export.code import INDENT, WIDTH, identifier
from browseruse.flows.export.helpers.scripts import read_script

OFFERED = "browseruse.flows.export.helpers.offered"  # imports every name that a test may use
MAX_SCRIPT_WIDTH = 120
STAND_INS = {"browseruse.browser.sites": "browseruse.flows.export.helpers.sites"}  # for modules that need a library
UNUSED_METHODS = {"RequestTracker": ("release", "watch_for_resends")}  # these would bring much of the package along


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

    imports: dict[Import, str] = field(default_factory=dict)  # with the name that each has here
    definitions: list[Definition] = field(default_factory=list)
    _names: dict[tuple[str, str], str] = field(default_factory=dict)  # from a module and a name to the name here

    @property
    def names(self) -> set[str]:
        """The names that the imports and definitions take."""
        return {*self._names.values(), *self.imports.values()}

    def add(self, module: str, name: str) -> str:
        """Add what `name` stands for in one of our modules, and all that it uses. Return its name in the bundle."""
        found = _top_level(module).get(name)
        if found is None:
            return name  # a built-in
        if isinstance(found, Import) and found.module.startswith("browseruse."):
            return self.add(STAND_INS.get(found.module, found.module), found.name)
        if isinstance(found, Import):
            if found not in self.imports:
                self.imports[found] = self._free_name(found.name or found.module, found)
            return self.imports[found]
        if (module, name) not in self._names:
            self._add_definition(module, found)
        return self._names[module, name]

    def _add_definition(self, module: str, definition: Definition) -> None:
        own_name = self._free_name(definition.name, Import(module, definition.name))
        self._names[module, definition.name] = own_name
        new_names = {name: self.add(module, name) for name in [definition.name, *definition.uses]}
        source = _renamed(definition.source, {old: new for old, new in new_names.items() if old != new})
        self.definitions.append(Definition(own_name, source, ()))

    def _free_name(self, name: str, origin: Import) -> str:
        """Return the name for something. Two modules may use one name, and then the later gets another."""
        reserved = {other for other, meaning in _top_level(OFFERED).items() if meaning != origin}
        return identifier(name, taken=self.names | reserved)

    def import_lines(self) -> str:
        """Return the import statements, in the order that isort would give them."""
        standard: dict[Import, str] = {}
        others: dict[Import, str] = {}
        for each, name in self.imports.items():
            section = standard if each.module.partition(".")[0] in sys.stdlib_module_names else others
            section[each] = name
        return "\n\n".join(filter(None, ["from __future__ import annotations", _section(standard), _section(others)]))


def bundle_for(source: str) -> Bundle:
    """Return the imports and helpers that the source of a test needs."""
    bundle = Bundle()
    for name in _names_used(ast.parse(source)):
        bundle.add(OFFERED, name)
    return bundle


def imports_for(source: str, helpers_module: str) -> str:
    """Return the import statements of a test whose helpers are in a module of their own."""
    bundle = Bundle()
    helper_names = ["WAIT"]
    for name in _names_used(ast.parse(source)):
        found = _top_level(OFFERED).get(name)
        if isinstance(found, Import) and found.module.startswith("browseruse."):
            helper_names.append(name)
        else:
            bundle.add(OFFERED, name)
    return "\n".join([bundle.import_lines(), "", *_from_import(helpers_module, helper_names)])


@cache
def full_bundle() -> Bundle:
    """Return all the imports and helpers that any test may need."""
    return bundle_for("\n".join(_top_level(OFFERED)))


def helpers_bundle() -> Bundle:
    """Return all the helpers, and only the imports that they use themselves."""
    offered = _top_level(OFFERED).values()
    names = [each.name for each in offered if isinstance(each, Import) and each.module.startswith("browseruse.")]
    return bundle_for("\n".join(names))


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
                names |= {alias.asname or alias.name: Import(alias.name) for alias in aliases}
            case ast.ImportFrom(str(origin), aliases) if origin != "__future__":
                names |= {alias.asname or alias.name: Import(origin, alias.name) for alias in aliases}
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("read_script"), [ast.Constant(str(file))])):
                names[name] = Definition(name, f'{name} = r"""\n{read_script(file)}"""{_long_lines(file)}', ())
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                names[name] = _definition(name, node, node.lineno, lines)
            case ast.ClassDef(name) if name in UNUSED_METHODS:
                names[name] = _class_without(UNUSED_METHODS[name], node, lines)
            case ast.FunctionDef() | ast.ClassDef():
                first_line = min(each.lineno for each in [node, *node.decorator_list])
                names[node.name] = _definition(node.name, node, first_line, lines)
    return names


def _definition(name: str, node: ast.stmt, first_line: int, lines: list[str]) -> Definition:
    while lines[first_line - 2].startswith("#"):  # the comment above belongs to it
        first_line -= 1
    return Definition(name, "\n".join(lines[first_line - 1 : node.end_lineno]), _names_used(node))


def _long_lines(file: str) -> str:
    """Return a comment that lets a script with long lines pass a linter."""
    is_too_long = any(len(line) > MAX_SCRIPT_WIDTH for line in read_script(file).split("\n"))
    return "  # noqa: E501" if is_too_long else ""


def _class_without(methods: tuple[str, ...], node: ast.ClassDef, lines: list[str]) -> Definition:
    numbers = set(range(node.lineno, (node.end_lineno or 0) + 1))
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and member.name in methods:
            numbers -= set(range(member.lineno - 1, (member.end_lineno or 0) + 1))  # with the empty line before it
    source = "\n".join(lines[number - 1] for number in sorted(numbers))
    return Definition(node.name, source, _names_used(ast.parse(source)))


def _renamed(source: str, new_names: dict[str, str]) -> str:
    """Return the source with other global names. Strings, comments and attributes stay as they are."""
    if not new_names:
        return source
    lines = [line.encode() for line in source.split("\n")]  # the columns of a node count bytes
    tree = ast.parse(source)
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in new_names]
    for node in sorted(uses, key=lambda node: node.col_offset, reverse=True):
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = line[: node.col_offset] + new_names[node.id].encode() + line[node.end_col_offset :]
    (top,) = tree.body
    if isinstance(top, ast.FunctionDef | ast.ClassDef) and top.name in new_names:
        head = lines[top.lineno - 1]
        lines[top.lineno - 1] = head.replace(f" {top.name}".encode(), f" {new_names[top.name]}".encode(), 1)
    return b"\n".join(lines).decode()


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


def _section(imports: dict[Import, str]) -> str:
    plain_lines = []
    names_by_module: dict[str, list[str]] = defaultdict(list)
    renamed_by_module: dict[str, list[str]] = defaultdict(list)
    for each, name in imports.items():
        if not each.name:
            plain_lines.append(f"import {name}" if name == each.module else f"import {each.module} as {name}")
        elif name == each.name:
            names_by_module[each.module].append(name)
        else:
            renamed_by_module[each.module].append(f"from {each.module} import {each.name} as {name}")
    lines = sorted(plain_lines)
    for module in sorted({*names_by_module, *renamed_by_module}):
        lines += _from_import(module, names_by_module[module])
        lines += sorted(renamed_by_module[module])
    return "\n".join(lines)


def _from_import(module: str, names: list[str]) -> list[str]:
    names = sorted(names, key=lambda name: (not name.isupper(), name[0].islower(), name.lower()))
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= WIDTH:
        return [line] if names else []
    return [f"from {module} import (", *(f"{INDENT}{name}," for name in names), ")"]
