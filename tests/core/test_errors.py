import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from browseruse.core.errors import install_command

EXTRAS = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"all"}))
@pytest.mark.parametrize("has_pip", [True, False])
def test_the_install_command_needs_no_checkout_and_names_this_python(monkeypatch, extra, has_pip):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: has_pip)
    monkeypatch.setattr(sys, "executable", "/my env/python")
    words = shlex.split(install_command(extra))
    start = (
        [sys.executable, "-m", "pip", "install"] if has_pip else ["uv", "pip", "install", "--python", sys.executable]
    )
    assert words[: len(start)] == start
    assert sorted(words[len(start) :]) == sorted(EXTRAS[extra])
