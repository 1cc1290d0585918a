"""A batch never submits a recorded value in place of a row's own."""

import pytest

from browseruse import Batch
from browseruse.core.errors import SetupError

FLOW = """\
task: Claim for {{name}} on {{date}}
url: http://127.0.0.1/
variables: {name: Ada, date: RECORDED}
steps:
- {type_text: Name, text: "{{name}}"}
- {type_text: Year, text: "2026"}
"""
THEN = '- {click: Save, then: "Saved for {{date}}"}'
EXPECT = '- expect: "{{date}}"'


@pytest.fixture
def plan(tmp_path):
    def plan(rows, last_step="", recorded="2026-12-14", **options):
        (tmp_path / "flow.yaml").write_text(FLOW.replace("RECORDED", recorded) + last_step)
        (tmp_path / "rows.csv").write_text(rows, encoding="utf-8")
        return Batch(tmp_path / "flow.yaml", tmp_path / "rows.csv", tmp_path / "out.csv", **options).plan()

    return plan


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("name,date\nBo,2026-12-14\nCy,2027-11-23\n", 'row 3, column "date": no step uses date'),
        ("name,DATE *\nBo,2027-11-23\n", 'row 2, column "DATE ."'),
        ("name,date\nBo,\n", "row 2"),
        ("name,date\nBo,01/02/2027\n", "row 2"),
        ("name,日期\nBo,2027-11-23\n", 'recorded "2026-12-14", whatever the column "日期"'),
    ],
)
def test_a_value_that_no_step_enters_is_refused(plan, rows, message):
    with pytest.raises(SetupError, match=message):
        plan(rows)


@pytest.mark.parametrize("check", [THEN, EXPECT])
def test_a_recorded_variable_that_is_only_checked_is_refused(plan, check):
    with pytest.raises(SetupError, match=r"row 2 .* no step enters it"):
        plan("name,date\nBo,2027-11-23\n", check)
    with pytest.raises(SetupError, match="no step enters it"):
        plan("name\nBo\n", check, variables={"date": "2027-11-23"})
    assert plan("name,date\nBo,2027-11-23\n", check, recorded="null") == {2: {"name": "Bo", "date": "2027-11-23"}}


def test_a_table_that_agrees_with_the_recorded_value_runs(plan):
    assert plan("name\nBo\n") == {2: {"name": "Bo"}}
    assert plan("name,date,team\nBo,14/12/2026,Red\n") == {2: {"name": "Bo"}}
    assert plan("name,team\nBo,Red\n", variables={"date": "2026-12-14"}) == {2: {"name": "Bo"}}
