"""Files as people save them give the values that were meant, or a message that names the cause."""

import datetime as dt
import io
import re
import zipfile

import openpyxl
import pytest
from openpyxl.styles.numbers import BUILTIN_FORMATS

from browseruse.batch.spreadsheet import cells, table
from browseruse.batch.spreadsheet.table import read_table
from browseruse.core.errors import SetupError

VARIABLES = {"first_name": "Ada", "zip": "10001"}
MEANT = [{"first_name": "Hopper, Zoë", "zip": "01234"}, {"first_name": "李明", "zip": "00501"}]
CLEAN = 'first_name,zip\n"Hopper, Zoë",01234\n李明,00501\n'


@pytest.fixture
def read(tmp_path):
    def read(content, variables=VARIABLES, **options):
        path = tmp_path / "rows"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, variables, **options)

    return read


def workbook(*rows, **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, style in formats.items():
        book.active[place].number_format = style
    return book


def values(found):
    return list(found.values.values())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n") + ",,\n,,\n",
        CLEAN.replace("\n", "\n \n\n"),
        CLEAN.replace("ë", "e\u0308").replace(" ", "\xa0").replace("明", "明\0\u200b "),
        CLEAN.replace("first_name,zip", "First Name *, ZIP "),
        CLEAN.replace("李明", "first_name,zip\n李明"),
        "Staff, by zip\n,\n# Exported: 2024-09-16\n" + CLEAN,
        "Who,Where\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        "sep=;\nfirst_name;zip\nHopper, Zoë;01234\n李明;00501",
        '"first_name";"zip"\n"Hopper, Zoë";"01234"\n"李明";"00501"',
        "zip\tnote\tFirstName\n01234\t\tHopper, Zoë\n00501\ta;b\t李明\n",
        'first_name, zip, note\n "Hopper, Zoë", 01234\n李明, 00501, x\n',
    ],
)
def test_a_csv_however_it_is_saved(read, content):
    assert values(read(content)) == MEANT


def test_a_byte_order_mark_or_a_very_long_cell_is_no_obstacle(read):
    assert values(read(CLEAN.encode("utf-16"))) == MEANT
    assert values(read(f'first_name,zip,body\nAda,1,"{"x" * 140_000}"\n')) == [{"first_name": "Ada", "zip": "1"}]


def test_another_encoding_is_asked_for_and_never_guessed(read):
    encoding = "gb18030"
    with pytest.raises(SetupError, match=r"not UTF-8.*--encoding"):
        read(CLEAN.encode(encoding))
    assert values(read(CLEAN.encode(encoding), encoding=encoding)) == MEANT


def test_rows_have_the_numbers_that_a_spreadsheet_shows(read):
    found = read('Title\n\nfirst_name,zip,note\n"two\r\nlines",1,\n\n,,only a note\nBo,,\nBo,,\n')
    assert found.values == {
        4: {"first_name": "two\nlines", "zip": "1"},
        7: {"first_name": "Bo", "zip": ""},
        8: {"first_name": "Bo", "zip": ""},
    }
    assert found.notes == [
        "Skipping row 6, with no value for any variable.",
        'The column "zip" is empty in rows 7, 8.',
        "The values of an earlier row come again in row 8. Each row is run.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("first_name,zip\n", "no rows below"),
        ("first_name,zip,note\n,,x\n", "no values for first_name, zip"),
        ("frist name,zip\nAda,1\n", r'no column for first_name \(is it "frist name"\?\).*--var first_name='),
        ("Ada,1\nBo,2\n", "no column for first_name, zip; row 1 has Ada, 1"),
        ("first_name,zip,ZIP\nAda,1,2\n", 'more than one column for the variable zip, "zip" and "ZIP"'),
        ("first_name,zip\nHopper, Grace,1\n", "row 2 has 3 cells and the header 2"),
        ("first_name,zip,\nHopper, Grace,1,\n", "row 2 has 4 cells and the header 3"),
        (CLEAN + "Exported by payroll\n", "row 4 has 1 cell and"),
        ('first_name,zip\n"Ada,1\nBo,2\n', "row 2: a quoted cell does not end"),
        ("first_name,zip\n" + "Ada,1\n" * 40 + '"Bo,2\n', "row 42: a quoted cell does not end"),
        (CLEAN + "合计,1735\n", "row 4 .* totals"),
        (CLEAN.replace("zip\n", "zip\n,(code)\n"), "row 2 .* units"),
        (CLEAN + "Bo,#N/A\n", 'row 4, column "zip": #N/A is a spreadsheet\'s error'),
        (CLEAN + "Bo,1.23457E+11\n", "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_what_is_unclear_is_refused_by_name(read, content, message):
    with pytest.raises(SetupError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("value", "style", "typed"),
    [
        (501, "00000", "00501"),
        (123456, "00000", "123456"),
        (12345678, r"000\-00\-0000", "012-34-5678"),
        ("00501", "@", "00501"),
        (20.0, "General", "20"),
        (13800138000, "General", "13800138000"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "0.00E+00", "0.0000001"),
        (1234.5, '"$"#,##0.00', "1234.50"),
        (10 / 3, "0.00", "3.33"),
        (2.5, "0.0#", "2.5"),
        (-1234.5, "#,##0.00_);[Red](#,##0.00)", "-1234.50"),
        (0, r'_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_);_(@_)', "0.00"),
        (5, BUILTIN_FORMATS[44], "5.00"),
        (1234.5, r"#\ ##0.00\ [$€-40C]", "1234.50"),
        (1234, r"#\ ##0", "1234"),
        (1234567, r"[>=10000000]##\,##\,##\,##0;[>=100000]##\,##\,##0;##,##0", "1234567"),
        (12, '"$"0', "12"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (1234567890, r"000\.000\.000\-00", "012.345.678-90"),
        (1234567000189, r'00"."000"."000"/"0000"-"00', "01.234.567/0001-89"),
        (2125551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(212) 555-1234"),
        (5551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "555-1234"),
        (42, '"INV-"0000', "INV-0042"),
        (42, '"INV-"General', "INV-42"),
        (1701234567, '"0"#', "01701234567"),
        ("A7", '"INV-"@', "INV-A7"),
        (1, '"Yes";;"No"', "Yes"),
        (0, '"Yes";;"No"', "No"),
        (0, "+0;-0;0", "0"),
        (0.075, "0.00%", "7.50%"),
        (dt.datetime(2024, 2, 1, 14, 30, 5), "dd/mm/yyyy", "2024-02-01"),
        (dt.datetime(2024, 2, 1, 14, 30, 5), "h:mm", "14:30"),
        (dt.date(2024, 2, 1), "[$-F800]dddd, mmmm dd, yyyy", "2024-02-01"),
        (dt.date(2028, 2, 1), "mmm-yy", "2028-02"),
        (dt.date(2028, 2, 1), "yyyy", "2028"),
        (dt.time(0, 5, 30), "mm:ss", "05:30"),
        (dt.timedelta(hours=30), "[h]:mm", "30:00"),
        (0.07, "0%", "7%"),
        (True, "General", "TRUE"),
        (dt.date(2024, 1, 31), "mm-dd-yy", "2024-01-31"),
        (dt.datetime(2024, 1, 31, 9, 5), "m/d/yy h:mm", "2024-01-31 09:05"),
        (dt.datetime(2024, 1, 31), "m/d/yy h:mm", "2024-01-31 00:00"),
        (dt.time(9, 5), "h:mm", "09:05"),
        (dt.timedelta(hours=30), "[h]:mm:ss", "30:00:00"),
    ],
)
def test_a_workbook_cell_is_typed_as_it_was_meant(read, value, style, typed):
    assert values(read(workbook(["x"], [value], A2=style), {"x": None})) == [{"x": typed}]


@pytest.mark.parametrize(
    ("value", "message"),
    [("=1+1", "never calculated"), ("#REF!", "error"), (110101199003070000, "more digits than a spreadsheet keeps")],
)
def test_a_lost_value_matters_only_in_a_column_that_is_used(read, value, message):
    book = workbook(["x", "y"], ["a", value])
    assert values(read(book, {"x": None})) == [{"x": "a"}]
    with pytest.raises(SetupError, match=f'row 2, column "y": .*{message}'):
        read(book, {"y": None})


def test_the_table_is_found_among_sheets_titles_and_merged_cells(read):
    book = workbook(["Read me first"])
    sheet = book.create_sheet("Staff")
    for row in ([None, "Staff"], [], [None, "First name", "Zip"], [None, "Ada", 1], [None, "Bo"]):
        sheet.append(row)
    sheet.merge_cells("B1:C1")
    sheet.merge_cells("C4:C5")
    sheet["XFD1048576"].number_format = "0"
    assert read(book).values == {4: {"first_name": "Ada", "zip": "1"}, 5: {"first_name": "Bo", "zip": "1"}}

    del sheet["XFD1048576"]
    book.copy_worksheet(sheet).row_dimensions[5].hidden = True
    with pytest.raises(SetupError, match="on the sheets Staff, Staff Copy: choose one with --sheet"):
        read(book)
    with pytest.raises(SetupError, match="no sheet called Other: it has Sheet, Staff, Staff Copy"):
        read(book, sheet="Other")
    with pytest.raises(SetupError, match="hides row 5"):
        read(book, sheet="Staff Copy")
    assert len(read(book, sheet="staff").rows) == 2


@pytest.mark.parametrize(
    ("recorded", "texts", "typed"),
    [
        ("2000-01-02", ["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        ("2000-01-02", ["1/2/2024", "1/31/2024"], ["2024-01-02", "2024-01-31"]),
        ("2000-01-02", ["2024/1/2", "2024年1月2日", "2 Jan 2024", "2.1.2024"], ["2024-01-02"] * 4),
        ("2000-01-02", ["soon", "2024-13-45"], ["soon", "2024-13-45"]),
        ("31.12.2000", ["2024-01-02"], ["02.01.2024"]),
        ("31/12/2000", ["01/02/2024"], ["01/02/2024"]),
        ("31/12/2000", ["01/02/2024", "01/31/2024"], ["02/01/2024", "31/01/2024"]),
        ("01/02/2000", ["03/04/2024"], ["03/04/2024"]),
        ("9.5", ["12,5", "1,234.5", "1.234,5", "1 234,5", "１２.５"], ["12.5", "1234.5", "1234.5", "1234.5", "12.5"]),
        ("9.5", ["1.234,50", "2.500", "0,75", "1,250"], ["1234.50", "2500", "0.75", "1.250"]),
        ("9.5", ["1,234", "2.500", "0.75"], ["1234", "2.500", "0.75"]),
        ("9,5", ["12.5", "1,234.50"], ["12,5", "1234,50"]),
        ("7", ["2.500", "0,75"], ["2500", "0,75"]),
        ("31/12/2000", ["2024-02-01 00:00:00"], ["01/02/2024"]),
        ("31/12/2000 09:00", ["2024-02-01T14:30"], ["01/02/2024 14:30"]),
        ("7", ["12.0", "007", "2.5E-01", "12,5"], ["12", "007", "0.25", "12,5"]),
        ("a word", ["01/02/2024", "1,234", "12.0", "45322"], ["01/02/2024", "1,234", "12.0", "45322"]),
    ],
)
def test_dates_and_numbers_are_spelt_as_the_flow_was_recorded(read, recorded, texts, typed):
    found = read("x;y\n" + "".join(f"{cell};y\n" for cell in texts), {"x": recorded})
    assert [each["x"] for each in values(found)] == typed
    assert bool(found.notes and "is typed as" in found.notes[0]) == (texts != typed)


@pytest.mark.parametrize(
    ("recorded", "cell", "message"),
    [
        ("2000-01-02", "01/02/2024", "day or the month first"),
        ("2000-01-02", "45322", "not a whole date"),
        ("2000-01-02", "1/31/24", "not a whole date"),
        ("01/02/2000", "2024-03-04", "--date-format %d/%m/%Y or %m/%d/%Y"),
        ("9.5", "1,234", "decimal or a thousands comma"),
        ("9.5", "2.500", "decimal or a thousands point"),
        ("2000-01-02", "2024-02-01 14:30", "has a time of day"),
    ],
)
def test_an_ambiguous_date_or_number_is_refused(read, recorded, cell, message):
    with pytest.raises(SetupError, match=message):
        read(f"x;y\n{cell};y\n", {"x": recorded})


def test_workbook_dates_and_numbers_follow_the_site(read):
    book = workbook(["day", "price"], [dt.date(2024, 3, 4), 12.5])
    found = read(book, {"day": None, "price": "3,20"}, date_format="%m/%d/%Y")
    assert values(found) == [{"day": "03/04/2024", "price": "12,5"}]


@pytest.mark.parametrize(
    ("value", "style", "recorded", "typed"),
    [
        (dt.datetime(2024, 2, 1), "YYYY-MM-DD HH:MM:SS", "31/12/2000", "01/02/2024"),
        (dt.datetime(2024, 2, 1, 14, 30, 5), "dd/mm/yyyy", "31/12/2000", "01/02/2024"),
        (dt.datetime(2024, 2, 1, 14, 30), "m/d/yy h:mm", "2000-12-31T09:00", "2024-02-01T14:30"),
        (dt.date(2028, 2, 1), "yyyy-mm", "12/30", "02/28"),
        (dt.date(2024, 1, 2), "d-mmm", "2000-12-31", "2024-01-02"),
        (dt.time(14, 30), "h:mm", "9:00 AM", "2:30 PM"),
        (12, '0" kg"', "7", "12"),
        (12, '"No. "0', "No. 7", "No. 12"),
    ],
)
def test_a_workbook_cell_follows_the_recorded_value(read, value, style, recorded, typed):
    assert values(read(workbook(["x"], [value], A2=style), {"x": recorded})) == [{"x": typed}]


@pytest.mark.parametrize(
    ("value", "style", "recorded", "message"),
    [
        (1.239, "0.00", None, "is shown rounded, as 1.24"),
        (1500, "#,##0,", None, "has the format"),
        (1.5, "# ?/?", None, "has the format"),
        (12, "[DBNum2]General", None, "has the format"),
        (12, ";;;", None, "has the format"),
        (1.5, "0000", None, "has the format"),
        (dt.date(2024, 1, 2), "dddd", None, "has the format"),
        (dt.date(2024, 1, 2), "d-mmm", "1-2", "without its year"),
        (dt.date(2028, 2, 1), "yyyy-mm", "2000-12-31", "is a month"),
        (dt.date(2028, 2, 1), "yyyy-mm-dd", "2000-12", "is a day"),
        (dt.datetime(2024, 2, 1, 14, 30), "m/d/yy h:mm", "2000-12-31", "has a time of day"),
    ],
)
def test_a_cell_that_cannot_be_typed_as_it_is_shown_is_named(read, value, style, recorded, message):
    with pytest.raises(SetupError, match=f'row 2, column "x": .*{message}'):
        read(workbook(["x"], [value], A2=style), {"x": recorded})


def edited(book, *changes):
    """Return a workbook's bytes with patterns replaced in its XML, to get what openpyxl would not write."""
    saved, result = io.BytesIO(), io.BytesIO()
    book.save(saved)
    with zipfile.ZipFile(saved) as before, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as after:
        for name in before.namelist():
            xml = before.read(name).decode()
            for pattern, replacement in changes:
                xml = re.sub(pattern, replacement, xml)
            after.writestr(name, xml)
    return result.getvalue()


def test_a_placeholder_for_a_formulas_value_is_not_typed(read):
    book = workbook(["x"], ["=21*2"])
    zero = (r"<v ?/>|<v></v>", "<v>0</v>")
    with pytest.raises(SetupError, match="never calculated"):
        read(edited(book, zero), {"x": None})
    assert values(read(edited(book, zero, (' fullCalcOnLoad="1"', "")), {"x": None})) == [{"x": "0"}]


def test_chinese_excels_built_in_dates_are_not_typed_as_serial_numbers(read):
    book = workbook(["x"], [45322], A2="0.00")
    assert values(read(edited(book, ('numFmtId="2"', 'numFmtId="31"')), {"x": None})) == [{"x": "2024-01-31"}]
    with pytest.raises(SetupError, match="depends on the language"):
        read(edited(book, ('numFmtId="2"', 'numFmtId="57"')), {"x": None})


def test_ranges_of_whole_columns_are_not_filled_in(read):
    book = workbook(["x", "team"], ["a", "Red"], ["b"])
    book.active.merged_cells.add("B2:B1048576")
    book.active.merged_cells.add("D1:XFD1048576")
    assert values(read(book, {"x": None, "team": None})) == [{"x": "a", "team": "Red"}, {"x": "b", "team": "Red"}]


def test_a_record_merged_over_two_rows_runs_once(read):
    book = workbook(["x"], ["a"])
    book.active.merge_cells("A2:A3")
    assert values(read(book, {"x": None})) == [{"x": "a"}]


def test_a_long_text_that_many_cells_share_counts_each_time(read, monkeypatch):
    monkeypatch.setattr(cells, "MAX_MEGABYTES", 1)
    book = workbook(["x", "y"], ["a", "y" * 30_000], *[["b"]] * 40)
    book.active.merge_cells("B2:B42")
    with pytest.raises(SetupError, match="limit of 1 MB when unpacked"):
        read(book, {"x": None})


def test_a_small_workbook_of_countless_empty_cells_is_refused_before_it_is_parsed(read):
    row = f"<row>{'<c/>' * 3_000_000}</row></sheetData>"
    with pytest.raises(SetupError, match="limit of 30 MB when unpacked"):
        read(edited(workbook(["x"], ["a"]), ("</sheetData>", row)), {"x": None})


def test_the_limits(read, monkeypatch, tmp_path):
    monkeypatch.setattr(table, "MAX_ROWS", 2)
    monkeypatch.setattr(cells, "MAX_MEGABYTES", 1)
    assert values(read(CLEAN)) == MEANT
    with pytest.raises(SetupError, match="limit of 2 rows"):
        read(CLEAN + "Bo,1\n")
    with pytest.raises(SetupError, match="limit of 1 MB"):
        read(CLEAN + "\n" * 10**6)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 2 * 10**6)
    with pytest.raises(SetupError, match="limit of 1 MB when unpacked"):
        read_table(tmp_path / "packed.xlsx", VARIABLES)


def test_more_than_a_number_where_the_flow_has_one_is_typed_with_a_note(read):
    found = read("weight\n3\n12 kg\n$4\n", {"weight": "9.5"})
    assert [each["weight"] for each in values(found)] == ["3", "12 kg", "$4"]
    assert found.notes == [
        'The column "weight" is not a number like the flow\'s 9.5 in rows 3, 4. "12 kg" is typed as it stands.'
    ]
