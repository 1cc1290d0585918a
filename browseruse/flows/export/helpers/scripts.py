"""Load the helpers' JavaScript."""

from importlib.resources import files


def read_script(name: str) -> str:
    """Return the source of a file in `js/`. In an exported test, the source takes the place of this call."""
    return files("browseruse.flows.export.helpers").joinpath("js", name).read_text(encoding="utf-8")
