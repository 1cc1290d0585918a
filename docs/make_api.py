"""Write docs/api.md from the docstrings. With --check, only fail if that file is out of date."""

import inspect
import re
import sys
import textwrap
from importlib import import_module
from pathlib import Path

import griffe

import browseruse

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/api.md"
MAX_SIGNATURE_WIDTH = 80

# The types that the names in `browseruse.__all__` return, or pass to your code.
RETURNED_TYPES = [
    "browseruse.core.result.Step",
    "browseruse.core.result.Act",
    "browseruse.core.tool.Outcome",
    "browseruse.core.effect.Effect",
    "browseruse.models.base.ToolCall",
    "browseruse.models.base.Usage",
    "browseruse.flows.replay.Replayed",
    "browseruse.batch.run.Summary",
    "browseruse.research.citations.Answer",
    "browseruse.research.citations.Citation",
    "browseruse.reporting.record_reader.Run",
    "browseruse.reporting.record_reader.Turn",
    "browseruse.reporting.record_reader.Call",
    "browseruse.reporting.record_reader.End",
]
# Import paths that the manual or the course shows, or once showed. A path is never taken off this list.
OTHER_PATHS = [
    "browseruse.batch.run.Progress",
    "browseruse.browser.launch.open_page",
    "browseruse.browser.launch.start_browser",
    "browseruse.errors.BrowserUseError",
    "browseruse.errors.SetupError",
    "browseruse.flows.format.Flow",
    "browseruse.guards.hosts.HostPolicy",
    "browseruse.models.base.Model",
    "browseruse.models.base.Reply",
    "browseruse.models.choose.choose_model",
    "browseruse.models.scripted.ScriptedModel",
    "browseruse.models.scripted.Step",
    "browseruse.models.serve.serve_model",
    "browseruse.record.reader.read_record",
    "browseruse.research.citations.Answer",
    "browseruse.result.Act",
    "browseruse.result.Result",
    "browseruse.result.Step",
    "browseruse.result.Watcher",
    "browseruse.settings.Settings",
    "browseruse.show.scenarios.SCENARIOS",
]

INTRODUCTION = """\
<!-- `make api` writes this file from the docstrings. Edit those, or docs/make_api.py. -->
<!-- fmt: off -->

# API reference

These parts of the package are public, and a later release keeps them working:

- the names in `browseruse.__all__`, with their arguments and their members that do not start with an underscore;
- the types that those return or pass to your code;
- the other import paths on this page, which are those that the manual and the course show;
- the commands, their flags, the [settings](settings.md) and the names of the tools.

Any other module is internal, and may change or move. For examples, start with
[Use it in your program](guides/python.md)."""


def load(path: str) -> object:
    """Import and return the object at a dotted path."""
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def shown_paths() -> set[str]:
    """Return the dotted path of each name that the manual, the README or the course imports from a submodule."""
    files = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("chapters/**/*.py")]
    files.remove(PAGE)
    paths = set()
    for file in files:
        text = file.read_text(encoding="utf-8")
        for module, names in re.findall(r"(?m)^\s*from (browseruse\.[\w.]+) import (\w+(?:, \w+)*)", text):
            paths.update(f"{module}.{name}" for name in names.split(", "))
    return paths


def parameters_of(function: griffe.Function) -> list[str]:
    """Return a function's parameters as the source writes them, without `self`."""
    kinds = griffe.ParameterKind
    written = []
    previous_kind = None
    for parameter in function.parameters:
        if parameter.name in ("self", "cls"):
            continue
        if previous_kind is kinds.positional_only and parameter.kind is not kinds.positional_only:
            written.append("/")
        if parameter.kind is kinds.keyword_only and previous_kind not in (kinds.keyword_only, kinds.var_positional):
            written.append("*")
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind, "")
        text = stars + parameter.name
        if parameter.annotation:
            text += f": {parameter.annotation}"
        if parameter.default is not None and not stars:
            text += f" = {parameter.default}"
        written.append(text)
        previous_kind = parameter.kind
    return written


def signature(name: str, function: griffe.Function) -> str:
    """Return a signature on one line, or with a line for each parameter if it is long."""
    parameters = parameters_of(function)
    if "async" in function.labels:
        name = f"async {name}"
    returns = ""
    if function.returns and function.name != "__init__":
        returns = f" -> {function.returns}"
    if "contextlib.contextmanager" in [decorator.callable_path for decorator in function.decorators]:
        returns = returns.replace("Iterator", "ContextManager", 1)
    one_line = f"{name}({', '.join(parameters)}){returns}"
    if len(one_line) <= MAX_SIGNATURE_WIDTH:
        return one_line
    lines = "".join(f"    {parameter},\n" for parameter in parameters)
    return f"{name}(\n{lines}){returns}"


def code_block(*parts: str) -> str:
    return "```python\n" + "\n\n".join(parts) + "\n```"


def escaped(text: str) -> str:
    """Escape each `<` outside code, so that it is not read as HTML."""
    code_or_bracket = r"(?m)(```(?s:.*?)```|`[^`]*`|^    .*)|<"
    return re.sub(code_or_bracket, lambda found: found[1] or "&lt;", text)


def sections_of(definition: griffe.Object) -> list[griffe.DocstringSection]:
    """Return the sections of a docstring in Google's style, such as its text and its `Args:`."""
    if not definition.docstring:
        return []
    return definition.docstring.parse("google", warnings=False)


def docstring_of(definition: griffe.Object) -> str:
    """Return a docstring as Markdown, without its `Attributes:`, which go into the class's table."""
    kinds = griffe.DocstringSectionKind
    paragraphs = []
    for section in sections_of(definition):
        if section.kind is kinds.text:
            paragraphs.append(section.value)
        elif section.kind is kinds.admonition:
            paragraphs += [f"{section.title}:", textwrap.indent(section.value.description, "    ")]
        elif section.kind is kinds.examples:
            paragraphs += [code_block(text) for _, text in section.value]
        elif section.kind is not kinds.attributes:
            paragraphs.append(f"{section.kind.value.capitalize()}:")
            paragraphs.append("\n".join(list_item(entry) for entry in section.value))
    return escaped("\n\n".join(paragraphs))


def list_item(entry: griffe.DocstringElement) -> str:
    """Return a line for one parameter, returned value or exception."""
    name = getattr(entry, "name", None) or entry.annotation
    description = " ".join(entry.description.split())
    return f"- `{name}`: {description}"


def attribute_descriptions(definition: griffe.Class) -> dict[str, str]:
    """Return what the `Attributes:` sections of a class and its bases say, by name."""
    descriptions = {}
    for each_class in [*reversed(definition.mro()), definition]:
        for section in sections_of(each_class):
            if section.kind is griffe.DocstringSectionKind.attributes:
                descriptions.update({entry.name: escaped(entry.description) for entry in section.value})
    return descriptions


def attribute_row(attribute: griffe.Attribute, description: str) -> str:
    """Return a table row for an attribute. With no description, use its docstring or else the comment on its line."""
    if not description:
        description = docstring_of(attribute)
    if not description and "property" not in attribute.labels:
        description = escaped(attribute.lines[-1].partition("  # ")[2])
    annotation = f"<code>{attribute.annotation}</code>" if attribute.annotation else ""
    cells = [f"`{attribute.name}`", annotation, " ".join(description.split())]
    return "| " + " | ".join(cell.replace("|", "&#124;") for cell in cells) + " |"


def describe_members(definition: griffe.Class) -> list[str]:
    """Return a table of a class's public attributes, and a section for each public method."""
    descriptions = attribute_descriptions(definition)
    rows = []
    methods = []
    for name, member in definition.all_members.items():
        if name.startswith("_") or name == "model_config":
            continue
        if member.is_function:
            methods.append(f"#### {definition.name}.{name}")
            methods.append(code_block(signature(name, member)))
            methods.append(docstring_of(member))
        elif member.is_attribute and (member.annotation or member.docstring or name in descriptions):
            rows.append(attribute_row(member, descriptions.get(name, "")))
    if not rows:
        return methods
    table = "\n".join(["| Attribute | Type | Description |", "| --- | --- | --- |", *rows])
    return [table, *methods]


def describe(package: griffe.Module, path: str) -> list[str]:
    """Return the paragraphs that describe the class or function at a dotted path."""
    module, _, name = path.rpartition(".")
    thing = load(path)
    definition = package[f"{thing.__module__}.{thing.__qualname__}".removeprefix("browseruse.")]
    code = [f"from {module} import {name}"]
    if definition.is_function:
        code.append(signature(name, definition))
        return [f"### {name}", code_block(*code), docstring_of(definition)]
    paragraphs = [docstring_of(definition)]
    constructor = definition.members.get("__init__")
    is_plain_data = "dataclass" in definition.labels and module != "browseruse"
    if constructor and not is_plain_data:
        code.append(signature(name, constructor))
        paragraphs.append(docstring_of(constructor))
    return [f"### {name}", code_block(*code), *paragraphs, *describe_members(definition)]


def render() -> str:
    """Return the text of the page."""
    package = griffe.load("browseruse", search_paths=[ROOT])
    other_paths = sorted(shown_paths().union(OTHER_PATHS))
    sections = {
        "Classes and functions": [f"browseruse.{name}" for name in browseruse.__all__],
        "Returned types": RETURNED_TYPES,
        "Other classes and functions": other_paths,
    }
    paragraphs = [INTRODUCTION]
    described = []
    for title, paths in sections.items():
        paragraphs.append(f"## {title}")
        for path in paths:
            thing = load(path)
            if thing not in described and (inspect.isclass(thing) or inspect.isfunction(thing)):
                described.append(thing)
                paragraphs += describe(package, path)
    paragraphs.append("## Other import paths")
    paragraphs.append("These keep working too. Where `browseruse` itself has the name, prefer to import it from there.")
    paragraphs.append("\n".join(f"- `{path}`" for path in other_paths))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(render(), encoding="utf-8", newline="\n")
    elif PAGE.read_text(encoding="utf-8") != render():
        sys.exit("docs/api.md is out of date: run `make api`")
