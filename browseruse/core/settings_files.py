"""Reading .env and browseruse.toml, and catching misspelt names in them."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from browseruse.core.errors import SetupError

PREFIX = "BROWSERUSE_"
ANY_PREFIX_SPELLING = re.compile(r"^BROWSER_?USE_")
OUR_VARIABLE = re.compile(rf"(?:{PREFIX}|OPENAI_)\w+")
VARIABLE_REFERENCE = re.compile(r"\$\{(\w+)\}")

# How alike two names must be, from 0 to 1.
SUGGESTION_SIMILARITY = 0.55  # to be suggested for a name that is known to be wrong
MISSPELLING_SIMILARITY = 0.85  # to count as a misspelling, where the name could be another program's
UNPREFIXED_SIMILARITY = 0.9  # the same for a variable without our prefix, such as OPENAI_APIKEY


def read_dotenv(file: Path) -> dict[str, str]:
    """Return the variables of a .env file that are not empty.

    Raises SetupError if a line with one of our variables cannot be read. Skipping it could leave a guard off.
    """
    text = _read_text(file)
    for binding in parse_stream(StringIO(text)):
        has_no_value = binding.key is not None and binding.value is None
        variable = OUR_VARIABLE.search(binding.original.string)
        if variable and (binding.error or has_no_value):
            raise SetupError(f"{file} has a line that cannot be read: write {variable[0]}=value, and close any quotes")
    values = dotenv_values(stream=StringIO(text))
    return {name: value for name, value in values.items() if value}


def read_toml(file: Path, env: Mapping[str, str]) -> dict[str, Any]:
    """Return the values of a TOML file, with each `${NAME}` replaced from `env`."""
    try:
        table = tomllib.loads(_read_text(file))
    except tomllib.TOMLDecodeError as error:
        message = f"{file} is not valid TOML: {error}"
        if re.search(r"\\|hex value", str(error)):
            message += "; put Windows paths in 'single quotes'"
        raise SetupError(message) from None
    return {key: _expand_variables(value, env, file) for key, value in table.items()}


def refuse_unknown(names: Iterable[str], known: Collection[str], source: str) -> None:
    """Raise SetupError for the first name that is not `known`. It suggests the nearest name, or else lists them all."""
    for name in names:
        if name not in known:
            refuse_misspelt([name], known, source, SUGGESTION_SIMILARITY)
            raise SetupError(f"unknown setting {name} in {source}: the settings are {', '.join(sorted(known))}")


def refuse_misspelt(
    names: Iterable[str], known: Collection[str], source: str, min_similarity: float = MISSPELLING_SIMILARITY
) -> None:
    """Raise SetupError for the first name that is almost a `known` one. Others belong to other programs, and pass."""
    for name in names:
        if name in known:
            continue
        nearest = _nearest(name, known, min_similarity)
        if nearest:
            raise SetupError(f"unknown setting {name} in {source}: did you mean {nearest}?")


def _read_text(file: Path) -> str:
    """Return the text of a file, or "" if there is none."""
    try:
        return file.read_text(encoding="utf-8-sig") if file.is_file() else ""
    except UnicodeDecodeError:
        raise SetupError(f"{file} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as failure:
        raise SetupError(f"cannot read {file}: {failure.strerror}") from None


def _expand_variables(value: Any, env: Mapping[str, str], file: Path) -> Any:
    def look_up(reference: re.Match[str]) -> str:
        if reference[1] not in env:
            raise SetupError(f"{file} uses {reference[0]}, which is not set: set it in the environment or in .env")
        return env[reference[1]]

    if isinstance(value, dict):
        return {key: _expand_variables(item, env, file) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand_variables(item, env, file) for item in value]
    if isinstance(value, str):
        return VARIABLE_REFERENCE.sub(look_up, value)
    return value


def _nearest(name: str, known: Collection[str], min_similarity: float) -> str | None:
    """Return the known name that is most like `name`. The shared prefix is ignored, since it tells none apart."""
    name = name.upper()
    are_variables = any(candidate.isupper() for candidate in known)
    if are_variables and not ANY_PREFIX_SPELLING.match(name):
        known = [candidate for candidate in known if not ANY_PREFIX_SPELLING.match(candidate)]
        min_similarity = UNPREFIXED_SIMILARITY
    by_stem = {ANY_PREFIX_SPELLING.sub("", candidate.upper()): candidate for candidate in known}
    matches = difflib.get_close_matches(ANY_PREFIX_SPELLING.sub("", name), by_stem, n=1, cutoff=min_similarity)
    return by_stem[matches[0]] if matches else None
