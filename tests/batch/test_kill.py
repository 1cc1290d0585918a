"""The command, stopped in the worst places, against a server that counts submissions."""

import json
import os
import random
import signal
import time

import pytest

from browseruse import Batch
from browseruse.cli import main
from browseruse.core.errors import SetupError
from tests.batch.kit import alive, offspring, statuses, until
from tests.support.processes import browser_among


def test_a_killed_batch_resumes_and_submits_no_row_twice(counter, spawn, tmp_path, capsys):
    flow, rows, out = counter.files(tmp_path, "abcde")
    command = ("browseruse", "batch", flow, rows, "--out", out, "--workers", 2, "--json")
    counter.hold = {"b", "d"}
    first = spawn(*command)
    until(lambda: counter.names == list("abcd"))
    with pytest.raises(SetupError, match="already running"):
        Batch(flow, rows, out).run()
    browsers = offspring(first)
    first.kill()
    assert browsers
    until(lambda: not any(map(alive, browsers)))
    counter.release.set()

    exit_code = main([str(word) for word in command[1:]])
    said, shown = capsys.readouterr()
    assert counter.names == list("abcde")
    assert list(statuses(out).values()) == ["done", "uncertain", "done", "uncertain", "done"]
    assert (exit_code, json.loads(said)["uncertain_rows"]) == (1, [3, 5])
    assert "--retry" in shown

    assert Batch(flow, rows, out).plan() == {}
    assert Batch(flow, rows, out, retry=["uncertain"]).plan() == {3: {"name": "b"}, 5: {"name": "d"}}
    assert Batch(flow, rows, out, retry=[2, 5]).run().uncertain == [3]
    assert counter.names == list("abcdde")


@pytest.mark.long
def test_killed_again_and_again_at_any_moment(counter, spawn, tmp_path):
    names = [f"n{number:02}" for number in range(8)]
    flow, rows, out = counter.files(tmp_path, names)
    command, chance, kills = ("browseruse", "batch", flow, rows, "--out", out, "--workers", 2), random.Random(5), 2
    for _ in range(kills):
        sent, batch = len(counter.posts), spawn(*command)
        until(lambda: len(counter.posts) > sent or batch.poll() is not None)  # noqa: B023
        time.sleep(chance.uniform(0, 0.4))
        batch.kill()
        batch.wait()
    Batch(flow, rows, out).run()

    ended = statuses(out)
    uncertain = {name for name, status in ended.items() if status == "uncertain"}
    assert list(ended) == names and set(ended.values()) == {"done", "uncertain"}
    assert len(uncertain) <= 2 * kills
    assert counter.names == sorted({*counter.names} | ({*names} - uncertain))  # none twice, and every done row once


@pytest.mark.skipif(not hasattr(os, "killpg"), reason="needs process groups, which Windows lacks")
def test_ctrl_c_finishes_the_row_under_way(counter, spawn, tmp_path):
    flow, rows, out = counter.files(tmp_path, "abc")
    counter.hold = {"b"}
    batch = spawn("browseruse", "batch", flow, rows, "--out", out)
    until(lambda: "b" in counter.names)
    os.killpg(batch.pid, signal.SIGINT)  # as a terminal does
    assert any("Finishing the rows under way" in line for line in batch.stderr)
    counter.release.set()
    said, _ = batch.communicate()
    assert statuses(out) == {"a": "done", "b": "done", "c": "pending"}
    assert "2 done, 1 pending" in said
    assert batch.returncode == 130


def test_a_browser_that_dies_costs_one_row(counter, spawn, tmp_path):
    flow, rows, out = counter.files(tmp_path, "abc")
    counter.hold = {"b"}
    batch = spawn("browseruse", "batch", flow, rows, "--out", out)
    until(lambda: "b" in counter.names)
    browser_among(offspring(batch)).kill()
    batch.communicate()
    assert statuses(out) == {"a": "done", "b": "uncertain", "c": "done"}
    assert counter.names == list("abc")
