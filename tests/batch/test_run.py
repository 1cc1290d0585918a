"""Batches in real browsers, and what is refused before one starts."""

import json
import socket

import openpyxl
import pytest

from browseruse import Batch, Settings
from browseruse.batch import worker
from browseruse.batch.run import Progress
from browseruse.cli import main
from browseruse.core.errors import SetupError
from tests.batch.kit import results, statuses


def test_each_row_runs_once_in_a_clean_context_and_the_results_keep_the_order(counter, tmp_path, monkeypatch):
    names = ["slow", "李明", "refused", "=1+1", "{{CODE}}"]
    monkeypatch.setenv("CODE", "maple-Quartz-41")
    flow, rows, out = counter.files(tmp_path, [], secret=True)
    text = "Sign-ups;\n;\nTeam;NAME \n" + "".join(f"00{n};{name}\n" for n, name in enumerate(names)) + "a note;\n"
    rows.write_text(text, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "login.json").write_text(
        json.dumps({"cookies": [{"name": "user", "value": "ada", "url": counter.url}], "origins": []})
    )
    counter.hold, counter.refuse = {"slow"}, {"refused"}

    class LetGoLast(Progress):
        def ran(self, number, entry):
            if number == 8:
                counter.release.set()

    out = out.with_suffix(".xlsx")
    summary = Batch(flow, rows, out, workers=2, settings=Settings.load(login="login.json")).run(LetGoLast())

    assert counter.names == sorted(names[:-1])
    assert {(post["cookie"], post.get("stored"), post["code"]) for post in counter.posts} == {
        ("user=ada", None, "maple-Quartz-41")
    }
    assert (summary.status, summary.done, summary.failed, summary.skipped) == ("failed", [4, 5, 7], [6, 8], [9])
    header, *lines = openpyxl.load_workbook(out).active.values
    assert header == ("Team", "NAME", "status", "error", "ticket")
    assert [line[:3] + line[4:] for line in lines] == [
        ("000", "slow", "done", "T-slow"),
        ("001", "李明", "done", "T-李明"),
        ("002", "refused", "failed", None),
        ("003", "=1+1", "done", "T-=1+1"),
        ("004", "{{CODE}}", "failed", None),
        ("a note", None, "skipped", None),
    ]
    assert "step 3 of 4" in lines[2][3] and "422" in lines[2][3]
    assert "names a secret" in lines[4][3]
    assert b"Quartz" not in (tmp_path / "out.xlsx.journal").read_bytes()


def test_the_command_stops_on_failures_and_goes_on_with_a_corrected_file(counter, tmp_path, capsys):
    flow, rows, out = counter.files(tmp_path, ["a", "typo", "c"])
    command = ["batch", str(flow), str(rows), "--out", str(out)]
    counter.refuse = {"typo"}
    assert main([*command, "--max-failures", "1", "--rate", "100/s"]) == 1
    said = capsys.readouterr()
    assert said.out == f"1 done, 1 failed, 1 pending: {out}\n"
    assert "row 3 failed: step 2 of 3" in said.err and "Stopped: a row did not succeed" in said.err

    rows.write_text("Name\na\nb\nc\n")
    assert main(command) == 2
    assert "new or edited: row 3" in capsys.readouterr().err
    assert main([*command, "--accept-changes", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["done"] == 3

    out.unlink()
    assert main(command) == 0
    assert "Nothing is left to run" in capsys.readouterr().err
    assert [row["ticket"] for row in results(out)] == ["T-a", "T-b", "T-c"]
    assert counter.names == ["a", "b", "c", "typo"]


def test_a_row_that_may_have_arrived_is_not_among_the_failed(counter, tmp_path):
    flow, rows, out = counter.files(tmp_path, ["dropped", "gateway", "unread", "taken", "slow"])
    flow.write_text(flow.read_text().replace("timeout: 60", "timeout: 0.2") + "  timeout: 0.2\n")
    counter.hold = {"slow"}
    counter.answers = {
        "dropped": None,
        "gateway": (504, "<h1>Timed out</h1>"),
        "unread": (200, "<h1>Saved</h1>"),
        "taken": (200, "<input name=name value=taken aria-invalid=true> Der Name ist vergeben"),
    }
    Batch(flow, rows, out, settings=Settings(action_timeout=5)).run()
    assert [(row["status"], row["error"].partition(";")[0][:41]) for row in results(out) if row["Name"] != "taken"] == [
        ("uncertain", "the site did not answer POST /"),
        ("uncertain", "the site did not answer POST /"),
        ("uncertain", "the site may have accepted POST /"),
        ("uncertain", "the site did not answer POST /"),
    ]
    assert Batch(flow, rows, out, retry=["failed"]).plan() == {5: {"name": "taken"}}
    # Chromium itself may send a request again when its connection closes without a byte of answer.
    assert [name for name in counter.names if name != "dropped"] == ["gateway", "slow", "taken", "unread"]


def test_a_site_that_is_down_costs_no_row(counter, tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "PAUSES", (0,))
    flow, rows, out = counter.files(tmp_path, "ab")
    with socket.socket() as closed, pytest.raises(SetupError, match="cannot open"):
        closed.bind(("127.0.0.1", 0))
        Batch(flow, rows, out, url=f"http://127.0.0.1:{closed.getsockname()[1]}").run()
    assert statuses(out) == {"a": "pending", "b": "pending"}


def test_a_dry_run_shows_the_values_and_touches_nothing(counter, tmp_path, capsys):
    flow, rows, out = counter.files(tmp_path, ["Ada", "李明"])
    assert main(["batch", str(flow), str(rows), "--out", str(out), "--dry-run"]) == 0
    assert capsys.readouterr().out.splitlines()[:2] == ['row 2: name="Ada"', 'row 3: name="李明"']
    assert (counter.names, sorted(tmp_path.iterdir())) == ([], [flow, rows])


def test_a_column_names_the_file_to_upload(web, tmp_path):
    show = "document.querySelector('p').textContent = 'Got ' + this.files[0].size + ' bytes'"
    url = web.add("/", f'<label>Photo <input type=file onchange="{show}"></label><p></p>')
    steps = "- {upload_file: Photo, path: '{{photo}}'}\n- {read: size, text: 'Got {{size}} bytes'}"
    (tmp_path / "flow.yaml").write_text(f"url: {url}\nsteps:\n{steps}")
    (folder := tmp_path / "data").mkdir()
    (folder / "rows.csv").write_text("photo\nada.png\n")
    with pytest.raises(SetupError, match=r"row 2: there is no file ada\.png"):
        Batch("flow.yaml", folder / "rows.csv", "out.csv").plan()
    (folder / "ada.png").write_text("12345")
    Batch("flow.yaml", folder / "rows.csv", "out.csv").run()
    assert results(tmp_path / "out.csv") == [{"photo": "ada.png", "status": "done", "error": "", "size": "5"}]


def test_a_flow_calls_tools_and_a_missing_one_costs_no_row(counter, tmp_path):
    flow, rows, out = counter.files(tmp_path, "ab")
    flow.write_text(f"url: {counter.url}\nsteps:\n- {{call: enrol, arguments: {{who: '{{{{name}}}}'}}}}")
    enrolled = []

    def enrol(who: str) -> str:
        """Enrol someone."""
        enrolled.append(who)
        return "enrolled"

    with pytest.raises(SetupError, match="calls enrol"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "PAUSES", ())
        Batch(flow, rows, out, tools=["files"], folder=tmp_path).run()
    assert Batch(flow, rows, out, tools=[enrol]).run().done == [2, 3]
    assert enrolled == ["a", "b"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": "rows.csv"}, "overwrite the input"),
        ({"out": "old.csv"}, "without its journal"),
        ({"out": "out.txt"}, "ends in .csv, .xlsx or .json"),
        ({"report": "rows.csv"}, "ends in .html"),
        ({"report": "old.csv/report.html"}, "cannot write"),
        ({"out": "old.csv/out.csv"}, "cannot use the journal"),
        ({"rows": "old.csv"}, "no column for name"),
        ({"rows": "gone.csv"}, "cannot read gone.csv"),
        ({"variables": {"nmae": "x"}}, "no variable nmae"),
        ({"variables": {"name": "x"}}, "every row would do the same"),
        ({"secrets": ()}, "the secret CODE is not set"),
        ({"scheduler": "127.0.0.1:1"}, "no secret is sent to a cluster"),
        ({"workers": 0}, "1 or more"),
        ({"workers": 1000}, "limit is 64"),
        ({"retry": ["done"]}, "cannot retry done"),
        ({"retry": [9]}, "cannot retry 9"),
        ({"date_format": "DD/MM/YYYY"}, "like %d/%m/%Y"),
        ({"settings": Settings(profile="p")}, "cannot use a profile"),
        ({"settings": Settings(login="gone.json")}, "cannot read the login"),
    ],
)
def test_a_bad_set_up_is_refused_and_nothing_is_lost(counter, tmp_path, options, message):
    flow, rows, out = counter.files(tmp_path, "ab", secret=True)
    (tmp_path / "old.csv").write_text("kept\n1\n")
    with pytest.raises(SetupError, match=message):
        Batch(**{"flow": flow, "rows": rows, "out": out, "secrets": {"CODE": "maple-Quartz-41"}, **options}).run()
    assert (counter.names, rows.read_text(), (tmp_path / "old.csv").read_text()) == ([], "Name\na\nb", "kept\n1\n")
