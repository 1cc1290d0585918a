"""Placeholders that move and format dates and numbers, and the checks on values before a flow is played."""

import random
from datetime import date, timedelta
from pathlib import Path

import pytest

from browseruse import Flow
from browseruse.batch.journal import Entry, open_journal
from browseruse.batch.run import Batch
from browseruse.core.errors import SetupError
from browseruse.flows.filters import split_items
from browseruse.flows.record.labels import has_only_counts, positions_named
from browseruse.flows.record.naming import FieldClues
from browseruse.flows.record.templater import Templater
from browseruse.flows.variables import fill, fill_url, relative_days, with_days_filled

VALUES = relative_days({"@today": "2032-03-31"}) | {"day": "2031-01-05", "sum": "1840.5", "flag": "是", "none": ""}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{@yesterday}} {{@tomorrow}}", "2032-03-30 2032-04-01"),
        ("{{@today|-1 month|start of month}}", "2032-02-01"),
        ("{{ @today | -1 month | end of month | %d.%m.%Y }}", "29.02.2032"),
        ("{{@today|-1 quarter|start of quarter}}/{{@today|end of year}}", "2031-10-01/2032-12-31"),
        ("{{@today|start of week}} {{@today|+2 weeks}}", "2032-03-29 2032-04-14"),
        ("{{day|%B %-d, %Y}} {{day|%m}}", "January 5, 2031 01"),
        ("{{sum|#,##0.00}} {{sum|#.##0,00}} {{sum|0}}", "1,840.50 1.840,50 1840.5"),
        ("{{flag|On/Off}}", "On"),
        ("{{none|%Y}}", ""),
        ("{{day|upper}} {{sum | round(2)}}", "{{day|upper}} {{sum | round(2)}}"),
    ],
)
def test_filters(template, text):
    assert fill(template, VALUES) == text


def test_a_formatted_value_cannot_change_the_shape_of_a_url():
    assert fill_url("/report?from={{day|%d/%m/%Y}}", VALUES) == "/report?from=05%2F01%2F2031"


@pytest.mark.parametrize(
    ("template", "value"),
    [("{{x|%d}}", "03/04/2031"), ("{{x|0.00}}", "1,250"), ("{{x|Y/N}}", "maybe"), ("{{x|%Q}}", "2031-01-05")],
)
def test_a_value_that_is_unclear_is_refused(template, value):
    with pytest.raises(SetupError, match=r"^x: "):
        fill(template, {"x": value})


def test_only_what_the_user_wrote_holds_relative_dates():
    flow = Flow.model_validate({"variables": {"a": "{{@yesterday}}"}, "steps": [{"goto": "/{{a}}/{{b}}"}]})
    assert flow.values({"@today": "2031-03-01", "b": "{{@today}}"}) == {"a": "2031-02-28", "b": "{{@today}}"}
    assert with_days_filled({"@today": "2031-03-01", "b": "{{@today|%Y}} {{c}}"})["b"] == "2031 {{c}}"
    assert flow.to_yaml().startswith("version: 2")


def test_a_respelled_date_gives_other_dates_in_the_same_spelling():
    chance = random.Random(7)
    for _ in range(100):
        recorded = date(2031, chance.randint(1, 9), chance.randint(13, 28))
        other = recorded + timedelta(days=chance.randint(1, 900))
        style = chance.choice(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "Due %m/%d/%Y at the latest"])
        template = Templater({"day": recorded.isoformat()}).typed(recorded.strftime(style))
        assert fill(template, {"day": other.isoformat()}) == other.strftime(style)


def test_a_hint_decides_whether_the_day_or_the_month_comes_first():
    templater = Templater({"day": "2031-05-05"})
    templater.begin(FieldClues("Due", placeholder="mm/dd/yyyy"))
    assert templater.typed("05/05/2031") == "{{day|%m/%d/%Y}}"


def test_items_of_a_cell():
    assert split_items("Excel, SQL") == ["Excel", "SQL"]
    assert split_items("Byron, Ada; Chen, Bo;") == ["Byron, Ada", "Chen, Bo"]


def test_counts_and_names_in_labels():
    for label in ("Pay €34.00 now", "Issues 45", "Delete 3 rows", "Show 1 result"):
        assert has_only_counts(label, [], "")
    for label in ("Book Room 12", "Step 2", "12", "Reports 2031", "3 Main Street"):
        assert not has_only_counts(label, [], "")
    assert not has_only_counts("Donate €20.00", [], "Donate €20")


def test_words_that_name_a_position():
    assert positions_named("Approve the first request") == ["first"]
    assert positions_named("Enter the first name, for the last month") == []


def batch_of(rows, steps, **options):
    Path("flow.yaml").write_text(f"url: http://127.0.0.1/\nsteps:\n{steps}", encoding="utf-8")
    Path("rows.csv").write_text(rows, encoding="utf-8")
    return Batch("flow.yaml", "rows.csv", "out.csv", **options)


def test_a_batch_refuses_a_cell_that_is_neither_yes_nor_no():
    with pytest.raises(SetupError, match='row 3: remote: "maybe" is neither yes nor no'):
        batch_of("remote\n是\nmaybe\n", "- {set_checked: Remote, checked: '{{remote}}'}")


def test_a_batch_keeps_its_day_when_it_is_resumed_and_does_not_pass_for_another_days():
    def load(variables, statuses=()):
        batch = batch_of("name\nAda\nBo\n", "- {type_text: Note, text: '{{name}} {{@today}}'}", variables=variables)
        with open_journal(Path("out.csv.journal")) as journal:
            batch._load_table(journal)
            for number, status in enumerate(statuses, 2):
                journal.write(number, Entry(status))
            journal.commit()
        return batch

    load({"@today": "2020-01-31"}, ["done"])
    resumed = load({}, ["done", "done"])
    assert resumed._job.variables["@today"] == "2020-01-31"
    with pytest.raises(SetupError, match="ran with the dates of 2020-01-31"):
        load({})
