import json
import stat
from pathlib import Path

import pytest

from browseruse.core.effect import Effect
from browseruse.core.errors import SetupError
from browseruse.core.events import CallFinished, EventStream, ModelAsked, RunStarted, Watcher
from browseruse.core.messages import ToolCall
from browseruse.core.result import Act
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.limits import Limits
from browseruse.guards.redact import Redactor
from browseruse.loop.history import History, image_part
from browseruse.loop.loop import Loop
from browseruse.models.scripted import ScriptedModel
from browseruse.reporting.record_reader import read_record
from browseruse.reporting.record_writer import RecordWriter
from tests.support.provider import Provider


class Text(Arguments):
    text: str = ""


TOOLS = [
    Tool("echo", "Say it back.", Text, lambda call: call.text),
    Tool("done", "Finish.", Text, lambda call: Outcome("bye", ending=Ending("done", call.text))),
]


def play(folder, texts, budget=8000, watchers=()):
    model = ScriptedModel([*({"tool": "echo", "text": text} for text in texts), {"tool": "done", "text": "好"}])
    writer = RecordWriter(folder, Redactor())
    Loop(model, Toolbox(TOOLS), History("Be brief.", budget), Limits(), watchers=[writer, *watchers]).run("Echo")
    return writer, model


def started(writer):
    """Return a stream that the writer follows, on which a run has started."""
    events = EventStream()
    writer.subscribe(events)
    events.emit(RunStarted("t", "m"))
    return events


def test_holds_the_task_the_calls_and_the_ending(tmp_path):
    writer, _ = play(tmp_path / "new" / "records", ["one\u2028line"])
    [run] = read_record(writer.path)
    assert (run.task, run.model, run.end.status, run.end.answer) == ("Echo", "scripted", "done", "好")
    assert [(call.tool, call.result) for turn in run.turns for call in turn.calls] == [
        ("echo", "one\u2028line"),
        ("done", "bye"),
    ]
    assert run.turns[0].reply["tool_calls"][0]["function"]["name"] == "echo"
    assert run.end.usage == run.turns[0].usage + run.turns[1].usage
    assert stat.S_IMODE(writer.path.stat().st_mode) == 0o600


@pytest.mark.parametrize("budget", [8000, 500])
def test_every_prompt_is_rebuilt_exactly_with_or_without_compaction(tmp_path, budget):
    writer, model = play(tmp_path, [f"{n} " + "word " * 60 for n in range(10)], budget)
    [run] = read_record(writer.path)
    assert [{"messages": turn.messages, "tools": turn.tools} for turn in run.turns] == model.requests
    text = writer.path.read_text()
    assert text.count("Be brief.") == text.count("Say it back.") == 1


def test_a_message_that_is_shortened_in_place_is_written_again(tmp_path):
    writer, messages = RecordWriter(tmp_path), [{"role": "tool", "content": "long"}]
    events = started(writer)
    events.emit(ModelAsked(1, messages, []))
    messages[0]["content"] = "short"
    events.emit(ModelAsked(2, messages, []))
    assert [turn.messages[0]["content"] for turn in read_record(writer.path)[0].turns] == ["long", "short"]


def test_is_readable_while_the_run_goes(tmp_path):
    seen = []

    class Peek(Watcher):
        def acted(self, step, act):
            seen.append(read_record(next(tmp_path.iterdir()))[0])

    play(tmp_path, ["a"], watchers=[Peek()])
    assert seen[0].turns[0].calls[0].result == "a" and seen[0].end is None


def test_a_torn_last_line_is_dropped_wherever_it_tears(tmp_path):
    writer, _ = play(tmp_path, ["a"])
    whole = writer.path.read_bytes()
    for cut in range(whole.rindex(b'{"event": "ended"'), len(whole) - 1, 2):
        writer.path.write_bytes(whole[:cut])
        [run] = read_record(writer.path)
        assert run.end is None and len(run.turns) == 2


def test_reads_a_copy_saved_on_windows(tmp_path):
    writer, _ = play(tmp_path, ["a"])
    clean = read_record(writer.path)
    writer.path.write_bytes(b"\xef\xbb\xbf" + writer.path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert read_record(writer.path) == clean


def test_redacts_what_the_loop_does_not(tmp_path):
    redact = Redactor()
    redact.hide("tr0ub4dor&3", "PASSWORD")
    writer, picture = RecordWriter(tmp_path, redact), image_part(b"tr0ub4dor&3")
    messages = [{"role": "assistant", "reasoning_content": "it is tr0ub4dor&3"}, {"role": "user", "content": [picture]}]
    events = started(writer)
    events.emit(ModelAsked(1, messages, []))
    outcome = Outcome("half a pair \ud83d", effect=Effect(performed=True, downloads=[Path("tr0ub4dor&3.csv")]))
    events.emit(CallFinished(1, Act(ToolCall("click"), outcome)))
    assert "tr0ub" not in writer.path.read_text() and messages[0]["reasoning_content"] == "it is tr0ub4dor&3"
    [turn] = read_record(writer.path)[0].turns
    assert turn.messages == [{"role": "assistant", "reasoning_content": "it is {{PASSWORD}}"}, messages[1]]
    assert turn.calls[0].effect["downloads"] == ["{{PASSWORD}}.csv"]


def test_a_chat_is_several_runs_in_one_file(tmp_path):
    writer, history = RecordWriter(tmp_path), History("Be brief.")
    model = ScriptedModel([{"tool": "done", "text": "1"}, {"tool": "done", "text": "2"}])
    for task in ("first", "second"):
        Loop(model, Toolbox(TOOLS), history, Limits(), watchers=[writer]).run(task)
    runs = read_record(writer.path)
    assert [(run.task, run.end.answer) for run in runs] == [("first", "1"), ("second", "2")]
    assert runs[1].turns[0].messages == model.requests[1]["messages"]


HEAD = {"event": "started", "format": "browseruse-record", "version": 1, "time": "2026-01-01", "task": "", "model": ""}


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ([], "is not a run record"),
        (["name,age"], "is not a run record"),
        (["[1]"], "is not a run record"),
        ([HEAD | {"version": 2}], "version 2 record: upgrade"),
        ([HEAD, "{", {"event": "stepped"}], "line 2 is not a JSON object"),
        ([HEAD, {"event": "acted"}], "missing or wrong field .'step'"),
        ([HEAD, {"event": "ended", "status": "great"}], "missing or wrong field .status"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, lines, complaint):
    file = tmp_path / "x.jsonl"
    file.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    with pytest.raises(SetupError, match=complaint):
        read_record(file)


def test_a_folder_that_cannot_be_made_names_the_setting(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(SetupError, match="BROWSERUSE_RECORDS"):
        started(RecordWriter(tmp_path / "taken"))


@pytest.mark.parametrize(
    ("command", "call"),
    [
        (["ask", "Who?"], {"tool": "answer", "text": "Not found.", "success": False}),
        (["extract", "{url}", "--schema", "schema.json", "--allow", "127.0.0.1"], {"tool": "record", "name": "Ada"}),
    ],
)
def test_ask_and_extract_keep_a_record_too(cli_in_process, web, command, call):
    Path("schema.json").write_text('{"type": "object", "properties": {"name": {"type": "string"}}}')
    url = web.add("/", "<article><p>" + "The press was founded by Ada, who set all its type herself. " * 20)
    with Provider(ScriptedModel([call])) as provider:
        done = cli_in_process(*(word.format(url=url) for word in command), env=provider.env)
    [run] = read_record(*Path(".browseruse").iterdir())
    assert run.turns[0].messages == provider.requests[0]["messages"]
    assert run.turns[0].calls[0].ok and run.end, done.stderr
