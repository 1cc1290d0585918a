"""Rows are recognised from one run to the next: by `--key`, and in journals of version 1. No browser runs."""

import sqlite3
from contextlib import closing

import openpyxl
import pytest

from browseruse.batch.journal import Entry, open_journal
from browseruse.batch.matching import digest, load_table
from browseruse.batch.spreadsheet.table import read_table
from browseruse.core.errors import SetupError

VERSION_1 = f"""
PRAGMA application_id = {int.from_bytes(b"brws")};
PRAGMA user_version = 1;
CREATE TABLE batch (flow TEXT NOT NULL, input TEXT NOT NULL, variables TEXT NOT NULL);
CREATE TABLE rows (key TEXT PRIMARY KEY, number INTEGER UNIQUE, status TEXT NOT NULL DEFAULT 'pending',
                   error TEXT NOT NULL DEFAULT '', output TEXT NOT NULL DEFAULT '{{}}');
"""


@pytest.fixture
def run(tmp_path):
    def run(content, *outcomes, key=None, flow="flow", **options):
        """Return the statuses that a table has at the start. Its pending rows then end with `outcomes`."""
        if isinstance(content, str):
            (tmp_path / "rows").write_text(content.replace("|", "\n"))
        else:
            content.save(tmp_path / "rows")
        table = read_table(tmp_path / "rows", {"x": None}, key=key)
        with open_journal(tmp_path / "journal") as journal:
            run.notes = load_table(journal, table, flow, **options)
            journal.commit()
            run.entries = [journal.read(row.number) for row in table.rows]
            pending = [number for number, status in journal.statuses().items() if status == "pending"]
            for number, status in zip(pending, outcomes, strict=False):
                journal.write(number, Entry(status))
        return " ".join(entry.status for entry in run.entries)

    return run


@pytest.fixture
def version1(tmp_path):
    def version1(texts, statuses):
        """Write the journal that version 1 left for a column x, whose cells it read and typed as `texts`."""
        with closing(sqlite3.connect(tmp_path / "journal")) as db, db:
            db.executescript(VERSION_1)
            cells = [["x"], *([text] for text in texts)]
            db.execute("INSERT INTO batch VALUES ('flow', ?, '[\"x\"]')", [digest(cells)])
            for number, (text, status) in enumerate(zip(texts, statuses.split(), strict=True), 2):
                row = (f"{digest({'x': text})}-1", number, status)
                db.execute("INSERT INTO rows VALUES (?, ?, ?, '', '{\"id\": \"7\"}')", row)

    return version1


def invoices(*numbers):
    book = openpyxl.Workbook()
    book.active.append(["x"])
    for number in numbers:
        book.active.append([number])
        book.active.cell(book.active.max_row, 1).number_format = '"INV-"0000'
    return book


def test_tomorrows_sheet_runs_only_new_keys(run):
    run("ID,x|1,a|2,b|3,c", "done", "failed", "uncertain", key="id")
    assert run("ID,x|4,a|3,c|2,b", "done", key="id") == "pending uncertain failed"
    assert run("ID,x", key="id") == ""
    assert run.notes == ["Failed or uncertain rows that have left the input and the results: 2."]
    assert run("x,ID,note|a,1,back again|a,4,", key="id") == "done done"


def test_an_edited_row_runs_again_only_if_it_failed(run):
    run("id,x|1,a|2,b|3,c", "done", "failed", "uncertain", key="id")
    assert run("id,x|1,A|2,B|3,C", key="id") == "skipped pending uncertain"
    assert "submitted before with other values" in run.entries[0].error
    assert run("id,x|1,a", key="id") == "done"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,x|5,a|5,b", {}, 'has "5" in rows 2 and 3'),
        ("id,x|5,a|,b", {}, "is empty in row 3"),
        ("id,x|1.23457E+11,a", {}, "cut short"),
        ("ref,x|5,a", {}, "no column called id for --key"),
        ("id,x|inv 42,a", {}, "only in case, punctuation or leading zeros"),
        ("id,x|5,a", {"key": None}, "give --key id again"),
        ("id,x|5,a", {"key": "x"}, "give --key id again"),
        ("id,x|5,a", {"flow": "another"}, "--accept-changes"),
    ],
)
def test_a_key_that_could_send_a_row_twice_is_refused(run, content, options, message):
    run("id,x|INV-0042,a", "done", key="id")
    with pytest.raises(SetupError, match=message):
        run(content, **{"key": "id", **options})


def test_a_batch_can_be_given_its_key_later(run):
    run("id,x|1,a|2,b|3,c", "done", "done")
    run("id,x|2,b|3,c", accept_changes=True)
    with pytest.raises(SetupError, match="run it once with --key on the input as it was"):
        run("id,x|9,b|3,c", key="id")
    assert run("id,x|2,b|3,c", key="id") == "done pending"
    assert run("id,x|1,a|2,b|9,b", key="id") == "uncertain done pending"


def test_a_version_1_journal_opens_whole(run, version1):
    version1("abcd", "done failed uncertain pending")
    assert run("x|a|b|c|d") == "done failed uncertain pending"
    assert (run.entries[0], run.notes) == (Entry("done", output={"id": "7"}), [])
    assert run("x|e|c|a", key="x") == "pending uncertain done"


def test_a_row_that_version_1_read_differently_is_not_sent_again(run, version1):
    version1(["41", "42", "43"], "done uncertain pending")
    assert run(invoices(41, 42, 43)) == "done uncertain pending"
    assert "read the cells of rows 2, 3 differently" in run.notes[0]
    assert "check its values" in run.entries[0].error
    assert run(invoices(44, 43, 42, 41), accept_changes=True) == "pending pending uncertain done"


def test_nor_is_it_if_the_input_has_changed_too(run, version1):
    version1(["41", "42"], "done pending")
    for book in (invoices(40, 41, 42), invoices(41)):
        with pytest.raises(SetupError, match="may have read row"):
            run(book, accept_changes=True)
    assert run(invoices(41, 42)) == "done pending"
