"""The lessons as text: their parts, their links, and the code that they quote."""

import ast
import re
import sys

import pytest

from tests.chapters import lessons, runner

PARTS = {
    "README.md": ["The story", "Run it", "The new lines", "When you are stuck", "Exercises"],
    "README.zh.md": ["缘起", "跑一跑", "新代码讲解", "卡住了怎么办", "练习"],
}
FOLDERS = sorted(runner.CHAPTERS.glob("ch*/"))
PROGRAMS = ["main.py", "solution_1.py", "solution_2.py", "solution_3.py"]


def each(name, paths):
    return pytest.mark.parametrize(name, paths, ids=lambda path: path.relative_to(runner.CHAPTERS).as_posix())


def prose(page):
    return re.sub(r"(?ms)^(`{3,}).*?^\1$", "", page.read_text(encoding="utf-8"))


@each("folder", FOLDERS)
def test_a_chapter_is_whole_in_both_languages(folder):
    for name, parts in PARTS.items():
        text = prose(folder / name)
        assert re.findall(r"(?m)^## (.*)", text) == parts
        assert re.findall(r"(?m)^\*\*(\d)\. ", text.partition(f"## {parts[-1]}")[2]) == ["1", "2", "3"]
        assert [file for kind, file, _ in lessons.quotes(folder / name) if kind == "output"] == PROGRAMS
        assert f"({folder.name}/{name})" in prose(runner.CHAPTERS / name)
    assert all(f"{folder.name}/{name}" in runner.PROGRAMS for name in PROGRAMS)
    assert lessons.quotes(folder / "README.md") == lessons.quotes(folder / "README.zh.md")


@each("lesson", lessons.LESSONS)
def test_quoted_code_is_current(lesson):
    text = lesson.read_text(encoding="utf-8")
    assert text == lessons.refreshed(lesson, {}), "stale code: run `make lessons`"
    assert not re.search(r"```(python|text)", lessons.QUOTE.sub("", text)), "a block does not say where it is from"


@each("page", sorted(runner.CHAPTERS.rglob("README*.md")))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", prose(page)):
        assert (page.parent / path).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(page.parent / path))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@each("folder", FOLDERS[:5])
def test_the_first_chapters_build_from_nothing(folder):
    nodes = list(ast.walk(ast.parse((folder / "main.py").read_text(encoding="utf-8"))))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert {name.partition(".")[0] for name in names} <= {*sys.stdlib_module_names, "playwright", "openai", "stage"}


def test_a_change_to_code_or_output_makes_a_lesson_stale(tmp_path):
    lesson, program = tmp_path / "README.md", tmp_path / "main.py"
    program.write_text("def f():\n    return 1\n")
    lesson.write_text("<!-- code: main.py f -->\nProse.\n<!-- output: main.py -->\n")
    lesson.write_text(text := lessons.refreshed(lesson, {"main.py": "one\n"}))
    assert lessons.refreshed(lesson, {"main.py": "one\n"}) == text
    assert lessons.refreshed(lesson, {"main.py": "two\n"}) == text.replace("one", "two") != text
    program.write_text("def f():\n    return 2\n")
    assert lessons.refreshed(lesson, {}) == text.replace("return 1", "return 2") != text
    program.write_text("")
    with pytest.raises(LookupError, match="no longer defined"):
        lessons.refreshed(lesson, {})
