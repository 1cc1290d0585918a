"""Reading and writing flows as YAML files."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Any

import yaml

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json

MAX_BYTES = 1_000_000
MAX_DEPTH = 64  # of lists and mappings within each other
VALUE_BYTES = 10  # what a value counts for besides its text, so that many tiny values reach the limit too
LINE_WIDTH = 1_000_000  # so that a text stays on its line
UNICODE_LINE_BREAKS = "\x85\u2028\u2029"  # YAML breaks lines at these, and editors do not
MAP_TAG = "tag:yaml.org,2002:map"


def read(path: Path) -> Any:
    """Return the data in a flow file. Raises SetupError, with the line, if it is not valid YAML."""
    text = source(path)
    try:
        return yaml.load(text, _Loader)
    except _TooLarge as failure:
        raise SetupError(f"{path} is too large for a flow: {failure}") from None
    except yaml.MarkedYAMLError as failure:
        line = _line_of(failure.problem_mark, text)
        message = f"{path}, line {line + 1}, is not valid YAML: {failure.problem}"
        raise SetupError(message + _advice_for(text, line)) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise SetupError(f"{path} is not a flow: it is not YAML text in UTF-8") from None


def _advice_for(text: str, line_index: int) -> str:
    """Return how to mend the usual causes of an error in a line, or nothing."""
    lines = text.split("\n")
    line = lines[line_index]
    if line.startswith("```"):
        return "; delete the lines of backticks around the flow"
    if line.lstrip(" ").startswith("\t"):
        return "; indent with spaces, not tabs"
    if any(":\xa0" in earlier or earlier.startswith("\xa0") for earlier in lines[: line_index + 1]):
        return "; replace the non-breaking spaces, which pasted text often has, with ordinary ones"
    if "{{" in line:
        return "; put quotes around a text that has {{...}} in it"
    return ""


def source(path: Path) -> str:
    """Return the text of a flow file. Raises SetupError if it cannot be read or is too large."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SetupError(f"{path} is too large for a flow: the limit is {MAX_BYTES // 1_000_000} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as failure:
        raise SetupError(f"cannot read the flow {path}: {failure.strerror}") from None


def dump(head: Json, steps: list[Json]) -> str:
    """Return a flow as YAML: the keys of `head`, then the steps.

    Batch journals hold a digest of this text, so the same flow must always give the same text.
    """
    if "secrets" in head:
        secrets = {name: _Inline(use) for name, use in head["secrets"].items()}
        head = head | {"secrets": secrets}
    if not steps:
        return _to_yaml(head) + "steps: []\n"
    return _to_yaml(head) + "steps:\n" + _steps_to_yaml(steps, indent=2)


def with_steps(text: str, replacements: dict[int, list[Json]]) -> str | None:
    """Return a flow's text with the steps at some indexes replaced, and all else as its author left it.

    Returns None if the steps do not each start a line of their own, or if the file uses aliases.
    """
    document: Any = yaml.compose(text, _Loader)
    steps = next(value for key, value in document.value if key.value == "steps")
    if steps.flow_style or any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
        return None
    lines = text.removesuffix("\n").split("\n")
    starts = [_line_of(step.start_mark, text) for step in steps.value]
    if not all(lines[start].lstrip().startswith("-") for start in starts):
        return None
    last_end = len(lines) if steps.end_mark.index == len(text) else _line_of(steps.end_mark, text)
    ends = [*starts[1:], last_end]
    indent = steps.start_mark.column
    for index in sorted(replacements, reverse=True):
        end = ends[index]
        while _belongs_to_next_step(lines[end - 1], indent):
            end -= 1
        new_text = _steps_to_yaml(replacements[index], indent)
        lines[starts[index] : end] = new_text.removesuffix("\n").split("\n")
    return "\n".join(lines) + "\n"


def _belongs_to_next_step(line: str, indent: int) -> bool:
    """Return whether a line is blank or a comment, and not indented so far that it is part of a long text."""
    is_blank_or_comment = not line.strip() or line.strip().startswith("#")
    is_within_step = line[: indent + len("-  ")].isspace()
    return is_blank_or_comment and not is_within_step


def _line_of(mark: Any, text: str) -> int:
    """Return the line of a YAML mark, from 0, as an editor counts lines. See UNICODE_LINE_BREAKS."""
    if mark is None:
        return 0
    return text.count("\n", 0, mark.index)


class _TooLarge(Exception):
    """The file would grow beyond the limits when it is read."""


def _null_resolvers() -> dict[Any, Any]:
    """Return PyYAML's rules for unquoted values, with only those left that recognise null."""
    kept = {}
    for first_character, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items():
        kept[first_character] = [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
    return kept


class _Loader(yaml.SafeLoader):
    """Keeps 007, no and 2026-01-02 as the text that they are. The flow's model knows which keys hold numbers."""

    yaml_implicit_resolvers = _null_resolvers()

    def construct_document(self, node: yaml.Node) -> Any:
        _check_expanded_size(node)
        return super().construct_document(node)

    def construct_map(self, node: yaml.MappingNode) -> Any:
        match node.value:
            case [(yaml.MappingNode(value=[(yaml.ScalarNode(value=name), _)]), _)]:  # {{name}} without quotes
                return f"{{{{{name}}}}}"
        mapping = self.construct_mapping(node, deep=True)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


_Loader.add_constructor(MAP_TAG, _Loader.construct_map)


def _check_expanded_size(document: yaml.Node) -> None:
    """Raise _TooLarge if the document nests too deeply, or if its aliases repeat more than MAX_BYTES of it."""
    seen: set[int] = set()
    repeated_bytes = 0
    waiting = [(document, 0)]
    while waiting:
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise _TooLarge(f"its lists and mappings nest more than {MAX_DEPTH} deep")
        if id(node) in seen:
            repeated_bytes += VALUE_BYTES + len(node.value)
        if repeated_bytes > MAX_BYTES:
            raise _TooLarge(f"its aliases (*name) expand to more than {MAX_BYTES // 1_000_000} MB")
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            waiting += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                waiting += [(key, depth + 1), (value, depth + 1)]


class _Inline(dict[str, Any]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    """Writes lists and a step's mappings on one line, whole numbers without a point, and no aliases."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        style = None
        if any(character in text for character in UNICODE_LINE_BREAKS):
            style = '"'
        elif "\n" in text:
            style = "|"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def represent_number(self, number: float) -> yaml.Node:
        if number.is_integer():
            return self.represent_int(int(number))
        return self.represent_float(number)

    def represent_inline_list(self, items: list[Any]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)

    def represent_inline_map(self, mapping: _Inline) -> yaml.Node:
        return self.represent_mapping(MAP_TAG, mapping, flow_style=True)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(float, _Dumper.represent_number)
_Dumper.add_representer(list, _Dumper.represent_inline_list)
_Dumper.add_representer(_Inline, _Dumper.represent_inline_map)


def _steps_to_yaml(steps: list[Json], indent: int) -> str:
    """Return the steps as the items of a YAML list, with `indent` spaces before each dash."""
    items = []
    for step in steps:
        keys = {key: _Inline(value) if isinstance(value, dict) else value for key, value in step.items()}
        body_keys = [key for key in ("steps", "else") if step.get(key)]
        block = _to_yaml({key: value for key, value in keys.items() if key not in body_keys})
        for key in body_keys:
            block += f"{key}:\n{_steps_to_yaml(step[key], indent=2)}"
        if block == "go_back: null\n":
            block = "go_back\n"
        items.append("- " + _indent(block, 2).removeprefix("  "))
    return _indent("".join(items), indent)


def _indent(text: str, spaces: int) -> str:
    """Indent every line that is not empty. A line of spaces may be part of a text, so it is indented too."""
    return textwrap.indent(text, " " * spaces, lambda line: line != "\n")


def _to_yaml(keys: Json) -> str:
    text = yaml.dump(keys, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=LINE_WIDTH)
    if text.endswith("\n...\n"):  # the end-of-document mark, which follows a text with blank lines at its end
        return text.removesuffix("...\n")
    return text
