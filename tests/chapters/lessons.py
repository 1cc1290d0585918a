"""The code and output that the lessons quote. `make lessons` refreshes them.

A comment above each fenced block says where it comes from:

    <!-- code: main.py run Browser.look -->     those definitions; with no names, the whole file
    <!-- output: solution_1.py -->              what the program prints when no model is set

`python -m tests.chapters.lessons ch04` refreshes one chapter, and `--code` refreshes only the code, which runs nothing.
"""

import ast
import functools
import re
import sys
import textwrap

from tests.chapters import runner

LESSONS = sorted(runner.CHAPTERS.glob("ch*/README*.md"))
QUOTE = re.compile(r"^<!-- (code|output): (\S+)(.*?) -->\n(?:(`{3,})\w+\n(?s:.*?)^\4\n)?", re.MULTILINE)


def quotes(lesson):
    """The kind, file and names of each quotation."""
    return [match.group(1, 2, 3) for match in QUOTE.finditer(lesson.read_text(encoding="utf-8"))]


def refreshed(lesson, outputs, code=True):
    """The lesson's text with current quotations. Output is replaced for the programs in `outputs`."""

    def quote(match):
        kind, name, names = match.group(1, 2, 3)
        if kind == "code" and code:
            language, body = "python", definitions(lesson.parent / name, names.split())
        elif kind == "output" and name in outputs:
            language, body = "text", outputs[name]
        else:
            return match[0]
        fence = "````" if "```" in body else "```"
        return f"<!-- {kind}: {name}{names} -->\n{fence}{language}\n{body.rstrip()}\n{fence}\n"

    return QUOTE.sub(quote, lesson.read_text(encoding="utf-8"))


def definitions(file, names):
    source = file.read_text(encoding="utf-8")
    parts = []
    for name in names:
        node = functools.reduce(_member, name.split("."), ast.parse(source))
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        parts.append(textwrap.dedent("\n".join(source.splitlines()[first - 1 : node.end_lineno])))
    return "\n\n\n".join(parts) or source


def _member(parent, name):
    for node in parent.body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
        if name == "__main__" and isinstance(node, ast.If) and "__main__" in ast.unparse(node.test):
            return node
        if name in (getattr(node, "name", None), *(getattr(target, "id", None) for target in targets)):
            return node
    raise LookupError(f"a lesson quotes {name}, which is no longer defined")


def refresh(prefix=""):
    for folder in sorted(runner.CHAPTERS.glob(f"{prefix or 'ch'}*/")):
        outputs = {}
        for program in (each for each in runner.PROGRAMS if each.startswith(folder.name)):
            ran = runner.run(program)
            if ran.code:
                sys.exit(f"{program} failed:\n{ran.output}{ran.errors}")
            outputs[program.partition("/")[2]] = ran.output
        for lesson in folder.glob("README*.md"):
            if (text := refreshed(lesson, outputs)) != lesson.read_text(encoding="utf-8"):
                lesson.write_text(text, encoding="utf-8", newline="\n")
                print("refreshed", lesson.relative_to(runner.ROOT))


def refresh_code():
    for lesson in LESSONS:
        lesson.write_text(refreshed(lesson, {}), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["--code"]:
        refresh_code()
    else:
        refresh(*sys.argv[1:])
