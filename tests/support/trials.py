"""One trial of the promise: record a generated form once, run a batch against a faulty server, and compare."""

import csv
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from browseruse import Agent, Batch, ScriptedModel, Settings
from tests.support.faulty_site import CONTROLS, FAULTS, TRANSPORTS, WORDS, FaultySite, Form

STEP_TIMEOUT = 0.3  # for an expectation that does not come; the page has settled before this begins
TRICKY_SHARE = 0.25


@dataclass
class Row:
    values: dict[str, str]
    fault: str
    is_tricky: bool  # the page changes one of its values
    status: str = ""
    error: str = ""


@dataclass
class Trial:
    form: Form
    rows: list[Row]
    broken_promises: list[str] = field(default_factory=list)
    retried: Counter = field(default_factory=Counter)  # the statuses of the failed rows after `--retry failed`


def generate(seed, row_count):
    """Consecutive seeds go through all the transports, and consecutive rows through all the faults."""
    chance = random.Random(seed)
    fields = chance.sample(sorted(CONTROLS), chance.randint(2, 3))
    form = Form(TRANSPORTS[seed % len(TRANSPORTS)], chance.choice(sorted(WORDS)), fields, chance.random() < 0.3)
    rows = []
    for number in range(row_count):
        values = {"name": f"Row {seed}-{number}"} | {name: chance.choice(CONTROLS[name].safe) for name in fields}
        is_tricky = chance.random() < TRICKY_SHARE
        if is_tricky:
            name = chance.choice(fields)
            values[name] = chance.choice(CONTROLS[name].tricky)
        is_healthy = is_tricky or number % 3 == 0
        fault = "none" if is_healthy else FAULTS[(seed * row_count + number) % len(FAULTS)]
        rows.append(Row(values, fault, is_tricky))
    return Trial(form, rows)


def run(trial, folder, workers=1, page=None):
    """Fill in each row's status, and note where the statuses and the server disagree."""
    folder = Path(folder)
    with FaultySite(trial.form) as site:
        flow = _record(site, page)
        site.stored.clear()
        site.faults = {row.values["name"]: row.fault for row in trial.rows}
        with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(trial.rows[0].values))
            writer.writeheader()
            writer.writerows(row.values for row in trial.rows)

        def batch(**options):
            settings = Settings(action_timeout=60)
            Batch(flow, folder / "rows.csv", folder / "out.csv", settings=settings, workers=workers, **options).run()
            with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
                return list(csv.DictReader(file))

        for row, result in zip(trial.rows, batch(), strict=True):
            row.status = result["status"]
            row.error = result["error"]
            _compare(trial, row, row.status, site)

        site.faults = {}
        received = Counter(site.received)
        for row, result in zip(trial.rows, batch(retry=["failed"]), strict=True):
            if row.status == "failed":
                trial.retried[result["status"]] += 1
                _compare(trial, row, result["status"], site)
            elif site.received.count(row.values["name"]) != received[row.values["name"]]:
                trial.broken_promises.append(f"a retry sent a row that was {row.status}: {row}")


def _record(site, page):
    form = site.form
    values = {"name": "Ines"} | {name: CONTROLS[name].safe[0] for name in form.fields}
    script = [{"tool": "type_text", "on": "Name", "text": "Ines"}]
    for name in form.fields:
        control = CONTROLS[name]
        value = {"options": [values[name]]} if control.tool == "select_option" else {"text": values[name]}
        script.append({"tool": control.tool, "on": control.label, **value})
    script.append({"tool": "click", "on": form.words["save"]})
    if form.has_second_step:
        script.append({"tool": "click", "on": form.words["next"]})
    model = ScriptedModel([*script, {"tool": "done", "answer": "Done."}])
    result = Agent(page, model=model, action_timeout=60).run("Enter the order.", site.url, variables=values)
    assert result.status == "done", result.reason
    for step in result.flow.steps:
        step.timeout = STEP_TIMEOUT
    return result.flow


def _compare(trial, row, status, site):
    name = row.values["name"]
    stored = [record for record in site.stored if record["name"] == name]
    for record in stored:
        if "amount" in record:
            record["amount"] = record["amount"].replace(",", "")
    if status == "done" and stored != [row.values]:
        trial.broken_promises.append(f"done, but the server has {stored}: {row}")
    if status == "failed" and stored:
        trial.broken_promises.append(f"failed, but the server has {stored}: {row}")
    strangers = [record for record in site.stored if not record["name"].startswith("Row ")]
    if strangers:
        trial.broken_promises.append(f"the server has a record that is no row's: {strangers}")
