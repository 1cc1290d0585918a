"""A real Dask scheduler and worker processes on loopback."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from browseruse import Batch
from browseruse.batch import cluster
from browseruse.core.errors import SetupError
from tests.batch.kit import alive, offspring, statuses, until

distributed = pytest.importorskip("distributed")
QUIET = {"output": subprocess.DEVNULL}


@pytest.fixture
def scheduler(spawn, tmp_path):
    file = tmp_path / "scheduler.json"
    options = ["--host", "127.0.0.1", "--port", 0, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    process = spawn("dask", "scheduler", *options, "--scheduler-file", file, **QUIET)
    until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    process.address = json.loads(file.read_text())["address"]
    return process


@pytest.fixture
def hire(spawn, scheduler, tmp_path):
    def hire(**environments):
        options = ["--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--no-dashboard"]
        options += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]
        workers = {
            name: spawn("dask", "worker", scheduler.address, "--name", name, *options, **QUIET, **env)
            for name, env in environments.items()
        }
        with distributed.Client(scheduler.address, set_as_default=False) as client:
            client.wait_for_workers(len(workers))
        return workers

    return hire


@pytest.mark.long
def test_a_killed_worker_costs_its_row_and_no_row_is_submitted_twice(counter, scheduler, hire, tmp_path):
    codes = {"one": "maple-Quartz-41", "two": "fjord-Zebra-97"}
    workers = hire(one={"CODE": codes["one"]}, two={"CODE": codes["two"]})
    flow, rows, out = counter.files(tmp_path, "abcd", secret=True)
    counter.hold = {"b", "c"}
    with ThreadPoolExecutor() as pool:
        running = pool.submit(Batch(flow, rows, out, scheduler=scheduler.address).run)
        try:
            until(lambda: running.done() or counter.names == list("abc"))
            sent = {post["code"]: post["name"] for post in counter.posts if post["name"] in counter.hold}
            browsers = offspring(workers["one"])
            workers["one"].kill()
        finally:
            counter.release.set()
        summary = running.result()

    assert sent.keys() == set(codes.values())  # each read the secret from its own environment
    assert counter.names == list("abcd")
    assert statuses(out) == dict.fromkeys("abcd", "done") | {sent[codes["one"]]: "uncertain"}
    assert (len(summary.done), len(summary.uncertain)) == (3, 1)
    assert browsers
    until(lambda: not any(map(alive, browsers)) and not offspring(workers["two"]))


@pytest.mark.long
def test_a_killed_command_resumes_on_the_cluster(counter, scheduler, hire, spawn, tmp_path):
    hire(one={}, two={})
    flow, rows, out = counter.files(tmp_path, "abc")
    counter.hold = {"b"}
    first = spawn("browseruse", "batch", flow, rows, "--out", out, "--scheduler", scheduler.address, "--workers", 1)
    until(lambda: "b" in counter.names)
    first.kill()
    first.wait()
    counter.release.set()  # its task finishes the row, and finds nobody to tell
    Batch(flow, rows, out, scheduler=scheduler.address).run()
    assert (counter.names, statuses(out)) == (list("abc"), {"a": "done", "b": "uncertain", "c": "done"})


def test_a_cluster_that_cannot_work_says_why_and_costs_no_row(counter, scheduler, hire, tmp_path, monkeypatch):
    flow, rows, out = counter.files(tmp_path, "ab", secret=True)
    batch = Batch(flow, rows, out, scheduler=scheduler.address)
    with monkeypatch.context() as patch, pytest.raises(SetupError, match="no workers: start one with `dask worker"):
        patch.setattr(cluster, "REPLY_TIMEOUT", 0.1)
        batch.run()
    hire(bare={})
    with pytest.raises(SetupError, match="on the Dask worker bare: the secret CODE is not set"):
        batch.run()
    assert (counter.names, statuses(out)) == ([], {"a": "pending", "b": "pending"})


def test_a_scheduler_that_is_not_there(counter, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT", 0.1)
    with socket.socket() as closed, pytest.raises(SetupError, match="no Dask scheduler answers"):
        closed.bind(("127.0.0.1", 0))
        Batch(*counter.files(tmp_path, "a"), scheduler=f"127.0.0.1:{closed.getsockname()[1]}").run()
