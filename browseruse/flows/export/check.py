"""Run an exported test once, to see that it passes."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass
class CheckResult:
    """How the test went."""

    passed: bool
    output: str  # all that pytest printed, which may hold what the test typed


def run_test(file: Path, env: Mapping[str, str]) -> CheckResult:
    """Run the test with pytest in a new process, which has the environment `env`."""
    with tempfile.TemporaryDirectory() as folder:
        # pytest-playwright empties its output folder, so the user's own is not given to it.
        options = ["-q", "--tb=short", "-p", "no:cacheprovider", "--output", str(Path(folder, "results"))]
        finished = subprocess.run(
            [sys.executable, "-B", "-m", "pytest", *options, str(file.resolve())],
            env={**env, "PYTHONIOENCODING": "utf-8"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    return CheckResult(finished.returncode == 0, finished.stdout)
