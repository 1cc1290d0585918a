"""The journal and the row queue in front of it, with no browser."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from browseruse.batch.journal import Entry, open_journal
from browseruse.batch.matching import load_table
from browseruse.batch.row_queue import Claim, RowQueue, interval_of
from browseruse.batch.spreadsheet.cells import Row
from browseruse.batch.spreadsheet.table import Table
from browseruse.core.errors import SetupError


def table_of(names, variable="name"):
    rows = [Row(number, [name]) for number, name in enumerate(names, 2)]
    return Table([variable], rows, {variable: 0}, values={row.number: {variable: row.cells[0]} for row in rows})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.csv.journal"


@pytest.fixture
def journal_of(path):
    @contextmanager
    def journal_of(names, flow="flow", variable="name", **options):
        with open_journal(path) as journal:
            load_table(journal, table_of(names, variable), flow, **options)
            journal.commit()
            yield journal

    return journal_of


@pytest.fixture
def after(journal_of):
    """The statuses after a change to a batch in which a is done, b failed, c was under way and d is pending."""
    with journal_of("abcd") as journal:
        queue = RowQueue(journal, table_of("abcd").values, [2, 3, 4, 5])
        queue.report(queue.take().number, Entry("done", output={"id": "7"}))
        queue.report(queue.take().number, Entry("failed", "no"))
        queue.take()

    def after(names, **options):
        with journal_of(names, **options) as journal:
            return " ".join(journal.statuses().values())

    return after


def test_a_row_is_uncertain_from_the_moment_it_is_handed_out(after):
    assert after("abcd") == "done failed uncertain pending"


@pytest.mark.parametrize(
    ("names", "options", "message", "accepted"),
    [
        ("abcde", {}, r"input \(new or edited: row 6\) changed", "done failed uncertain pending pending"),
        ("dcba", {}, "input changed", "pending uncertain failed done"),
        ("aBcd", {}, "new or edited: row 3", "done pending uncertain pending"),
        ("aabcd", {}, "new or edited: row 3", "done pending failed uncertain pending"),
        ("bd", {}, "input changed", "failed pending"),
        ("abcd", {"flow": "another"}, "flow .* changed", "done failed uncertain pending"),
    ],
)
def test_a_change_is_noticed_and_can_be_accepted(after, names, options, message, accepted):
    with pytest.raises(SetupError, match=message):
        after(names, **options)
    assert after(names, accept_changes=True, **options) == accepted
    assert after(names, **options) == accepted


def test_a_submitted_row_that_is_taken_out_and_put_back_stays_submitted(after):
    after("bd", accept_changes=True)
    assert after("abcde", accept_changes=True) == "done failed uncertain pending pending"


def test_a_change_that_could_submit_a_row_twice_cannot_be_accepted(after):
    with pytest.raises(SetupError, match="submitted as row 2 is gone, and row 2 may be the same"):
        after("Abcd", accept_changes=True)
    with pytest.raises(SetupError, match="began with the columns name and now has user"):
        after("abcd", variable="user", accept_changes=True)
    assert after("abcd") == "done failed uncertain pending"
    assert after("Abcd", restart=True) == "pending pending pending pending"


def test_anything_may_change_before_a_row_has_run(journal_of):
    with journal_of("ab"):
        pass
    with journal_of("xyz", flow="another", variable="user") as journal:
        assert journal.statuses() == {2: "pending", 3: "pending", 4: "pending"}


def test_a_second_copy_is_refused(journal_of):
    with journal_of("ab") as journal:
        journal.write(2, Entry("done"))
        with pytest.raises(SetupError, match="already running"), journal_of("ab"):
            pass


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version = 3", "version 3.*upgrade"), ("application_id = 1", "not a batch's journal")]
)
def test_a_newer_or_foreign_journal_is_refused(after, path, pragma, message):
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA {pragma}")
    with pytest.raises(SetupError, match=message):
        after("abcd")


def test_a_damaged_journal_is_refused(after, path):
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(SetupError, match="cannot use the journal"):
        after("abcd")


def test_racing_workers_get_each_row_once(journal_of):
    names = [str(n) for n in range(60)]
    with journal_of(names) as journal, ThreadPoolExecutor(8) as pool:
        queue = RowQueue(journal, table_of(names).values, journal.statuses())
        taken = pool.map(lambda _: [claim.values["name"] for claim in iter(queue.take, None)], range(8))
        assert sorted((name for each in taken for name in each), key=int) == names


def test_a_row_that_is_given_back_is_as_it_was(journal_of):
    with journal_of("ab") as journal:
        journal.write(2, Entry("failed", "the first time"))
        queue = RowQueue(journal, table_of("ab").values, [2, 3])
        queue.give_back(queue.take().number)
        assert journal.read(2) == Entry("failed", "the first time")
        assert queue.take() == Claim(2, {"name": "a"})


def test_the_rate_spaces_the_starts_and_saves_nothing_up(journal_of):
    now = 0.0
    with journal_of("abc") as journal:
        queue = RowQueue(journal, table_of("abc").values, [2, 3, 4], interval_of("120/min"), clock=lambda: now)
        assert (queue.take().number, queue.take()) == (2, 0.5)
        assert journal.read(3).status == "pending"
        now = 60.0
        assert (queue.take().number, queue.take()) == (3, 0.5)


@pytest.mark.parametrize("rate", ["30", "0/s", "-1/s", "2/day", "fast"])
def test_an_unclear_rate_is_refused(rate):
    with pytest.raises(SetupError, match="like 2/s"):
        interval_of(rate)


def test_failures_in_a_row_close_the_queue(journal_of):
    with journal_of("abcde") as journal:
        queue = RowQueue(journal, table_of("abcde").values, journal.statuses(), max_failures=2)
        for status in ("failed", "done", "failed", "uncertain"):
            queue.report(queue.take().number, Entry(status))
        assert (queue.take(), queue.closed) == (None, "2 rows in a row did not succeed")
