"""Finding a GGUF file: on disk, in a Hugging Face repository, or by converting the built-in model."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from browseruse.core.errors import SetupError, require

STARTER = "HuggingFaceTB/SmolLM2-360M-Instruct"
STARTER_FILE = "smollm2-360m-instruct-q8_0.v1.gguf"  # raise the version when the conversion changes
DEFAULT_QUANTIZATION = "Q4_K_M"

_REPOSITORY_SPEC = re.compile(r"(?P<repo>\w[\w.-]*/[\w.-]+)(?::(?P<quantization>[\w.-]+)|/(?P<file>.+\.gguf))?")
_PART_SUFFIX = re.compile(r"-\d{5}-of-(?P<count>\d{5})(?=\.gguf$)")


def starter_file(notify: Callable[[str], None]) -> Path:
    """Return the built-in model's file, after downloading and converting it if it is not there yet.

    The file appears whole or not at all, and only one process at a time makes it.
    """
    platformdirs = require("platformdirs", "local")
    folder: Path = platformdirs.user_cache_path("browseruse", appauthor=False) / "models"
    file = folder / STARTER_FILE
    if file.is_file():
        return file

    filelock = require("filelock", "local")
    notify(f"Fetching the built-in model, once: a 730 MB download, kept as 390 MB in {folder}")
    with _explaining_hub_errors(STARTER), filelock.FileLock(folder / "lock"):
        if not file.is_file():  # another process may have made it while we waited for the lock
            _make_starter_file(file)
    return file


def gguf_file(spec: str, notify: Callable[[str], None]) -> Path:
    """Return the file that `spec` names: a path, `OWNER/REPO`, `OWNER/REPO:QUANT` or `OWNER/REPO/FILE.gguf`."""
    path = Path(spec).expanduser()
    if path.is_file():
        return path
    wanted = _REPOSITORY_SPEC.fullmatch(spec)
    if not wanted or wanted["repo"].endswith(".gguf"):
        raise SetupError(f"there is no file {spec}: give local:FILE.gguf, or a repository as local:OWNER/REPO[:QUANT]")
    downloaded = _find_downloaded(wanted)
    if downloaded:
        return downloaded
    return _download(wanted, notify)


def _make_starter_file(file: Path) -> None:
    hub = require("huggingface_hub", "local")
    converter = require("browseruse.models.local.convert", "local")
    work_folder = file.parent / "unfinished"
    for name in converter.FILES:
        hub.hf_hub_download(STARTER, name, local_dir=work_folder)
    converted = work_folder / file.name
    converter.convert(work_folder, converted)
    converted.replace(file)
    shutil.rmtree(work_folder)


def _find_downloaded(wanted: re.Match[str]) -> Path | None:
    """Look in Hugging Face's cache, so that a model that is there needs no network."""
    cache = Path(require("huggingface_hub.constants", "local").HF_HUB_CACHE)
    repo_folder = "models--" + wanted["repo"].replace("/", "--")
    for snapshot in cache.glob(f"{repo_folder}/snapshots/*"):
        names = [file.relative_to(snapshot).as_posix() for file in snapshot.rglob("*.gguf")]
        parts = _parts_of_model(names, wanted)
        if parts:
            return snapshot / parts[0]
    return None


def _download(wanted: re.Match[str], notify: Callable[[str], None]) -> Path:
    hub = require("huggingface_hub", "local")
    repo = wanted["repo"]
    with _explaining_hub_errors(repo):
        names = [name for name in hub.list_repo_files(repo) if name.endswith(".gguf")]
        parts = _parts_of_model(names, wanted)
        if not parts:
            advice = f"add /FILE for one of {', '.join(names)}" if names else "such repositories end in -GGUF"
            raise SetupError(f"no GGUF file fits {wanted.string}: {advice}")
        notify(f"Fetching {parts[0]} from {repo}, once")
        files = [hub.hf_hub_download(repo, part) for part in parts]
    return Path(files[0])


def _parts_of_model(names: list[str], wanted: re.Match[str]) -> list[str]:
    """Return the files of the wanted model, if they are all among `names`. A large model is split into several."""
    parts_by_model: dict[str, list[str]] = {}
    for name in sorted(names):
        if "mmproj" not in name:  # a vision model's projector is no model itself
            parts_by_model.setdefault(_PART_SUFFIX.sub("", name), []).append(name)

    for model, parts in parts_by_model.items():
        if _is_wanted(model, wanted):
            suffix = _PART_SUFFIX.search(parts[0])
            is_complete = suffix is None or int(suffix["count"]) == len(parts)
            return parts if is_complete else []
    return []


def _is_wanted(model: str, wanted: re.Match[str]) -> bool:
    if wanted["file"]:
        return model == _PART_SUFFIX.sub("", wanted["file"])
    quantization = wanted["quantization"] or DEFAULT_QUANTIZATION
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(quantization)}\.gguf$", model, re.IGNORECASE))


@contextmanager
def _explaining_hub_errors(repo: str) -> Iterator[None]:
    errors = require("huggingface_hub.errors", "local")
    try:
        yield
    except errors.RepositoryNotFoundError:
        raise SetupError(f"Hugging Face has no open repository {repo}: check the name, or set HF_TOKEN") from None
    except (OSError, errors.HTTPError, errors.HFValidationError) as error:
        first_line = str(error).strip().partition("\n")[0]
        advice = "check the connection and the free disk space, or set HF_ENDPOINT to a mirror"
        raise SetupError(f"could not fetch {repo} from Hugging Face ({first_line}): {advice}") from error
