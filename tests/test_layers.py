"""Each folder imports only what docs/architecture.md allows it, even under TYPE_CHECKING or inside a function."""

import ast
from pathlib import Path

import pytest

import browseruse

PACKAGE = Path(browseruse.__file__).parent
ENTRY_POINTS = {"__init__", "__main__", "agent", "chat", "cli", "mcp", "pytest_plugin"}
EARLIER_PATHS = {"errors", "result", "settings", "record", "show"}

# A folder may import the folders named here, and all that those may import.
BUILDS_ON = {
    "core": [],
    "models": ["core"],
    "guards": ["core"],
    "loop": ["models", "guards"],
    "browser": ["guards"],
    "snapshots": ["browser"],
    "actions": ["snapshots"],
    "research": ["loop", "actions"],
    "tools": ["research"],
    "tasks": ["tools"],
    "flows": ["tasks"],
    "batch": ["flows"],
    "reporting": ["actions"],
}
# The same for the folders within flows/. Each may also import the files that lie directly in flows/.
FLOWS_BUILD_ON = {
    "locate": [],
    "lists": ["locate"],
    "play": ["lists"],
    "export": ["lists"],
    "record": ["export", "lists"],  # it tries an exported test's locators while the page is there
    "heal": ["play", "record"],
    "tools": ["play", "record"],
}


def allowed_for(folder, table):
    allowed = {folder}
    for other in table[folder]:
        allowed |= allowed_for(other, table)
    return allowed


def imports_in(folder):
    """Each (file, imported name split at its dots) in a folder."""
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                yield from ((file.name, [*node.module.split("."), alias.name]) for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((file.name, alias.name.split(".")) for alias in node.names)


def test_every_part_of_the_package_has_a_rule():
    parts = {file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")}
    assert parts == BUILDS_ON.keys() | ENTRY_POINTS | EARLIER_PATHS


@pytest.mark.parametrize("folder", BUILDS_ON)
def test_a_folder_imports_only_what_it_builds_on(folder):
    allowed = allowed_for(folder, BUILDS_ON)
    imports = imports_in(PACKAGE / folder)
    assert [(file, name) for file, name in imports if name[0] == "browseruse" and name[1] not in allowed] == []


@pytest.mark.parametrize("folder", FLOWS_BUILD_ON)
def test_recording_playing_and_exporting_stay_apart(folder):
    forbidden = FLOWS_BUILD_ON.keys() - allowed_for(folder, FLOWS_BUILD_ON)
    imports = imports_in(PACKAGE / "flows" / folder)
    assert [(file, name) for file, name in imports if name[1:2] == ["flows"] and name[2] in forbidden] == []


@pytest.mark.parametrize("folder", ["core", "models", "guards", "loop"])
def test_the_inner_folders_know_nothing_of_playwright(folder):
    assert [file for file, name in imports_in(PACKAGE / folder) if name[0] == "playwright"] == []


def test_the_package_does_not_use_its_own_earlier_paths():
    imports = imports_in(PACKAGE)
    assert [(file, name) for file, name in imports if name[0] == "browseruse" and name[1] in EARLIER_PATHS] == []
