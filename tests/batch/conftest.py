import os
import subprocess
import sys

import pytest

from tests.batch.kit import Counter


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A row that the server holds back must outlast the start of another browser on a busy machine."""
    monkeypatch.setenv("BROWSERUSE_ACTION_TIMEOUT", "120")


@pytest.fixture
def counter():
    with Counter() as counter:
        yield counter


@pytest.fixture
def spawn(tmp_path):
    """Start `python -m ...` in a process group of its own. What is still running at the end is killed."""
    started = []

    def spawn(*arguments, output=subprocess.PIPE, **env):
        command = [sys.executable, "-m", *map(str, arguments)]
        options = {"cwd": tmp_path, "env": os.environ | env, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, stdout=output, stderr=output, **options))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.communicate()
