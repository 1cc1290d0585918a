"""Exercise 3: let the model write files, but in one folder only."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from main import Narrator, open_stage

from browseruse import Agent, tool


@tool
def add_note(file: Path, line: str) -> str:
    """Add one line to the end of a text file in the user's folder, such as notes.txt."""
    with file.open("a", encoding="utf-8") as notes:
        print(line, file=notes)
    return f"added to {file.name}"


SCRIPT: list[Any] = [
    {"tool": "add_note", "file": "../notes.txt", "line": "Buy bookmarks."},
    {"tool": "add_note", "file": "notes.txt", "line": "Buy bookmarks."},
    {"tool": "done", "answer": "Noted."},
]

with open_stage("Note that I must buy bookmarks", SCRIPT, keyless="script only") as stage, TemporaryDirectory() as home:
    desk = Path(home, "desk")
    desk.mkdir()
    Agent(
        model=stage.model,
        settings=stage.settings,
        tools=[add_note],
        without=["browser", "files"],  # a folder brings the ready-made file tools, and we want only ours
        folder=desk,
        watchers=[Narrator()],
    ).run(stage.task)
    print({file.relative_to(home).as_posix(): file.read_text(encoding="utf-8") for file in Path(home).rglob("*.txt")})
