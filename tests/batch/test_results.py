import openpyxl
import pytest

from browseruse.batch.journal import Entry
from browseruse.batch.results import write_results
from browseruse.batch.spreadsheet.cells import Row
from browseruse.batch.spreadsheet.table import Table
from browseruse.core.errors import SetupError


def table_of(header, *rows, separator=","):
    return Table(header, [Row(number, row) for number, row in enumerate(rows, 2)], {}, separator)


def test_the_input_is_kept_and_what_happened_is_added(tmp_path):
    entries = {2: Entry("done", output={"order": "0042", "name": "李"}), 3: Entry("failed", "step 2; no button")}
    table = table_of(["Name", "Status"], ["李", "new"], ["Bo", "-5"], separator=";")
    write_results(tmp_path / "out.csv", table, entries.get)
    assert (tmp_path / "out.csv").read_bytes().decode().split("\r\n") == [
        "\ufeffName;Status;result_status;error;order;result_name",
        "李;new;done;;0042;李",
        'Bo;-5;failed;"step 2; no button";;',
        "",
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


def test_private_results_stay_private_and_no_cell_becomes_a_formula(tmp_path):
    out = tmp_path / "out.csv"
    out.touch(0o600)
    write_results(out, table_of(["a"], ["=1"]), lambda _: Entry("failed", "=2", {"read": "=3"}))
    assert out.read_text().splitlines()[1] == "'=1,failed,'=2,'=3"
    assert out.stat().st_mode & 0o777 == 0o600


def test_a_workbook_takes_whatever_a_page_said(tmp_path):
    entry = Entry("done", output={"read": "bell\x07 half\ud83d", "page": "x" * 40_000})
    write_results(tmp_path / "out.xlsx", table_of(["zip"], ["00501"]), lambda _: entry)
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1][:4] == ("00501", "done", None, "bell\ufffd half\ufffd")
    assert rows[1][4].endswith("xx [cut short]")


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match=r"cannot write .*out.csv"):
        write_results(tmp_path / "file" / "out.csv", table_of(["a"], ["1"]), lambda _: Entry("done"))
