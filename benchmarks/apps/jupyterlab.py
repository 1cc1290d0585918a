"""JupyterLab from an environment of its own, on an empty folder, asking nothing of the internet."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.apps.serving import INSTALLED, free_port, installed, running

OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
# A person's answers to "Would you like to get notified about official Jupyter news?" and the like.
USER_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
}


@contextmanager
def serve(folder: Path, password: str) -> Iterator[str]:
    """Serve the application with its data in `folder`, and yield its origin."""
    program = installed(INSTALLED / "jupyter/bin/jupyter-lab")
    (folder / "files").mkdir()
    settings = folder / "config/lab/user-settings/@jupyterlab"
    for name, answers in USER_SETTINGS.items():
        file = settings / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(answers))
    port = free_port()
    command = [program, "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--notebook-dir=files"]
    homes = {f"JUPYTER_{name.upper()}_DIR": str(folder / name) for name in ("config", "data", "runtime")}
    homes["IPYTHONDIR"] = str(folder / "ipython")
    with running([*command, *OFFLINE], port, folder, JUPYTER_TOKEN=password, **homes) as origin:
        yield origin


OTHER_VALUES = [
    {"folder": "lab notes", "notebook": "powers", "heading": "Powers of two", "code": "print(2 ** 20)"},
    {"folder": "données", "notebook": "words", "heading": "Les mots", "code": "print('-'.join(['a', \"b\"]))"},
]
PRINTED = {"powers": "1048576\n", "words": "a-b\n"}


def state(folder: Path) -> object:
    """Return the kind, source and output of each cell that is not empty, by notebook."""
    notebooks = {}
    for file in (folder / "files").glob("*/*.ipynb"):
        cells = []
        for cell in json.loads(file.read_bytes())["cells"]:
            source = "".join(cell["source"])
            if source:
                cells.append([cell["cell_type"], source, _printed_by(cell)])
        notebooks[f"{file.parent.name}/{file.name}"] = cells
    return notebooks


def _printed_by(cell: dict[str, Any]) -> str:
    lines = []
    for output in cell.get("outputs", []):
        lines.extend(output.get("text", []))
    return "".join(lines)


def wanted(values: dict[str, str]) -> object:
    """Return what `state` must be after the job was done with these values."""
    cells = [["markdown", f"# {values['heading']}", ""], ["code", values["code"], PRINTED[values["notebook"]]]]
    return {f"{values['folder']}/{values['notebook']}.ipynb": cells}
