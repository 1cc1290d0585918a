import csv
import json

import openpyxl
import pytest

from browseruse.core.errors import SetupError
from browseruse.core.tables import write_rows, write_table

FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"]


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as opened:
        return list(csv.reader(opened))


def test_each_format_holds_the_items(tmp_path):
    items = [{"zip": "00501", "city": "北京"}, {"zip": "-5", "note": "two\nlines"}]
    for name in ("out.csv", "out.XLSX", "out.json"):
        write_table(tmp_path / name, items)
    assert read_csv(tmp_path / "out.csv") == [["zip", "city", "note"], ["00501", "北京", ""], ["-5", "", "two\nlines"]]
    assert list(openpyxl.load_workbook(tmp_path / "out.XLSX").active.values) == [
        ("zip", "city", "note"),
        ("00501", "北京", None),
        ("-5", None, "two\nlines"),
    ]
    assert json.loads((tmp_path / "out.json").read_bytes()) == [items[0] | {"note": ""}, items[1] | {"city": ""}]


def test_an_empty_list_has_a_header(tmp_path):
    write_table(tmp_path / "out.csv", [], columns=["name", "price"])
    assert read_csv(tmp_path / "out.csv") == [["name", "price"]]


def test_json_keeps_columns_of_one_name_apart(tmp_path):
    write_rows(tmp_path / "out.json", ["a", "a"], [["1", "2"]])
    assert json.loads((tmp_path / "out.json").read_bytes()) == [{"a": "1", "a_": "2"}]


def test_no_cell_becomes_a_formula(tmp_path):
    item = {text: text for text in FORMULAS}
    write_table(tmp_path / "out.csv", [item])
    escaped = ["'" + text for text in FORMULAS]
    assert read_csv(tmp_path / "out.csv") == [escaped, escaped]
    write_table(tmp_path / "out.xlsx", [item])
    for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows:
        assert [(cell.value, cell.data_type) for cell in row] == [(text, "s") for text in FORMULAS]


@pytest.mark.parametrize(
    ("name", "text", "message"), [("out.txt", "a", "ends in .csv"), ("out.xlsx", "a" * 40_000, "row 2 has a cell")]
)
def test_a_refused_table_leaves_the_file_as_it_was(tmp_path, name, text, message):
    (tmp_path / name).write_text("kept")
    with pytest.raises(SetupError, match=message):
        write_table(tmp_path / name, [{"text": text}])
    assert (tmp_path / name).read_text() == "kept"
