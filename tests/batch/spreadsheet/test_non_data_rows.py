"""Totals, notes and second header lines are never submitted, and ordinary rows are not taken for them."""

import openpyxl
import pytest

from browseruse.batch.spreadsheet.table import read_table
from browseruse.core.errors import SetupError

VARIABLES = {"name": None, "value": None}


@pytest.fixture
def read_csv(tmp_path):
    def read_csv(lines, **options):
        """Bars stand for line ends."""
        (tmp_path / "rows.csv").write_text(lines.replace("|", "\n"), encoding="utf-8")
        return read_table(tmp_path / "rows.csv", VARIABLES, **options)

    return read_csv


@pytest.fixture
def read_xlsx(tmp_path):
    def read_xlsx(*rows, merged=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for area in merged:
            book.active.merge_cells(area)
        book.save(tmp_path / "rows.xlsx")
        return read_table(tmp_path / "rows.xlsx", VARIABLES)

    return read_xlsx


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("name,value|Ada,1|Bo,2|Subtotal,3|Cy,4", "row 4 .* totals"),
        ("name,value|Total,3|Ada,1|Bo,2", "row 2 .* totals"),
        ("name,value|Ada,1|Bo,2|Итого:,3", "row 4 .* totals"),
        ("name,value|Ada,1|Bo,2|North total,3|Cy,4|Di,5|South total,9", "row 4 .* totals.* row 7"),
        ("name;value|Ada;12,50|Bo;1.007,25|Samtals;1.019,75", "row 4 .* totals"),
        ("name,value|Ada,4|Bo,2|Cy,7|Kokku,13", "row 5 .* totals"),
        ("name,value|Kokku,13|Ada,4|Bo,2|Cy,7", "row 2 .* totals"),
        ("name,city,value|Ada,Rome,4|Bo,Oslo,3|Kokku,,7|Cy,Bern,5", "row 4 .* totals"),
        ("name,value|Ada,1|Bo,2|,3", "row 4 .* totals"),
        ("name,value|Ada,1|Bo,2||Prices include VAT,", "row 5 .* a note"),
        ("name,value|Ada,1|Bo,2|* provisional,", "row 4 .* a note"),
        ("name,value|Ada,1|Alle Preise ohne Mehrwertsteuer,|Bo,2", "row 3 .* a note"),
        ("name,value|Ada,1|Bo,2|注：含税,", "row 4 .* a note"),
        ("name,value|Ada,1|Bo,2||Exported by:,payroll", "row 5 .* a note"),
        ("name,value|,$|Ada,1|Bo,2", "row 2 .* units"),
        ("name,value|姓名,金额|Ada,1|Bo,2", "row 2 .* second header"),
        ("name,value|(required),(optional)|Ada,a|Bo,b", "row 2 .* second header"),
    ],
)
def test_a_row_that_looks_like_no_data_is_refused_by_number(read_csv, lines, message):
    with pytest.raises(SetupError, match=message):
        read_csv(lines)


@pytest.mark.parametrize(
    "lines",
    [
        "name,value|Ada,1|Bo,2|Cy,3",
        "name,value|Ada,125|Bo,250|Cy,375",
        "name,value|Ada,1|Bo,1|Cy,2|Di,1|Ed,2",
        "name,value,note|Ada,1,x|Bo,2,y|Cy,3,",
        "name,value,city|Ada,4,Rome|Bo,2,Oslo|Cy,7,Bern|Di,13,Riga",
        "name,value|Ada,n/a|Bo,2|Cy,5",
        "name,value|Total Wine,5|Bo,2",
        "name,value,city|Total,5,Paris|Bo,2,Oslo",
        "name,value|Ada,1|Mary Ann Smith,|Bo,2",
        "name,value|Ada,1||Bo,2|Cy,5",
        "name,value||Ada,1||Bo,||Cy,5",
    ],
)
def test_ordinary_rows_all_run(read_csv, lines):
    assert len(read_csv(lines).values) == len([line for line in lines.split("|")[1:] if line])


def test_a_row_can_be_declared_data(read_csv):
    assert list(read_csv("name,value|Shell,1|Total,5", keep_rows=[3]).values) == [2, 3]


@pytest.mark.parametrize("formula", ["=SUM(B2:B3)", "=SUBTOTAL(9,$B$2:B3)", "=B2+B3", "=SUBTOTAL(109,Staff[value])"])
def test_a_row_whose_formula_adds_up_its_column_is_skipped(read_xlsx, formula):
    table = read_xlsx(["name", "value"], ["Ada", 1], ["Bo", 2], ["Samtals", formula], ["Cy", 5])
    assert (list(table.values), table.skipped) == ([2, 3, 5], {4: "a row of totals"})


@pytest.mark.parametrize("formula", ["=SUM(B$2:B3)", "=C2+1", "=C2+B3", "=SUM(D3:F3)", "=SUM(Other!C1:C2)"])
def test_a_running_total_or_a_rows_own_sum_is_data(read_xlsx, formula):
    assert list(read_xlsx(["name", "value", "other"], ["Ada", 1, 1], ["Bo", 2, formula]).values) == [2, 3]


def test_merged_header_lines_and_notes_are_skipped(read_xlsx):
    rows = [["name", "value", "weight"], [None, None, "(kg)"], ["Ada", "a", 4], ["Exported today"], ["Bo", "b", 5]]
    table = read_xlsx(*rows, merged=["A1:A2", "B1:B2", "A4:C4"])
    assert list(table.values) == [3, 5]
    assert table.notes == ["Skipping row 2: a line of the header.", "Skipping row 4: a note merged across the table."]
    with pytest.raises(SetupError, match=r"row 4 .* merged over several columns"):
        read_xlsx(*rows, merged=["A1:A2", "B1:B2", "A4:B4"])
