"""Imports run one way, as docs/architecture.md says."""

import ast
from pathlib import Path

import browseruse

LAYERS = """errors tokens settings models tools result browser guards snapshots prompt toolbox executor loop session
    task record show research toolsets flows batch mcp agent chat pytest_plugin cli""".split()  # noqa: SIM905
PACKAGE = Path(browseruse.__file__).parent


def imported(node):
    """The parts of the package that code imports when it runs."""
    if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("browseruse."):
        yield node.module.split(".")[1]
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def test_no_part_imports_one_above_it():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {part}"
        for path in PACKAGE.rglob("*.py")
        if (own := path.relative_to(PACKAGE).parts[0].removesuffix(".py")) not in ("__init__", "__main__")
        for part in imported(ast.parse(path.read_text(encoding="utf-8")))
        if LAYERS.index(part) > LAYERS.index(own)
    ]
    assert upward == []
