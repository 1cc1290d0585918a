"""Load the helpers' JavaScript."""

import re
from importlib.resources import files

from browseruse.browser.documents import script

INCLUDE = re.compile(r"^ *// include: (\w+)\.js$", re.MULTILINE)  # stands for a script of `browser/js/`


def read_script(name: str) -> str:
    """Return the source of a file in `js/`. In an exported test, the source takes the place of this call."""
    source = files("browseruse.flows.export.helpers").joinpath("js", name).read_text(encoding="utf-8")
    return INCLUDE.sub(lambda line: script(line[1]).rstrip(), source)
