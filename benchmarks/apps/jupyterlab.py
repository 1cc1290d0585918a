"""JupyterLab from an environment of its own, on an empty folder, asking nothing of the internet."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.apps.serving import INSTALLED, free_port, installed, running

OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@contextmanager
def serve(folder: Path, password: str) -> Iterator[str]:
    program = installed(INSTALLED / "jupyter/bin/jupyter-lab")
    (folder / "files").mkdir()
    # A person's answers to "Would you like to get notified about official Jupyter news?" and the like.
    settings = folder / "config/lab/user-settings/@jupyterlab"
    for name, answers in {
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "extensionmanager-extension/plugin": {"enabled": False},
    }.items():
        (file := settings / f"{name}.jupyterlab-settings").parent.mkdir(parents=True)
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
    """The kind, source and output of each cell that is not empty, by notebook."""
    notebooks = {}
    for file in (folder / "files").glob("*/*.ipynb"):
        notebooks[f"{file.parent.name}/{file.name}"] = [
            [
                cell["cell_type"],
                source,
                "".join(text for out in cell.get("outputs", []) for text in out.get("text", [])),
            ]
            for cell in json.loads(file.read_bytes())["cells"]
            if (source := "".join(cell["source"]))
        ]
    return notebooks


def wanted(values: dict[str, str]) -> object:
    cells = [["markdown", f"# {values['heading']}", ""], ["code", values["code"], PRINTED[values["notebook"]]]]
    return {f"{values['folder']}/{values['notebook']}.ipynb": cells}
