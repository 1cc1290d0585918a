import ast
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

import browseruse
from browseruse.core.errors import install_command

EXTRAS = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["optional-dependencies"]
ONLY_IN_THE_REPOSITORY = re.compile(
    r"(?<![\w/])(docs|chapters|benchmarks|tests)/\w|\.env\.example|(README|CONTRIBUTING)\.md"
)


@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"all"}))
@pytest.mark.parametrize("has_pip", [True, False])
def test_the_install_command_needs_no_checkout_and_names_this_python(monkeypatch, extra, has_pip):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: has_pip)
    monkeypatch.setattr(sys, "executable", "/my env/python")
    words = shlex.split(install_command(extra))
    start = (
        [sys.executable, "-m", "pip", "install"] if has_pip else ["uv", "pip", "install", "--python", sys.executable]
    )
    assert words[: len(start)] == start
    assert sorted(words[len(start) :]) == sorted(EXTRAS[extra])


def test_no_text_in_the_package_points_to_a_file_that_a_wheel_lacks():
    pointers = []
    for file in Path(browseruse.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            if is_text and ONLY_IN_THE_REPOSITORY.search(node.value):
                pointers.append(f"{file}:{node.lineno}")
    assert pointers == []
