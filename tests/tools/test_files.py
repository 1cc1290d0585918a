import pytest

from browseruse.core.messages import ToolCall
from browseruse.core.toolbox import Toolbox
from browseruse.tools import files


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "photos"
    for name in ("a.PNG", "旅行/b.png", "notes.txt", ".env", ".git/config", "../photos-private/c.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("12345")
    (folder / "link").symlink_to(tmp_path / "photos-private")
    (folder / "c.png").symlink_to(tmp_path / "photos-private/c.png")
    (folder / "dangling").symlink_to(tmp_path / "new.txt")
    return folder


def told(folder, tool, **arguments):
    return Toolbox(files.file_tools(folder)).call(ToolCall(tool, arguments)).outcome.text


def test_listing(folder, monkeypatch):
    assert told(folder, "list_files") == "a.PNG (5 bytes)\nnotes.txt (5 bytes)\n旅行/b.png (5 bytes)"
    assert told(folder, "list_files", pattern="**/*.png") == "a.PNG (5 bytes)\n旅行/b.png (5 bytes)"
    assert told(folder, "list_files", path="旅行") == "旅行/b.png (5 bytes)"
    assert told(folder, "list_files", pattern="*.gif") == "No files match *.gif."
    assert told(folder, "list_files", path="none").startswith("error: there is no subfolder")
    assert "outside" in told(folder, "list_files", path="link")
    monkeypatch.setattr(files, "MAX_LISTED", 1)
    assert told(folder, "list_files").startswith("a.PNG (5 bytes)\n(only the first 1 are listed")


def test_writing_replaces_nothing_unasked(folder):
    assert told(folder, "write_file", path="out/报告.md", content="# 好\n") == "Wrote 6 bytes to out/报告.md."
    assert "exists" in told(folder, "write_file", path="out/报告.md", content="lost")
    told(folder, "write_file", path=str(folder / "out/报告.md"), content="more", if_exists="append")
    assert (folder / "out/报告.md").read_text("utf-8") == "# 好\nmore"
    told(folder, "write_file", path="notes.txt", content="new", if_exists="replace")
    assert (folder / "notes.txt").read_text() == "new"


@pytest.mark.parametrize(
    "path",
    [
        *("../x", "..\\x", "../photos-private/c.png", "link/x", "c.png", "dangling", "{outer}/x"),
        *(".env", ".git/hooks/x", "browseruse.toml", "", "旅行", "notes.txt/x", "a\0b", "x" * 300),
    ],
    ids=range(15),
)
def test_nothing_is_written_where_it_should_not_be(folder, tmp_path, path):
    def everything():
        return {file: file.is_file() and file.read_bytes() for file in tmp_path.rglob("*")}

    before = everything()
    said = told(folder, "write_file", path=path.format(outer=tmp_path), content="x", if_exists="replace")
    assert said.startswith("error:")
    assert everything() == before
