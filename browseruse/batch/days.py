"""Which day `{{@today}}` is for a batch. All its rows get the same one, even those that run after midnight."""

from __future__ import annotations

from collections.abc import Mapping

from browseruse.batch.journal import Journal
from browseruse.batch.matching import input_digest
from browseruse.batch.spreadsheet.table import Table
from browseruse.core.errors import SetupError
from browseruse.flows.format import Flow
from browseruse.flows.variables import TODAY, has_relative_date


def uses_relative_dates(flow: Flow, variables: Mapping[str, str]) -> bool:
    """Return whether what the batch does depends on the day."""
    texts = [flow.url or "", *variables.values()]
    texts += [default or "" for name, default in flow.variables.items() if name not in variables]
    texts += [text for step in flow.walk() for text in step.own_texts()]
    return any(has_relative_date(text) for text in texts)


def day_to_go_on_with(
    journal: Journal, table: Table, today: str, *, is_given: bool, retries: bool, accept_changes: bool
) -> str:
    """Return the day for the rows that run now: the journal's for a batch that is resumed, and otherwise `today`.

    `is_given` is whether the user named the day. Raises SetupError if rows of another day could pass for today's.
    """
    before = journal.stored_batch()
    statuses = set(journal.statuses().values())
    if not before or before.day in ("", today) or statuses <= {"pending"} or accept_changes:
        return today
    is_unfinished = "pending" in statuses
    is_same_input = before.input == input_digest(table)
    if is_same_input and (is_unfinished or retries) and not is_given:
        return before.day
    if before.key_column and not is_unfinished:
        return today  # each key runs once, on the day on which it first comes
    raise SetupError(
        f"this batch ran with the dates of {before.day}, and now they would be those of {today}: "
        f"to run every row for the new day, give another --out or --restart; to go on with the old day, give "
        f"--var {TODAY}={before.day}; to run only the remaining rows with the new day, give --accept-changes"
    )
