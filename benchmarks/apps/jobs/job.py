"""What a job is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.apps.serving import Record, State


@dataclass(frozen=True)
class Job:
    """A job that is recorded once, and then run with other data. Its flow is flows/APP/NAME.yaml.

    Args:
        app: The name of the application's module.
        name: The job's name.
        task: The job in words.
        sheet: The text of a CSV file, if the job is run as a batch. Otherwise it is replayed once.
        variables: The values for `--var`.
        change: Edits the seeded state into the state that the job must leave.
        export: Returns the rows that `--out` must hold, from the seeded state.
        login_ends: Whether the application ends every login in the middle of the batch.
    """

    app: str
    name: str
    task: str
    sheet: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    change: Callable[[State], None] | None = None
    export: Callable[[State], list[Record]] | None = None
    login_ends: bool = False


def adds(kind: str, fields: str, *rows: tuple[object, ...]) -> Callable[[State], None]:
    """Return a change that adds a record for each row. `fields` names the values, and one that is `...` is left out."""

    def change(state: State) -> None:
        for row in rows:
            pairs = zip(fields.split(), row, strict=True)
            state[kind].append({name: value for name, value in pairs if value is not ...})

    return change


def updates(kind: str, where: Record, **values: object) -> Callable[[State], None]:
    """Return a change that sets values in the records that match `where`."""

    def change(state: State) -> None:
        for record in matching(state[kind], where):
            record.update(values)

    return change


def deletes(kind: str, where: Record) -> Callable[[State], None]:
    """Return a change that removes the records that match `where`."""

    def change(state: State) -> None:
        for record in matching(state[kind], where):
            state[kind].remove(record)

    return change


def lists(kind: str, fields: str, missing: str = "", **where: object) -> Callable[[State], list[Record]]:
    """Return an export of these fields, as text, of the records that match `where`.

    `missing` is what the application shows for a field that a record lacks.
    """

    def export(state: State) -> list[Record]:
        rows = []
        for record in matching(state[kind], where):
            rows.append({name: str(record.get(name, missing)) for name in fields.split()})
        return rows

    return export


def matching(records: list[Record], where: Record) -> list[Record]:
    """Return the records that have all these values."""
    return [record for record in records if where.items() <= record.items()]
