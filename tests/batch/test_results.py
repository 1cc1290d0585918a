import csv

import openpyxl
import pytest

from browseruse.batch.journal import Entry
from browseruse.batch.results import write_results
from browseruse.batch.sheets import Row
from browseruse.batch.table import Table
from browseruse.core.errors import SetupError

FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"]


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


@pytest.mark.parametrize("text", FORMULAS)
def test_no_cell_becomes_a_formula(tmp_path, text):
    table, entry = table_of([text], [text]), Entry("failed", text, {"read": text})
    write_results(tmp_path / "out.csv", table, lambda _: entry)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        safe = "'" + text
        assert list(csv.reader(file)) == [[safe, "status", "error", "read"], [safe, "failed", safe, safe]]

    write_results(tmp_path / "out.XLSX", table, lambda _: entry)
    cells = openpyxl.load_workbook(tmp_path / "out.XLSX").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s"), ("failed", "s"), (text, "s"), (text, "s")]


def test_a_workbook_takes_whatever_a_page_said(tmp_path):
    entry = Entry("done", output={"read": "bell\x07 half\ud83d"})
    write_results(tmp_path / "out.xlsx", table_of(["zip"], ["00501"]), lambda _: entry)
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1] == ("00501", "done", None, "bell\ufffd half\ufffd")


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"cannot write .*out.csv"):
        write_results(tmp_path / "gone" / "out.csv", table_of(["a"], ["1"]), lambda _: Entry("done"))
