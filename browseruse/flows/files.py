"""Flows as YAML files."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Any, ClassVar

import yaml

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json

MOST_BYTES = 1_000_000
WIDTH = 1_000_000  # a text stays on its line


class _Loader(yaml.SafeLoader):
    """Keeps 007, no and 2026-01-02 as the text that they are. The flow's model knows which keys hold numbers."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [each for each in resolvers if each[0].endswith(":null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def mapping(self, node: yaml.MappingNode) -> Any:
        match node.value:
            case [(yaml.MappingNode(value=[(yaml.ScalarNode(value=name), _)]), _)]:  # {{name}} without quotes
                return f"{{{{{name}}}}}"
        keys = [key.value for key, _ in node.value]
        for at, (key, _) in enumerate(node.value):
            if key.value in keys[:at]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return self.construct_mapping(node, deep=True)


class _Inline(dict[str, Any]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    def text(self, text: str) -> yaml.Node:
        style = '"' if set(text) & set("\x85\u2028\u2029") else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.mapping)
_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(float, lambda d, n: d.represent_int(int(n)) if n.is_integer() else d.represent_float(n))
_Dumper.add_representer(list, lambda d, items: d.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True))
_Dumper.add_representer(_Inline, lambda d, keys: d.represent_mapping("tag:yaml.org,2002:map", keys, flow_style=True))


def read(path: Path) -> Any:
    text = source(path)
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as broken:
        line = broken.problem_mark.line if broken.problem_mark else 0
        hint = "; put quotes around a text that has {{...}} in it" if "{{" in text.split("\n")[line] else ""
        raise SetupError(f"{path}, line {line + 1}, is not valid YAML: {broken.problem}{hint}") from None
    except (yaml.YAMLError, RecursionError):
        raise SetupError(f"{path} is not a flow: it is not YAML text in UTF-8") from None


def source(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise SetupError(f"{path} is too large for a flow: the limit is {MOST_BYTES // 1_000_000} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as failure:
        raise SetupError(f"cannot read the flow {path}: {failure.strerror}") from None


def dump(head: Json, steps: list[Json]) -> str:
    if "secrets" in head:
        head = head | {"secrets": {name: _Inline(use) for name, use in head["secrets"].items()}}
    return _yaml(head) + (f"steps:\n{_items(steps, 2)}" if steps else "steps: []\n")


def with_steps(text: str, replacements: dict[int, list[Json]]) -> str | None:
    """The file with some steps replaced, and all else as its author left it. None unless each stands by itself."""
    document: Any = yaml.compose(text, _Loader)
    steps = next(value for key, value in document.value if key.value == "steps")
    if steps.flow_style or any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
        return None
    lines, column = text.removesuffix("\n").split("\n"), steps.start_mark.column
    starts = [step.start_mark.line for step in steps.value]
    if not all(lines[start].lstrip().startswith("-") for start in starts):
        return None
    ends = [*starts[1:], len(lines) if steps.end_mark.index == len(text) else steps.end_mark.line]
    for at in sorted(replacements, reverse=True):
        end = ends[at]
        while lines[end - 1].strip()[:1] in ("", "#") and not lines[end - 1][: column + 3].isspace():
            end -= 1  # a comment on the next step
        lines[starts[at] : end] = _items(replacements[at], column).removesuffix("\n").split("\n")
    return "\n".join(lines) + "\n"


def _items(steps: list[Json], column: int) -> str:
    blocks = [_yaml({k: _Inline(v) if isinstance(v, dict) else v for k, v in step.items()}) for step in steps]
    blocks = ["go_back\n" if block == "go_back: null\n" else block for block in blocks]
    return textwrap.indent("".join("- " + textwrap.indent(b, "  ", _filled)[2:] for b in blocks), " " * column, _filled)


def _filled(line: str) -> bool:
    return line != "\n"


def _yaml(keys: Json) -> str:
    text = yaml.dump(keys, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=WIDTH)
    return text[:-4] if text.endswith("\n...\n") else text
