"""Finding a GGUF file: on disk, in a Hugging Face repository, or by converting a checkpoint."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from browseruse.core.errors import SetupError, require

STARTER = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_QUANTIZATION = "Q4_K_M"


@dataclass(frozen=True)
class Checkpoint:
    """A repository of safetensors files that can be converted to the GGUF file `gguf_name`."""

    repo: str
    files: tuple[str, ...]
    gguf_name: str  # raise its version when the conversion changes
    notice: str


STARTER_CHECKPOINT = Checkpoint(
    STARTER,
    ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"),
    "smollm2-360m-instruct-q8_0.v1.gguf",
    "Fetching the built-in model, once: a 730 MB download, kept as 390 MB",
)
SMOLLM3_CHECKPOINT = Checkpoint(
    "HuggingFaceTB/SmolLM3-3B",
    (
        "config.json",
        "tokenizer.json",
        "chat_template.jinja",
        "model-00001-of-00002.safetensors",
        "model-00002-of-00002.safetensors",
    ),
    "smollm3-3b-q4_0.v1.gguf",
    "Fetching SmolLM3-3B, once: a 6.2 GB download, kept as 1.9 GB",
)

_REPOSITORY_SPEC = re.compile(r"(?P<repo>\w[\w.-]*/[\w.-]+)(?::(?P<quantization>[\w.-]+)|/(?P<file>.+\.gguf))?")
_PART_SUFFIX = re.compile(r"-\d{5}-of-(?P<count>\d{5})(?=\.gguf$)")


def cache_folder() -> Path:
    """Return the folder that holds converted models."""
    platformdirs = require("platformdirs", "local")
    return Path(platformdirs.user_cache_path("browseruse", appauthor=False)) / "models"


def starter_file(notify: Callable[[str], None]) -> Path:
    """Return the built-in model's file."""
    return _converted_file(STARTER_CHECKPOINT, notify)


def gguf_file(spec: str, notify: Callable[[str], None]) -> Path:
    """Return the file that `spec` names: a path, `OWNER/REPO`, `OWNER/REPO:QUANT` or `OWNER/REPO/FILE.gguf`."""
    path = Path(spec).expanduser()
    if path.is_file():
        return path
    if spec.lower() == SMOLLM3_CHECKPOINT.repo.lower():
        return _converted_file(SMOLLM3_CHECKPOINT, notify)
    wanted = _REPOSITORY_SPEC.fullmatch(spec)
    if not wanted or wanted["repo"].endswith(".gguf"):
        raise SetupError(f"there is no file {spec}: give local:FILE.gguf, or a repository as local:OWNER/REPO[:QUANT]")
    downloaded = _find_downloaded(wanted)
    if downloaded:
        return downloaded
    return _download(wanted, notify)


def _converted_file(checkpoint: Checkpoint, notify: Callable[[str], None]) -> Path:
    """Return a checkpoint's GGUF file, after downloading and converting it if it is not there yet.

    The file appears whole or not at all, and only one process at a time makes it.
    """
    file = cache_folder() / checkpoint.gguf_name
    if file.is_file():
        return file

    filelock = require("filelock", "local")
    notify(f"{checkpoint.notice} in {file.parent}")
    with _explaining_hub_errors(checkpoint.repo), filelock.FileLock(file.parent / "lock"):
        if not file.is_file():  # another process may have made it while we waited for the lock
            _download_and_convert(checkpoint, file)
    return file


def _download_and_convert(checkpoint: Checkpoint, file: Path) -> None:
    hub = require("huggingface_hub", "local")
    converter = require("browseruse.models.local.convert", "local")
    work_folder = file.with_suffix(".unfinished")
    for name in checkpoint.files:
        hub.hf_hub_download(checkpoint.repo, name, local_dir=work_folder)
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
