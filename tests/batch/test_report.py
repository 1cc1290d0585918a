"""The report of a batch, as a browser shows it."""

import pytest
from playwright.sync_api import expect

from browseruse import Batch
from browseruse.batch import report
from browseruse.batch.journal import Entry, Evidence, open_journal
from browseruse.batch.matching import digest, load_table
from browseruse.batch.spreadsheet.table import read_table
from browseruse.flows.format import Flow

MARKUP = "<img src=x onerror=document.write(1)>"


@pytest.fixture
def open_report(page, tmp_path):
    """Open the report of a batch whose rows have all run."""

    def open_report(*entries):
        flow = Flow.model_validate({"url": "http://127.0.0.1/", "steps": [{"type_text": "Name", "text": "{{name}}"}]})
        rows = tmp_path / "rows.csv"
        rows.write_text("name,salary\n" + "".join(f"{MARKUP}{n},private\n" for n in range(len(entries))))
        with open_journal(tmp_path / "out.csv.journal") as journal:
            load_table(journal, read_table(rows, {"name": None}), digest([flow.to_yaml(), {}, None]))
            journal.commit()
            for number, entry in enumerate(entries, 2):
                journal.write(number, entry)
        Batch(flow, rows, tmp_path / "out.csv", report=tmp_path / "report.html").run()
        page.goto((tmp_path / "report.html").as_uri())

    return open_report


def test_the_report_shows_the_counts_and_each_failure_as_text(page, open_report, tmp_path):
    evidence = Evidence(tmp_path / "row.png", tmp_path / "row.txt")
    page.screenshot(path=evidence.screenshot)
    evidence.text.write_text(f"李明 {MARKUP}", encoding="utf-8")
    gone = Evidence(screenshot=tmp_path / "gone.png")
    open_report(Entry("done"), Entry("failed", MARKUP, evidence=evidence), Entry("uncertain", "late", evidence=gone))

    expect(page.locator("h1")).to_have_text("2 rows need attention")
    expect(page.locator(".counts dd")).to_have_text(["1", "1", "1", "0", "0"])
    expect(page.locator("h3")).to_have_text(["Row 4 uncertain", "Row 3 failed"])
    expect(page.locator("#row-3 :is(.error, dd, pre)")).to_have_text([MARKUP, f"{MARKUP}1", f"李明 {MARKUP}"])
    expect(page.locator("img")).to_have_js_property("naturalWidth", page.viewport_size["width"])
    expect(page.locator("#row-4")).to_contain_text("gone.png")
    assert "private" not in page.content()


def test_a_report_of_many_failures_stays_small(page, open_report, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_ROWS_SHOWN", 2)
    monkeypatch.setattr(report, "MAX_EVIDENCE_BYTES", 15)
    (tmp_path / "row.txt").write_text("ten bytes.")
    open_report(*[Entry("failed", "no", evidence=Evidence(text=tmp_path / "row.txt"))] * 4)
    expect(page.locator("pre")).to_have_count(1)
    expect(page.locator("#row-3")).to_contain_text("row.txt")
    expect(page.locator(".more")).to_contain_text("2 more")
